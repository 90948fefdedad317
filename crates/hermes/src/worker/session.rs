//! A session that is live in a worker.

use std::{path::PathBuf, sync::Arc};

use serde::Deserialize;
use serde_json::{Value, json};
use stoa_model::{Ask, Channel, Completion, ContextBreakdown, ContextPart, Options, Question, Result};
use tokio::sync::mpsc;

use super::{PATIENT_TIMEOUT, SessionEvent, Worker};
use crate::{Workplace, source_of, text_of, without_escapes};

/// Ends when the session is closed or its worker dies.
pub type Events = mpsc::UnboundedReceiver<SessionEvent>;

#[derive(Clone)]
pub struct Session {
    pub(super) worker: Arc<Worker>,
    pub(super) live_id: String,
}

#[derive(Debug, Default)]
pub struct Prompt {
    pub text: String,
    /// Added to the agent's own prompt, for this turn.
    pub instructions: String,
    pub images: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
}

impl Worker {
    /// Resumes a stored session, and returns once its agent is ready.
    pub async fn open(
        self: &Arc<Self>,
        stored_id: &str,
        at: &Workplace,
        options: &Options,
        channel: Channel,
    ) -> Result<(Session, Events)> {
        let params =
            json!({"stored_id": stored_id, "source": source_of(channel), "cwd": at.path(), "options": options});
        self.attach("stoa.open", params).await
    }

    /// A session that leaves no row, for a command that is run outside any conversation.
    pub async fn open_blank(self: &Arc<Self>) -> Result<Session> {
        Ok(self.attach("session.create", json!({"source": source_of(Channel::Web)})).await?.0)
    }

    async fn attach(self: &Arc<Self>, method: &str, params: Value) -> Result<(Session, Events)> {
        self.routes.lock().opening += 1;
        let opened = self.call::<Value>(method, params).await;
        let (sender, events) = mpsc::unbounded_channel();
        let mut routes = self.routes.lock();
        routes.opening = routes.opening.saturating_sub(1);
        let live_id = text_of(&opened?["session_id"]);
        for (_, event) in routes.early.extract_if(.., |(id, _)| *id == live_id) {
            drop(sender.send(event));
        }
        if routes.opening == 0 {
            routes.early.clear();
        }
        if !routes.closed {
            routes.sessions.insert(live_id.clone(), sender);
        }
        Ok((Session { worker: self.clone(), live_id }, events))
    }

    /// Completes `@file:` and `@folder:` references under a directory.
    pub async fn complete_path(&self, word: &str, at: &Workplace) -> Result<Vec<Completion>> {
        let reply: Value = self.call("complete.path", json!({"word": word, "cwd": at.path()})).await?;
        let completion = |item: &Value| Completion { text: text_of(&item["text"]), hint: text_of(&item["meta"]) };
        Ok(reply["items"].as_array().into_iter().flatten().map(completion).collect())
    }
}

impl Session {
    pub fn worker(&self) -> &Arc<Worker> {
        &self.worker
    }

    pub async fn close(&self) {
        self.worker.routes.lock().sessions.remove(&self.live_id);
        // A worker that cannot answer has no session left to close.
        drop(self.call("session.close", json!({})).await);
    }

    /// Waits until the session is idle, so that Hermes never merges it into another message.
    pub async fn submit(&self, prompt: &Prompt) -> Result<()> {
        let params = json!({"text": prompt.text, "instructions": prompt.instructions, "images": prompt.images, "files": prompt.files});
        self.call_patiently("stoa.submit", params).await.map(drop)
    }

    pub async fn interrupt(&self) -> Result<()> {
        self.call("session.interrupt", json!({})).await.map(drop)
    }

    /// Returns whether the agent took it.
    pub async fn steer(&self, text: &str) -> Result<bool> {
        Ok(self.call("session.steer", json!({"text": text})).await?["status"] == "queued")
    }

    pub async fn answer(&self, ask: &Ask, answer: &str) -> Result<()> {
        let (method, field) = match ask.question {
            Question::Approval { .. } => ("stoa.approve", "choice"),
            Question::Clarify { .. } => ("clarify.respond", "answer"),
            Question::Sudo => ("sudo.respond", "password"),
            Question::Secret { .. } => ("secret.respond", "value"),
        };
        self.call(method, json!({"request_id": ask.id, field: answer})).await.map(drop)
    }

    pub async fn configure(&self, options: &Options) -> Result<()> {
        self.call_patiently("stoa.configure", json!({"options": options})).await.map(drop)
    }

    pub async fn move_to(&self, at: &Workplace) -> Result<()> {
        self.call("stoa.set_cwd", json!({"cwd": at.path()})).await.map(drop)
    }

    /// Undoes a user's row and all that follows it.
    pub async fn rewind(&self, row: i64) -> Result<()> {
        self.call("stoa.rewind", json!({"row": row})).await.map(drop)
    }

    /// Returns Hermes' account of what it saved.
    pub async fn compress(&self, focus: &str) -> Result<String> {
        let reply = self.call_patiently("stoa.compress", json!({"focus_topic": focus})).await?;
        Ok(without_escapes(&text_of(&reply["report"])))
    }

    pub async fn context(&self) -> Result<ContextBreakdown> {
        let reply = self.call("session.context_breakdown", json!({})).await?;
        let count = |field: &str| reply[field].as_u64().unwrap_or_default();
        let parts = Vec::<ContextPart>::deserialize(&reply["categories"]).unwrap_or_default();
        Ok(ContextBreakdown { used: count("context_used"), limit: count("context_max"), parts })
    }

    /// Returns the task's id.
    pub async fn start_background(&self, text: &str) -> Result<String> {
        Ok(text_of(&self.call("stoa.background", json!({"text": text})).await?["task_id"]))
    }

    pub async fn stop_task(&self, task: &str) -> Result<()> {
        self.call("stoa.stop_task", json!({"task_id": task})).await.map(drop)
    }

    pub(super) async fn call(&self, method: &str, mut params: Value) -> Result<Value> {
        params["session_id"] = json!(self.live_id);
        self.worker.call(method, params).await
    }

    async fn call_patiently(&self, method: &str, mut params: Value) -> Result<Value> {
        params["session_id"] = json!(self.live_id);
        self.worker.call_within(PATIENT_TIMEOUT, method, params).await
    }
}
