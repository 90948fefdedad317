//! Tells the copies that compression writes from the messages that they repeat.
//!
//! Both stored forms write one block of rows: the protected head, the summary and the protected
//! tail. From 0.21 on, Hermes says which rows are copies (see `copies`). Before, they had no link
//! to their originals, and a database keeps such blocks after an upgrade. One is recognised by its
//! timestamps, which step by a microsecond, except that a message loaded from the database keeps
//! its own. No row is ever dropped because its text repeats.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::{
    Lineage, Read, Reader,
    blocks::fold_blocks,
    content, copies,
    schema::{text, time},
};

const ROWS_AT_A_TIME: usize = 256;
const CACHED_CONVERSATIONS: usize = 64;
/// Enough of a message's end to tell it from its neighbours.
const LIKENESS_BYTES: usize = 200;
/// How often something was undone in a session, and whether it has an inactive row. The `+` keeps
/// SQLite from Hermes' index by session and id, with which it would read every row.
const REWINDS_AND_INACTIVE: &str = "SELECT rewind_count, EXISTS (
        SELECT 1 FROM message WHERE session_id = ?1 AND active = 0 AND +id BETWEEN ?2 AND ?3)
    FROM session WHERE id = ?1";

/// What a cached [`CompactionMap`] was made from. It differs whenever the map could.
#[derive(Clone, Copy, PartialEq)]
pub struct Version {
    last_row: i64,
    /// How often something was undone.
    rewinds: i64,
}

/// What compression has done to the rows of one conversation.
#[derive(Debug, Default)]
pub struct CompactionMap {
    /// Rows that repeat an earlier one.
    pub copies: HashSet<i64>,
    /// Originals whose copy was undone, and history that was stored twice outside any block.
    pub dropped: HashSet<i64>,
    /// Originals that look undone, and live on in a copy.
    carried: HashSet<i64>,
    /// The rows that their own columns call undone.
    pub undone: HashSet<i64>,
    /// The row that holds each block's summary. It may be a copy too, with the summary merged in.
    pub summaries: HashSet<i64>,
    /// The first row of each block, in order.
    pub block_starts: Vec<i64>,
    /// For an original in the newest block's tail, the copy that the agent now sees.
    pub stand_ins: HashMap<i64, i64>,
}

impl CompactionMap {
    /// Whether a row is still part of the history. `flagged` is what its own columns say.
    pub fn keeps(&self, row: i64, flagged: bool) -> bool {
        flagged || self.carried.contains(&row)
    }

    /// Whether a row that is kept has something to show.
    pub fn shows(&self, row: i64) -> bool {
        !self.dropped.contains(&row)
            && (!self.copies.contains(&row) || self.summaries.contains(&row))
    }
}

/// As much of a row as is needed to tell whether it is a copy.
#[derive(Debug)]
pub(super) struct Outline {
    pub id: i64,
    pub session: String,
    pub role: String,
    pub at: f64,
    pub active: bool,
    pub undone: bool,
    pub identity: Option<Vec<u8>>,
    /// A tool result's call id, since compression prunes its text. Otherwise the end of the text.
    pub likeness: String,
    pub summary: bool,
    /// Whether only the model is meant to see it.
    pub scaffolding: bool,
}

/// What a copy shares with its original, even if its text was changed.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Moment<'row> {
    time_bits: u64,
    role: &'row str,
    call_id: Option<&'row str>,
}

impl Outline {
    fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        let stored = text(row, 5)?;
        let whole = content::plain(&stored);
        let summary = content::summary(&whole);
        let carried = summary.as_ref().and_then(|summary| summary.carried);
        let is_only_summary = summary.is_some() && carried.is_none();
        let own = carried.unwrap_or(&whole).trim();
        let likeness_start = own.floor_char_boundary(own.len().saturating_sub(LIKENESS_BYTES));
        Ok(Self {
            id: row.get(0)?,
            session: text(row, 1)?,
            role: text(row, 2)?,
            at: time(row, 3),
            undone: row.get(4)?,
            active: row.get(6)?,
            identity: row.get(7).unwrap_or_default(),
            likeness: own[likeness_start..].to_owned(),
            scaffolding: content::is_scaffolding(own) || is_only_summary,
            summary: summary.is_some(),
        })
    }

    pub fn moment(&self) -> Moment<'_> {
        Moment {
            time_bits: self.at.to_bits(),
            role: &self.role,
            call_id: (self.role == "tool").then_some(&self.likeness),
        }
    }
}

impl Reader<'_> {
    /// A conversation's compaction map, from the cache if nothing has changed.
    pub(super) fn folds(&self, lineage: &Lineage) -> Read<Arc<CompactionMap>> {
        let params = (lineage.tip(), lineage.first_row, lineage.last_row);
        let (rewinds, has_inactive): (Option<i64>, bool) = self
            .open
            .sql
            .prepare_cached(REWINDS_AND_INACTIVE)?
            .query_row(params, |row| Ok((row.get(0)?, row.get(1)?)))?;
        if lineage.sessions.len() == 1 && !has_inactive {
            return Ok(Arc::default());
        }
        let version = Version {
            last_row: lineage.last_row,
            rewinds: rewinds.unwrap_or_default(),
        };
        if let Some((cached, folds)) = self.db.folds.lock().get(&lineage.id())
            && *cached == version
        {
            return Ok(folds.clone());
        }
        let rows = self.outline(lineage)?;
        let originals = if self.open.is_current {
            copies::originals(&rows)
        } else {
            vec![None; rows.len()]
        };
        let folds = Arc::new(fold(rows, &originals, lineage.tip()));
        let mut cache = self.db.folds.lock();
        if cache.len() >= CACHED_CONVERSATIONS {
            cache.clear();
        }
        cache.insert(lineage.id(), (version, folds.clone()));
        Ok(folds)
    }

    /// Outlines every row of a conversation. It reads in batches, because in SQLite's DELETE
    /// journal mode an open statement keeps Hermes from committing.
    fn outline(&self, lineage: &Lineage) -> Read<Vec<Outline>> {
        let query = "SELECT id FROM message WHERE session_id IN (SELECT value FROM json_each(?)) \
            AND +id BETWEEN ? AND ?";
        let params = (lineage.session_list(), lineage.first_row, lineage.last_row);
        let ids: Vec<i64> = self
            .open
            .sql
            .prepare_cached(query)?
            .query_map(params, |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        let mut rows = Vec::with_capacity(ids.len());
        for batch in ids.chunks(ROWS_AT_A_TIME) {
            rows.extend(self.outline_of(batch)?);
        }
        rows.sort_by_key(|row| row.id);
        Ok(rows)
    }

    fn outline_of(&self, ids: &[i64]) -> Read<Vec<Outline>> {
        let mut query = self.open.sql.prepare_cached(
            "SELECT id, session_id, role, timestamp, active IS 0 AND compacted IS NOT 1,
                    CASE role WHEN 'tool' THEN tool_call_id ELSE content END, \
                    active IS NOT 0, display_identity
             FROM message WHERE id IN (SELECT value FROM json_each(?))",
        )?;
        let ids = serde_json::Value::from(ids).to_string();
        let rows = query.query_map([ids], Outline::read)?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}

/// Makes the map. `originals` has, for each row that Hermes marks as a copy, the index of the row
/// that it repeats.
fn fold(mut rows: Vec<Outline>, originals: &[Option<usize>], tip: &str) -> CompactionMap {
    let undone = rows.iter().filter(|row| row.undone).map(|row| row.id);
    let undone = undone.collect();
    let pairs = || {
        originals
            .iter()
            .enumerate()
            .filter_map(|(copy, original)| Some(((*original)?, copy)))
    };
    // Later copies overwrite earlier ones. The newest says whether the message is still there.
    let newest_copies: HashMap<usize, usize> = pairs().collect();
    let mut carried = HashSet::new();
    for (original, copy) in pairs() {
        if !rows[newest_copies[&original]].undone {
            for index in [original, copy] {
                if rows[index].undone {
                    carried.insert(rows[index].id);
                }
                rows[index].undone = false;
            }
        }
    }

    let mut folds = fold_blocks(&rows, originals, tip);
    folds.carried = carried;
    folds.undone = undone;
    let last_summary = folds.summaries.iter().max().copied().unwrap_or_default();
    for (original, copy) in newest_copies {
        let original = &rows[original];
        let copy = &rows[copy];
        if copy.undone {
            folds.dropped.insert(original.id);
        } else if copy.active && copy.session == tip && copy.id > last_summary {
            folds.stand_ins.insert(original.id, copy.id);
        }
    }
    for (original, copy) in pairs() {
        folds.copies.insert(rows[copy].id);
        // A summary that is carried on is shown once.
        if rows[original].summary {
            folds.summaries.remove(&rows[copy].id);
        }
    }
    folds
}

#[cfg(test)]
mod tests {
    use rusqlite::{Connection, StatementStatus};

    use super::*;

    /// SQLite's steps to learn that a session of this many rows has no inactive one.
    fn steps(rows: i64) -> i32 {
        let sql = Connection::open_in_memory().unwrap();
        sql.execute_batch(&format!(
            "CREATE TABLE session (id TEXT PRIMARY KEY, rewind_count);
             CREATE TABLE message (id INTEGER PRIMARY KEY, session_id TEXT, active, timestamp);
             CREATE INDEX by_id ON message (session_id, id);
             CREATE INDEX by_active ON message (session_id, active, timestamp);
             INSERT INTO session VALUES ('s', 0);
             WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < {rows})
             INSERT INTO message SELECT id, 's', 1, id FROM n;"
        ))
        .unwrap();
        let mut query = sql.prepare(REWINDS_AND_INACTIVE).unwrap();
        query.query_row(("s", 1, rows), |_| Ok(())).unwrap();
        query.get_status(StatementStatus::VmStep)
    }

    #[test]
    fn a_long_conversation_is_found_to_be_uncompressed_as_quickly_as_a_short_one() {
        assert_eq!(steps(1000), steps(10));
    }
}
