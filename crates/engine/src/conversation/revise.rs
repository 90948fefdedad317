//! Undo, edit, retry and compress: the operations that change what the agent remembers.

use std::time::Duration;

use stoa_hermes::{
    Logged,
    state::{Detail, UserRow, as_typed, escaped, without_attachment_lines},
};
use stoa_model::{Attachment, MessageId, Notice, Result, Sentence, Submitted, TakenBack, Window};
use tokio::sync::watch;

use super::{Conversation, check_text, client::Client, send};
use crate::{
    errors,
    idempotency::Keyed,
    live::{Mail, Request},
    machine::{Input, Operation, OutboxEntry, Replaces, Write},
    scope::Chat,
    store::Undo,
};

/// Hermes ignores a stop that comes before it has begun to compress, so it is told again.
const STOP_AGAIN: Duration = Duration::from_millis(250);

/// Which of the user's messages an operation goes back to.
#[derive(Clone, Copy, PartialEq)]
enum Point {
    TurnsBack(usize),
    At(MessageId),
}

/// That message, and what has to be taken out along with it.
struct Target {
    /// The text to send again. Each steer of its turn follows as a paragraph.
    text: String,
    /// The same, as the person typed it.
    typed: String,
    attachments: Vec<Attachment>,
    replaces: Replaces,
}

impl Conversation<Chat> {
    /// Takes back the last turns, and returns the earliest of their messages.
    pub async fn undo(&self, turns: usize) -> Result<TakenBack> {
        let undo = async {
            let undo = self.client.plan_undo(turns).await?;
            self.client.undo(undo).await
        };
        self.client.exclusively(Operation::Undo, undo).await
    }

    /// The same, for a command that may be repeated. What it takes back is stored under its key
    /// first, so that a repeat after a crash takes back nothing more.
    pub(crate) async fn undo_as(&self, request: &Keyed, turns: usize) -> Result<TakenBack> {
        let client = &self.client;
        let undo = async {
            let key = request.key.clone();
            let begun = client.blocking(move |this| this.profile.store().undo(this.id(), &key));
            if let Some(undo) = begun.await? {
                return client.undo(undo).await;
            }
            let undo = client.plan_undo(turns).await?;
            let key = request.key.clone();
            let stored = client.blocking(move |this| {
                this.profile.store().add_undo(this.id(), &key, &undo)?;
                Ok(undo)
            });
            client.undo(stored.await?).await
        };
        client.exclusively(Operation::Undo, undo).await
    }

    /// Replaces one of the user's messages, and all that followed it.
    pub async fn edit(&self, message: MessageId, text: String, key: String) -> Result<Submitted> {
        let row = message.0.to_string();
        let request = Keyed::new(key, &["edit", self.id().as_str(), &row, &text])?;
        check_text(&text, &[])?;
        let edit = self.revise(&request, Point::At(message), Some(escaped(&text)));
        request.once(&self.scope, edit).await
    }

    /// Sends the last message again, in place of its turn.
    pub async fn retry(&self, key: String) -> Result<Submitted> {
        let request = Keyed::new(key, &["retry", self.id().as_str()])?;
        request.once(&self.scope, self.retry_as(&request)).await
    }

    /// The same, for a command that has a key of its own.
    pub(crate) async fn retry_as(&self, request: &Keyed) -> Result<Submitted> {
        self.revise(request, Point::TurnsBack(1), None).await
    }

    /// The new message is in the outbox before anything is cut.
    async fn revise(
        &self,
        request: &Keyed,
        point: Point,
        text: Option<String>,
    ) -> Result<Submitted> {
        let revise = async {
            let permit = send::admit(&self.scope, Some(self))?;
            let target = self.client.target(point).await?;
            let entry = OutboxEntry {
                key: request.key.clone(),
                text: text.unwrap_or(target.text),
                attachments: target.attachments,
                instructions: String::new(),
            };
            let reply = Submitted {
                conversation: Some(self.id().clone()),
                ..Submitted::default()
            };
            let revise = Request {
                receipt: Some(request.receipt(&reply)),
                permit,
                ..Input::Revise(entry.into(), target.replaces).into()
            };
            self.client.request(revise).await?;
            Ok(reply)
        };
        self.client.exclusively(Operation::Revise, revise).await
    }

    /// Returns Hermes' account of what it saved.
    pub async fn compress(&self, focus: &str) -> Result<Sentence> {
        let stops = self.client.handle.compression_stops.subscribe();
        self.client
            .exclusively(Operation::Compress, self.client.compress(focus, stops))
            .await
    }
}

impl Client {
    async fn plan_undo(&self, turns: usize) -> Result<Undo> {
        let target = self.target(Point::TurnsBack(turns.max(1))).await?;
        Ok(Undo {
            replaces: target.replaces,
            message: TakenBack {
                text: target.typed,
                attachments: target.attachments,
            },
        })
    }

    /// Carries out an undo, or what is left of it.
    async fn undo(&self, undo: Undo) -> Result<TakenBack> {
        let writes = match undo.replaces {
            Replaces::Note(note) => vec![Write::RemoveNote(note)],
            Replaces::Rows { user_row, last_row } => {
                self.cut(user_row, last_row).await?;
                vec![
                    Write::RemoveNotesFrom { row: user_row },
                    Write::ReleaseAttachments { row: user_row },
                ]
            }
        };
        self.blocking(move |this| this.profile.store().commit(this.id(), &writes, None))
            .await?;
        self.refresh().await;
        Ok(undo.message)
    }

    async fn target(&self, point: Point) -> Result<Target> {
        let newest = self
            .blocking(|this| this.unrendered(Window::Newest, None, 1, Detail::Abridged))
            .await?
            .transcript;
        if newest.continued_as.is_some() {
            return Err(errors::conversation_is_closed());
        }
        if point == Point::TurnsBack(1)
            && let Some(last) = newest
                .messages
                .into_iter()
                .rfind(|message| !message.is_aside())
            && let Some(Notice::Failure { unsent: Some(text) }) = last.notice
        {
            return Ok(Target {
                text: escaped(&text),
                typed: text,
                attachments: last.attachments,
                replaces: Replaces::Note(last.id),
            });
        }
        self.blocking(move |this| this.stored_target(point)).await
    }

    /// One of the user's messages, as it returns to the composer. Blocks.
    pub(super) fn as_taken_back(&self, message: MessageId) -> Result<TakenBack> {
        let target = self.stored_target(Point::At(message))?;
        Ok(TakenBack {
            text: target.typed,
            attachments: target.attachments,
        })
    }

    fn stored_target(&self, point: Point) -> Result<Target> {
        let (mut rows, last_row) = self.state(|db, summary| {
            let lineage = &summary.lineage;
            let rows = match point {
                Point::TurnsBack(turns) => db.user_rows(lineage, 0..=i64::MAX, turns)?,
                Point::At(MessageId(row)) => db.user_rows(lineage, row..=row, 1)?,
            };
            Ok((rows, lineage.last_row))
        })?;
        let row = rows.pop().ok_or_else(|| match point {
            Point::TurnsBack(_) => errors::nothing_said(),
            Point::At(_) => errors::not_own_message(),
        })?;
        row.row_to_undo()?;
        let attached = self
            .profile
            .store()
            .attachments(self.id(), &(row.id..=row.id))?
            .remove(&row.id);
        let mut text = match attached {
            Some(_) => without_attachment_lines(&row.text),
            None => row.text,
        };
        let mut typed = as_typed(&text);
        let turn_end = rows.last().map_or(last_row, |next| next.id);
        for steer in self.state(|db, summary| db.steers_in(&summary.lineage, row.id..=turn_end))? {
            text = format!("{text}\n\n{}", escaped(&steer));
            typed = format!("{typed}\n\n{steer}");
        }
        Ok(Target {
            text,
            typed,
            attachments: attached.unwrap_or_default(),
            replaces: Replaces::Rows {
                user_row: row.id,
                last_row,
            },
        })
    }

    /// Undoes a user's row and all that follows it, once: a row that is gone has been undone.
    ///
    /// It refuses if a turn has been added after `last_row`, which the person has not seen.
    pub async fn cut(&self, user_row: i64, last_row: i64) -> Result<()> {
        let Some(row) = self.user_row(user_row).await? else {
            return Ok(());
        };
        let ready = self.ready_session().await?;
        let has_grown = self.read(move |db, summary| db.has_turn_after(&summary.lineage, last_row));
        if has_grown.await? {
            return Err(errors::history_changed());
        }
        match ready.session.rewind(row.row_to_undo()?).await {
            // The worker may have died between the cut and its answer.
            Err(_) if matches!(self.user_row(user_row).await, Ok(None)) => Ok(()),
            result => result,
        }
    }

    pub(super) async fn user_row(&self, row: i64) -> Result<Option<UserRow>> {
        self.read(move |db, summary| Ok(db.user_rows(&summary.lineage, row..=row, 1)?.pop()))
            .await
    }

    async fn compress(&self, focus: &str, mut stops: watch::Receiver<()>) -> Result<Sentence> {
        let ready = self.ready_session().await?;
        if stops.has_changed().unwrap_or_default() {
            return Ok(sentences::compression_stopped());
        }
        let mut was_stopped = false;
        let stop_when_asked = async {
            if stops.changed().await.is_err() {
                return std::future::pending().await;
            }
            was_stopped = true;
            loop {
                ready
                    .session
                    .stop_compression()
                    .await
                    .or_log("a compression was not stopped");
                tokio::time::sleep(STOP_AGAIN).await;
            }
        };
        let report = tokio::select! {
            report = ready.session.compress(focus) => report,
            never = stop_when_asked => never,
        };
        let before = ready.last_row;
        let (compressed, last_row) = self
            .read(move |db, summary| {
                Ok((
                    db.was_compressed_after(&summary.lineage, before)?,
                    summary.lineage.last_row,
                ))
            })
            .await?;
        if compressed {
            self.handle.session.advance_to(last_row);
            self.handle.post(Mail::Compressed);
        }
        self.refresh().await;
        if was_stopped && !compressed {
            return Ok(sentences::compression_stopped());
        }
        report.map(Sentence::verbatim)
    }
}

mod sentences {
    stoa_model::sentences! {
        compression_stopped() = "The compression was stopped, and nothing was changed.";
    }
}
