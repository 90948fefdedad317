//! Finds text in titles and messages.
//!
//! Every term of the query must appear, in any letter case and with any accents. Hermes' FTS5
//! tables only narrow the rows to look at. Sketches do so for what those leave out (see
//! `unindexed`). Where the tables are missing, the other rows are read one by one.

use std::{collections::HashSet, ops::ControlFlow, sync::LazyLock};

use rusqlite::OptionalExtension;
use stoa_model::{ErrorCode, Hit, MessageId, Role, SearchFilter, ToolCall};

use super::{
    Read, ReadError, Reader, Summary, content,
    excerpt::{Excerpt, excerpt},
    fts, kind,
    query::{self, Term},
    reasoning::Reply,
    scan,
    schema::{KEPT, KIND, text, time},
    sketch::Wanted,
    unindexed::{Gap, NOT_BY_TRIGRAM},
    words::words,
};
use crate::tool;

const WORD_INDEX: &str = "messages_fts";
const TRIGRAM_INDEX: &str = "messages_fts_trigram";
const MAX_MATCHES_AT_A_TIME: usize = 8192;

/// What is searched for.
struct Search<'a> {
    terms: Vec<Term>,
    filter: &'a SearchFilter,
    limit: usize,
}

/// The newest messages found so far, newest first, each with its row.
struct Found<'a> {
    search: &'a Search<'a>,
    hits: Vec<(i64, Hit)>,
    /// The gaps in the indexes that have been looked through.
    gaps_seen: Vec<Gap>,
}

impl Found<'_> {
    /// The row that a hit must come after to be among them.
    fn floor(&self) -> i64 {
        let last = self.hits.get(self.search.limit.saturating_sub(1));
        last.map_or(0, |(row, _)| *row)
    }
}

impl Reader<'_> {
    /// Up to `limit` titles and then up to `limit` messages, each newest first.
    pub fn search(&self, query: &str, filter: &SearchFilter, limit: usize) -> Read<Vec<Hit>> {
        let search = Search {
            terms: query::terms(query),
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

    /// Reads ahead what the first search would have to.
    pub fn prepare_search(&self) -> Read<()> {
        let _one_snapshot = self.open.snapshot()?;
        drop(self.odd_words()?);
        if self.open.is_current {
            self.sketch_all()?;
        }
        Ok(())
    }

    fn message_hits(&self, search: &Search) -> Read<Vec<Hit>> {
        let mut found = Found {
            search,
            hits: Vec::new(),
            gaps_seen: Vec::new(),
        };
        let mut answered;
        if search.terms.iter().all(fts::is_words) {
            // Words are looked for where a word starts, and only then inside others.
            answered = self.find_by_word(&mut found)?;
            if found.hits.is_empty() {
                answered |= self.find_by_trigram(&mut found)?;
            }
        } else {
            answered = self.find_by_trigram(&mut found)?;
            // The word index adds those with other accents.
            if answered || search.terms.iter().any(fts::is_words) {
                answered |= self.find_by_word(&mut found)?;
            }
        }
        if !answered {
            self.find_in_gap(&mut found, Gap::LongOutputs)?;
            self.find_in_gap(&mut found, Gap::Others)?;
            self.find_by_scan(&mut found, &format!("({NOT_BY_TRIGRAM}) IS NOT TRUE"))?;
        }
        Ok(found.hits.into_iter().map(|(_, hit)| hit).collect())
    }

    /// Finds the terms where words start. Returns whether the word index could be asked.
    fn find_by_word(&self, found: &mut Found) -> Read<bool> {
        let mut terms = Vec::from_iter(&found.search.terms);
        terms.retain(|term| fts::suits_word_index(term));
        if terms.is_empty() {
            return Ok(false);
        }
        let odd = self.odd_words()?;
        let query = self.word_query(&terms, &odd);
        let mut after_cjk: Vec<i64> = terms
            .iter()
            .flat_map(|term| words(&term.folded))
            .flat_map(|word| odd.rows_after_cjk(word))
            .collect();
        drop(odd);
        if !self.find_in_index(found, WORD_INDEX, &query)? {
            return Ok(false);
        }
        after_cjk.sort_unstable();
        after_cjk.dedup();
        for id in after_cjk.into_iter().rev() {
            if self.consider(found, id)?.is_break() {
                break;
            }
        }
        if self.open.is_current {
            self.find_in_gap(found, Gap::LongOutputs)?;
        }
        Ok(true)
    }

    /// Finds the terms anywhere. Returns whether the trigram index could be asked.
    fn find_by_trigram(&self, found: &mut Found) -> Read<bool> {
        let query = fts::trigram_query(&found.search.terms);
        let answered = !query.is_empty() && self.find_in_index(found, TRIGRAM_INDEX, &query)?;
        if answered && self.open.is_current {
            self.find_in_gap(found, Gap::LongOutputs)?;
            self.find_in_gap(found, Gap::Others)?;
        }
        Ok(answered)
    }

    /// Looks through rows that the indexes leave out, unless this search has done so already.
    fn find_in_gap(&self, found: &mut Found, gap: Gap) -> Read<()> {
        if found.gaps_seen.contains(&gap) {
            return Ok(());
        }
        found.gaps_seen.push(gap);
        let wanted = Wanted::of(&found.search.terms);
        self.candidates_in(gap, found.floor(), &wanted, |id| self.consider(found, id))
    }

    /// Looks at an index's matches. Returns whether it could be asked.
    fn find_in_index(&self, found: &mut Found, table: &str, query: &str) -> Read<bool> {
        if !self.open.tables.contains(table) {
            return Ok(false);
        }
        match self.consider_matches(found, table, query) {
            // An index can be damaged, or need a tokenizer that this SQLite lacks.
            Err(ReadError::Sqlite(_)) => Ok(false),
            result => result.map(|()| true),
        }
    }

    fn title_hits(&self, search: &Search) -> Read<Vec<Hit>> {
        let titles = self.titles()?;
        let mut hits = Vec::new();
        let mut seen = HashSet::new();
        let mut id_of = self
            .open
            .sql
            .prepare_cached("SELECT id FROM session WHERE serial = ?")?;
        let words = search.terms.iter().flat_map(|term| term.folded.split(' '));
        let words: Vec<_> = words.map(str::to_owned).collect();
        for serial in titles.holding(&words) {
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

    fn consider_matches(&self, found: &mut Found, table: &str, matching: &str) -> Read<()> {
        let query = format!(
            "SELECT rowid FROM {table} WHERE {table} MATCH ?1 AND rowid < ?2 \
             ORDER BY rowid DESC LIMIT ?3"
        );
        let mut below = i64::MAX;
        // Most searches are done after the first few matches, and a filter can pass over many.
        let mut size = found.search.limit + 1;
        loop {
            let mut query = self.open.sql.prepare_cached(&query)?;
            let batch: Vec<i64> = query
                .query_map((matching, below, size as i64), |row| row.get(0))?
                .collect::<Result<_, _>>()?;
            for id in &batch {
                if self.consider(found, *id)?.is_break() {
                    return Ok(());
                }
                below = *id;
            }
            if batch.len() < size {
                return Ok(());
            }
            size = MAX_MATCHES_AT_A_TIME.min(size * 4);
        }
    }

    /// Reads each row that meets a condition.
    fn find_by_scan(&self, found: &mut Found, condition: &str) -> Read<()> {
        let ids = found.floor() + 1..=i64::MAX;
        scan::matching(&self.open.sql, condition, ids, |id| {
            self.consider(found, id)
        })
    }

    /// Adds a row if it is a hit. Rows are offered newest first, so it breaks once there are enough
    /// newer hits.
    fn consider(&self, found: &mut Found, id: i64) -> Read<ControlFlow<()>> {
        if id > found.floor()
            && let Err(place) = found.hits.binary_search_by(|(row, _)| id.cmp(row))
            && let Some(hit) = self.hit_in(found.search, id)?
        {
            found.hits.insert(place, (id, hit));
            found.hits.truncate(found.search.limit);
        }
        if id <= found.floor() {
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
pub(super) fn shown_text(role: &str, kind: &str, stored: &str) -> Option<(Role, String)> {
    let whole = content::plain(stored);
    let own = content::summary(&whole).map_or(Some(&*whole), |summary| summary.carried)?;
    match role {
        _ if kind::is_hidden(role, kind, own) => None,
        "user" if content::is_scaffolding(own) => None,
        "user" => match kind::notice(kind, own) {
            Some((_, words)) => Some((Role::Notice, words.text)),
            None => Some((Role::User, content::as_typed(own))),
        },
        "assistant" => {
            let reply = Reply::new(own.to_owned(), String::new());
            Some((Role::Assistant, reply.text))
        }
        "tool" => Some((
            Role::Tool,
            tool::finish(&mut ToolCall::default(), &tool::decode(&whole)),
        )),
        _ => None,
    }
}
