//! The words that Hermes' word index holds in another form than a search asks for.
//!
//! That index takes `部署nginx` for one word, and keeps the accents of `việt`. Only text that is
//! not ASCII can have such words, so that is read once, and then as it is added.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::ControlFlow,
};

use parking_lot::MutexGuard;
use rusqlite::OptionalExtension;

use super::{
    Read, ReadError, Reader,
    fold::{fold, fold_char, is_accent, lower_case, unfolded_offset},
    scan,
    schema::text,
    unindexed::LONG_TOOL_OUTPUT,
};

const NOT_ASCII: &str = "length(content) != octet_length(content)";

#[derive(Default)]
pub(super) struct OddWords {
    /// Each folded word that has come straight after CJK text, and the rows where it did.
    after_cjk: BTreeMap<String, Vec<i64>>,
    /// Each word whose accents the index may keep, folded and as it was written.
    spellings: BTreeSet<(String, String)>,
    read_up_to: i64,
}

/// Whether it is a letter of a script that puts no space around a word, such as Chinese or Thai.
pub(super) fn is_cjk(c: char) -> bool {
    let is_latin_or_greek = ('\u{1e00}'..'\u{2000}').contains(&c);
    c >= '\u{e00}' && !is_latin_or_greek && c.is_alphanumeric()
}

/// Whether it is part of a word in any other script.
pub(super) fn is_in_word(c: char) -> bool {
    is_accent(c) || c.is_alphanumeric() && !is_cjk(c)
}

/// The words of a text, without its CJK.
pub(super) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c| !is_in_word(c))
        .filter(|word| !word.is_empty())
}

/// Whether the index may keep an accent of this letter. It drops all those of Latin-1.
fn keeps_accent(c: char) -> bool {
    let lower = lower_case(c);
    (lower == 'ø' || lower > 'ÿ') && fold_char(c) != Some(lower)
}

impl OddWords {
    /// The rows where a word that begins so comes straight after CJK text.
    pub fn rows_after_cjk<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = i64> + 'a {
        self.after_cjk
            .range(prefix.to_owned()..)
            .take_while(move |(word, _)| word.starts_with(prefix))
            .flat_map(|(_, rows)| rows.iter().copied())
    }

    /// The other ways in which the index may spell this start of a word.
    pub fn spellings_of(&self, prefix: &str) -> BTreeSet<String> {
        self.spellings
            .range((prefix.to_owned(), String::new())..)
            .take_while(|(folded, _)| folded.starts_with(prefix))
            .map(|(_, written)| &written[..unfolded_offset(written, prefix.len())])
            .filter(|start| start.contains(keeps_accent))
            .map(str::to_owned)
            .collect()
    }

    fn add(&mut self, row: i64, content: &str) {
        for token in content.split(|c| !is_in_word(c) && !is_cjk(c)) {
            if token.is_ascii() {
                continue;
            }
            let mut parts = token.split(is_cjk);
            if let Some(first) = parts.next()
                && first.contains(keeps_accent)
            {
                self.spellings.insert((fold(first), first.to_owned()));
            }
            for word in parts.filter(|word| !word.is_empty()) {
                let rows = self.after_cjk.entry(fold(word)).or_default();
                if rows.last() != Some(&row) {
                    rows.push(row);
                }
            }
        }
    }
}

impl Reader<'_> {
    pub(super) fn odd_words(&self) -> Read<MutexGuard<'_, OddWords>> {
        let sql = &self.open.sql;
        let newest = scan::newest(sql)?;
        let mut known = self.db.odd_words.lock();
        let mut content_of = sql.prepare_cached("SELECT content FROM message WHERE id = ?")?;
        // A search looks through the long outputs itself, where the index has only their start.
        let condition = if self.open.is_current {
            &format!("({LONG_TOOL_OUTPUT}) IS NOT TRUE AND {NOT_ASCII}")
        } else {
            NOT_ASCII
        };
        scan::matching(sql, condition, known.read_up_to + 1..=newest, |id| {
            if let Some(content) = content_of.query_row([id], |row| text(row, 0)).optional()? {
                known.add(id, &content);
            }
            Ok::<_, ReadError>(ControlFlow::Continue(()))
        })?;
        known.read_up_to = known.read_up_to.max(newest);
        Ok(known)
    }
}
