//! Writes the queries for Hermes' two FTS5 indexes. All that was typed is quoted, so no character
//! is an operator.

use rusqlite::OptionalExtension;

use super::{
    Reader,
    query::Term,
    schema::text,
    words::{OddWords, is_cjk, is_in_word, words},
};

/// The most whole words that a prefix is replaced by.
const SPELLED_OUT_WORDS: usize = 16;
const TRIGRAM_CHARS: usize = 3;

/// Whether a term is nothing but words, with no sign and no CJK.
pub(super) fn is_words(term: &Term) -> bool {
    term.folded.chars().all(|c| c == ' ' || is_in_word(c))
}

/// Whether the word index can tell the few rows that may hold a term.
pub(super) fn suits_word_index(term: &Term) -> bool {
    let has_long_word = words(&term.folded).any(is_long);
    is_words(term) || has_long_word && !term.folded.contains(|c| is_cjk(c) || c == '\0')
}

fn is_long(text: &str) -> bool {
    text.chars().count() >= TRIGRAM_CHARS
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

fn any_of(queries: impl Iterator<Item = String>) -> String {
    format!("({})", Vec::from_iter(queries).join(" OR "))
}

/// The query for the trigram index, which keeps accents. It is empty if every term is too short.
pub(super) fn trigram_query(terms: &[Term]) -> String {
    let query = |term: &Term| {
        if term.typed.to_lowercase() == term.folded {
            return quoted(&term.folded);
        }
        any_of([quoted(&term.typed), quoted(&term.folded)].into_iter())
    };
    let long = terms
        .iter()
        .filter(|term| is_long(&term.folded) && !term.folded.contains('\0'));
    Vec::from_iter(long.map(query)).join(" AND ")
}

impl Reader<'_> {
    /// The query for the word index, for terms that suit it.
    pub(super) fn word_query(&self, terms: &[&Term], odd: &OddWords) -> String {
        let mut queries = Vec::new();
        for term in terms {
            let is_spelled_one_way = |word| odd.spellings_of(word).is_empty();
            if words(&term.folded).all(is_spelled_one_way) {
                queries.push(self.phrase_query(&term.folded));
                continue;
            }
            for word in words(&term.folded) {
                let others = odd.spellings_of(word);
                let others = others.iter().map(|other| quoted(other) + "*");
                queries.push(any_of(others.chain([self.phrase_query(word)])));
            }
        }
        queries.join(" AND ")
    }

    /// A query for these words in a row, of which the last may go on.
    fn phrase_query(&self, phrase: &str) -> String {
        let head = phrase.trim_end_matches(is_in_word);
        let last = &phrase[head.len()..];
        if last.is_empty() {
            return quoted(phrase);
        }
        match self.words_starting(last) {
            Some(words) => any_of(words.iter().map(|word| quoted(&format!("{head}{word}")))),
            None => quoted(phrase) + "*",
        }
    }

    /// The indexed words that begin with `prefix`.
    ///
    /// FTS5 reads every match of a prefix before it gives the first, but reads those of whole words
    /// as they are needed. `None` when there are none or too many, or when the index may spell them
    /// otherwise.
    fn words_starting(&self, prefix: &str) -> Option<Vec<String>> {
        if !prefix.is_ascii() {
            return None;
        }
        let query = "SELECT term FROM temp.word WHERE term >= ? LIMIT 1";
        // Where the words cannot be read, the caller asks for the prefix itself.
        let mut next = self.open.sql.prepare_cached(query).ok()?;
        let mut words = Vec::new();
        let mut from = prefix.to_owned();
        while let Some(word) = next
            .query_row([&from], |row| text(row, 0))
            .optional()
            .ok()?
            && word.starts_with(prefix)
        {
            if words.len() == SPELLED_OUT_WORDS {
                return None;
            }
            from = format!("{word} ");
            words.push(word);
        }
        (!words.is_empty()).then_some(words)
    }
}
