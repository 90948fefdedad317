//! A model of one session in Hermes, with its rows in `state.db`.

use std::collections::VecDeque;

use stoa_hermes::state::SteerRecord;
use stoa_model::Sentence;

use crate::{
    errors,
    machine::{AgentEvent, Ending, Input, Inspection, Steer, TurnEnd},
};

/// What the agent does next.
#[derive(Clone, Copy, Debug)]
pub enum Move {
    Start,
    Tool,
    Finish,
    Fail,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Row {
    User(String),
    Steer(String),
    /// What Hermes says to the agent to begin a turn of its own.
    Report,
    Tool,
    Reply,
}

#[derive(Default)]
pub struct Hermes {
    /// A row's id is its position, from 1.
    pub rows: Vec<Row>,
    undone: Vec<i64>,
    pub events: VecDeque<Input>,
    /// A prompt that has been taken, and whose turn has not started.
    prompt: Option<String>,
    /// The prompt came during a turn of Hermes' own, so it is confirmed once that has run.
    owes_confirmation: bool,
    is_running: bool,
    pending_steers: Vec<String>,
}

impl Hermes {
    pub fn last_row(&self) -> i64 {
        self.rows.len() as i64
    }

    pub fn is_idle(&self) -> bool {
        !self.is_running && self.prompt.is_none()
    }

    /// The user's rows that have not been undone, with their texts.
    pub fn user_rows(&self) -> Vec<(i64, &str)> {
        let mut found = Vec::new();
        for (id, row) in (1..).zip(&self.rows) {
            if let Row::User(text) = row
                && !self.undone.contains(&id)
            {
                found.push((id, text.as_str()));
            }
        }
        found
    }

    pub fn history(&self) -> Vec<&str> {
        self.user_rows().into_iter().map(|(_, text)| text).collect()
    }

    /// Returns whether there was anything left to undo.
    pub fn undo_from(&mut self, row: i64) -> bool {
        let is_there = !self.undone.contains(&row);
        if is_there {
            self.undone.extend(row..=self.last_row());
        }
        is_there
    }

    pub fn submit(&mut self, text: &str) {
        assert_eq!(
            self.prompt.replace(text.to_owned()),
            None,
            "two prompts at once"
        );
        self.pending_steers.clear();
        self.emit(AgentEvent::Submitting);
        self.owes_confirmation = self.is_running;
        if !self.owes_confirmation {
            self.emit(AgentEvent::Submitted);
        }
    }

    pub fn begin_own_turn(&mut self) {
        if self.is_idle() {
            self.start(Row::Report);
        }
    }

    pub fn steer(&mut self, text: &str) -> bool {
        if self.is_running {
            self.pending_steers.push(text.to_owned());
        }
        self.is_running
    }

    /// It drops what it has queued, and forgets an interruption that comes before the start.
    pub fn interrupt(&mut self) {
        if self.is_running {
            self.prompt = None;
            self.pending_steers.clear();
            self.end(Ending::Stopped);
        }
    }

    pub fn make(&mut self, next: Move) {
        match (next, self.is_running) {
            (Move::Start, false) => {
                if let Some(prompt) = self.prompt.take() {
                    self.start(Row::User(prompt));
                }
            }
            (Move::Tool, true) => {
                self.emit(AgentEvent::ToolStarted);
                self.rows.push(Row::Tool);
                self.rows
                    .extend(self.pending_steers.drain(..).map(Row::Steer));
            }
            (Move::Finish, true) => {
                self.rows.push(Row::Reply);
                self.end(Ending::Complete);
            }
            (Move::Fail, true) => self.end(Ending::Failed(Sentence::verbatim("No credit."))),
            _ => {}
        }
    }

    /// Only its rows outlast it.
    pub fn die(&mut self) {
        self.prompt = None;
        self.owes_confirmation = false;
        self.is_running = false;
        self.pending_steers.clear();
        self.events
            .push_back(Input::SessionLost(errors::session_closed()));
    }

    pub fn inspect(&self, floor: Option<i64>, steers: &[Steer]) -> Inspection {
        let floor = floor.unwrap_or(self.last_row());
        let record = |steer: &Steer| {
            if self.rows.contains(&Row::Steer(steer.entry.text.clone())) {
                return SteerRecord::Stored;
            }
            SteerRecord::Missing
        };
        Inspection {
            last_row: self.last_row(),
            own_row: self
                .user_rows()
                .into_iter()
                .map(|(id, _)| id)
                .find(|id| *id > floor),
            ends_with_reply: self.rows.last() == Some(&Row::Reply),
            steers: steers.iter().map(record).collect(),
            ..Inspection::default()
        }
    }

    fn start(&mut self, first: Row) {
        self.emit(AgentEvent::Started {
            floor: self.last_row(),
        });
        self.rows.push(first);
        self.is_running = true;
    }

    fn end(&mut self, ending: Ending) {
        self.is_running = false;
        self.pending_steers.clear();
        self.emit(AgentEvent::Ended(TurnEnd::from(ending).into()));
        if self.owes_confirmation && self.is_idle() {
            self.owes_confirmation = false;
            self.emit(AgentEvent::Submitted);
        }
    }

    fn emit(&mut self, event: AgentEvent) {
        self.events.push_back(Input::Agent(event));
    }
}
