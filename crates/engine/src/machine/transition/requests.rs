//! What people and the engine ask of a conversation.

use std::sync::Arc;

use super::Transition;
use crate::machine::{
    Effect, Ending, Operation, OperationId, OutboxEntry, Outcome, Placement, Refusal, Replaces,
    Show, Steer, Unfinished, Write,
    state::{Admission, Agent, Run, Turn},
};

impl Transition {
    pub(in crate::machine) fn submit(
        &mut self,
        entry: Arc<OutboxEntry>,
        placement: Placement,
    ) -> Result<(), Refusal> {
        self.refuse_if_closed()?;
        if self.state.queue.len() >= Refusal::MOST_QUEUED {
            return Err(Refusal::QueueFull);
        }
        self.writes.push(Write::Add(entry.clone()));
        match placement {
            Placement::Queue => self.state.queue.push_back(entry.into()),
            Placement::Interrupt => {
                self.stop();
                self.queue_first(entry);
            }
            Placement::Steer { after_row } => self.steer(entry, after_row),
        }
        Ok(())
    }

    fn steer(&mut self, entry: Arc<OutboxEntry>, after_row: i64) {
        match &mut self.state.turn {
            Turn::Running(run, stage)
                if stage.agent != Agent::NotStarted
                    && !run.stop_requested
                    && entry.attachments.is_empty() =>
            {
                let key = entry.key.clone();
                self.writes.push(Write::MarkSteered { key, after_row });
                self.effects.push(Effect::Steer(entry.clone()));
                run.steers.push(Steer { entry, after_row });
            }
            _ => self.state.queue.push_back(entry.into()),
        }
    }

    pub(in crate::machine) fn revise(
        &mut self,
        entry: Arc<OutboxEntry>,
        replaces: Replaces,
    ) -> Result<(), Refusal> {
        self.refuse_if_closed()?;
        if self.state.has_turn() || self.state.operation != Some(Operation::Revise) {
            return Err(Refusal::Busy);
        }
        self.state.operation = None;
        self.writes.push(Write::Add(entry.clone()));
        match replaces {
            Replaces::Note(note) => {
                self.writes.push(Write::RemoveNote(note));
                self.shows.push(Show::Stored);
                self.effects.push(Effect::AnswerRevision(Ok(())));
                self.queue_first(entry);
            }
            Replaces::Rows { user_row, last_row } => {
                let key = entry.key.clone();
                self.writes.push(Write::MarkCutting {
                    key,
                    user_row,
                    last_row,
                });
                let job = self.new_job();
                self.effects.push(Effect::Cut {
                    job,
                    user_row,
                    last_row,
                });
                self.state.turn = Turn::Cutting {
                    job,
                    entry,
                    user_row,
                    awaited: true,
                    stop_requested: false,
                };
            }
        }
        Ok(())
    }

    pub(in crate::machine) fn withdraw(&mut self, key: &str) -> Result<(), Refusal> {
        let queue = &mut self.state.queue;
        let index = queue.iter().position(|waiting| waiting.entry.key == key);
        queue.remove(index.ok_or(Refusal::NotQueued)?);
        self.close(Some(key), None, Outcome::Withdrawn);
        Ok(())
    }

    /// Stops what is going on. Queued messages follow as usual.
    pub(in crate::machine) fn stop(&mut self) {
        if self.state.operation == Some(Operation::Compress) {
            self.effects.push(Effect::StopCompression);
        }
        match &mut self.state.turn {
            Turn::Idle | Turn::Recording(..) => {}
            Turn::Cutting { stop_requested, .. } => *stop_requested = true,
            Turn::Preparing { entry, .. } => {
                let entry = entry.clone();
                self.end_unsent(entry, Ending::Stopped);
            }
            Turn::Running(run, stage) => {
                run.stop_requested = true;
                // Hermes forgets an interruption that comes before the start, so that one waits.
                if stage.agent != Agent::NotStarted {
                    self.effects.push(Effect::Interrupt);
                }
            }
        }
    }

    pub(in crate::machine) fn begin_operation(
        &mut self,
        operation: Operation,
        id: OperationId,
    ) -> Result<(), Refusal> {
        if self.state.is_busy() {
            return Err(Refusal::Busy);
        }
        self.state.operation = Some(operation);
        self.state.operation_id = id;
        Ok(())
    }

    pub(in crate::machine) fn end_operation(&mut self, id: OperationId) {
        if self.state.operation_id == id {
            self.state.operation = None;
        }
    }

    pub(in crate::machine) fn take_ask(&mut self, id: &str) -> Result<(), Refusal> {
        let index = self.state.asks.iter().position(|ask| ask.id == id);
        self.state.asks.remove(index.ok_or(Refusal::AskClosed)?);
        Ok(())
    }

    pub(in crate::machine) fn restore(
        &mut self,
        unfinished: Option<Unfinished>,
        queued: Vec<Arc<OutboxEntry>>,
    ) {
        self.state.queue.extend(queued.into_iter().map(Into::into));
        match unfinished {
            None => {}
            Some(Unfinished::Cut {
                entry,
                user_row,
                last_row,
            }) => {
                let job = self.new_job();
                self.effects.push(Effect::Cut {
                    job,
                    user_row,
                    last_row,
                });
                self.state.turn = Turn::Cutting {
                    job,
                    entry,
                    user_row,
                    awaited: false,
                    stop_requested: false,
                };
            }
            Some(Unfinished::Turn {
                entry,
                floor,
                acted,
                steers,
                ending,
            }) => {
                let run = Run {
                    entry,
                    floor: Some(floor),
                    acted,
                    steers,
                    stop_requested: false,
                };
                self.record(run, ending.into());
            }
        }
    }

    pub(in crate::machine) fn halt(&mut self) {
        if self.state.admission == Admission::Open {
            self.state.admission = Admission::Halted;
        }
    }

    fn refuse_if_closed(&self) -> Result<(), Refusal> {
        match &self.state.admission {
            Admission::Closed(next) => Err(Refusal::Closed(next.clone())),
            Admission::Open | Admission::Halted => Ok(()),
        }
    }
}
