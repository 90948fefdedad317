//! Finds text in titles and messages.
//!
//! A query is words that must all appear, as typed, in any letter case. Hermes' FTS5 tables only
//! narrow the rows to look at, so no character is an operator. What they leave out is read row by
//! row, and so is every row where they are missing.

use std::{collections::HashSet, ops::ControlFlow, sync::LazyLock};

use rusqlite::OptionalExtension;
use stoa_model::{ErrorCode, Hit, MessageId, Role, SearchFilter, ToolCall};

use super::{
    Read, ReadError, Reader, Summary, content,
    excerpt::{Excerpt, excerpt, fold_case},
    kind, scan,
    schema::{KEPT, KIND, text, time},
    unindexed::NOT_BY_TRIGRAM,
};
use crate::tool;

const WORD_INDEX: &str = "messages_fts";
const TRIGRAM_INDEX: &str = "messages_fts_trigram";
/// The most whole words that a prefix is replaced by.
const SPELLED_OUT_WORDS: usize = 16;
const MAX_MATCHES_AT_A_TIME: usize = 8192;

/// What is searched for. The terms are in lower case.
struct Search<'a> {
    terms: Vec<String>,
    filter: &'a SearchFilter,
    limit: usize,
}

/// The messages found so far.
struct Found<'a> {
    search: &'a Search<'a>,
    hits: Vec<Hit>,
}

impl<'a> Found<'a> {
    fn new(search: &'a Search<'a>) -> Self {
        Self {
            search,
            hits: Vec::new(),
        }
    }

    fn is_full(&self) -> bool {
        self.hits.len() >= self.search.limit
    }
}

impl Reader<'_> {
    /// Up to `limit` titles and then up to `limit` messages, each newest first.
    pub fn search(&self, query: &str, filter: &SearchFilter, limit: usize) -> Read<Vec<Hit>> {
        let search = Search {
            terms: fold_case(query)
                .split_whitespace()
                .map(str::to_owned)
                .collect(),
            filter,
            limit,
        };
        if search.terms.is_empty() {
            return Ok(Vec::new());
        }
        let _one_snapshot = self.open.snapshot()?;
        let mut hits = if filter.role.is_none() {
            self.title_hits(&search)?
        } else {
            Vec::new()
        };
        hits.extend(self.message_hits(&search)?);
        Ok(hits)
    }

    fn message_hits(&self, search: &Search) -> Read<Vec<Hit>> {
        let mut answered = false;
        for (table, query) in self.index_queries(&search.terms) {
            match self.indexed_hits(search, table, &query) {
                // An index can be damaged, or need a tokenizer that this SQLite lacks.
                Err(ReadError::Sqlite(_)) => {}
                Ok(found) if found.is_empty() => answered = true,
                found => return found,
            }
        }
        if answered {
            Ok(Vec::new())
        } else {
            self.scanned_hits(search, "TRUE", 0)
        }
    }

    /// The hits that an index has, and among them those that it would have if it held every row
    /// whole.
    fn indexed_hits(&self, search: &Search, table: &str, query: &str) -> Read<Vec<Hit>> {
        let mut hits = self.hits_in_index(search, table, query)?;
        if !self.open.is_current {
            return Ok(hits);
        }
        let oldest = hits
            .get(search.limit.saturating_sub(1))
            .and_then(|hit| hit.message)
            .map_or(0, |id| id.0);
        if table == TRIGRAM_INDEX {
            hits.extend(self.scanned_hits(search, NOT_BY_TRIGRAM, oldest)?);
        } else {
            let mut found = Found::new(search);
            for id in self.long_outputs_after(oldest)? {
                if self.consider(&mut found, id)?.is_break() {
                    break;
                }
            }
            hits.extend(found.hits);
        }
        hits.sort_by_key(|hit| std::cmp::Reverse(hit.message.map(|id| id.0)));
        hits.dedup_by_key(|hit| hit.message);
        hits.truncate(search.limit);
        Ok(hits)
    }

    /// The indexes to try in turn, each with its query. Words are looked for where a word starts,
    /// and only then inside others.
    fn index_queries(&self, terms: &[String]) -> Vec<(&'static str, String)> {
        let quoted = |term: &String| format!("\"{}\"", term.replace('"', "\"\""));
        let spaced = |c: char| c.is_alphanumeric() && c < '\u{e00}';
        let words: Vec<_> = terms
            .iter()
            .filter(|term| term.chars().all(spaced))
            .map(|term| {
                self.words_starting(term)
                    .unwrap_or_else(|| quoted(term) + "*")
            })
            .collect();
        let long: Vec<_> = terms
            .iter()
            .filter(|term| term.chars().count() >= 3 && !term.contains('\0'))
            .map(quoted)
            .collect();
        let by_word = (WORD_INDEX, words.join(" AND "));
        let by_trigram = (TRIGRAM_INDEX, long.join(" "));
        let choices = if words.len() == terms.len() {
            [by_word, by_trigram]
        } else {
            [by_trigram, by_word]
        };
        choices
            .into_iter()
            .filter(|(table, query)| !query.is_empty() && self.open.tables.contains(*table))
            .collect()
    }

    /// A query for the indexed words that begin with `prefix`.
    ///
    /// FTS5 reads every match of a prefix before it gives the first, but reads those of whole words
    /// as they are needed. `None` when there are none or too many, or when the index may spell them
    /// otherwise.
    fn words_starting(&self, prefix: &str) -> Option<String> {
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
            words.push(format!("\"{word}\""));
            from = word + " ";
        }
        if words.is_empty() {
            return None;
        }
        Some(format!("({})", words.join(" OR ")))
    }

    fn title_hits(&self, search: &Search) -> Read<Vec<Hit>> {
        let titles = self.titles()?;
        let mut hits = Vec::new();
        let mut seen = HashSet::new();
        let mut id_of = self
            .open
            .sql
            .prepare_cached("SELECT id FROM session WHERE serial = ?")?;
        for serial in titles.holding(&search.terms) {
            let Some(session) = id_of.query_row([serial], |row| text(row, 0)).optional()? else {
                continue;
            };
            let Some(summary) = self.summary_if_any(&session)? else {
                continue;
            };
            let filter = search.filter;
            let at = summary.lineage.updated_at;
            let in_time = filter.since.is_none_or(|since| at >= since)
                && filter.until.is_none_or(|until| at < until);
            if in_time
                && self.has_source(&session, filter)
                && seen.insert(summary.lineage.id())
                && let Some(excerpt) = excerpt(&summary.title, &search.terms)
            {
                hits.push(self.hit(&summary, excerpt, at));
            }
            if hits.len() == search.limit {
                break;
            }
        }
        Ok(hits)
    }

    fn hits_in_index(&self, search: &Search, table: &str, matching: &str) -> Read<Vec<Hit>> {
        let query = format!(
            "SELECT rowid FROM {table} WHERE {table} MATCH ?1 AND rowid < ?2 \
             ORDER BY rowid DESC LIMIT ?3"
        );
        let mut found = Found::new(search);
        let mut below = i64::MAX;
        // Most searches are done after the first few matches, and a filter can pass over many.
        let mut size = search.limit + 1;
        loop {
            let mut query = self.open.sql.prepare_cached(&query)?;
            let batch: Vec<i64> = query
                .query_map((matching, below, size as i64), |row| row.get(0))?
                .collect::<Result<_, _>>()?;
            for id in &batch {
                if self.consider(&mut found, *id)?.is_break() {
                    return Ok(found.hits);
                }
                below = *id;
            }
            if batch.len() < size {
                return Ok(found.hits);
            }
            size = MAX_MATCHES_AT_A_TIME.min(size * 4);
        }
    }

    /// Reads each row after `oldest` that meets a condition.
    fn scanned_hits(&self, search: &Search, condition: &str, oldest: i64) -> Read<Vec<Hit>> {
        let mut found = Found::new(search);
        scan::matching(&self.open.sql, condition, oldest + 1..=i64::MAX, |id| {
            self.consider(&mut found, id)
        })?;
        Ok(found.hits)
    }

    /// Adds a row if it is a hit. Breaks once there are enough.
    fn consider(&self, found: &mut Found, id: i64) -> Read<ControlFlow<()>> {
        if !found.is_full() {
            found.hits.extend(self.hit_in(found.search, id)?);
        }
        if found.is_full() {
            return Ok(ControlFlow::Break(()));
        }
        Ok(ControlFlow::Continue(()))
    }

    fn hit_in(&self, search: &Search, id: i64) -> Read<Option<Hit>> {
        static QUERY: LazyLock<String> = LazyLock::new(|| {
            format!(
                "SELECT session_id, role, content, timestamp, {KEPT}, {KIND} FROM message \
                 WHERE id = ?1
                 AND (?2 IS NULL OR role = ?2) AND (?3 IS NULL OR timestamp >= ?3) \
                 AND (?4 IS NULL OR timestamp < ?4)"
            )
        });
        let filter = search.filter;
        let params = (
            id,
            filter.role.map(Role::as_str),
            filter.since,
            filter.until,
        );
        let row = self
            .open
            .sql
            .prepare_cached(&QUERY)?
            .query_row(params, |row| {
                let shown = shown_text(&text(row, 1)?, &text(row, 5)?, &text(row, 2)?);
                Ok((text(row, 0)?, shown, time(row, 3), row.get(4)?))
            });
        let Some((session, Some((role, shown)), at, flagged)) = row.optional()? else {
            return Ok(None);
        };
        let Some(excerpt) = excerpt(&shown, &search.terms) else {
            return Ok(None);
        };
        if !self.has_source(&session, filter) {
            return Ok(None);
        }
        let Some(summary) = self.summary_if_any(&session)? else {
            return Ok(None);
        };
        let folds = self.folds(&summary.lineage)?;
        let is_shown =
            folds.keeps(id, flagged) && !folds.copies.contains(&id) && !folds.dropped.contains(&id);
        if !is_shown {
            return Ok(None);
        }
        Ok(Some(Hit {
            message: Some(MessageId(id)),
            role: Some(role),
            ..self.hit(&summary, excerpt, at)
        }))
    }

    fn has_source(&self, session: &str, filter: &SearchFilter) -> bool {
        let Some(wanted) = &filter.source else {
            return true;
        };
        let catalog = self.db.catalog.lock();
        catalog
            .lineage_of(session)
            .is_some_and(|lineage| *lineage.source == **wanted)
    }

    fn summary_if_any(&self, session: &str) -> Read<Option<Summary>> {
        match self.summary(session) {
            Err(ReadError::Refused(error)) if error.code == ErrorCode::NotFound => Ok(None),
            found => found.map(Some),
        }
    }

    /// A hit in a conversation, which names no message.
    fn hit(&self, summary: &Summary, excerpt: Excerpt, at: f64) -> Hit {
        Hit {
            profile: self.home.name().clone(),
            conversation: summary.lineage.id(),
            message: None,
            snippet: excerpt.snippet,
            marks: excerpt.marks,
            title: summary.title.clone(),
            source: summary.lineage.source.to_string(),
            role: None,
            at,
        }
    }
}

/// A row's text as the transcript shows it. A summary only repeats what can be found elsewhere.
fn shown_text(role: &str, kind: &str, stored: &str) -> Option<(Role, String)> {
    let whole = content::plain(stored);
    let own = content::summary(&whole).map_or(Some(&*whole), |summary| summary.carried)?;
    match role {
        _ if kind::is_hidden(role, kind, own) => None,
        "user" if content::is_scaffolding(own) => None,
        "user" => match kind::notice(kind, own) {
            Some((_, words)) => Some((Role::Notice, words.text)),
            None => Some((Role::User, content::as_typed(own))),
        },
        "assistant" => Some((Role::Assistant, own.to_owned())),
        "tool" => Some((
            Role::Tool,
            tool::finish(&mut ToolCall::default(), &tool::decode(&whole)),
        )),
        _ => None,
    }
}
