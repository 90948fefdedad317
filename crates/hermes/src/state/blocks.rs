//! Finds the blocks of rows that compactions wrote, and pairs their copies with the originals.
//!
//! The `folds` module says how a block is recognised.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use super::folds::{CompactionMap, Outline};

/// How many originals may be passed over when a copy is paired, since Hermes drops and merges some.
const PAIRING_REACH: usize = 8;
/// The most seconds between two rows that one compaction wrote.
const CLOCK_STEP: f64 = 1.5e-6;

/// The rows that one compaction wrote, as indexes.
struct Block {
    rows: Range<usize>,
    summary: usize,
}

/// Maps every block in a conversation's rows. `originals` has the copies that Hermes has marked.
pub(super) fn fold_blocks(
    rows: &[Outline],
    originals: &[Option<usize>],
    tip: &str,
) -> CompactionMap {
    let twins = twins(rows);
    let mut blocks = find_blocks(rows, &twins);
    // An empty block at the end takes in the rows after the last real one.
    let end = rows.len();
    blocks.push(Block {
        rows: end..end,
        summary: end,
    });

    let mut folds = CompactionMap::default();
    let mut shown: Vec<&Outline> = Vec::new();
    let mut next = 0;
    for Block {
        rows: block,
        summary,
    } in blocks
    {
        for (index, row) in rows.iter().enumerate().take(block.start).skip(next) {
            if originals[index].is_some() {
                // Hermes also compacts with no summary, when it only shortens the output of tools.
                let follows_block = !folds.block_starts.is_empty() && index == next;
                if originals[index - 1].is_none() && !follows_block {
                    folds.block_starts.push(row.id);
                }
                continue;
            }
            // Before it rotates a resumed session, Hermes stores that session's whole history in it
            // again.
            if row.session != tip && repeats(row, twins[index]) {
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

/// For each row, the first one with the same moment, if that is an earlier one.
fn twins(rows: &[Outline]) -> Vec<Option<&Outline>> {
    let mut first_at = HashMap::new();
    let mut twins = Vec::with_capacity(rows.len());
    for row in rows {
        let first = *first_at.entry(row.moment()).or_insert(row);
        twins.push((first.id != row.id).then_some(first));
    }
    twins
}

/// Whether a row says the same as its twin.
fn repeats(row: &Outline, twin: Option<&Outline>) -> bool {
    twin.is_some_and(|twin| twin.likeness == row.likeness && twin.summary == row.summary)
}

fn find_blocks(rows: &[Outline], twins: &[Option<&Outline>]) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        if !row.summary || repeats(row, twins[index]) {
            continue;
        }
        let mut floor = 0;
        if let Some(last) = blocks.last_mut() {
            // An older summary can be carried along in the head.
            if last.rows.contains(&index) && twins[index].is_none() {
                last.summary = index;
                continue;
            }
            last.rows.end = last.rows.end.min(index);
            floor = last.rows.end;
        }
        blocks.push(Block {
            rows: block_around(rows, twins, index, floor),
            summary: index,
        });
    }
    blocks
}

/// The rows that were written together with a summary. None of them is before `floor`.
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
    // A summary that was merged into a loaded message has that message's time, and says nothing of
    // the block's.
    let clock = (summary..rows.len())
        .find(|index| twins[*index].is_none())
        .unwrap_or(summary);
    let in_step = |index: usize| {
        (rows[index].at - rows[clock].at).abs() <= (index.abs_diff(clock) + 1) as f64 * CLOCK_STEP
    };
    let inside = |index: &usize| adjacent(*index) && (twins[*index].is_some() || in_step(*index));
    let first = (floor..summary).rev().take_while(inside).last();
    let last = (summary + 1..rows.len()).take_while(inside).last();
    first.unwrap_or(summary)..last.unwrap_or(summary) + 1
}

/// Adds one block to the map. `shown` is the history before the block, and gains what the block
/// adds to it.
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
        // The originals were not kept, as in a branch or an export of Hermes' own, so these are no
        // copies.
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
    let copied_length = match tail.iter().rposition(|row| marked.contains(&row.id)) {
        Some(last_marked) => last_marked + 1,
        None => copied_length(&tail, shown),
    };
    let (copied, new) = tail.split_at(copied_length);
    for row in block {
        if new.iter().all(|new| new.id != row.id) {
            folds.copies.insert(row.id);
        }
    }

    let mut unpaired = shown.len();
    let mut cut_from = shown.len();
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

/// How many rows at the start of a block's tail are copies.
///
/// A turn that compresses before it has stored its own message leaves that message in the block
/// alone. So the copies end with the one of the last row before the block.
fn copied_length(tail: &[&Outline], shown: &[&Outline]) -> usize {
    let ends_like_history = |length: usize, depth: usize| {
        tail[..length]
            .iter()
            .rev()
            .zip(shown.iter().rev())
            .take(depth)
            .all(|(copy, original)| is_copy(copy, original))
    };
    for depth in [3, 1] {
        let aligned = (1..=tail.len()).rfind(|length| ends_like_history(*length, depth));
        if let Some(length) = aligned {
            return length;
        }
    }
    let ends_with_user = tail.last().is_some_and(|row| row.role == "user");
    tail.len() - usize::from(ends_with_user)
}

/// Whether one row repeats another, going by its text. Hermes joins unanswered messages of the user
/// into one.
fn is_copy(copy: &Outline, original: &Outline) -> bool {
    if copy.role != original.role {
        return false;
    }
    if copy.likeness == original.likeness {
        return true;
    }
    let joined_to = copy.likeness.strip_suffix(&original.likeness);
    copy.role == "user" && joined_to.is_some_and(|earlier| earlier.ends_with("\n\n"))
}
