//! A conversation's whole state, and what can be read from it.

use std::{collections::VecDeque, sync::Arc};

use stoa_hermes::state::as_typed;
use stoa_model::{Activity, Ask, ConversationId, Phase, Queued, Task, Todo};

use super::{JobId, OperationId, OutboxEntry, Steer, TurnEnd};

/// How much of a queued message the page is sent.
const PREVIEW_BYTES: usize = 2000;

#[derive(Clone, Debug, Default)]
pub struct State {
    pub(super) turn: Turn,
    pub(super) queue: VecDeque<Waiting>,
    pub(super) operation: Option<Operation>,
    pub(super) operation_id: OperationId,
    pub(super) admission: Admission,
    pub(super) asks: Vec<Ask>,
    pub(super) todos: Vec<Todo>,
    pub(super) tasks: Vec<Task>,
    pub(super) last_job: JobId,
}

/// Where the one turn of a conversation stands.
#[derive(Clone, Debug, Default)]
pub(super) enum Turn {
    #[default]
    Idle,
    /// An edit or a retry is undoing the turns that it replaces.
    Cutting {
        job: JobId,
        entry: Arc<OutboxEntry>,
        user_row: i64,
        /// Its request is waiting for the answer. After a restart, none is.
        awaited: bool,
        stop_requested: bool,
    },
    /// The session is being opened.
    Preparing {
        job: JobId,
        entry: Arc<OutboxEntry>,
        waits_for: Option<Obstacle>,
    },
    /// It is in Hermes' hands.
    Running(Run, Stage),
    /// It is over, and what it left is being looked at and stored.
    Recording(Run, Box<TurnEnd>),
}

/// What keeps a turn from being handed over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Obstacle {
    /// Every worker that may run is busy.
    Worker,
    /// The profile has reached its cap for the day.
    Cap,
}

/// What is known of a turn from when it is handed over.
#[derive(Clone, Debug, Default)]
pub(super) struct Run {
    /// `None` when Hermes began the turn itself, as for a subagent's result.
    pub entry: Option<Arc<OutboxEntry>>,
    /// The last stored row before the turn. `None` if it ended before it was handed over.
    pub floor: Option<i64>,
    /// It has called a tool.
    pub acted: bool,
    pub steers: Vec<Steer>,
    pub stop_requested: bool,
}

/// How far Hermes has come with a turn.
#[derive(Clone, Debug)]
pub(super) struct Stage {
    pub delivery: Delivery,
    pub agent: Agent,
}

#[derive(Clone, Debug)]
pub(super) enum Delivery {
    /// Hermes has not confirmed the prompt, and may be running a turn of its own first. So an end
    /// is only noted, and counts if it is still the last thing heard at the confirmation.
    Unconfirmed {
        job: JobId,
        end: Option<Box<TurnEnd>>,
    },
    Confirmed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Agent {
    NotStarted,
    Working,
    Compressing,
}

/// Work that has the conversation to itself. Messages that arrive meanwhile are queued.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Compress,
    /// Working out what an edit or a retry replaces.
    Revise,
    Undo,
    Move,
    Delete,
}

/// Whether turns may begin.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Admission {
    #[default]
    Open,
    /// Stoa is stopping.
    Halted,
    /// It overflowed, and goes on as this conversation.
    Closed(ConversationId),
}

/// An entry in the queue, with the preview that is shown of it.
#[derive(Clone, Debug)]
pub(super) struct Waiting {
    pub entry: Arc<OutboxEntry>,
    preview: Arc<str>,
}

impl From<Arc<OutboxEntry>> for Waiting {
    fn from(entry: Arc<OutboxEntry>) -> Self {
        let mut preview = as_typed(&entry.text);
        if preview.len() > PREVIEW_BYTES {
            preview.truncate(preview.floor_char_boundary(PREVIEW_BYTES));
            preview.push('…');
        }
        Self {
            entry,
            preview: preview.into(),
        }
    }
}

impl State {
    /// What a page shows of it.
    pub fn activity(&self) -> Activity {
        let queued = |waiting: &Waiting| Queued {
            key: waiting.entry.key.clone(),
            text: waiting.preview.to_string(),
            attachments: waiting.entry.attachments.clone(),
        };
        Activity {
            phase: self.phase(),
            asks: self.asks.clone(),
            queue: self.queue.iter().map(queued).collect(),
            todos: self.todos.clone(),
            tasks: self.tasks.clone(),
        }
    }

    pub fn phase(&self) -> Phase {
        match &self.turn {
            Turn::Idle if self.operation == Some(Operation::Compress) => Phase::Compressing,
            Turn::Idle => Phase::Idle,
            Turn::Cutting {
                stop_requested: true,
                ..
            } => Phase::Stopping,
            Turn::Preparing {
                waits_for: Some(obstacle),
                ..
            } => match obstacle {
                Obstacle::Worker => Phase::Waiting,
                Obstacle::Cap => Phase::Paused,
            },
            Turn::Cutting { .. } | Turn::Preparing { .. } => Phase::Starting,
            Turn::Running(run, _) | Turn::Recording(run, _) if run.stop_requested => {
                Phase::Stopping
            }
            Turn::Running(_, stage) => match stage.agent {
                Agent::NotStarted => Phase::Starting,
                Agent::Working => Phase::Working,
                Agent::Compressing => Phase::Compressing,
            },
            Turn::Recording(..) => Phase::Working,
        }
    }

    /// The last stored row that readers may show. Later ones belong to the live turn.
    pub fn floor(&self) -> Option<i64> {
        self.run()?.floor
    }

    /// The key of the message whose turn it is.
    pub fn key(&self) -> Option<&str> {
        let entry = match &self.turn {
            Turn::Idle => None,
            Turn::Cutting { entry, .. } | Turn::Preparing { entry, .. } => Some(entry),
            Turn::Running(run, _) | Turn::Recording(run, _) => run.entry.as_ref(),
        };
        Some(&entry?.key)
    }

    /// How many slots under `--max-turns` it takes: one for its messages, and one for each task.
    pub fn turns(&self) -> usize {
        let own = match self.phase() {
            Phase::Idle => !self.queue.is_empty(),
            // It may wait all day, and must not keep other profiles from their turns.
            Phase::Paused => false,
            _ => true,
        };
        usize::from(own) + self.tasks.iter().filter(|task| task.running).count()
    }

    /// Nothing is under way, queued or waiting for a person.
    pub fn is_at_rest(&self) -> bool {
        !self.is_busy() && !self.has_running_tasks() && self.asks.is_empty()
    }

    /// Stopping the worker now would lose work.
    pub fn needs_worker(&self) -> bool {
        self.floor().is_some() || !self.asks.is_empty() || self.has_running_tasks()
    }

    /// It has work under way that waits for no person, worker or cap.
    pub fn will_end_by_itself(&self) -> bool {
        let working = self.has_turn() || self.operation.is_some() || self.has_running_tasks();
        working && self.asks.is_empty() && !matches!(self.phase(), Phase::Waiting | Phase::Paused)
    }

    /// It has a turn, an operation or a queue.
    pub fn is_busy(&self) -> bool {
        self.has_turn() || self.operation.is_some() || !self.queue.is_empty()
    }

    pub(super) fn has_turn(&self) -> bool {
        !matches!(self.turn, Turn::Idle)
    }

    pub fn running_tasks(&self) -> impl Iterator<Item = &Task> {
        self.tasks.iter().filter(|task| task.running)
    }

    pub(super) fn has_running_tasks(&self) -> bool {
        self.running_tasks().next().is_some()
    }

    fn run(&self) -> Option<&Run> {
        match &self.turn {
            Turn::Running(run, _) | Turn::Recording(run, _) => Some(run),
            Turn::Idle | Turn::Cutting { .. } | Turn::Preparing { .. } => None,
        }
    }
}
