//! One step as it is worked out, and the moves that several inputs share.

mod agent;
mod jobs;
mod requests;

use std::{mem, sync::Arc};

use stoa_model::Todo;

use super::{
    Effect, Ending, JobId, OutboxEntry, Outcome, Show, State, TurnEnd, Write,
    state::{Admission, Run, Turn},
};

/// The result of a step.
#[derive(Debug)]
pub struct Transition {
    pub state: State,
    pub writes: Vec<Write>,
    pub shows: Vec<Show>,
    pub effects: Vec<Effect>,
}

impl From<&State> for Transition {
    fn from(state: &State) -> Self {
        Self {
            state: state.clone(),
            writes: Vec::new(),
            shows: Vec::new(),
            effects: Vec::new(),
        }
    }
}

impl Transition {
    /// Begins the turn of the first queued message, if nothing stands in its way.
    pub(super) fn begin_next_turn(&mut self) {
        let state = &mut self.state;
        if state.has_turn() || state.operation.is_some() || state.admission != Admission::Open {
            return;
        }
        let Some(waiting) = state.queue.pop_front() else {
            return;
        };
        state.tasks.retain(|task| task.running);
        if state.todos.iter().all(Todo::is_over) {
            state.todos.clear();
        }
        let job = self.new_job();
        self.shows.push(Show::Turn(Some(waiting.entry.clone())));
        self.effects.push(Effect::Prepare(job));
        self.state.turn = Turn::Preparing {
            job,
            entry: waiting.entry,
            waits_for: None,
        };
    }

    /// Stores an outcome, and announces it.
    pub(super) fn close(&mut self, key: Option<&str>, row: Option<i64>, outcome: Outcome) {
        let key = key.map(str::to_owned);
        self.writes.push(Write::Close {
            key: key.clone(),
            row,
            outcome: outcome.clone(),
        });
        self.effects.push(Effect::Announce { key, outcome });
    }

    /// Makes an entry that had left the queue the next to be sent.
    pub(super) fn requeue(&mut self, entry: Arc<OutboxEntry>) {
        self.writes.push(Write::MarkQueued {
            key: entry.key.clone(),
        });
        self.queue_first(entry);
    }

    fn queue_first(&mut self, entry: Arc<OutboxEntry>) {
        self.writes.push(Write::MoveToFront {
            key: entry.key.clone(),
        });
        self.state.queue.push_front(entry.into());
    }

    fn new_job(&mut self) -> JobId {
        self.state.last_job.0 += 1;
        self.state.last_job
    }

    /// Ends the turn that is in Hermes' hands, if one is.
    fn end_run(&mut self, end: TurnEnd) {
        match mem::take(&mut self.state.turn) {
            Turn::Running(run, _) => self.record(run, end),
            other => self.state.turn = other,
        }
    }

    /// Ends the turn of a message that Hermes never got.
    fn end_unsent(&mut self, entry: Arc<OutboxEntry>, ending: Ending) {
        let run = Run {
            entry: Some(entry),
            stop_requested: ending == Ending::Stopped,
            ..Run::default()
        };
        self.record(run, ending.into());
    }

    fn record(&mut self, run: Run, end: TurnEnd) {
        self.effects.push(Effect::Inspect {
            floor: run.floor,
            steers: run.steers.clone(),
            end: end.clone().into(),
        });
        self.state.turn = Turn::Recording(run, end.into());
    }

    /// While Stoa stops, a failure is its own doing, and the message must not pay for it.
    fn unless_halted(&self, ending: Ending) -> Ending {
        if self.state.admission == Admission::Halted {
            return Ending::StoaStopped;
        }
        ending
    }
}
