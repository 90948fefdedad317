//! Finds the copies of each message by Hermes' own display columns, which it has from 0.21 on.
//!
//! A compaction stores the messages that it keeps a second time, with the same `display_identity`,
//! and retires the originals. Those of the newest turns then look undone (`active = 0, compacted =
//! 0`). Stoa goes on showing the original, whose place and id its notes refer to, for as long as
//! the newest copy is kept.

use std::collections::HashMap;

use super::folds::Outline;

/// For each row, the index of the original that it is a copy of.
pub(super) fn originals(rows: &[Outline]) -> Vec<Option<usize>> {
    let mut originals: Vec<Option<usize>> = Vec::with_capacity(rows.len());
    // The newest row so far with each identity, and the retired rows that have no copy yet.
    let mut newest = HashMap::<&[u8], usize>::new();
    let mut retired = HashMap::new();
    for (index, row) in rows.iter().enumerate() {
        let is_retired =
            |earlier: &usize| !rows[*earlier].active || rows[*earlier].session != row.session;
        let same_identity = row
            .identity
            .as_deref()
            .and_then(|identity| newest.insert(identity, index));
        // A copy whose text was shortened or added to has another identity, and still the time of
        // its original.
        let moment = row.moment();
        let same_moment = retired.remove(&moment);
        let earlier = same_identity.filter(is_retired).or(same_moment);
        originals.push(earlier.map(|earlier| originals[earlier].unwrap_or(earlier)));
        // Two other messages can share a moment, but not two results of one call.
        if row.undone || !row.active && row.role == "tool" {
            retired.insert(moment, index);
        }
    }
    originals
}
