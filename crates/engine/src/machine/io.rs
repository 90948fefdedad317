//! What goes into the state machine, and what comes out of it.

use std::sync::Arc;

use stoa_hermes::state::SteerRecord;
use stoa_model::{
    Ask, Attachment, ConversationId, Error, Footer, MessageId, Notice, Sentence, TakenBack, Task,
    Todo,
};

use super::{Operation, OutboxEntry, Outcome, Replaces, Steer};

/// Tells the result of the current job from that of one which was given up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct JobId(pub(super) u64);

/// Lets an operation end itself, and no other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OperationId(pub u64);

/// Everything that can happen to a conversation.
#[derive(Clone, Debug)]
pub enum Input {
    // What a person asks for.
    Submit(Arc<OutboxEntry>, Placement),
    /// An edit or a retry. It ends the [`Operation::Revise`] under which it was worked out.
    Revise(Arc<OutboxEntry>, Replaces),
    Withdraw {
        key: String,
    },
    Stop,
    BeginOperation(Operation, OperationId),
    EndOperation(OperationId),
    /// Closes an ask that is being answered, so that it is answered once.
    TakeAsk {
        id: String,
    },

    // What the engine says.
    /// Entries that are in the outbox already: from the last run, or from a closed conversation.
    Restore {
        unfinished: Option<Unfinished>,
        queued: Vec<Arc<OutboxEntry>>,
    },
    /// Stoa is stopping. No turn begins, and what is queued stays in the outbox.
    Halt,

    // The results of effects.
    Cut(JobId, Result<(), Error>),
    /// The session is ready, and this is the last stored row.
    Prepared(JobId, Result<i64, Error>),
    /// The profile has reached its cap for the day, so the session was not readied.
    Capped(JobId),
    DeliveryFailed(JobId, Error),
    SteerRefused {
        key: String,
    },
    Inspected(Box<Inspection>),

    // What the worker does.
    Agent(AgentEvent),
    /// The session has been closed, or its worker has died.
    SessionLost(Error),
}

/// Where a new message goes while a turn is running.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placement {
    Queue,
    /// First in the queue, and the turn is stopped.
    Interrupt,
    /// Into the turn, if that has started. Otherwise it is queued.
    Steer {
        after_row: i64,
    },
}

/// What a restart found under way.
#[derive(Clone, Debug)]
pub enum Unfinished {
    /// An edit or a retry, which may or may not have made its cut.
    Cut {
        entry: Arc<OutboxEntry>,
        user_row: i64,
        last_row: i64,
    },
    Turn {
        /// `None` when only steers are left of a turn that Hermes began.
        entry: Option<Arc<OutboxEntry>>,
        floor: i64,
        acted: bool,
        steers: Vec<Steer>,
        ending: Ending,
    },
}

/// The events of a session that bear on the state. Text and tool calls only change the page.
#[derive(Clone, Debug)]
pub enum AgentEvent {
    /// The prompt is about to be sent. Any turn that ended before this was not its turn.
    Submitting,
    /// Hermes has taken the prompt, and no other turn stands before it.
    Submitted,
    /// A turn has started. `floor` is the last row before it, should it be Hermes' own.
    Started {
        floor: i64,
    },
    Output,
    ToolStarted,
    Compressing,
    Todos(Vec<Todo>),
    Asked(Ask),
    AskClosed {
        id: String,
        expired: bool,
    },
    Task(Task),
    Ended(Box<TurnEnd>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TurnEnd {
    pub ending: Ending,
    pub footer: Option<Footer>,
    /// The steers that came too late for the agent, joined by line breaks.
    pub unused_steers: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Complete,
    Stopped,
    /// The context overflows, and compression can free no more of it.
    Overflowed,
    Failed(Sentence),
    Interrupted(Sentence),
    /// Stoa itself stopped or was killed. A message that Hermes never got is sent again.
    StoaStopped,
}

impl From<Ending> for TurnEnd {
    fn from(ending: Ending) -> Self {
        Self {
            ending,
            footer: None,
            unused_steers: None,
        }
    }
}

/// What a turn has left behind, as found after its end.
#[derive(Clone, Debug, Default)]
pub struct Inspection {
    pub last_row: i64,
    /// The row that holds the turn's own message.
    pub own_row: Option<i64>,
    /// The last row is the agent's, with no tool call open.
    pub ends_with_reply: bool,
    pub compressed: bool,
    /// One for each of the turn's steers.
    pub steers: Vec<SteerRecord>,
    /// The last thing that the page showed the agent saying.
    pub reply: String,
    pub changed_files: Vec<String>,
    /// After an overflow, the clean conversation that was made to follow this one.
    pub successor: Option<Result<ConversationId, Error>>,
}

/// A change to `stoa.db`.
#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    /// Puts a new entry in the outbox as queued, with the receipt of its request.
    Add(Arc<OutboxEntry>),
    /// Takes an entry and its receipt away, as if the request had never come.
    Discard {
        key: String,
    },
    MarkCutting {
        key: String,
        user_row: i64,
        last_row: i64,
    },
    MarkQueued {
        key: String,
    },
    /// Puts an entry first in its queue.
    MoveToFront {
        key: String,
    },
    MarkSent {
        key: String,
        floor: i64,
    },
    /// Its turn has called a tool, so it must never be sent again.
    MarkActed {
        key: String,
    },
    MarkSteered {
        key: String,
        after_row: i64,
    },
    /// Stores an outcome, and closes the entry if there is one. `row` is where Hermes stored it.
    Close {
        key: Option<String>,
        row: Option<i64>,
        outcome: Outcome,
    },
    AddNote {
        row: i64,
        notice: Notice,
        sentence: Sentence,
        attachments: Vec<Attachment>,
    },
    RemoveNote(MessageId),
    RemoveNotesFrom {
        row: i64,
    },
    /// The attachments of a row that was taken back now belong to the person's draft.
    ReleaseAttachments {
        row: i64,
    },
    AddFooter {
        row: i64,
        footer: Footer,
    },
    /// Closes the conversation, and points all that was bound to it or queued in it at `next`.
    Reset {
        next: ConversationId,
        unsent: TakenBack,
        first_notice: Sentence,
    },
}

/// A change to the page. Those of one step are published together.
#[derive(Clone, Debug, PartialEq)]
pub enum Show {
    /// A live turn begins, with its message unless Hermes began it.
    Turn(Option<Arc<OutboxEntry>>),
    /// The stored rows take the place of the live turn.
    Stored,
    Compressed,
    Reset {
        next: ConversationId,
        unsent: TakenBack,
    },
}

/// Something to do once the writes are committed.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    // Jobs. They run beside the conversation, and each reports with an input.
    /// Undoes these rows, unless that has been done.
    Cut {
        job: JobId,
        user_row: i64,
        last_row: i64,
    },
    /// Opens the session, with the history that is stored.
    Prepare(JobId),
    /// The same after a pause, since every worker that may run was busy, or a cap was reached.
    PrepareLater(JobId),
    Deliver(JobId, Arc<OutboxEntry>),

    // Calls that end before the next input is taken, so that none can reach a later turn.
    Steer(Arc<OutboxEntry>),
    Interrupt,
    StopCompression,
    Inspect {
        floor: Option<i64>,
        steers: Vec<Steer>,
        end: Box<TurnEnd>,
    },

    // Other parts of Stoa.
    /// Adds a notice to the end of the transcript.
    Tell(Sentence),
    /// Answers the request for an edit or a retry.
    AnswerRevision(Result<(), Error>),
    Announce {
        key: Option<String>,
        outcome: Outcome,
    },
    /// Hands the queue to the conversation that takes this one's place.
    Forward {
        next: ConversationId,
        queued: Vec<Arc<OutboxEntry>>,
    },
}

/// Why a request cannot be taken now.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    Busy,
    QueueFull,
    NotQueued,
    AskClosed,
    /// The conversation was closed, and goes on as this one.
    Closed(ConversationId),
}

impl Refusal {
    /// How many messages one conversation may have queued.
    pub const MOST_QUEUED: usize = 100;
}
