//! Finds words that would reach a page without being translated.

use std::{collections::HashSet, fs};

use proc_macro2::{TokenStream, TokenTree};
use stoa_i18n::{Piece, pieces};

use crate::source::{self, callee, is, string, tokens};

/// What these are given is translated, or is for a programmer.
const EXEMPT: [&str; 14] = [
    "t!",
    "msg!",
    "rich!",
    "phrase!",
    "errors!",
    "sentences!",
    "cfg!",
    "include_str!",
    "unreachable!",
    "expect",
    "or_log",
    "verbatim",
    "query_selector",
    "elements",
];
/// The attributes that are shown or read aloud. `label` is also the end of `aria-label`.
const SHOWN_ATTRIBUTES: [&str; 4] = ["alt", "label", "placeholder", "title"];
/// Names that are the same in every language, and the names of keys in events.
const NAMES: &str = "Stoa Hermes Telegram WhatsApp Alt ArrowDown ArrowLeft ArrowRight ArrowUp \
    Backspace End Enter Escape Home PageDown PageUp Tab";

struct Finder {
    /// The classes of the style sheets, and the names.
    known: HashSet<String>,
    found: Vec<(usize, String)>,
}

impl Finder {
    fn new() -> Self {
        let mut known: HashSet<_> = NAMES.split_whitespace().map(str::to_owned).collect();
        for sheet in fs::read_dir(source::workspace().join("style")).unwrap() {
            let rules = fs::read_to_string(sheet.unwrap().path()).unwrap();
            let is_end = |letter: char| !letter.is_ascii_lowercase() && letter != '-';
            let classes = rules
                .split('.')
                .filter_map(|rest| rest.split(is_end).next());
            known.extend(classes.map(str::to_owned));
        }
        Self {
            known,
            found: Vec::new(),
        }
    }

    fn walk(&mut self, stream: TokenStream, is_markup: bool) {
        let level = tokens(stream);
        for (index, token) in level.iter().enumerate() {
            let before = &level[..index];
            if let TokenTree::Group(group) = token {
                let name = callee(before);
                if !EXEMPT.contains(&name.as_str()) {
                    self.walk(group.stream(), name == "view!");
                }
            } else if let Some(text) = string(token)
                && self.is_for_people(&text, is_markup && is_shown_after(before))
            {
                self.found.push((token.span().start().line, text));
            }
        }
    }

    /// Where a string is certainly shown, any word counts. Elsewhere it takes a capitalised word,
    /// or one among others that is not a class.
    fn is_for_people(&self, text: &str, is_shown: bool) -> bool {
        if text.starts_with("(prefers-") {
            return false;
        }
        let without_values = pieces(text).into_iter().map(|piece| match piece {
            Piece::Words(words) => words,
            Piece::Placeholder(_) => "{}",
        });
        let text: String = without_values.collect();
        let punctuation = ['.', ',', '?', '!', '(', ')', '“', '”', '…', ':'];
        let words = text
            .split(' ')
            .map(|word| word.trim_end_matches(punctuation));
        let mut words =
            words.filter(|word| word.len() > 1 && word.chars().all(char::is_alphabetic));
        words.any(|word| {
            let is_capitalised =
                word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase);
            let is_name = word.starts_with(char::is_uppercase) && self.known.contains(word);
            let is_among_others = text.contains(' ') && !self.known.contains(word);
            !is_name && (is_shown || is_capitalised || is_among_others)
        })
    }
}

/// Whether a string in `view!` is a child or a shown attribute, by the tokens before it.
fn is_shown_after(before: &[TokenTree]) -> bool {
    match before {
        [.., name, equals] if is(equals, "=") => SHOWN_ATTRIBUTES.iter().any(|each| is(name, each)),
        _ => true,
    }
}

fn literals_in(code: &str) -> Vec<(usize, String)> {
    let mut finder = Finder::new();
    finder.walk(code.parse().unwrap(), false);
    finder.found
}

#[test]
fn no_view_has_a_literal() {
    let mut found = Vec::new();
    for file in source::files("app/src") {
        for (line, text) in literals_in(&source::read(&file)) {
            found.push(format!("{file}:{line}: {text:?}"));
        }
    }
    let advice = "Put each in t!, or in verbatim() if it is not for people to read.";
    assert!(found.is_empty(), "{}\n{advice}", found.join("\n"));
}

#[test]
fn a_literal_is_found_wherever_it_is_written() {
    let code = r#"
        view! { <p class="muted small" aria-label="count">"none" {t!("Save")} " · "</p> }
        ui::button("button primary", "Cancel", close);
        format!("{count} of them");
        if key == "Escape" { id.set("dialog-title") }
    "#;
    let texts: Vec<_> = literals_in(code)
        .into_iter()
        .map(|(_, text)| text)
        .collect();
    assert_eq!(texts, ["count", "none", "Cancel", "{count} of them"]);
}
