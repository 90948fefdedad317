//! A model of `stoa.db`.

use std::collections::{BTreeMap, BTreeSet};

use stoa_model::{MessageId, Notice};

use crate::machine::{EntryState, OpenEntry, Outcome, Write};

#[derive(Default)]
pub struct Store {
    /// In the order in which they are to be sent.
    pub open: Vec<OpenEntry>,
    pub outcomes: BTreeMap<String, Outcome>,
    /// Every key that has been stored, and not discarded.
    pub accepted: BTreeSet<String>,
    /// The text of each message that is kept in a notice. A retry takes one away.
    pub unsent: Vec<Option<String>>,
    /// The messages whose notice a retry has replaced.
    pub retried: Vec<String>,
}

impl Store {
    pub fn apply(&mut self, write: Write) {
        match write {
            Write::Add(entry) => {
                assert!(self.accepted.insert(entry.key.clone()));
                self.open.push(OpenEntry {
                    entry,
                    state: EntryState::Queued,
                });
            }
            Write::Discard { key } => {
                self.take(&key);
                self.accepted.remove(&key);
            }
            Write::MarkCutting {
                key,
                user_row,
                last_row,
            } => {
                *self.state(&key) = EntryState::Cutting { user_row, last_row };
            }
            Write::MarkQueued { key } => *self.state(&key) = EntryState::Queued,
            Write::MoveToFront { key } => {
                let entry = self.take(&key);
                self.open.insert(0, entry);
            }
            Write::MarkSent { key, floor } => {
                assert_eq!(*self.state(&key), EntryState::Queued);
                *self.state(&key) = EntryState::Sent {
                    floor,
                    acted: false,
                };
            }
            Write::MarkActed { key } => match self.state(&key) {
                EntryState::Sent { acted, .. } => *acted = true,
                other => panic!("{key} acted while {other:?}"),
            },
            Write::MarkSteered { key, after_row } => {
                *self.state(&key) = EntryState::Steered {
                    after_row: Some(after_row),
                };
            }
            Write::Close {
                key: Some(key),
                outcome,
                ..
            } => {
                self.take(&key);
                assert_eq!(self.outcomes.insert(key, outcome), None);
            }
            Write::AddNote {
                notice: Notice::Failure { unsent: Some(text) },
                ..
            } => {
                self.unsent.push(Some(text));
            }
            Write::RemoveNote(MessageId(index)) => {
                self.retried
                    .push(self.unsent[index as usize].take().unwrap());
            }
            _ => {}
        }
    }

    pub fn queued(&self) -> Vec<&str> {
        let queued = self
            .open
            .iter()
            .filter(|open| open.state == EntryState::Queued);
        queued.map(|open| open.entry.key.as_str()).collect()
    }

    fn state(&mut self, key: &str) -> &mut EntryState {
        &mut self
            .open
            .iter_mut()
            .find(|open| open.entry.key == key)
            .unwrap()
            .state
    }

    fn take(&mut self, key: &str) -> OpenEntry {
        let index = self.open.iter().position(|open| open.entry.key == key);
        self.open.remove(index.unwrap())
    }
}
