//! Translates what was worded in English before its reader was known: errors, notices and the audit
//! log. They are stored and sent to scripts in English.

use std::{cmp::Reverse, collections::BTreeMap};

use polib::message::MessageView;

use super::Locale;
use crate::{Argument, Piece, fill, pieces};

/// The arguments that may hold words of Stoa's own. All others are someone's data, and stay as
/// they are.
const NESTED: &[&str] = &[
    "access", "cause", "granted", "how", "limit", "lost", "message", "needed", "problem", "reason",
    "running", "what",
];
/// How deep one text may be inside another.
const MAX_DEPTH: usize = 4;

type Args = BTreeMap<String, String>;

/// An English template, and the key of its translation.
pub struct Wording {
    /// For an error or a notice, its reason.
    reason: Option<String>,
    english: String,
    key: String,
    is_plural: bool,
}

impl Wording {
    /// A message's wordings: two if it has a plural.
    pub fn of(message: &dyn MessageView, key: &str) -> Vec<Self> {
        let templates = [Some(message.msgid()), message.msgid_plural().ok()];
        let wording = |english: &str| Self {
            reason: message.msgctxt().map(str::to_owned),
            english: english.to_owned(),
            key: key.to_owned(),
            is_plural: message.is_plural(),
        };
        templates.into_iter().flatten().map(wording).collect()
    }

    /// Sorts the templates that begin with words first, and then those with more words.
    pub fn vagueness(&self) -> (bool, Reverse<usize>) {
        let words = pieces(&self.english).into_iter().map(|piece| match piece {
            Piece::Words(words) => words.len(),
            Piece::Placeholder(_) => 0,
        });
        (self.english.starts_with('{'), Reverse(words.sum()))
    }

    /// The values with which the template gives this text, if there are any.
    fn arguments_in(&self, text: &str) -> Option<Args> {
        // Words and placeholders alternate, with words at both ends.
        let pieces = pieces(&self.english);
        let [Piece::Words(first), pairs @ ..] = pieces.as_slice() else {
            return None;
        };
        let mut rest = text.strip_prefix(first)?;
        let mut args = Args::new();
        for (index, pair) in pairs.chunks(2).enumerate() {
            let [Piece::Placeholder(name), Piece::Words(words)] = pair else {
                return None;
            };
            let is_last = 2 * index + 2 == pairs.len();
            let (value, after) = if is_last {
                (rest.strip_suffix(words)?, "")
            } else {
                rest.split_once(words)?
            };
            args.insert((*name).to_owned(), value.to_owned());
            rest = after;
        }
        let lacks_number = args
            .get("count")
            .is_some_and(|count| count.parse::<u64>().is_err());
        (rest.is_empty() && !(self.is_plural && lacks_number)).then_some(args)
    }
}

fn as_arguments(args: &Args) -> Vec<Argument<'_>> {
    args.iter()
        .map(|(name, value)| (name.as_str(), value as _))
        .collect()
}

impl Locale {
    /// Translates an error or a notice, whose English wording is `text`.
    pub fn sentence(self, reason: &str, args: &Args, text: &str) -> String {
        if reason.is_empty() {
            return text.to_owned();
        }
        let mut wordings = self.language.catalogue().wordings.iter();
        let wording = wordings.find(|wording| wording.reason.as_deref() == Some(reason));
        match wording {
            Some(wording) if fill(&wording.english, &as_arguments(args), false) == text => {
                self.say(wording, args.clone(), 0)
            }
            // It has been put into another text, or it is all someone else's words.
            _ => self.reword(text),
        }
    }

    /// Translates a text that `phrase!`, `errors!` or `sentences!` has worded. Any other comes back
    /// as it is.
    pub fn reword(self, text: &str) -> String {
        self.reword_at(text, 0)
    }

    fn reword_at(self, text: &str, depth: usize) -> String {
        let found = |wording| Some((wording, Wording::arguments_in(wording, text)?));
        let mut wordings = self.language.catalogue().wordings.iter();
        if let Some((wording, args)) = wordings.find_map(found) {
            return self.say(wording, args, depth);
        }
        // A sentence loses its full stop when it is put into another.
        if depth > 0 && !text.ends_with('.') {
            let whole = format!("{text}.");
            let translated = self.reword_at(&whole, depth);
            if translated != whole {
                return translated.trim_end_matches(['.', '。']).to_owned();
            }
        }
        text.to_owned()
    }

    fn say(self, wording: &Wording, mut args: Args, depth: usize) -> String {
        for (name, value) in &mut args {
            if depth < MAX_DEPTH && NESTED.contains(&name.as_str()) {
                *value = self.reword_at(value, depth + 1);
            }
        }
        let count = args.get("count").and_then(|count| count.parse().ok());
        if let Some(count) = count.filter(|_| wording.is_plural) {
            return self.plural(&wording.key, &wording.key, count, &as_arguments(&args));
        }
        let template = self.language.catalogue().get(&wording.key);
        let template = template.unwrap_or(&wording.english);
        fill(template, &as_arguments(&args), self.language.is_rtl)
    }
}
