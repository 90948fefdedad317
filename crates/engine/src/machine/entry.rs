//! A message in the outbox, and what becomes of it.

use std::sync::Arc;

use stoa_model::{Attachment, MessageId, Sentence};

/// A message that has been accepted, and is not yet known to be in Hermes' history.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OutboxEntry {
    /// The idempotency key of the request that made it.
    pub key: String,
    pub text: String,
    pub attachments: Vec<Attachment>,
    /// Added to the agent's own prompt, for this turn.
    pub instructions: String,
}

/// What an edit or a retry takes out of the conversation before its message is sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Replaces {
    /// The user's row, and all that follows it through `last_row`.
    Rows { user_row: i64, last_row: i64 },
    /// The notice that holds a message which never reached the agent.
    Note(MessageId),
}

/// A message that was given to a turn while it ran.
#[derive(Clone, Debug, PartialEq)]
pub struct Steer {
    pub entry: Arc<OutboxEntry>,
    /// The last stored row when it was given.
    pub after_row: i64,
}

/// How a turn ended, or why a message had none.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Finished,
    /// A person stopped it.
    Stopped,
    Failed(Sentence),
    /// The worker or Stoa itself went away.
    Interrupted(Sentence),
    /// It no longer fitted the model, and a clean conversation has taken this one's place.
    Overflowed(Sentence),
    /// The message was taken back from the queue.
    Withdrawn,
    /// The message became part of a turn that was running.
    Steered,
}

impl Outcome {
    /// The name that is stored and logged.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Stopped => "stopped",
            Self::Failed(_) => "failed",
            Self::Interrupted(_) => "interrupted",
            Self::Overflowed(_) => "overflowed",
            Self::Withdrawn => "withdrawn",
            Self::Steered => "steered",
        }
    }

    /// Why it did not come to its end, unless a person wanted that.
    pub fn cause(&self) -> Option<&Sentence> {
        match self {
            Self::Failed(cause) | Self::Interrupted(cause) | Self::Overflowed(cause) => Some(cause),
            Self::Finished | Self::Stopped | Self::Withdrawn | Self::Steered => None,
        }
    }
}

/// An entry that has not been closed.
pub struct OpenEntry {
    pub entry: Arc<OutboxEntry>,
    pub state: EntryState,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EntryState {
    Queued,
    /// It replaces these rows, which may or may not have been undone.
    Cutting {
        user_row: i64,
        last_row: i64,
    },
    /// Handed to Hermes. With `acted`, its turn has called a tool.
    Sent {
        floor: i64,
        acted: bool,
    },
    /// Handed to a running turn. Version 2 of the file stored no row, but a note at once.
    Steered {
        after_row: Option<i64>,
    },
}
