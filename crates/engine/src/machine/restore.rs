//! Turns what is open in the outbox back into a state.

use std::sync::Arc;

use stoa_hermes::state::as_typed;
use stoa_model::Notice;

use super::{
    Ending, EntryState, Input, OpenEntry, OutboxEntry, Outcome, Steer, Unfinished, Write, sentences,
};

/// The input that restores these entries, with a turn among them ending as `ending`.
///
/// Also returns the writes that close the entries which no turn will account for.
pub fn restore(entries: Vec<OpenEntry>, ending: Ending) -> (Input, Vec<Write>) {
    let mut queued = Vec::new();
    let mut steers = Vec::new();
    let mut unfinished = None;
    let mut writes = Vec::new();
    for OpenEntry { entry, state } in entries {
        match state {
            EntryState::Queued => queued.push(entry),
            EntryState::Steered {
                after_row: Some(after_row),
            } => steers.push(Steer { entry, after_row }),
            EntryState::Steered { after_row: None } => writes.push(close(&entry, Outcome::Steered)),
            // Two are under way only if an earlier start could not take up the first.
            EntryState::Cutting { last_row: row, .. } | EntryState::Sent { floor: row, .. }
                if unfinished.is_some() =>
            {
                writes.extend(give_up(&entry, row));
            }
            EntryState::Cutting { user_row, last_row } => {
                unfinished = Some(Unfinished::Cut {
                    entry,
                    user_row,
                    last_row,
                });
            }
            EntryState::Sent { floor, acted } => {
                unfinished = Some(turn(Some(entry), floor, acted, &ending));
            }
        }
    }
    if let Some(first) = steers.first()
        && let Unfinished::Turn { steers: own, .. } =
            unfinished.get_or_insert(turn(None, first.after_row, false, &ending))
    {
        *own = steers;
    }
    (Input::Restore { unfinished, queued }, writes)
}

fn turn(entry: Option<Arc<OutboxEntry>>, floor: i64, acted: bool, ending: &Ending) -> Unfinished {
    Unfinished::Turn {
        entry,
        floor,
        acted,
        steers: Vec::new(),
        ending: ending.clone(),
    }
}

/// Closes an entry as interrupted, and keeps its message in a notice.
fn give_up(entry: &OutboxEntry, row: i64) -> [Write; 2] {
    let note = Write::AddNote {
        row,
        notice: Notice::Failure {
            unsent: Some(as_typed(&entry.text)),
        },
        sentence: sentences::stoa_stopped(),
        attachments: entry.attachments.clone(),
    };
    [
        note,
        close(entry, Outcome::Interrupted(sentences::stoa_stopped())),
    ]
}

fn close(entry: &OutboxEntry, outcome: Outcome) -> Write {
    Write::Close {
        key: Some(entry.key.clone()),
        row: None,
        outcome,
    }
}
