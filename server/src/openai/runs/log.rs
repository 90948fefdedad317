//! The numbered events of each run, in memory, so that a client can come late or come back.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use axum::response::sse::Event;
use futures::{Stream, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};
use stoa_engine::{
    Chat, Scope,
    conversation::{Answer, Follower, Progress},
};
use stoa_model::{Ask, ProfileName, Question, Result, ToolState};
use tokio::sync::watch;

use crate::openai::turn;

/// How long the events outlast their run. Its result stays with its conversation.
const KEPT_FOR: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct Runs(Mutex<HashMap<(ProfileName, String), Arc<Log>>>);

pub struct Log {
    id: String,
    /// The fields of its status that never change.
    about: Value,
    written: watch::Sender<Written>,
}

#[derive(Default)]
struct Written {
    /// Each as JSON.
    events: Vec<String>,
    last_name: Option<String>,
    updated_at: f64,
    is_closed: bool,
}

impl Runs {
    /// A run's log. If it has none yet, one is begun with `about` and written from `follower`.
    pub fn log_of(
        self: &Arc<Self>,
        scope: &Scope<Chat>,
        id: &str,
        mut about: Value,
        follower: Follower,
    ) -> Arc<Log> {
        let name = (scope.name().clone(), id.to_owned());
        let mut logs = self.0.lock();
        if let Some(log) = logs.get(&name) {
            return log.clone();
        }
        let now = stoa_hermes::now();
        let fixed = json!({"object": "hermes.run", "run_id": id, "created_at": now});
        add_fields(&mut about, fixed);
        let log = Arc::new(Log {
            id: id.to_owned(),
            about,
            written: watch::Sender::new(Written {
                updated_at: now,
                ..Written::default()
            }),
        });
        logs.insert(name.clone(), log.clone());
        tokio::spawn(self.clone().keep(name, log.clone(), follower));
        log
    }

    async fn keep(self: Arc<Self>, name: (ProfileName, String), log: Arc<Log>, follower: Follower) {
        let followed = log.write_from(follower).await;
        log.written.send_modify(|written| written.is_closed = true);
        // If only its starter has lost the right to follow it, the next reader begins a new log.
        if followed.is_ok() {
            tokio::time::sleep(KEPT_FOR).await;
        }
        self.0.lock().remove(&name);
    }
}

impl Log {
    pub fn status(&self) -> Value {
        let written = self.written.borrow();
        let mut status = self.about.clone();
        status["updated_at"] = written.updated_at.into();
        status["last_event"] = json!(written.last_name);
        status
    }

    pub fn event(&self, name: &str, fields: Value) -> Value {
        let mut event = json!({"event": name, "run_id": self.id, "timestamp": stoa_hermes::now()});
        add_fields(&mut event, fields);
        event
    }

    pub fn add(&self, name: &str, fields: Value) {
        let mut event = self.event(name, fields);
        self.written.send_modify(|written| {
            if !written.is_closed {
                event["seq"] = written.events.len().into();
                written.events.push(event.to_string());
                written.last_name = Some(name.to_owned());
                written.updated_at = stoa_hermes::now();
            }
        });
    }

    /// A log that was begun anew may be shorter than the client remembers. It still gets the end.
    pub fn events_from(&self, first: usize) -> impl Stream<Item = Event> + use<> {
        let known = self.written.borrow().events.len();
        let first = if first > known { 0 } else { first };
        let start = (self.written.subscribe(), first);
        stream::unfold(start, |(mut changes, next)| async move {
            let written = changes
                .wait_for(|written| next < written.events.len() || written.is_closed)
                .await
                .ok()?;
            let event = Event::default().id(next.to_string());
            let event = event.data(written.events.get(next)?);
            drop(written);
            Some((event, (changes, next + 1)))
        })
    }

    async fn write_from(&self, mut follower: Follower) -> Result<()> {
        let mut announced = HashSet::new();
        loop {
            match follower.next().await? {
                Progress::Text(delta) => self.add("message.delta", json!({"delta": delta})),
                Progress::Reasoning(text) => self.add("reasoning.available", json!({"text": text})),
                Progress::Tool { call, .. } if call.state == ToolState::Running => {
                    let fields = json!({"tool": call.name, "preview": call.target});
                    self.add("tool.started", fields);
                }
                Progress::Tool { call, .. } => {
                    let fields = json!({
                        "tool": call.name,
                        "duration": call.seconds.unwrap_or_default(),
                        "error": call.state != ToolState::Done,
                    });
                    self.add("tool.completed", fields);
                }
                Progress::Asks(asks) => {
                    let new = asks.iter().filter(|ask| announced.insert(ask.id.clone()));
                    for fields in new.filter_map(approval_request) {
                        self.add("approval.request", fields);
                    }
                }
                Progress::Over(answer) => {
                    let (status, fields) = ending(&answer);
                    self.add(&format!("run.{status}"), fields);
                    return Ok(());
                }
            }
        }
    }
}

pub fn add_fields(object: &mut Value, fields: Value) {
    if let (Some(object), Value::Object(fields)) = (object.as_object_mut(), fields) {
        object.extend(fields);
    }
}

pub fn approval_request(ask: &Ask) -> Option<Value> {
    let Question::Approval {
        command,
        reason,
        choices,
    } = &ask.question
    else {
        return None;
    };
    Some(json!({
        "request_id": ask.id,
        "command": command,
        "description": reason,
        "choices": choices,
    }))
}

/// The status in which a run has ended, and the fields that go with that.
pub fn ending(answer: &Answer) -> (&'static str, Value) {
    let status = match answer.failure {
        _ if answer.was_stopped => "cancelled",
        None if !answer.was_cut => "completed",
        _ => "failed",
    };
    let usage = turn::usage_of(answer);
    let mut fields = json!({
        "completed": status == "completed",
        "partial": answer.was_cut,
        "interrupted": answer.was_stopped,
        "output": answer.texts.last().map_or("", String::as_str),
        "usage": {
            "input_tokens": usage.input_tokens,
            "output_tokens": usage.output_tokens,
            "total_tokens": usage.input_tokens + usage.output_tokens,
        },
    });
    if let Some(failure) = answer.failure.as_deref().filter(|_| !answer.was_stopped) {
        fields["error"] = failure.into();
    }
    (status, fields)
}
