//! The results of the work that the state machine has asked for.

use stoa_model::{Error, ErrorCode};

use super::Transition;
use crate::machine::{
    Effect, Ending, JobId, Show, Write,
    state::{Admission, Agent, Delivery, Obstacle, Run, Stage, Turn},
};

impl Transition {
    pub(in crate::machine) fn on_cut(&mut self, finished: JobId, result: Result<(), Error>) {
        let Turn::Cutting {
            job,
            entry,
            user_row,
            awaited,
            stop_requested,
        } = self.state.turn.clone()
        else {
            return;
        };
        if job != finished {
            return;
        }
        self.state.turn = Turn::Idle;
        match &result {
            Ok(()) => {
                self.writes.push(Write::RemoveNotesFrom { row: user_row });
                self.shows.push(Show::Stored);
                if stop_requested {
                    self.writes.push(Write::MarkQueued {
                        key: entry.key.clone(),
                    });
                    self.end_unsent(entry, Ending::Stopped);
                } else {
                    self.requeue(entry);
                }
            }
            // Nothing was cut, and whoever asked still has the text.
            Err(_) if awaited => {
                self.writes.push(Write::Discard {
                    key: entry.key.clone(),
                });
                self.shows.push(Show::Stored);
            }
            // It stays in the outbox as it is, for the next start.
            Err(_) if self.state.admission == Admission::Halted => {}
            Err(error) => self.end_unsent(entry, Ending::Failed(error.clone().into())),
        }
        if awaited {
            self.effects.push(Effect::AnswerRevision(result));
        }
    }

    pub(in crate::machine) fn on_prepared(&mut self, finished: JobId, result: Result<i64, Error>) {
        let Turn::Preparing { job, entry, .. } = self.state.turn.clone() else {
            return;
        };
        if job != finished {
            return;
        }
        match result {
            Ok(floor) => {
                let key = entry.key.clone();
                self.writes.push(Write::MarkSent { key, floor });
                self.effects.push(Effect::Deliver(job, entry.clone()));
                let run = Run {
                    entry: Some(entry),
                    floor: Some(floor),
                    ..Run::default()
                };
                let stage = Stage {
                    delivery: Delivery::Unconfirmed { job, end: None },
                    agent: Agent::NotStarted,
                };
                self.state.turn = Turn::Running(run, stage);
            }
            Err(error) if error.code == ErrorCode::RateLimited => self.wait(job, Obstacle::Worker),
            Err(error) => {
                let ending = self.unless_halted(Ending::Failed(error.into()));
                self.end_unsent(entry, ending);
            }
        }
    }

    pub(in crate::machine) fn on_capped(&mut self, job: JobId) {
        self.wait(job, Obstacle::Cap);
    }

    /// Has the turn that this job was preparing tried again later. Its message stays queued.
    fn wait(&mut self, finished: JobId, obstacle: Obstacle) {
        if let Turn::Preparing { job, waits_for, .. } = &mut self.state.turn
            && *job == finished
        {
            *waits_for = Some(obstacle);
            self.effects.push(Effect::PrepareLater(finished));
        }
    }

    pub(in crate::machine) fn on_delivery_failed(&mut self, failed: JobId, error: Error) {
        if let Turn::Running(_, stage) = &self.state.turn
            && matches!(stage.delivery, Delivery::Unconfirmed { job, .. } if job == failed)
        {
            let ending = self.unless_halted(Ending::Failed(error.into()));
            self.end_run(ending.into());
        }
    }

    /// A steer that the agent did not take becomes an ordinary message.
    pub(in crate::machine) fn on_steer_refused(&mut self, key: &str) {
        let Turn::Running(run, _) = &mut self.state.turn else {
            return;
        };
        if let Some(index) = run.steers.iter().position(|steer| steer.entry.key == key) {
            let steer = run.steers.remove(index);
            self.writes.push(Write::MarkQueued {
                key: key.to_owned(),
            });
            self.state.queue.push_back(steer.entry.into());
        }
    }
}
