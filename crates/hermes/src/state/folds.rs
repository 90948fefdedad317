//! Tells the copies that compression writes from the messages that they repeat.
//!
//! Both stored forms write one block of rows: the protected head, the summary and the protected tail. From 0.21 on,
//! Hermes says which rows are copies (see `copies`). Before, they had no link to their originals, and a database keeps
//! such blocks after an upgrade. One is recognised by its timestamps, which step by a microsecond, except that a
//! message loaded from the database keeps its own. No row is ever dropped because its text repeats.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::Arc,
};

use super::{
    Lineage, Read, Reader, content, copies,
    schema::{text, time},
};

const ROWS_AT_A_TIME: usize = 256;
const CACHED_CONVERSATIONS: usize = 64;
/// Enough of a message's end to tell it from its neighbours.
const LIKENESS_BYTES: usize = 200;
/// How many originals may be passed over when a copy is paired, since Hermes drops and merges some.
const PAIRING_REACH: usize = 8;

/// Differs whenever the folds could: the last row, and how often something was undone.
pub type Version = (i64, i64);

#[derive(Debug, Default)]
pub struct CompactionMap {
    /// Rows that repeat an earlier one.
    pub copies: HashSet<i64>,
    /// Originals whose copy was undone, and history that was stored twice outside any block.
    pub dropped: HashSet<i64>,
    /// Originals that look undone, and live on in a copy.
    carried: HashSet<i64>,
    /// The row that holds each block's summary. It may be a copy too, with the summary merged in.
    pub summaries: HashSet<i64>,
    pub block_starts: Vec<i64>,
    /// For an original in the newest block's tail, the copy that the agent now sees.
    pub stand_ins: HashMap<i64, i64>,
}

impl CompactionMap {
    /// Whether a row is still part of the history. `flagged` is what its own columns say.
    pub fn keeps(&self, row: i64, flagged: bool) -> bool {
        flagged || self.carried.contains(&row)
    }

    pub fn shows(&self, row: i64) -> bool {
        !self.dropped.contains(&row)
            && (!self.copies.contains(&row) || self.summaries.contains(&row))
    }
}

#[derive(Debug)]
pub(super) struct Outline {
    id: i64,
    pub session: String,
    pub role: String,
    pub at: f64,
    pub active: bool,
    pub undone: bool,
    pub identity: Option<Vec<u8>>,
    /// A tool result's call id, since compression prunes its text. Otherwise the end of the text.
    pub likeness: String,
    summary: bool,
    /// Only the model is meant to see it.
    scaffolding: bool,
}

impl Reader<'_> {
    pub(super) fn folds(&self, lineage: &Lineage) -> Read<Arc<CompactionMap>> {
        let query = "SELECT rewind_count, EXISTS (SELECT 1 FROM message WHERE session_id = ?1 AND active = 0 AND id BETWEEN ?2 AND ?3)
                     FROM session WHERE id = ?1";
        let params = (lineage.tip(), lineage.first_row, lineage.last_row);
        let (rewinds, has_inactive): (Option<i64>, bool) = self
            .open
            .sql
            .prepare_cached(query)?
            .query_row(params, |row| Ok((row.get(0)?, row.get(1)?)))?;
        if lineage.sessions.len() == 1 && !has_inactive {
            return Ok(Arc::default());
        }
        let version = (lineage.last_row, rewinds.unwrap_or_default());
        if let Some((_, folds)) = self
            .db
            .folds
            .lock()
            .get(&lineage.id())
            .filter(|(cached, _)| *cached == version)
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

    /// It reads in batches, because in SQLite's DELETE journal mode an open statement keeps Hermes from committing.
    fn outline(&self, lineage: &Lineage) -> Read<Vec<Outline>> {
        let query = "SELECT id FROM message WHERE session_id IN (SELECT value FROM json_each(?)) AND +id BETWEEN ? AND ?";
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
                    CASE role WHEN 'tool' THEN tool_call_id ELSE content END, active IS NOT 0, display_identity
             FROM message WHERE id IN (SELECT value FROM json_each(?))",
        )?;
        let rows = query.query_map([serde_json::Value::from(ids).to_string()], |row| {
            let stored = text(row, 5)?;
            let whole = content::plain(&stored);
            let summary = content::summary(&whole);
            let own = summary
                .as_ref()
                .and_then(|summary| summary.carried)
                .unwrap_or(&whole)
                .trim();
            Ok(Outline {
                id: row.get(0)?,
                session: text(row, 1)?,
                role: text(row, 2)?,
                at: time(row, 3),
                undone: row.get(4)?,
                active: row.get(6)?,
                identity: row.get(7).unwrap_or_default(),
                likeness: own[own.floor_char_boundary(own.len().saturating_sub(LIKENESS_BYTES))..]
                    .to_owned(),
                scaffolding: content::is_scaffolding(own)
                    || summary
                        .as_ref()
                        .is_some_and(|summary| summary.carried.is_none()),
                summary: summary.is_some(),
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}

/// `originals` has, for each row that Hermes marks as a copy, the index of the row that it repeats.
fn fold(mut rows: Vec<Outline>, originals: &[Option<usize>], tip: &str) -> CompactionMap {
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
                carried.extend(rows[index].undone.then_some(rows[index].id));
                rows[index].undone = false;
            }
        }
    }

    let mut folds = CompactionMap {
        carried,
        ..fold_blocks(&rows, originals, tip)
    };
    let last_summary = folds.summaries.iter().max().copied().unwrap_or_default();
    for (original, copy) in newest_copies {
        let (original, copy) = (&rows[original], &rows[copy]);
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

fn fold_blocks(rows: &[Outline], originals: &[Option<usize>], tip: &str) -> CompactionMap {
    let mut first_at = HashMap::new();
    let twins: Vec<Option<&Outline>> = (rows.iter())
        .map(|row| {
            let call = (row.role == "tool").then_some(&row.likeness);
            Some(
                *first_at
                    .entry((row.at.to_bits(), &row.role, call))
                    .or_insert(row),
            )
            .filter(|first| first.id != row.id)
        })
        .collect();
    let repeats = |index: usize| {
        twins[index].is_some_and(|twin| {
            (&twin.likeness, twin.summary) == (&rows[index].likeness, rows[index].summary)
        })
    };

    let mut blocks: Vec<(Range<usize>, usize)> = Vec::new();
    for index in (0..rows.len()).filter(|index| rows[*index].summary && !repeats(*index)) {
        match blocks.last_mut() {
            // An older summary can be carried along in the head.
            Some((block, summary)) if block.contains(&index) && twins[index].is_none() => {
                *summary = index
            }
            last => {
                let floor = last.map_or(0, |(block, _)| {
                    block.end = block.end.min(index);
                    block.end
                });
                blocks.push((block_around(rows, &twins, index, floor), index));
            }
        }
    }

    let (mut folds, mut shown, mut next) = (CompactionMap::default(), Vec::<&Outline>::new(), 0);
    let end = rows.len();
    for (block, summary) in blocks.into_iter().chain([(end..end, end)]) {
        for (index, row) in rows.iter().enumerate().take(block.start).skip(next) {
            if originals[index].is_some() {
                // Hermes also compacts with no summary, when it only shortens the output of tools.
                let follows_block = folds.block_starts.last().is_some_and(|_| index == next);
                if originals[index - 1].is_none() && !follows_block {
                    folds.block_starts.push(row.id);
                }
                continue;
            }
            // Before it rotates a resumed session, Hermes stores that session's whole history in it again.
            if row.session != tip && repeats(index) {
                folds.dropped.insert(row.id);
            } else if !row.undone {
                shown.push(row);
            }
        }
        if !block.is_empty() {
            fold_block(
                &rows[block.clone()],
                &originals[block.clone()],
                summary - block.start,
                &mut shown,
                &mut folds,
            );
        }
        next = block.end;
    }
    folds
}

fn block_around(
    rows: &[Outline],
    twins: &[Option<&Outline>],
    summary: usize,
    floor: usize,
) -> Range<usize> {
    let adjacent = |index: usize| {
        rows[index].session == rows[summary].session
            && rows[index].id - rows[summary].id == index as i64 - summary as i64
    };
    // A summary that was merged into a loaded message has that message's time, and says nothing of the block's.
    let clock = (summary..rows.len())
        .find(|index| twins[*index].is_none())
        .unwrap_or(summary);
    let in_step = |index: usize| {
        (rows[index].at - rows[clock].at).abs() <= (index.abs_diff(clock) + 1) as f64 * 1.5e-6
    };
    let inside = |index: &usize| adjacent(*index) && (twins[*index].is_some() || in_step(*index));
    let start = (floor..summary)
        .rev()
        .take_while(inside)
        .last()
        .unwrap_or(summary);
    start
        ..(summary + 1..rows.len())
            .take_while(inside)
            .last()
            .unwrap_or(summary)
            + 1
}

/// `shown` is the history before the block, and gains what the block adds to it.
fn fold_block<'rows>(
    block: &'rows [Outline],
    originals: &[Option<usize>],
    summary: usize,
    shown: &mut Vec<&'rows Outline>,
    folds: &mut CompactionMap,
) {
    folds.block_starts.push(block[0].id);
    folds.summaries.insert(block[summary].id);
    folds.stand_ins.clear();
    if shown.is_empty() {
        // The originals were not kept, as in a branch or an export of Hermes' own, so these are no copies.
        shown.extend(block.iter().filter(|row| !row.undone && !row.scaffolding));
        return;
    }
    let tail: Vec<_> = block[summary..]
        .iter()
        .filter(|row| !row.scaffolding)
        .collect();
    // Hermes' own marks come first. Only the rows that have none are paired by their text.
    let marked: HashSet<i64> = block
        .iter()
        .zip(originals)
        .filter_map(|(row, original)| original.map(|_| row.id))
        .collect();
    let last_marked = tail.iter().rposition(|row| marked.contains(&row.id));
    let (copied, new) =
        tail.split_at(last_marked.map_or_else(|| copied_length(&tail, shown), |last| last + 1));
    folds.copies.extend(
        block
            .iter()
            .map(|row| row.id)
            .filter(|id| new.iter().all(|row| row.id != *id)),
    );

    let (mut unpaired, mut cut_from) = (shown.len(), shown.len());
    for copy in copied
        .iter()
        .rev()
        .filter(|copy| !marked.contains(&copy.id))
    {
        let reach = unpaired.saturating_sub(PAIRING_REACH)..unpaired;
        let Some(original) = reach.rev().find(|index| is_copy(copy, shown[*index])) else {
            continue;
        };
        unpaired = original;
        if copy.undone {
            cut_from = original;
        } else if !copy.summary {
            folds.stand_ins.insert(shown[original].id, copy.id);
        }
    }
    folds
        .dropped
        .extend(shown.drain(cut_from..).map(|row| row.id));
    shown.extend(new.iter().filter(|row| !row.undone));
}

/// A turn that compresses before it has stored its own message leaves that message in the block alone.
/// So the copies end with the one of the last row before the block.
fn copied_length(tail: &[&Outline], shown: &[&Outline]) -> usize {
    let ends_like_history = |length: usize, depth: usize| {
        tail[..length]
            .iter()
            .rev()
            .zip(shown.iter().rev())
            .take(depth)
            .all(|(copy, original)| is_copy(copy, original))
    };
    let aligned = [3, 1].into_iter().find_map(|depth| {
        (1..=tail.len())
            .rev()
            .find(|length| ends_like_history(*length, depth))
    });
    aligned.unwrap_or_else(|| {
        tail.len() - usize::from(tail.last().is_some_and(|row| row.role == "user"))
    })
}

/// Hermes joins unanswered messages of the user into one.
fn is_copy(copy: &Outline, original: &Outline) -> bool {
    copy.role == original.role
        && (copy.likeness == original.likeness
            || copy.role == "user"
                && copy
                    .likeness
                    .ends_with(&format!("\n\n{}", original.likeness)))
}
