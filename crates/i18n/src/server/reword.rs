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
    "running", "status", "what",
];
/// How deep one text may be inside another.
const MAX_DEPTH: usize = 4;
const MIN_TELLING_BYTES: usize = 20;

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
        (self.english.starts_with('{'), Reverse(self.own_bytes()))
    }

    fn own_bytes(&self) -> usize {
        let words = pieces(&self.english).into_iter().map(|piece| match piece {
            Piece::Words(words) => words.len(),
            Piece::Placeholder(_) => 0,
        });
        words.sum()
    }

    /// Whether someone else's words could fit it by chance, as they could `Removed {name}`.
    fn is_loose(&self) -> bool {
        let only_wraps = self.english.ends_with(": {message}");
        self.english.contains('{') && self.own_bytes() < MIN_TELLING_BYTES && !only_wraps
    }

    /// The values with which the template gives this text, if there are any.
    fn arguments_in(&self, text: &str) -> Option<Args> {
        // This is asked of every wording, and nearly all differ at once.
        if !text.starts_with(self.english.split('{').next()?) {
            return None;
        }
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
        let Some(wording) = wording else {
            return self.reword(text);
        };
        let english = fill(&wording.english, &as_arguments(args), false);
        if english == text {
            self.say(wording, args.clone(), 0)
        } else if text.contains(&english) {
            self.reword_own(text)
        } else {
            // Python has formatted a value, or the text is a report's, whose reason is its title's.
            self.reword(text)
        }
    }

    /// Translates a text if `phrase!`, `errors!` or `sentences!` has unmistakably worded it. Any
    /// other, such as the agent's, comes back as it is.
    pub fn reword(self, text: &str) -> String {
        let found = self
            .recognise(text)
            .find(|(wording, _)| !wording.is_loose());
        found.map_or_else(
            || text.to_owned(),
            |(wording, args)| self.say(wording, args, 0),
        )
    }

    /// The same for a text that is known to be Stoa's, for which the shortest template counts too.
    pub fn reword_own(self, text: &str) -> String {
        self.reword_at(text, 0)
    }

    fn recognise(self, text: &str) -> impl Iterator<Item = (&'static Wording, Args)> {
        let wordings = self.language.catalogue().wordings.iter();
        wordings.filter_map(move |wording| Some((wording, wording.arguments_in(text)?)))
    }

    fn reword_at(self, text: &str, depth: usize) -> String {
        if let Some((wording, args)) = self.recognise(text).next() {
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
            // English has grouped it with commas, which elsewhere begin the decimals.
            if name == "number"
                && value.contains(',')
                && let Ok(number) = value.replace(',', "").parse::<u64>()
            {
                *value = self.number(number as f64, 0);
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
