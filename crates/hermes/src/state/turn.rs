//! What the engine needs to know of the rows around a turn.

use std::ops::RangeInclusive;

use stoa_model::Notice;

use super::{
    Lineage, Read, Reader, content, kind,
    walk::{Detail, Direction},
};

/// What `state.db` says of a steer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SteerRecord {
    Stored,
    /// The agent never came to it.
    Missing,
    /// The rows could not be read, so nothing can be told.
    Unknown,
}

impl Reader<'_> {
    /// Looks for a steer in the rows after `row`. Hermes gives a steer no id, and joins those that
    /// come together, so this is by its text.
    pub fn find_steer(&self, lineage: &Lineage, row: i64, text: &str) -> Read<SteerRecord> {
        let text = content::unescaped(text.trim());
        let steers = self.steers_in(lineage, row + 1..=i64::MAX)?;
        if steers.iter().any(|said| said.contains(&text)) {
            return Ok(SteerRecord::Stored);
        }
        Ok(SteerRecord::Missing)
    }

    /// What the user said in the middle of turns, among the rows in `range`.
    pub fn steers_in(&self, lineage: &Lineage, range: RangeInclusive<i64>) -> Read<Vec<String>> {
        let folds = self.folds(lineage)?;
        let mut steers = Vec::new();
        self.walk(
            lineage,
            &folds,
            range,
            Direction::Forward,
            Detail::UserOnly,
            |row| {
                if let Some(own) = row.own_text(&folds)
                    && let Some((Notice::Steer, said)) = kind::notice(&row.kind, &own)
                {
                    steers.push(said.text);
                }
                true
            },
        )?;
        Ok(steers)
    }

    /// Whether the model ended this reply because it reached its limit of tokens.
    pub fn was_cut(&self, row: i64) -> Read<bool> {
        let query = "SELECT count(*) FROM message WHERE id = ? AND finish_reason = 'length'";
        Ok(self.open.sql.query_row(query, [row], |row| row.get(0))?)
    }

    /// Whether anything but a note, such as that of a change of model, was stored after `row`.
    pub fn has_turn_after(&self, lineage: &Lineage, row: i64) -> Read<bool> {
        let folds = self.folds(lineage)?;
        let mut found = false;
        let later = row + 1..=i64::MAX;
        self.walk(
            lineage,
            &folds,
            later,
            Direction::Forward,
            Detail::Abridged,
            |row| {
                if let Some(own) = row.own_text(&folds) {
                    let is_note = matches!(kind::notice(&row.kind, &own), Some((Notice::Info, _)));
                    found = row.role == "assistant" || row.role == "user" && !is_note;
                }
                !found
            },
        )?;
        Ok(found)
    }

    /// The ids of the rows that the agent would load as its history, in order.
    pub fn context_rows(&self, lineage: &Lineage) -> Read<Vec<i64>> {
        // With the `+`, SQLite answers from an index alone, and reads no row's text.
        let query = "SELECT id FROM message WHERE session_id = ? AND active IS NOT 0 ORDER BY +id";
        let mut query = self.open.sql.prepare_cached(query)?;
        let rows = query.query_map([lineage.tip()], |row| row.get(0))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// How many rows the agent would load as its history.
    pub fn rows_in_context(&self, lineage: &Lineage) -> Read<u64> {
        let query = "SELECT count(*) FROM message WHERE session_id = ? AND active IS NOT 0";
        let mut query = self.open.sql.prepare_cached(query)?;
        let count: i64 = query.query_row([lineage.tip()], |row| row.get(0))?;
        Ok(count.unsigned_abs())
    }
}
