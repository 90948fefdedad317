//! What is running in a person's profiles, and what has happened there.

use serde::{Deserialize, Serialize};

use crate::{ConversationId, LineCounts, ProfileName, Spend, Timestamp};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ActivityLog {
    /// The newest comes first.
    pub items: Vec<ActivityItem>,
    /// Whether older ones were left out.
    pub more: bool,
}

/// A piece of work that has ended, or cannot go on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ActivityItem {
    pub id: i64,
    pub profile: ProfileName,
    /// Null for a run of a job that never reached the agent.
    pub conversation: Option<ConversationId>,
    pub kind: WorkKind,
    pub outcome: WorkOutcome,
    pub at: Timestamp,
    /// The conversation's title, the goal, the task, or the job's name.
    pub title: String,
    /// Where the conversation began, such as `webui`.
    pub source: String,
    /// A line of its result, or why it has none.
    pub summary: String,
    pub changes: Option<ChangeCounts>,
    pub spend: Option<Spend>,
    /// For an expired approval, the command that was not run.
    pub command: Option<String>,
    /// Whether someone has since allowed that command.
    pub retried: bool,
    /// Whether the person who asked has seen it.
    pub read: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum WorkKind {
    Turn,
    Goal,
    /// A background task or a subagent.
    Task,
    Job,
}

impl WorkKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Turn => "Turn",
            Self::Goal => "Goal",
            Self::Task => "Task",
            Self::Job => "Job",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum WorkOutcome {
    Finished,
    Failed,
    /// An approval expired, so a command was not run.
    Expired,
    Paused,
    Interrupted,
}

impl WorkOutcome {
    /// What happened, in words such as `Job failed`.
    pub fn headline(self, kind: WorkKind) -> String {
        let verb = match self {
            Self::Expired => return "Approval expired".to_owned(),
            Self::Finished if kind == WorkKind::Goal => "reached",
            Self::Finished => "finished",
            Self::Failed => "failed",
            Self::Paused => "paused",
            Self::Interrupted => "interrupted",
        };
        format!("{} {verb}", kind.label())
    }
}

/// How much a piece of work changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ChangeCounts {
    pub files: usize,
    pub lines: LineCounts,
    /// How many memory files and skills it wrote.
    pub knowledge: usize,
}

/// A piece of work that is going on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RunningWork {
    pub profile: ProfileName,
    /// Null for a job that has not reached the agent.
    pub conversation: Option<ConversationId>,
    pub kind: WorkKind,
    /// For a task, the id that stops it. For a job, the id of the run.
    pub id: Option<String>,
    pub title: String,
    /// What it is doing now.
    pub step: String,
    pub seconds: f64,
    pub spend: Spend,
}
