//! The terminals that are running in one profile.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use stoa_model::{ConversationId, Result, Sentence};

use super::{errors, pty::Terminal, sentences};
use crate::store::PersonId;

/// Whose a terminal is. People do not share one, as it may hold a password that one has typed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub conversation: ConversationId,
    pub person: PersonId,
}

#[derive(Default)]
pub(crate) struct Terminals(Mutex<HashMap<Key, Arc<Terminal>>>);

impl Terminals {
    /// Ends them all, because the profile's home is going.
    pub async fn retire(&self) {
        self.end_all(sentences::terminal_profile_retired()).await;
    }

    /// Has everyone's terminal in a deleted conversation end, and does not wait for that.
    pub fn on_conversation_deleted(&self, conversation: &ConversationId) {
        for (key, terminal) in self.0.lock().iter() {
            if key.conversation == *conversation {
                terminal.ask_to_end(sentences::terminal_conversation_deleted());
            }
        }
    }

    pub(super) async fn end_all(&self, reason: Sentence) {
        let terminals: Vec<_> = self.0.lock().values().cloned().collect();
        let ending = terminals
            .iter()
            .map(|terminal| terminal.end(reason.clone()));
        futures::future::join_all(ending).await;
    }

    pub(super) fn get(&self, key: &Key) -> Option<Arc<Terminal>> {
        self.0.lock().get(key).cloned()
    }

    pub(super) fn find(&self, key: &Key) -> Result<Arc<Terminal>> {
        self.get(key).ok_or_else(errors::no_terminal)
    }

    pub(super) fn insert(&self, key: Key, terminal: Arc<Terminal>) {
        self.0.lock().insert(key, terminal);
    }

    pub(super) fn remove(&self, key: &Key) {
        self.0.lock().remove(key);
    }
}
