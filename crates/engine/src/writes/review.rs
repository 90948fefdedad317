//! What a profile remembers of its staged writes between requests. A restart forgets it, and then
//! more approvals are refused until their writes have been shown again.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use parking_lot::Mutex;
use stoa_hermes::{admin::Previews, worker::FileChange};
use stoa_model::{Subsystem, Timestamp, WriteId};

use crate::person::Person;

#[derive(Default)]
pub(crate) struct Review {
    /// The last previews of all that waited. It is locked while they are made anew, so that
    /// requests that come together share one helper.
    pub(super) previews: tokio::sync::Mutex<Arc<Previews>>,
    /// What typed commands have shown to each account.
    looks: Mutex<HashMap<(String, Subsystem), Look>>,
    /// The last approved change of each file, by its path.
    approved: Mutex<HashMap<String, ApprovedChange>>,
}

/// What typed commands have shown to one person, of one subsystem.
#[derive(Clone, Default)]
pub(super) struct Look {
    /// The writes that the person was last listed, and those whose diff they have seen since.
    pub waiting: HashSet<WriteId>,
    /// The fingerprint of each write's last diff.
    pub diffs: HashMap<WriteId, String>,
}

struct ApprovedChange {
    modified_at: Timestamp,
    /// When the agent first knew of all that the file now holds.
    known_since: Timestamp,
}

impl Review {
    pub(super) fn look(&self, person: &Person, subsystem: Subsystem) -> Look {
        let key = (person.account().to_owned(), subsystem);
        self.looks.lock().get(&key).cloned().unwrap_or_default()
    }

    pub(super) fn has_looked(&self, person: &Person, subsystem: Subsystem) -> bool {
        let key = (person.account().to_owned(), subsystem);
        self.looks.lock().contains_key(&key)
    }

    pub(super) fn change_look(
        &self,
        person: &Person,
        subsystem: Subsystem,
        change: impl FnOnce(&mut Look),
    ) {
        let mut looks = self.looks.lock();
        let key = (person.account().to_owned(), subsystem);
        let look = looks.entry(key).or_default();
        change(look);
        look.diffs.retain(|write, _| look.waiting.contains(write));
    }

    /// When a change's file was last changed, as the agent sees it. An approved write counts from
    /// when it was staged, so it does not make the writes that were staged after it stale.
    pub(super) fn last_change(&self, change: &FileChange) -> Option<Timestamp> {
        let modified_at = change.modified_at?;
        match self.approved.lock().get(&change.path) {
            Some(approved) if approved.modified_at == modified_at => Some(approved.known_since),
            _ => Some(modified_at),
        }
    }

    /// Notes that a write which was staged at `staged_at` has made this change at `modified_at`.
    pub(super) fn note_approved(
        &self,
        change: &FileChange,
        staged_at: Timestamp,
        modified_at: Timestamp,
    ) {
        let earlier = self.last_change(change).unwrap_or_default();
        let approved = ApprovedChange {
            modified_at,
            known_since: staged_at.max(earlier),
        };
        self.approved.lock().insert(change.path.clone(), approved);
    }
}
