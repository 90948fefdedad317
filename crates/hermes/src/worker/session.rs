//! A session that is live in a worker.

use std::{path::PathBuf, sync::Arc};

use stoa_model::{Channel, ContextBreakdown, Options, Result};
use tokio::sync::mpsc;

use super::{SessionEvent, Worker, routing::Route};
use crate::{
    WorkingDir,
    protocol::{PATIENT_LIMIT, extensions as own, methods},
    source_of, without_escapes,
};

/// Ends when the session is closed or its worker dies.
pub type Events = mpsc::UnboundedReceiver<SessionEvent>;

#[derive(Clone)]
pub struct Session {
    pub(super) worker: Arc<Worker>,
    live_id: String,
}

#[derive(Debug, Default)]
pub struct Prompt {
    pub text: String,
    /// Added to the agent's own prompt, for this turn.
    pub instructions: String,
    pub images: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
}

/// What is stored of a session, for comparison with what its agent holds.
pub struct StoredHistory {
    pub stored_id: String,
    /// How many rows the agent would load.
    pub rows: u64,
    /// Something is known to have changed them since the session last wrote.
    pub has_changed: bool,
}

impl Worker {
    /// Resumes a stored session, and returns once its agent is ready.
    pub async fn open(
        self: &Arc<Self>,
        stored_id: &str,
        at: &WorkingDir,
        options: &Options,
        channel: Channel,
    ) -> Result<(Session, Events)> {
        let source = source_of(channel).to_owned();
        let resume = methods::Resume {
            session_id: stored_id.to_owned(),
            source,
            lazy: true,
            omit_messages: true,
        };
        let (session, events) = self.attach(self.call(resume).await?.session_id);
        if let Err(error) = session.start_agent(at, options).await {
            session.close().await;
            return Err(error);
        }
        Ok((session, events))
    }

    /// A session that leaves no row, for a command that is run outside any conversation.
    pub async fn open_blank(self: &Arc<Self>) -> Result<Session> {
        let opened = self
            .call(methods::CreateBlank {
                source: source_of(Channel::Web).to_owned(),
                cwd: None,
            })
            .await?;
        Ok(self.attach(opened.session_id).0)
    }

    pub(super) fn attach(self: &Arc<Self>, live_id: String) -> (Session, Events) {
        let (sender, events) = mpsc::unbounded_channel();
        let mut routes = self.routes.lock();
        if !routes.closed {
            routes.sessions.insert(live_id.clone(), Route::new(sender));
        }
        (
            Session {
                worker: self.clone(),
                live_id,
            },
            events,
        )
    }
}

impl Session {
    pub fn worker(&self) -> &Arc<Worker> {
        &self.worker
    }

    /// False once it has been closed, by Stoa, by Hermes or by the end of its worker.
    pub fn is_open(&self) -> bool {
        self.with_route(|_| ()).is_some()
    }

    pub(super) fn id(&self) -> String {
        self.live_id.clone()
    }

    pub(super) fn with_route<Found>(
        &self,
        work: impl FnOnce(&mut Route) -> Found,
    ) -> Option<Found> {
        self.worker
            .routes
            .lock()
            .sessions
            .get_mut(&self.live_id)
            .map(work)
    }

    pub(super) async fn start_agent(&self, at: &WorkingDir, options: &Options) -> Result<()> {
        let with_model = Options {
            model: options.model.clone(),
            effort: None,
        };
        self.configure(&with_model, options).await?;
        let start = own::StartAgent {
            session_id: self.id(),
            cwd: at.path().map(Into::into),
            model: with_model.model,
        };
        let started = self.worker.call(start).await?;
        self.with_route(|route| route.asks.seconds = started.answer_seconds);
        Ok(())
    }

    pub async fn close(&self) {
        self.worker.routes.lock().sessions.remove(&self.live_id);
        let close = methods::Close {
            session_id: self.id(),
        };
        let closed = self.worker.call(close).await;
        // A worker that has died has no session left to close.
        if let Err(error) = closed
            && self.worker.is_alive()
        {
            tracing::warn!("a session was not closed: {error}");
        }
    }

    /// Lets another program, such as the terminal, write to the session until its next turn here.
    pub async fn release(&self) -> Result<()> {
        self.worker
            .call_within(
                PATIENT_LIMIT,
                own::Release {
                    session_id: self.id(),
                },
            )
            .await
            .map(drop)
    }

    /// Hands over a prompt once the session is idle, so that Hermes never merges it into another.
    pub async fn submit(&self, prompt: &Prompt) -> Result<()> {
        let prepare = own::PrepareTurn {
            session_id: self.id(),
            instructions: prompt.instructions.clone(),
        };
        self.worker
            .require_own(&self.worker.call_within(PATIENT_LIMIT, prepare).await?.paths)?;
        let mut lines = vec![prompt.text.clone()];
        lines.extend(self.attach(prompt).await?);
        // Every event of the turn before came ahead of the reply that said that the session is idle.
        self.with_route(|route| route.tell(SessionEvent::Submitting));
        let submit = methods::Submit {
            session_id: self.id(),
            text: lines.join("\n").trim().to_owned(),
            queued: true,
        };
        if self.worker.call(submit).await?.status == "queued" {
            // Hermes has begun a turn of its own in this very moment, and runs the prompt after it.
            let wait = own::AwaitQueue {
                session_id: self.id(),
            };
            self.worker.call_within(PATIENT_LIMIT, wait).await?;
        }
        self.with_route(|route| route.tell(SessionEvent::Submitted));
        Ok(())
    }

    /// Waits until the session is idle, and reloads its history if another program has changed it.
    /// Returns false if only opening the session anew can do that.
    pub async fn follow_history(&self, stored: StoredHistory) -> Result<bool> {
        let follow = own::FollowHistory {
            session_id: self.id(),
            stored_id: stored.stored_id,
            rows: stored.rows,
            has_changed: stored.has_changed,
        };
        self.worker.call_within(PATIENT_LIMIT, follow).await
    }

    /// Cancels [`Self::compress`], if that has begun and has not stored its result.
    pub async fn stop_compression(&self) -> Result<()> {
        let stop = own::StopCompression {
            session_id: self.id(),
        };
        self.worker.call(stop).await.map(drop)
    }

    pub async fn interrupt(&self) -> Result<()> {
        self.worker
            .call(methods::Interrupt {
                session_id: self.id(),
            })
            .await
            .map(drop)
    }

    /// Gives the running turn a message, and returns whether the agent took it.
    pub async fn steer(&self, text: &str) -> Result<bool> {
        Ok(self
            .worker
            .call(methods::Steer {
                session_id: self.id(),
                text: text.to_owned(),
            })
            .await?
            .status
            == "queued")
    }

    /// Undoes a user's row and all that follows it.
    pub async fn rewind(&self, row: i64) -> Result<()> {
        self.worker
            .call(own::Rewind {
                session_id: self.id(),
                row,
            })
            .await
            .map(drop)
    }

    /// Brings back rows that were undone, provided that the history still ends with `after`.
    pub async fn restore_rows(&self, after: i64, rows: Vec<i64>) -> Result<()> {
        let restore = own::RestoreRows {
            session_id: self.id(),
            after,
            rows,
        };
        self.worker.call(restore).await.map(drop)
    }

    /// Lets the turn run its first tool.
    pub async fn release_tools(&self) -> Result<()> {
        let session_id = self.id();
        let release = own::ReleaseTools { session_id };
        self.worker.call(release).await.map(drop)
    }

    /// Compresses the history, and returns Hermes' account of what that saved.
    pub async fn compress(&self, focus: &str) -> Result<String> {
        let compress = methods::Compress {
            session_id: self.id(),
            focus_topic: focus.to_owned(),
        };
        let reply = self
            .worker
            .call_within(PATIENT_LIMIT, own::CompressInPlace(compress))
            .await?;
        let summary = reply
            .summary
            .into_iter()
            .flat_map(|summary| [summary.headline, summary.token_line, summary.note]);
        let lines: Vec<_> = summary
            .chain([reply.message])
            .flatten()
            .filter(|line| !line.is_empty())
            .collect();
        Ok(without_escapes(&lines.join("\n")))
    }

    pub async fn context(&self) -> Result<ContextBreakdown> {
        let reply = self
            .worker
            .call(methods::Breakdown {
                session_id: self.id(),
            })
            .await?;
        let mut parts = reply.categories;
        for part in &mut parts {
            // A Hermes that was installed without its translations gives their keys.
            if let Some(key) = part.label.strip_prefix("gateway.context.category.") {
                part.label = key.replace('_', " ");
                if let Some(initial) = part.label.get_mut(..1) {
                    initial.make_ascii_uppercase();
                }
            }
        }
        Ok(ContextBreakdown {
            used: reply.context_used,
            limit: reply.context_max,
            parts,
        })
    }
}
