//! Undo, edit, retry and compress: the operations that change what the agent remembers.

use stoa_hermes::state::without_attachment_lines;
use stoa_model::{
    Attachment, Delivery, Error, Event, MessageId, Notice, Result, Step, Submitted, Window,
};

use super::Conversation;
use crate::{store::Send, submit::Request};

/// Keeps turns from beginning. Messages that arrive meanwhile are queued.
pub(super) struct Hold<'a>(&'a Conversation);

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        let mut feed = self.0.feed();
        feed.held = false;
        if feed.turn.is_none() {
            feed.step(Step::End);
        }
        self.0.advance(&mut feed);
        drop(feed);
        self.0.release_if_idle();
    }
}

/// What the user had said, and has now been taken out of the conversation.
struct Cut {
    text: String,
    attachments: Vec<Attachment>,
}

#[derive(Clone, Copy)]
enum Point {
    TurnsBack(usize),
    At(MessageId),
}

impl Conversation {
    pub(super) fn hold(&self) -> Result<Hold<'_>> {
        let mut feed = self.feed();
        if feed.held || feed.activity.running() {
            return Err(Error::conflict(
                "The agent is still working. Wait for it, or press Stop first.",
            ));
        }
        feed.held = true;
        Ok(Hold(self))
    }

    /// Takes back the last turns, and returns the earliest of their messages.
    pub async fn undo(&self, turns: usize) -> Result<String> {
        let _hold = self.hold()?;
        Ok(stoa_hermes::state::as_typed(
            &self.cut(Point::TurnsBack(turns.max(1))).await?.text,
        ))
    }

    /// Replaces one of the user's messages, and all that followed it.
    pub async fn edit(&self, message: MessageId, text: String, key: String) -> Result<Submitted> {
        let request = Request::new(
            key,
            &["edit", self.id().as_str(), &message.0.to_string(), &text],
        )?;
        crate::submit::check_text(&text, &[])?;
        self.scope
            .once(
                &request,
                self.resend(&request, Point::At(message), Some(text)),
            )
            .await
    }

    /// Sends the last message again, in place of its turn.
    pub async fn retry(&self, key: String) -> Result<Submitted> {
        let request = Request::new(key, &["retry", self.id().as_str()])?;
        self.scope.once(&request, self.retry_as(&request)).await
    }

    pub(crate) async fn retry_as(&self, request: &Request) -> Result<Submitted> {
        self.resend(request, Point::TurnsBack(1), None).await
    }

    async fn resend(
        &self,
        request: &Request,
        point: Point,
        text: Option<String>,
    ) -> Result<Submitted> {
        let (_hold, _seat) = (self.hold()?, self.scope.engine.admit_turn(Some(self))?);
        let cut = self.cut(point).await?;
        let reply = Submitted {
            conversation: Some(self.id().clone()),
            ..Submitted::default()
        };
        let send = Send {
            key: request.key.clone(),
            text: text.unwrap_or(cut.text),
            attachments: cut.attachments,
            instructions: String::new(),
        };
        self.send(send, request.receipt(&reply), Delivery::Queue)
            .await?;
        Ok(reply)
    }

    async fn cut(&self, point: Point) -> Result<Cut> {
        let newest = self.transcript(Window::Newest).await?;
        if newest.continued_as.is_some() {
            return Err(Error::conflict(
                "This conversation is closed. Branch from it, or go on in the one that followed.",
            ));
        }
        let last_said = newest
            .messages
            .into_iter()
            .rfind(|message| !matches!(message.notice, Some(Notice::Output { .. } | Notice::Info)));
        let cut = match (point, last_said) {
            (Point::TurnsBack(1), Some(message))
                if let Some(Notice::Failure { unsent: Some(text) }) = message.notice.clone() =>
            {
                self.scope
                    .blocking(move |scope| scope.store().remove_note(message.id))
                    .await?;
                Cut {
                    text,
                    attachments: message.attachments,
                }
            }
            _ => self.rewind(point).await?,
        };
        self.publish().await;
        Ok(cut)
    }

    async fn rewind(&self, point: Point) -> Result<Cut> {
        let found = self.read(move |db, summary| match point {
            Point::TurnsBack(turns) => db.user_rows(&summary.lineage, 0..=i64::MAX, turns),
            Point::At(message) => db.user_rows(&summary.lineage, message.0..=message.0, 1),
        });
        let target = found.await?.pop().ok_or_else(|| match point {
            Point::TurnsBack(_) => {
                Error::conflict("You have not said anything in this conversation yet.")
            }
            Point::At(_) => {
                Error::not_found("That is not one of your messages in this conversation.")
            }
        })?;
        let row = target.row_to_undo()?;
        self.ready().await?.session.rewind(row).await?;
        self.mark_synced().await;
        self.blocking(move |this| {
            let store = this.scope.store();
            store.remove_notes_from(this.id(), target.id)?;
            Ok(
                match store
                    .attachments(this.id(), &(target.id..=target.id))?
                    .remove(&target.id)
                {
                    Some(attachments) => Cut {
                        text: without_attachment_lines(&target.text),
                        attachments,
                    },
                    None => Cut {
                        text: target.text,
                        attachments: Vec::new(),
                    },
                },
            )
        })
        .await
    }

    /// Returns Hermes' account of what it saved.
    pub async fn compress(&self, focus: &str) -> Result<String> {
        let _hold = self.hold()?;
        self.feed().change_activity(|activity| {
            activity.phase = activity.phase.after(Step::Begin).after(Step::Compress)
        });
        let ready = self.ready().await?;
        let (report, before) = (ready.session.compress(focus).await?, ready.last_row);
        self.mark_synced().await;
        if self
            .read(move |db, summary| db.was_compressed_after(&summary.lineage, before))
            .await?
        {
            self.feed().publish(Event::Compressed);
        }
        self.publish().await;
        Ok(report)
    }
}
