//! What is going on in a conversation right now.

use serde::{Deserialize, Serialize};
use stoa_i18n::{Text, msg};

use crate::{Attachment, ConversationId, Spend, Timestamp};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Activity {
    pub phase: Phase,
    pub asks: Vec<Ask>,
    pub queue: Vec<Queued>,
    pub todos: Vec<Todo>,
    pub tasks: Vec<Task>,
}

impl Activity {
    pub fn running(&self) -> bool {
        self.phase != Phase::Idle || !self.queue.is_empty()
    }

    /// A background task or a subagent counts as one.
    pub fn turns(&self) -> usize {
        usize::from(self.running()) + self.tasks.iter().filter(|task| task.running).count()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Idle,
    Starting,
    /// Every worker that may run is busy for another profile.
    Waiting,
    /// The profile has reached its cap for the day.
    Paused,
    Working,
    Compressing,
    Stopping,
}

/// Something that the agent is waiting to hear from a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Ask {
    pub id: String,
    pub expires_at: Timestamp,
    pub question: Question,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Question {
    /// The choices are among `once`, `session`, `always` and `deny`.
    Approval {
        command: String,
        reason: String,
        choices: Vec<String>,
    },
    Clarify {
        text: String,
        choices: Vec<String>,
        /// Several of the choices may be picked.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        multiple: bool,
        /// Which of how many questions this is, when the agent has more than one. They come one after another.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        step: Option<(usize, usize)>,
    },
    Sudo,
    Secret {
        prompt: String,
        variable: String,
    },
}

impl Question {
    /// The choices that an answer such as `1, 3` names by number, for a question that takes several.
    pub fn chosen(&self, answer: &str) -> Option<Vec<String>> {
        let Self::Clarify {
            choices,
            multiple: true,
            ..
        } = self
        else {
            return None;
        };
        let numbers = answer.split([',', ' ']).filter(|number| !number.is_empty());
        let choice = |number: &str| {
            choices
                .get(number.parse::<usize>().ok()?.checked_sub(1)?)
                .cloned()
        };
        numbers
            .map(choice)
            .collect::<Option<Vec<_>>>()
            .filter(|chosen| !chosen.is_empty())
    }
}

/// What a choice of an approval is called, on every channel.
pub fn approval_label(choice: &str) -> Option<Text> {
    match choice {
        "once" => Some(msg!("Allow once")),
        "session" => Some(msg!("Allow in this conversation")),
        "always" => Some(msg!("Always allow")),
        "deny" => Some(msg!("Deny")),
        _ => None,
    }
}

/// A message that waits for its turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Queued {
    pub key: String,
    /// Of a long message, only the start. Withdrawing it returns the whole.
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Todo {
    pub content: String,
    pub status: TodoStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum TodoStatus {
    InProgress,
    Completed,
    Cancelled,
    /// Also any status that a later Hermes adds.
    #[serde(other)]
    Pending,
}

impl Todo {
    pub fn is_over(&self) -> bool {
        matches!(self.status, TodoStatus::Completed | TodoStatus::Cancelled)
    }
}

/// A subagent or a background task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Task {
    pub id: String,
    pub goal: String,
    /// Where its own transcript can be read.
    pub conversation: Option<ConversationId>,
    pub running: bool,
    /// What it is doing, or how it ended.
    pub progress: String,
}

/// A task, with what it has taken so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TaskDetails {
    #[serde(flatten)]
    pub task: Task,
    pub seconds: f64,
    pub spend: Spend,
    /// Whether it can be given a message while it runs.
    pub steerable: bool,
}
