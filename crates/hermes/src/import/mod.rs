//! Reads exported conversations, for a worker to import.

mod decode;
mod errors;
mod export;
mod lenient;
mod outline;
mod profile;
pub mod webui;

use std::collections::HashMap;

pub use export::{Export, read};
pub use outline::Entry;
pub use profile::publish_profile;
use serde_json::{Value, json};
use stoa_model::{Channel, ConversationId, Result, Role};

use crate::text_of;

const ROLES: [&str; 7] = [
    "user",
    "assistant",
    "tool",
    "system",
    "developer",
    "function",
    "session_meta",
];

/// A session in memory that has been checked, and that a worker can import.
#[derive(Debug)]
pub struct Importable {
    pub(crate) session: Value,
    pub(crate) generations: Vec<Vec<Value>>,
}

impl Importable {
    pub fn id(&self) -> ConversationId {
        text_of(&self.session["id"]).into()
    }

    fn parent(&self) -> Option<ConversationId> {
        self.session["parent_session_id"].as_str().map(Into::into)
    }

    /// A session in which this has been said.
    pub fn from_history(id: &str, channel: Channel, history: &[(Role, String)]) -> Self {
        let message =
            |(role, text): &(Role, String)| json!({"role": role.as_str(), "content": text});
        let session =
            json!({"id": id, "source": crate::source_of(channel), "started_at": crate::now()});
        Self {
            session,
            generations: vec![history.iter().map(message).collect()],
        }
    }

    fn from_parts(session: Value, messages: Vec<Value>) -> Result<Self> {
        if !session["id"].as_str().is_some_and(is_plain_id) {
            return Err(errors::import_entry_bad_id());
        }
        let is_unknown = |message: &Value| !is_known_role(&message["role"]);
        if let Some(index) = messages.iter().position(is_unknown) {
            return Err(errors::import_entry_unknown_role(index + 1));
        }
        Ok(Self {
            session,
            generations: vec![messages],
        })
    }
}

fn is_known_role(role: &Value) -> bool {
    ROLES.iter().any(|known| role == known)
}

/// Whether an id is safe in a path, since Hermes names files after a session.
fn is_plain_id(id: &str) -> bool {
    !id.trim().is_empty()
        && id == id.trim()
        && !id.contains("..")
        && !id.contains(|c: char| c.is_control() || c == '/' || c == '\\')
}

/// Sorts each session after its parent, since Hermes drops the link to a parent that is not there
/// yet.
fn parents_first<Item>(
    items: &mut [Item],
    id_of: impl Fn(&Item) -> ConversationId,
    parent_of: impl Fn(&Item) -> Option<ConversationId>,
) {
    let parents: HashMap<_, _> = items
        .iter()
        .filter_map(|item| Some((id_of(item), parent_of(item)?)))
        .collect();
    items.sort_by_cached_key(|item| {
        let parent = parents.get(&id_of(item));
        let ancestors = std::iter::successors(parent, |id| parents.get(*id));
        ancestors.take(parents.len()).count()
    });
}
