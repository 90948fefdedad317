//! Applies a session's events to its conversation.

use std::{sync::Arc, time::Duration};

use stoa_hermes::worker::{Ending, Events, Session, SessionEvent, TurnEnd};
use stoa_model::{Notice, Phase, Question, Step, Task, Topic};

use super::{
    Conversation, Progress,
    feed::{Feed, Stage},
};
use crate::store::SendState;

/// Text that arrives within one frame goes out as one event.
const FRAME: Duration = Duration::from_millis(16);

impl Conversation {
    pub(super) fn spawn_pump(&self, session: Session, events: Events) {
        tokio::spawn(self.clone().pump(session, events));
    }

    async fn pump(self, session: Session, mut events: Events) {
        let mut batch = Vec::new();
        while events.recv_many(&mut batch, 4096).await > 0 {
            let streaming = matches!(
                batch.last(),
                Some(SessionEvent::Text(_) | SessionEvent::Reasoning(_))
            );
            batch.dedup_by(|next, kept| match (kept, next) {
                (SessionEvent::Text(kept), SessionEvent::Text(next))
                | (SessionEvent::Reasoning(kept), SessionEvent::Reasoning(next)) => {
                    kept.push_str(next);
                    true
                }
                _ => false,
            });
            for event in batch.drain(..) {
                self.apply(&session, event).await;
            }
            if streaming {
                tokio::time::sleep(FRAME).await;
            }
        }
        if !session.worker().is_alive() {
            self.on_worker_gone(&session).await;
        }
    }

    async fn apply(&self, session: &Session, event: SessionEvent) {
        match &event {
            SessionEvent::Text(text) => self.tell_progress(Progress::Text(text.clone())),
            SessionEvent::Reasoning(text) => self.tell_progress(Progress::Reasoning(text.clone())),
            SessionEvent::ToolStarted { id, call }
            | SessionEvent::ToolFinished { id, call, .. } => {
                self.tell_progress(Progress::Tool {
                    id: id.clone(),
                    call: call.clone(),
                });
            }
            _ => {}
        }
        match event {
            SessionEvent::Accepted => self
                .feed()
                .turn
                .iter_mut()
                .filter(|turn| turn.stage < Stage::Accepted)
                .for_each(|turn| turn.stage = Stage::Accepted),
            SessionEvent::Started => self.on_start(session).await,
            SessionEvent::Text(text) => self.progress(|feed| feed.add_text(&text)),
            SessionEvent::Reasoning(text) => self.progress(|feed| feed.add_reasoning(text)),
            SessionEvent::ToolStarted { id, call } => {
                self.note_first_tool().await;
                self.progress(|feed| feed.put_tool(id, call, String::new()));
            }
            SessionEvent::ToolFinished {
                id,
                call,
                output,
                todos,
            } => {
                if let Some(write) = call.staged.clone() {
                    drop(
                        self.blocking(move |this| {
                            this.scope.store().set_write_origin(&write, this.id())
                        })
                        .await,
                    );
                    self.scope.announce(Topic::Profile);
                }
                self.progress(|feed| {
                    feed.put_tool(id, call, output);
                    todos
                        .into_iter()
                        .for_each(|todos| feed.change_activity(|activity| activity.todos = todos));
                });
            }
            SessionEvent::Todos(todos) => self
                .feed()
                .change_activity(|activity| activity.todos = todos),
            SessionEvent::Compressing => self.feed().step(Step::Compress),
            SessionEvent::Asked(ask) => {
                self.feed()
                    .change_activity(|activity| activity.asks.push(ask));
                self.announce_waiting();
            }
            SessionEvent::AskClosed { id, expired } => self.on_ask_closed(&id, expired).await,
            SessionEvent::Task(task) => self.feed().put_task(task),
            SessionEvent::TaskEnded { task, result } => self.on_task_end(task, result).await,
            SessionEvent::Titled => self.publish().await,
            SessionEvent::Ended(end) => {
                self.end_turn(end, |turn| turn.stage >= Stage::Accepted)
                    .await
            }
        }
    }

    fn progress(&self, change: impl FnOnce(&mut Feed)) {
        let mut feed = self.feed();
        if feed.ensure_turn() {
            self.scope.announce(Topic::Conversations);
        }
        feed.step(Step::Progress);
        change(&mut feed);
    }

    async fn note_first_tool(&self) {
        let first = self
            .feed()
            .turn
            .as_mut()
            .filter(|turn| !turn.acted)
            .and_then(|turn| {
                turn.acted = true;
                Some((turn.send.as_ref()?.key.clone(), turn.floor?))
            });
        if let Some((key, floor)) = first {
            drop(
                self.scope
                    .blocking(move |scope| {
                        scope.store().set_send_state(&key, SendState::Acted(floor))
                    })
                    .await,
            );
        }
    }

    async fn on_start(&self, session: &Session) {
        let mut stop = false;
        self.progress(|feed| {
            stop = feed.activity.phase == Phase::Stopping;
            if let Some(turn) = feed
                .turn
                .as_mut()
                .filter(|turn| turn.stage >= Stage::Accepted)
            {
                turn.stage = Stage::Started;
            }
        });
        if stop {
            drop(session.interrupt().await);
        }
    }

    async fn on_ask_closed(&self, id: &str, expired: bool) {
        let ask = self
            .feed()
            .activity
            .asks
            .iter()
            .find(|ask| ask.id == id)
            .cloned();
        let Some(ask) = ask.filter(|_| self.close_ask(id)) else {
            return;
        };
        if expired {
            let text = match ask.question {
                Question::Approval { command, .. } => {
                    format!("The approval expired, so this was not run: {command}")
                }
                _ => "The agent's question expired with no answer.".to_owned(),
            };
            drop(self.add_note(Notice::Info, text).await);
        }
    }

    async fn on_task_end(&self, task: Task, result: Option<String>) {
        let (goal, outcome) = (
            task.goal.clone(),
            result.clone().unwrap_or_else(|| task.progress.clone()),
        );
        if task.progress != "interrupted" {
            drop(
                self.blocking(move |this| {
                    this.scope.store().add_report(this.id(), &goal, &outcome)
                })
                .await,
            );
        }
        if let Some(result) = result {
            let title = format!("Background task {}: {}", task.progress, task.goal);
            drop(self.add_note(Notice::Report { title }, result).await);
            self.announce_unprompted().await;
        }
        self.feed().put_task(task);
        self.release_if_idle();
        self.announce_waiting();
    }

    async fn on_worker_gone(&self, session: &Session) {
        let reason = session.worker().exit().await.message;
        let lost_tasks = {
            let mut feed = self.feed();
            if feed
                .session
                .take_if(|current| Arc::ptr_eq(current.worker(), session.worker()))
                .is_none()
            {
                return;
            }
            let lost_tasks = feed.has_running_tasks();
            feed.change_activity(|activity| {
                activity.asks.clear();
                activity.tasks.clear();
            });
            lost_tasks
        };
        self.announce_waiting();
        if lost_tasks {
            drop(
                self.add_note(
                    Notice::Info,
                    "The worker stopped, and the tasks that were running ended with it.".to_owned(),
                )
                .await,
            );
        }
        let end = TurnEnd::of(Ending::Failed(format!(
            "The turn was interrupted. {reason}"
        )));
        self.end_turn(end, |turn| turn.stage >= Stage::Accepted)
            .await;
    }
}
