//! Runs the state machine as a conversation's task does, against the models of its surroundings.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
};

use stoa_model::MessageId;

use super::{
    hermes::{Hermes, Move, Row},
    store::Store,
};
use crate::{
    errors,
    machine::{
        self, Effect, Ending, Input, OpenEntry, Operation, OperationId, OutboxEntry, Outcome,
        Placement, Replaces, State,
    },
};

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Send,
    Steer,
    Interrupt,
    Stop,
    Withdraw,
    /// Of the first message.
    Edit,
    /// Of the last message, whether or not it reached the agent.
    Retry,
    Compress,
    EndCompress,
    RunJob,
    TakeEvent,
    Agent(Move),
    HermesBeginsTurn,
    WorkerDies,
    FailJob,
    /// Stoa is killed, and started again.
    Crash,
    /// The same, between a commit and its effects.
    CrashAfterNextWrite,
    FillDisk,
    FreeDisk,
    /// Lets everything come to its end, with no more faults.
    Settle,
}

#[derive(Default)]
pub struct World {
    pub store: Store,
    pub hermes: Hermes,
    state: State,
    facts: VecDeque<Input>,
    jobs: VecDeque<Effect>,
    messages: usize,
    disk_is_full: bool,
    crashes_after_write: bool,
    /// The messages whose turn it was when somebody pressed Stop.
    stopped: BTreeSet<String>,
    /// The edits and retries whose cut has been made.
    cut_for: BTreeSet<String>,
}

impl World {
    pub fn act(&mut self, action: Action) {
        let after_row = self.hermes.last_row();
        match action {
            Action::Send => self.submit(Placement::Queue),
            Action::Steer => self.submit(Placement::Steer { after_row }),
            Action::Interrupt => {
                self.note_stop();
                self.submit(Placement::Interrupt);
            }
            Action::Stop => {
                self.note_stop();
                self.apply(Input::Stop);
            }
            Action::Withdraw => {
                let key = format!("m{}", self.messages.saturating_sub(1));
                self.apply(Input::Withdraw { key });
            }
            Action::Edit => self.revise(
                self.hermes
                    .user_rows()
                    .first()
                    .map(|(row, _)| self.rows_from(*row)),
            ),
            Action::Retry => {
                let note = self.store.unsent.iter().rposition(Option::is_some);
                let note = note.map(|index| Replaces::Note(MessageId(index as i64)));
                let rows = self
                    .hermes
                    .user_rows()
                    .last()
                    .map(|(row, _)| self.rows_from(*row));
                self.revise(note.or(rows));
            }
            Action::Compress => {
                self.apply(Input::BeginOperation(Operation::Compress, OperationId(1)));
            }
            Action::EndCompress => {
                self.apply(Input::EndOperation(OperationId(1)));
            }
            Action::RunJob => self.run_job(),
            Action::TakeEvent => self.take_event(),
            Action::Agent(next) => self.hermes.make(next),
            Action::HermesBeginsTurn => self.hermes.begin_own_turn(),
            Action::WorkerDies => self.kill_worker(),
            Action::FailJob => self.fail_job(),
            Action::Crash => self.crash(),
            Action::CrashAfterNextWrite => self.crashes_after_write = true,
            Action::FillDisk => self.disk_is_full = true,
            Action::FreeDisk => self.disk_is_full = false,
            Action::Settle => self.settle(),
        }
        // A job's result waits for the next action, so that a crash can come between the two.
        if !matches!(action, Action::RunJob) {
            self.catch_up();
        }
    }

    pub fn check_nothing_is_lost_or_doubled(&self) {
        assert!(
            self.state.is_at_rest() && self.store.open.is_empty(),
            "{:#?}",
            self.state
        );
        for key in &self.store.accepted {
            let outcome = &self.store.outcomes[key];
            let holds_it =
                |row: &&Row| matches!(row, Row::User(text) | Row::Steer(text) if text == key);
            let rows = self.hermes.rows.iter().filter(holds_it).count();
            let notes = self
                .store
                .unsent
                .iter()
                .flatten()
                .chain(&self.store.retried);
            let notes = notes.filter(|text| *text == key).count();
            let withdrawn = usize::from(*outcome == Outcome::Withdrawn);
            assert_eq!(
                rows + notes + withdrawn,
                1,
                "{key}: {outcome:?} in {:?}",
                self.hermes.rows
            );
            assert!(
                *outcome != Outcome::Stopped || self.stopped.contains(key),
                "nobody stopped {key}"
            );
        }
        assert!(
            self.cut_for.is_subset(&self.store.accepted),
            "a cut has no message"
        );
    }

    fn new_entry(&mut self) -> Arc<OutboxEntry> {
        let key = format!("m{}", self.messages);
        self.messages += 1;
        Arc::new(OutboxEntry {
            text: key.clone(),
            key,
            ..OutboxEntry::default()
        })
    }

    fn submit(&mut self, placement: Placement) {
        let entry = self.new_entry();
        self.apply(Input::Submit(entry, placement));
    }

    fn note_stop(&mut self) {
        self.stopped.extend(self.state.key().map(str::to_owned));
    }

    fn rows_from(&self, user_row: i64) -> Replaces {
        Replaces::Rows {
            user_row,
            last_row: self.hermes.last_row(),
        }
    }

    fn revise(&mut self, replaces: Option<Replaces>) {
        let Some(replaces) = replaces else { return };
        self.apply(Input::BeginOperation(Operation::Revise, OperationId(2)));
        let entry = self.new_entry();
        self.apply(Input::Revise(entry, replaces));
        self.apply(Input::EndOperation(OperationId(2)));
    }

    /// Returns false if its writes could not be stored.
    fn apply(&mut self, input: Input) -> bool {
        let Ok(transition) = machine::step(&self.state, input) else {
            return true;
        };
        let writes = !transition.writes.is_empty();
        if writes && self.disk_is_full {
            return false;
        }
        for write in transition.writes {
            self.store.apply(write);
        }
        if writes && std::mem::take(&mut self.crashes_after_write) {
            self.crash();
            return true;
        }
        self.state = transition.state;
        for effect in transition.effects {
            self.run(effect);
        }
        self.check_queue_is_stored();
        true
    }

    fn check_queue_is_stored(&self) {
        let activity = self.state.activity();
        let shown = BTreeSet::from_iter(activity.queue.iter().map(|queued| queued.key.as_str()));
        let mut stored = BTreeSet::from_iter(self.store.queued());
        stored.retain(|key| Some(*key) != self.state.key());
        assert_eq!(shown, stored);
    }

    fn run(&mut self, effect: Effect) {
        let is_lost = |event: &Input| matches!(event, Input::SessionLost(_));
        match effect {
            Effect::Deliver(..) if self.hermes.events.iter().any(is_lost) => {}
            Effect::Cut { .. } | Effect::Prepare(_) | Effect::Deliver(..) => {
                self.jobs.push_back(effect)
            }
            Effect::Steer(entry) if !self.hermes.steer(&entry.text) => {
                self.facts.push_back(Input::SteerRefused {
                    key: entry.key.clone(),
                });
            }
            Effect::Interrupt => self.hermes.interrupt(),
            Effect::Inspect { floor, steers, .. } => {
                self.facts
                    .push_back(Input::Inspected(self.hermes.inspect(floor, &steers).into()));
            }
            _ => {}
        }
    }

    fn catch_up(&mut self) {
        while let Some(fact) = self.facts.pop_front() {
            if !self.apply(fact.clone()) {
                return self.facts.push_front(fact);
            }
        }
    }

    fn take_event(&mut self) {
        self.catch_up();
        if self.facts.is_empty() {
            self.facts.extend(self.hermes.events.pop_front());
        }
    }

    /// The task takes the session's events before a job's result, and neither while it is stalled.
    fn take_all_events(&mut self) -> bool {
        self.catch_up();
        while self.facts.is_empty() && !self.hermes.events.is_empty() {
            self.take_event();
            self.catch_up();
        }
        self.facts.is_empty()
    }

    fn run_job(&mut self) {
        self.catch_up();
        if let Some(Effect::Deliver(_, entry)) = self.jobs.front() {
            self.hermes.submit(&entry.text.clone());
            self.jobs.pop_front();
            return;
        }
        // The other jobs wait until the session is idle.
        if !self.take_all_events() || !self.hermes.is_idle() {
            return;
        }
        match self.jobs.pop_front() {
            Some(Effect::Prepare(job)) => self
                .facts
                .push_back(Input::Prepared(job, Ok(self.hermes.last_row()))),
            Some(Effect::Cut { job, user_row, .. }) => {
                if self.hermes.undo_from(user_row) {
                    let key = self.state.key().unwrap().to_owned();
                    assert!(self.cut_for.insert(key), "one request cut twice");
                }
                self.facts.push_back(Input::Cut(job, Ok(())));
            }
            other => self.jobs.extend(other),
        }
    }

    fn fail_job(&mut self) {
        if !self.take_all_events() {
            return;
        }
        let error = errors::session_closed();
        self.facts
            .extend(self.jobs.pop_front().map(|job| match job {
                Effect::Cut { job, .. } => Input::Cut(job, Err(error)),
                Effect::Prepare(job) => Input::Prepared(job, Err(error)),
                Effect::Deliver(job, _) => Input::DeliveryFailed(job, error),
                other => unreachable!("{other:?} is no job"),
            }));
    }

    /// A prompt that was on its way to that worker goes nowhere.
    fn kill_worker(&mut self) {
        self.catch_up();
        self.hermes.die();
        self.jobs.retain(|job| !matches!(job, Effect::Deliver(..)));
        self.take_all_events();
    }

    fn crash(&mut self) {
        self.hermes.die();
        self.hermes.events.clear();
        self.state = State::default();
        self.facts.clear();
        self.jobs.clear();
        let copy = |open: &OpenEntry| OpenEntry {
            entry: open.entry.clone(),
            state: open.state,
        };
        let entries = self.store.open.iter().map(copy).collect();
        let (restore, writes) = machine::restore(entries, Ending::StoaStopped);
        assert_eq!(writes, []);
        self.apply(restore);
    }

    fn settle(&mut self) {
        self.disk_is_full = false;
        self.crashes_after_write = false;
        self.apply(Input::EndOperation(OperationId(1)));
        for _ in 0..1000 {
            self.run_job();
            self.take_all_events();
            self.hermes.make(Move::Start);
            self.take_all_events();
            self.hermes.make(Move::Finish);
            self.take_all_events();
            if self.state.is_at_rest() && self.jobs.is_empty() {
                return;
            }
        }
        panic!("it never comes to rest: {:#?}", self.state);
    }
}
