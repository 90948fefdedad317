//! Carries out the state machine's effects.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures::FutureExt;
use stoa_hermes::{
    Logged,
    worker::{Prompt, Session},
};
use stoa_model::{Error, Notice, Phase, Result};
use tracing::Instrument;

use super::{Actor, Client, goal::is_continuation};
use crate::{
    caps, errors,
    events::ConversationEvent,
    live::{Mail, Request},
    machine::{Effect, Input, JobId, OutboxEntry, Outcome},
    supervisor::Lease,
    uploads,
};

/// How often a turn that waits for a worker asks again.
const WORKER_RETRY: Duration = Duration::from_millis(300);
/// The same for one that waits for a cap to be raised, or for the day to end.
const CAP_RETRY: Duration = Duration::from_secs(2);

/// What a job comes back with.
#[derive(Default)]
pub struct JobResult {
    pub input: Option<Input>,
    /// Keeps the worker that the job has readied.
    pub lease: Option<Lease>,
}

impl Actor {
    pub(super) async fn run(&mut self, effect: Effect) {
        match effect {
            Effect::Cut {
                job,
                user_row,
                last_row,
            } => self.cut(job, user_row, last_row),
            Effect::Prepare(job) => self.prepare(job, None),
            Effect::PrepareLater(job) if self.state.phase() == Phase::Paused => {
                self.prepare(job, Some(CAP_RETRY))
            }
            Effect::PrepareLater(job) => self.prepare(job, Some(WORKER_RETRY)),
            Effect::Deliver(job, entry) => self.deliver(job, &entry),
            Effect::Steer(entry) => self.steer(&entry).await,
            Effect::Interrupt => {
                if let Err(error) = async { self.session()?.interrupt().await }.await {
                    tracing::warn!("a turn was not stopped: {error}");
                    self.page.show_failure(error);
                }
            }
            Effect::StopCompression => self.client.handle.compression_stops.send_replace(()),
            Effect::Inspect { floor, steers, end } => {
                let inspection = self.inspect(floor, steers, *end).await;
                self.facts.push_back(Input::Inspected(inspection.into()));
            }
            Effect::Tell(sentence) => self.add_note(Notice::Info, sentence).await,
            Effect::AnswerRevision(result) => {
                if let Some(reply) = self.revision.take() {
                    // Whoever asked may have gone.
                    reply.send(result.map(Ok)).ok();
                }
            }
            Effect::Announce { key, outcome } => self.announce_end(key, outcome),
            Effect::Forward { next, queued } => self.forward(next, queued).await,
        }
    }

    pub(super) async fn add_note(&mut self, notice: Notice, sentence: stoa_model::Sentence) {
        let note = self.client.store_note(notice, sentence).await;
        self.page
            .refresh(note.or_log("a notice was not stored"))
            .await;
    }

    /// Takes a snapshot for the turn, and then lets it run its first tool.
    pub(super) async fn take_snapshot(&self, cwd: String) {
        let taken = self.client.begin_review(cwd).await;
        taken.or_log("a turn's changes cannot be reviewed");
        let released = async { self.session()?.release_tools().await }.await;
        released.or_log("a turn's first tool waits out its time limit");
    }

    /// Whether a channel other than the page is waiting for the reply to this message.
    pub(super) fn is_followed(&self, key: Option<&str>) -> bool {
        let profile = &self.client.profile;
        key.is_some_and(|key| profile.engine.events().is_followed(profile.name(), key))
    }

    pub(super) fn session(&self) -> Result<Session> {
        self.events.current().ok_or_else(errors::session_closed)
    }

    pub(super) async fn stop_tasks(&self) {
        for task in self.state.running_tasks() {
            let stopped = async { self.session()?.stop_task(&task.id).await }.await;
            stopped.or_log("a task was not stopped");
        }
    }

    /// Runs work beside the conversation. If it fails or panics, `failed` makes the input.
    fn spawn_job(
        &mut self,
        work: impl Future<Output = Result<JobResult>> + Send + 'static,
        failed: impl FnOnce(Error) -> Input + Send + 'static,
    ) {
        let job = async move {
            let caught = AssertUnwindSafe(work).catch_unwind().await;
            let result = caught.unwrap_or_else(|_| Err(errors::panicked()));
            result.unwrap_or_else(|error| JobResult {
                input: Some(failed(error)),
                lease: None,
            })
        };
        self.jobs.spawn(job.instrument(self.span.clone()));
    }

    fn cut(&mut self, job: JobId, user_row: i64, last_row: i64) {
        let client = self.client.clone();
        let work = async move {
            client.cut(user_row, last_row).await?;
            Ok(JobResult {
                input: Some(Input::Cut(job, Ok(()))),
                lease: None,
            })
        };
        self.spawn_job(work, move |error| Input::Cut(job, Err(error)));
    }

    fn prepare(&mut self, job: JobId, pause: Option<Duration>) {
        let is_followed = self.is_followed(self.state.key());
        let client = self.client.clone();
        let work = async move {
            if let Some(pause) = pause {
                tokio::time::sleep(pause).await;
            }
            if let Some(limit) = client.profile.blocking(caps::day_limit_reached).await? {
                // A program or a chat app would wait for its reply until the next day.
                if is_followed {
                    return Err(caps::errors::turn_not_begun_at_cap(limit));
                }
                return Ok(JobResult {
                    input: Some(Input::Capped(job)),
                    lease: None,
                });
            }
            let ready = client.ready_session().await?;
            Ok(JobResult {
                input: Some(Input::Prepared(job, Ok(ready.last_row))),
                lease: Some(ready.lease),
            })
        };
        self.spawn_job(work, move |error| Input::Prepared(job, Err(error)));
    }

    /// The session's own events say when Hermes has taken it.
    fn deliver(&mut self, job: JobId, entry: &OutboxEntry) {
        let mut prompt = Prompt {
            text: entry.text.clone(),
            instructions: entry.instructions.clone(),
            ..Prompt::default()
        };
        for attachment in &entry.attachments {
            let paths = if attachment.image {
                &mut prompt.images
            } else {
                &mut prompt.files
            };
            paths.push(uploads::path(&self.client.profile, attachment));
        }
        let session = self.session();
        let work = async move {
            session?.submit(&prompt).await?;
            Ok(JobResult::default())
        };
        self.spawn_job(work, move |error| Input::DeliveryFailed(job, error));
    }

    async fn steer(&mut self, entry: &OutboxEntry) {
        let answer = async { self.session()?.steer(&entry.text).await }.await;
        if answer.or_log("a steer is queued instead") == Some(true) {
            self.page.show_steer(&entry.text);
        } else {
            self.facts.push_back(Input::SteerRefused {
                key: entry.key.clone(),
            });
        }
    }

    fn announce_end(&mut self, key: Option<String>, outcome: Outcome) {
        if !matches!(outcome, Outcome::Withdrawn | Outcome::Steered) {
            let profile = self.client.profile.name();
            let conversation = self.client.id();
            // The log has always called a finished turn complete, and an interrupted one failed.
            let outcome = match outcome {
                Outcome::Finished => "complete",
                Outcome::Interrupted(_) => "failed",
                _ => outcome.name(),
            };
            tracing::info!(%profile, %conversation, outcome, "turn ended");
        }
        if key.as_deref().is_none_or(is_continuation)
            && outcome == Outcome::Finished
            && let Some(reply) = self.page.take_last_reply()
        {
            self.page
                .announce(None, ConversationEvent::Unprompted(reply));
        }
        self.page
            .announce(key, ConversationEvent::TurnEnded(outcome));
    }

    async fn forward(&mut self, next: stoa_model::ConversationId, queued: Vec<Arc<OutboxEntry>>) {
        let successor = Client::of(&self.client.profile, next.clone());
        let restore = Request::from(Input::Restore {
            unfinished: None,
            queued,
        });
        successor.handle.post(Mail::Request(restore.into()));
        self.client.retire_for(&next).await;
    }
}
