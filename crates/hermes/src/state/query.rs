//! Reads a search query: words, and phrases in quotes.

use std::ops::Range;

use super::fold::fold;

const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// A word or a phrase that a text must hold. The words of a phrase are one space apart.
pub(super) struct Term {
    pub typed: String,
    pub folded: String,
}

/// The terms of a query. A quote that does not begin or end a phrase is a plain character.
pub(super) fn terms(query: &str) -> Vec<Term> {
    let mut terms = Vec::new();
    let mut rest = query.trim_start();
    while !rest.is_empty() {
        let (text, after) = split_phrase(rest)
            .or_else(|| rest.split_once(char::is_whitespace))
            .unwrap_or((rest, ""));
        terms.push(Term {
            typed: single_spaced(text),
            folded: single_spaced(&fold(text)),
        });
        rest = after.trim_start();
    }
    terms.retain(|term| !term.folded.is_empty());
    terms
}

/// The phrase that a text begins with, and what follows it. With no closing quote, as while it is
/// being typed, a phrase runs to the end.
fn split_phrase(text: &str) -> Option<(&str, &str)> {
    let opened = text.strip_prefix(QUOTES)?;
    let (phrase, after) = opened.split_once(QUOTES).unwrap_or((opened, ""));
    let ends_word = after.chars().next().is_none_or(char::is_whitespace);
    (ends_word && !phrase.trim().is_empty()).then_some((phrase, after))
}

pub(super) fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Term {
    /// Where it is in a folded text. Any white space may part the words of a phrase.
    pub fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let first = self.folded.split(' ').next().unwrap_or_default();
        text.match_indices(first).filter_map(move |(start, _)| {
            let mut rest = &text[start + first.len()..];
            for word in self.folded.split(' ').skip(1) {
                let next = rest.strip_prefix(char::is_whitespace)?.trim_start();
                rest = next.strip_prefix(word)?;
            }
            Some(start..text.len() - rest.len())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_quotes_around_whole_words_make_a_phrase() {
        let read = |query| Vec::from_iter(terms(query).into_iter().map(|term| term.folded));
        assert_eq!(read(r#"a "Red  Fox" “b c”"#), ["a", "red fox", "b c"]);
        assert_eq!(read(r#"say "hello th"#), ["say", "hello th"]);
        assert_eq!(read(r#"5" ""#), ["5\"", "\""]);
        assert_eq!(read(r#""key": x="y" """#), ["\"key\":", "x=\"y\"", "\"\""]);
    }
}
