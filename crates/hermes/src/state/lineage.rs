//! A conversation as a chain of Hermes' sessions, and how it is related to others.

use std::{cmp::Reverse, sync::Arc};

use serde_json::Value;
use stoa_model::{Channel, ConversationId, Timestamp};

use crate::cron;

const AUTOMATION_SOURCES: [&str; 3] = ["cron", "kanban", "webhook"];

/// The sessions of one conversation: the first, and those that compression added.
#[derive(Clone, Debug)]
pub struct Lineage {
    /// The session ids, oldest first, and never empty.
    pub(super) sessions: Vec<Arc<str>>,
    pub source: Arc<str>,
    pub started_at: Timestamp,
    pub updated_at: Timestamp,
    /// The ids of its first and last message. Both are 0 while it has no message.
    pub(super) first_row: i64,
    pub last_row: i64,
    /// The catalog's index of the lineage that it came from.
    pub(super) parent: Option<(usize, Relation)>,
}

/// What a session is to its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Relation {
    Continuation,
    Branch,
    Subagent,
}

impl Relation {
    /// Works it out from the child's `model_config` and source, and from how the parent ended. A
    /// child that is none of the three kinds, such as a reset, is a conversation of its own.
    pub fn of(config: &Value, source: &str, parent: &str, parents_end: &str) -> Option<Self> {
        // A continuation inherits its parent's marks, which then name another session.
        let marked = |mark: &str| {
            config[mark] == *parent || !config[mark].is_null() && parents_end != "compression"
        };
        if config["_reset_from"] == *parent {
            return None;
        }
        if marked("_branched_from") {
            return Some(Self::Branch);
        }
        if marked("_delegate_from") {
            return Some(Self::Subagent);
        }
        match (source, parents_end) {
            (_, "compression") if !config["_delegate_from"].is_null() => Some(Self::Continuation),
            ("subagent" | "tool", _) => Some(Self::Subagent),
            (_, "compression") => Some(Self::Continuation),
            (_, "branched") => Some(Self::Branch),
            _ => None,
        }
    }
}

/// The list that a conversation is shown in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum List {
    Chats,
    Automation,
    Job(String),
    /// The subagents of the lineage with this index.
    Under(usize),
}

/// A conversation's last activity in microseconds, and its id. It sorts newest first.
pub(super) type Key = Reverse<(i64, Arc<str>)>;

impl Lineage {
    pub fn id(&self) -> ConversationId {
        (*self.sessions[0]).into()
    }

    /// The channel that it began on, if that is one of Stoa's, and otherwise the web.
    pub fn channel(&self) -> Channel {
        [Channel::Api, Channel::Telegram]
            .into_iter()
            .find(|channel| *self.source == *crate::source_of(*channel))
            .unwrap_or_default()
    }

    /// The session that the conversation goes on in.
    pub fn tip(&self) -> &str {
        &self.sessions[self.sessions.len() - 1]
    }

    pub fn sessions(&self) -> Vec<String> {
        self.sessions
            .iter()
            .map(|session| session.to_string())
            .collect()
    }

    pub(super) fn key(&self) -> Key {
        self.key_at(self.updated_at)
    }

    pub(super) fn key_at(&self, at: Timestamp) -> Key {
        Reverse(((at * 1e6) as i64, self.sessions[0].clone()))
    }

    pub(super) fn list(&self) -> List {
        match (self.parent, cron::job_of(&self.sessions[0])) {
            (Some((parent, Relation::Subagent)), _) => List::Under(parent),
            (_, Some(job)) if &*self.source == "cron" => List::Job(job.to_owned()),
            _ if AUTOMATION_SOURCES.contains(&&*self.source) => List::Automation,
            _ => List::Chats,
        }
    }

    /// A JSON array of its session ids, for `IN (SELECT value FROM json_each(?))`.
    pub(super) fn session_list(&self) -> String {
        Value::from(self.sessions()).to_string()
    }
}
