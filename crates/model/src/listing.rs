//! The sidebar's rows.

use serde::{Deserialize, Serialize};

use crate::{ConversationId, Origin, ProfileName, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ConversationRow {
    pub profile: ProfileName,
    pub id: ConversationId,
    pub title: String,
    pub source: String,
    pub updated_at: Timestamp,
    pub running: bool,
    pub waiting: bool,
    pub unread: bool,
    /// Whether it ends on a turn that failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
    pub archived: bool,
    #[serde(flatten)]
    pub marks: Marks,
    pub origin: Option<Origin>,
    pub subagents: usize,
    pub job: Option<Job>,
}

/// What the user has attached to a conversation, and Hermes has no column for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Marks {
    pub pinned: bool,
    pub tags: Vec<String>,
    pub project: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Job {
    pub id: String,
    pub name: String,
    pub runs: usize,
}

/// Which conversations to list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ListFilter {
    #[default]
    Chats,
    /// Kanban and webhook runs, and the newest run of each cron job.
    Automation,
    Archived,
    Pinned,
    Tag(String),
    Project(String),
    Job(String),
    Subagents(ConversationId),
    /// This conversation alone, whichever shelf it is on.
    Conversation(ConversationId),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Listing {
    pub items: Vec<ConversationRow>,
    pub next_cursor: Option<String>,
    /// The profiles that could not be read, in a view across several.
    pub failures: Vec<ProfileFailure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProfileFailure {
    pub profile: ProfileName,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Marking {
    Pin(bool),
    Archive(bool),
    AddTag(String),
    RemoveTag(String),
    Project(Option<String>),
}

/// One marking of some conversations. A marking answers with the ones that undo it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Marked {
    pub ids: Vec<ConversationId>,
    pub marking: Marking,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Labels {
    pub tags: Vec<String>,
    pub projects: Vec<String>,
}
