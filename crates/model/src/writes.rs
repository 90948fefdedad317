//! Skill and memory writes that wait for approval, and the inbox.

use serde::{Deserialize, Serialize};

use crate::{Ask, ConversationId, ProfileName, Timestamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Subsystem {
    Skills,
    Memory,
}

impl Subsystem {
    pub const ALL: [Self; 2] = [Self::Skills, Self::Memory];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Skills => "skills",
            Self::Memory => "memory",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct WriteId {
    pub subsystem: Subsystem,
    pub id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PendingWrite {
    #[serde(flatten)]
    pub id: WriteId,
    pub action: String,
    /// The skill or the memory file.
    pub target: String,
    pub summary: String,
    /// `foreground`, or `background_review` when the agent wrote it unasked.
    pub origin: String,
    pub created_at: Timestamp,
    pub conversation: Option<ConversationId>,
    pub state: WriteState,
    pub files: Vec<FileDiff>,
    /// The id of the latest pending write before it that changes the same skill or memory file.
    /// It is shown as it would be applied after that one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follows: Option<String>,
    /// Stands for what is shown. An approval that carries it is refused if the write would now do
    /// anything else.
    pub fingerprint: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum WriteState {
    Ready,
    /// The target changed after the write was staged. It would still apply.
    Stale,
    /// Hermes would refuse it.
    Blocked {
        reason: String,
    },
    /// Its file is damaged, or nobody can tell what it would do.
    Unreadable {
        reason: String,
    },
}

impl WriteState {
    /// Why a write in this state has no preview, and so cannot be approved.
    pub fn obstacle(&self) -> Option<&str> {
        match self {
            Self::Ready | Self::Stale => None,
            Self::Blocked { reason } | Self::Unreadable { reason } => Some(reason),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FileDiff {
    pub path: String,
    pub created: bool,
    pub deleted: bool,
    pub lines: Vec<DiffLine>,
    /// The new text as safe HTML, for a Markdown file.
    pub preview: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DiffLine {
    pub change: LineChange,
    pub spans: Vec<DiffSpan>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum LineChange {
    Same,
    Added,
    Removed,
    /// Unchanged lines that are left out.
    Gap,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum DiffSpan {
    Plain(String),
    Changed(String),
    /// A character that draws nothing or turns the text round, as `U+202E`.
    Hidden(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Approve,
    Reject,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ShownWrite {
    #[serde(flatten)]
    pub id: WriteId,
    pub fingerprint: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Decision {
    #[serde(flatten)]
    pub id: WriteId,
    pub summary: String,
    pub outcome: Outcome,
    pub detail: String,
    pub by: String,
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Approved,
    Rejected,
    /// The decision could not be carried out, so the write is still pending.
    Failed,
    /// Someone had decided it already.
    Gone,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Approvals {
    pub writes: Vec<PendingWrite>,
    /// The subsystems whose writes wait for approval.
    pub gates: Vec<Subsystem>,
    /// The past decisions, newest first.
    pub decisions: Vec<Decision>,
}

/// All that waits for the user in one profile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Inbox {
    pub profile: ProfileName,
    pub asks: Vec<Waiting<Ask>>,
    pub writes: Vec<PendingWrite>,
    pub reports: Vec<Waiting<Report>>,
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Waiting<Item> {
    pub conversation: ConversationId,
    pub title: String,
    pub item: Item,
}

/// Background work that has finished and that nobody has looked at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Report {
    pub id: i64,
    pub goal: String,
    pub result: String,
    pub at: Timestamp,
}
