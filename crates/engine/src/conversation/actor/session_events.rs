//! Takes a session's events, and passes each to the state machine, the page or both.

use std::{collections::VecDeque, time::Duration};

use stoa_hermes::{
    Logged,
    worker::{self, Events, Session, SessionEvent, TaskStatus},
};
use stoa_i18n::phrase;
use stoa_model::{Ask, Notice, Phase, Question, Task, ToolCall, ToolKind, Topic};
use tokio::time::{Instant, sleep_until};

use super::Actor;
use crate::{
    errors,
    events::ConversationEvent,
    machine::{AgentEvent, Ending, Input, TurnEnd},
};

/// Text that arrives within one frame goes out as one event.
const FRAME: Duration = Duration::from_millis(16);
const MOST_AT_ONCE: usize = 4096;

#[derive(Default)]
pub struct SessionEvents {
    /// Oldest first. One is read to its end before the next, which replaced it.
    sessions: VecDeque<(Session, Events)>,
    received: VecDeque<Received>,
    next_frame: Option<Instant>,
}

pub enum Received {
    Event(Box<SessionEvent>),
    Closed(Session),
}

impl SessionEvents {
    pub fn follow(&mut self, session: Session, events: Events) {
        self.sessions.push_back((session, events));
    }

    pub fn is_empty(&self) -> bool {
        self.sessions.is_empty() && self.received.is_empty()
    }

    /// The session whose events are being read. A prompt must go to no newer one, or the end of
    /// this one would be taken for the end of its turn.
    pub fn current(&self) -> Option<Session> {
        if matches!(self.received.back(), Some(Received::Closed(_))) {
            return None;
        }
        self.sessions.front().map(|(session, _)| session.clone())
    }

    pub fn pop(&mut self) -> Option<Received> {
        self.received.pop_front()
    }

    /// Waits until there is something to pop. It can be cancelled without loss.
    pub async fn receive(&mut self) {
        let Some((session, events)) = self.sessions.front_mut() else {
            return std::future::pending().await;
        };
        if let Some(next_frame) = self.next_frame {
            sleep_until(next_frame).await;
            self.next_frame = None;
        }
        let mut batch = Vec::new();
        if events.recv_many(&mut batch, MOST_AT_ONCE).await == 0 {
            self.received.push_back(Received::Closed(session.clone()));
            self.sessions.pop_front();
            return;
        }
        if matches!(
            batch.last(),
            Some(SessionEvent::Text(_) | SessionEvent::Reasoning(_))
        ) {
            self.next_frame = Some(Instant::now() + FRAME);
        }
        batch.dedup_by(join_texts);
        self.received
            .extend(batch.into_iter().map(|event| Received::Event(event.into())));
    }
}

/// Adds `next` to `kept` if both are text of one kind, and says whether it did.
fn join_texts(next: &mut SessionEvent, kept: &mut SessionEvent) -> bool {
    match (kept, next) {
        (SessionEvent::Text(kept), SessionEvent::Text(next))
        | (SessionEvent::Reasoning(kept), SessionEvent::Reasoning(next)) => {
            kept.push_str(next);
            true
        }
        _ => false,
    }
}

impl Actor {
    pub(super) async fn on_session_event(&mut self, received: Received) {
        let event = match received {
            Received::Event(event) => *event,
            Received::Closed(session) => return self.on_session_closed(&session).await,
        };
        match event {
            SessionEvent::Submitting => {
                self.is_capped = false;
                self.page.withhold();
                self.note(AgentEvent::Submitting);
            }
            SessionEvent::Submitted => {
                self.page.release_withheld();
                self.note(AgentEvent::Submitted);
            }
            SessionEvent::Started => {
                self.page.drop_withheld();
                // This turn is judged in its turn.
                self.continuation = None;
                let open = self.client.handle.session.get();
                let floor = open.map_or(i64::MAX - 1, |open| open.last_row);
                self.apply_fact(Input::Agent(AgentEvent::Started { floor }))
                    .await;
                // A turn that Hermes begins itself has not passed the caps.
                if self.state.key().is_none() {
                    self.enforce_caps().await;
                }
            }
            SessionEvent::Text(text) => {
                self.note_output();
                self.page.add_text(text).await;
            }
            SessionEvent::Reasoning(text) => {
                self.note_output();
                self.page.add_reasoning(text);
            }
            SessionEvent::ToolsHeld(cwd) => self.take_snapshot(cwd).await,
            SessionEvent::ToolStarted { id, call } => {
                self.unreported.expired = None;
                // The mark that keeps a tool from running twice is stored before anything is shown.
                self.apply_fact(Input::Agent(AgentEvent::ToolStarted)).await;
                self.page.show_tool(id, call, String::new()).await;
            }
            SessionEvent::CommandProgress {
                id,
                output,
                seconds,
            } => self.page.show_progress(&id, output, seconds).await,
            SessionEvent::ToolFinished {
                id,
                call,
                output,
                todos,
            } => {
                self.store_write_origin(&call).await;
                if call.kind() != ToolKind::Other {
                    self.client.profile.announce(Topic::Files);
                }
                self.page.show_tool(id, call, output).await;
                if let Some(todos) = todos {
                    self.note(AgentEvent::Todos(todos));
                }
                self.enforce_caps().await;
            }
            SessionEvent::Todos(todos) => self.note(AgentEvent::Todos(todos)),
            SessionEvent::Compressing => self.note(AgentEvent::Compressing),
            SessionEvent::Asked(ask) => self.on_ask(ask).await,
            SessionEvent::AskClosed { id, expired } => {
                if expired {
                    self.report_expiry(&id).await;
                }
                self.note(AgentEvent::AskClosed { id, expired })
            }
            SessionEvent::Task(task) => {
                self.apply_fact(Input::Agent(AgentEvent::Task(task))).await;
                self.enforce_caps().await;
            }
            SessionEvent::GoalJudging => self.client.handle.feed().is_judged = true,
            SessionEvent::GoalJudged(judgement) => self.on_judgement(judgement).await,
            SessionEvent::TaskEnded {
                task,
                status,
                result,
            } => self.on_task_end(task, status, result).await,
            SessionEvent::Titled => self.page.refresh(None).await,
            SessionEvent::Ended(end) => self.note(AgentEvent::Ended(turn_end(end).into())),
        }
    }

    fn note(&mut self, event: AgentEvent) {
        self.facts.push_back(Input::Agent(event));
    }

    /// Output matters to the state only as the end of a compression, so a token costs no step.
    fn note_output(&mut self) {
        if self.state.phase() == Phase::Compressing {
            self.note(AgentEvent::Output);
        }
    }

    /// Shows an ask, unless it is for the very command that this turn was sent to run.
    async fn on_ask(&mut self, ask: Ask) {
        if self.take_allowance(&ask) {
            let answered = async { self.session()?.answer(&ask, "once").await }.await;
            answered.or_log("a command that was allowed has not run");
        } else {
            self.note(AgentEvent::Asked(ask));
        }
    }

    fn take_allowance(&self, ask: &Ask) -> bool {
        let (Question::Approval { command, .. }, Some(key)) = (&ask.question, self.state.key())
        else {
            return false;
        };
        let mut allowed = self.client.handle.allowed.lock();
        allowed.get(key) == Some(command) && allowed.remove(key).is_some()
    }

    async fn store_write_origin(&self, call: &ToolCall) {
        let Some(write) = call.staged.clone() else {
            return;
        };
        let client = &self.client;
        let stored =
            client.blocking(move |this| this.profile.store().set_write_origin(&write, this.id()));
        stored
            .await
            .or_log("a staged write is not linked to its conversation");
        client.profile.announce(Topic::Profile);
    }

    /// `result` is a background task's. A subagent's goes to the agent.
    async fn on_task_end(&mut self, task: Task, status: TaskStatus, result: Option<String>) {
        if status != TaskStatus::Interrupted {
            let goal = task.goal.clone();
            let report = result.clone().unwrap_or_else(|| task.progress.clone());
            let stored = self
                .client
                .blocking(move |this| this.profile.store().add_report(this.id(), &goal, &report));
            stored
                .await
                .or_log("a task's report is missing from the inbox");
        }
        if let Some(result) = result {
            self.report_task(task.clone(), status, result.clone()).await;
            // A report's reason is that of its title. Its text is the agent's own.
            let status = match task.progress.as_str() {
                "completed" => phrase!("completed"),
                "failed" => phrase!("failed"),
                "interrupted" => phrase!("interrupted"),
                other => other.to_owned(),
            };
            let mut sentence = sentences::task_report(status, &task.goal);
            let title = std::mem::replace(&mut sentence.text, result.clone());
            self.add_note(Notice::Report { title }, sentence).await;
            self.page
                .announce(None, ConversationEvent::Unprompted(result));
        }
        self.apply_fact(Input::Agent(AgentEvent::Task(task))).await;
        self.client.profile.announce(Topic::Profile);
        self.client.profile.announce(Topic::Conversations);
    }

    async fn on_session_closed(&mut self, session: &Session) {
        self.client.handle.session.forget_if_closed();
        let cause = if session.worker().is_alive() {
            errors::session_closed()
        } else {
            session.worker().exit().await
        };
        self.report_lost_work(cause.clone().into()).await;
        self.facts.push_back(Input::SessionLost(cause));
    }
}

fn turn_end(end: worker::TurnEnd) -> TurnEnd {
    TurnEnd {
        ending: match end.ending {
            worker::Ending::Complete => Ending::Complete,
            worker::Ending::Stopped => Ending::Stopped,
            worker::Ending::Exhausted => Ending::Overflowed,
            worker::Ending::Failed(cause) => Ending::Failed(cause),
        },
        footer: end.footer,
        unused_steers: end.unused_steer,
    }
}

mod sentences {
    stoa_model::sentences! {
        task_report(status, goal) = "Background task {status}: {goal}";
    }
}
