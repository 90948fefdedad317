//! What is running in a person's profiles, and what has happened there.

use serde::{Deserialize, Serialize};
use stoa_i18n::{Text, msg};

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
    pub fn label(self) -> Text {
        match self {
            Self::Turn => msg!("Turn"),
            Self::Goal => msg!("Goal"),
            Self::Task => msg!("Task"),
            Self::Job => msg!("Job"),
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
    pub fn headline(self, kind: WorkKind) -> Text {
        match (kind, self) {
            (_, Self::Expired) => msg!("Approval expired"),
            (WorkKind::Turn, Self::Finished) => msg!("Turn finished"),
            (WorkKind::Turn, Self::Failed) => msg!("Turn failed"),
            (WorkKind::Turn, Self::Paused) => msg!("Turn paused"),
            (WorkKind::Turn, Self::Interrupted) => msg!("Turn interrupted"),
            (WorkKind::Goal, Self::Finished) => msg!("Goal reached"),
            (WorkKind::Goal, Self::Failed) => msg!("Goal failed"),
            (WorkKind::Goal, Self::Paused) => msg!("Goal paused"),
            (WorkKind::Goal, Self::Interrupted) => msg!("Goal interrupted"),
            (WorkKind::Task, Self::Finished) => msg!("Task finished"),
            (WorkKind::Task, Self::Failed) => msg!("Task failed"),
            (WorkKind::Task, Self::Paused) => msg!("Task paused"),
            (WorkKind::Task, Self::Interrupted) => msg!("Task interrupted"),
            (WorkKind::Job, Self::Finished) => msg!("Job finished"),
            (WorkKind::Job, Self::Failed) => msg!("Job failed"),
            (WorkKind::Job, Self::Paused) => msg!("Job paused"),
            (WorkKind::Job, Self::Interrupted) => msg!("Job interrupted"),
        }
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
