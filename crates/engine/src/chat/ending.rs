//! The end of a turn: what it leaves in `stoa.db`, and the reset after an overflow.

use std::time::Duration;

use stoa_hermes::{
    state::as_typed,
    worker::{Ending, TurnEnd},
};
use stoa_model::{Event, Message, MessageId, Notice, Result, Role, Topic};

use super::{
    Conversation,
    feed::{Stage, Turn},
};
use crate::{
    store::{Note, Send, SendState},
    workspace::Work,
};

const RECORD_AGAIN: Duration = Duration::from_secs(2);

/// What has to be accounted for when a turn is over.
#[derive(Clone)]
pub struct Ended {
    pub send: Option<Send>,
    pub floor: Option<i64>,
    pub steers: Vec<Send>,
    /// The last that the agent said.
    pub reply: String,
    pub end: TurnEnd,
}

impl Conversation {
    pub(super) async fn end_own_turn(&self, key: &str, ending: Ending) {
        self.end_turn(TurnEnd::of(ending), |turn| {
            turn.send.as_ref().is_some_and(|send| send.key == key)
        })
        .await;
    }

    /// Does nothing unless the turn that is going on is the one that is meant, and is not ending already.
    pub(super) async fn end_turn(&self, mut end: TurnEnd, is_meant: impl FnOnce(&Turn) -> bool) {
        let steering = self.scope.exclusively(format!("turn {}", self.id())).await;
        let (send, floor, mut steers, rows_added, work, reply) = {
            let mut feed = self.feed();
            let Some(turn) = feed
                .turn
                .as_mut()
                .filter(|turn| turn.stage != Stage::Ending && is_meant(turn))
            else {
                return;
            };
            turn.stage = Stage::Ending;
            (
                turn.send.clone(),
                turn.floor,
                std::mem::take(&mut turn.steers),
                turn.messages.len() * 2,
                Work::of(&turn.messages),
                turn.messages
                    .iter()
                    .rfind(|said| said.role == Role::Assistant)
                    .map(|said| said.text.clone())
                    .unwrap_or_default(),
            )
        };
        drop(steering);
        let unused = split_unused(&mut steers, end.unused_steer.as_deref());
        self.requeue_steers(unused).await;

        if let Some((footer, work)) = end.footer.as_mut().zip(work) {
            footer.changed = self.scope.changed_by(work, footer.cwd.clone()).await;
        }
        let outcome = match end.ending {
            Ending::Complete => "complete",
            Ending::Stopped => "stopped",
            Ending::Exhausted => "overflowed",
            Ending::Failed(_) => "failed",
        };
        tracing::info!(profile = %self.scope.name(), conversation = %self.id(), outcome, "turn ended");
        let exhausted = end.ending == Ending::Exhausted;
        let unsent = send
            .as_ref()
            .map(|send| as_typed(&send.text))
            .unwrap_or_default();
        let key = send.as_ref().map(|send| send.key.clone());
        let ended = Ended {
            send,
            floor,
            steers: steers.into_iter().map(|(send, _)| send).collect(),
            reply,
            end,
        };
        if self.account_patiently(ended).await {
            self.feed().publish(Event::Compressed);
        }
        self.mark_synced().await;
        if exhausted && let Err(error) = self.reset(unsent).await {
            let text = format!(
                "The conversation no longer fits the model, and a clean one could not be started. {error}"
            );
            drop(self.add_note(Notice::Failure { unsent: None }, text).await);
        }
        *self.chat.last_used.lock() = std::time::Instant::now();
        self.publish_turn_end(rows_added).await;
        self.release_if_idle();
        match key {
            Some(key) => self.scope.tell_followers(&key, None),
            None => self.announce_unprompted().await,
        }
    }

    /// While `stoa.db` cannot be written the turn stays on the page, which may be the only place that has it.
    async fn account_patiently(&self, ended: Ended) -> bool {
        loop {
            let ended = ended.clone();
            let error = match self.blocking(|this| this.account_for(ended)).await {
                Ok(compressed) => return compressed,
                Err(error) => error,
            };
            tracing::warn!(profile = %self.scope.name(), "a turn's end is not recorded yet: {error}");
            let failure = Notice::Failure { unsent: None };
            self.feed().put(Message::notice(
                MessageId::live(0),
                failure,
                error.message,
                stoa_hermes::now(),
            ));
            tokio::time::sleep(RECORD_AGAIN).await;
        }
    }

    async fn requeue_steers(&self, unused: Vec<(Send, MessageId)>) {
        for (send, note) in unused.into_iter().rev() {
            let key = send.key.clone();
            let requeue = move |scope: &crate::Scope| {
                scope
                    .store()
                    .set_send_state(&key, SendState::Queued)
                    .and_then(|()| scope.store().remove_note(note))
            };
            drop(self.scope.blocking(requeue).await);
            self.feed().queue.push_front(send);
        }
    }

    /// Closes the turn's sends and stores its notice and footer. Returns whether it compressed. Blocks.
    pub(super) fn account_for(
        &self,
        Ended {
            send,
            floor,
            steers,
            reply,
            end,
        }: Ended,
    ) -> Result<bool> {
        let stored = self.state(|db, summary| {
            let (lineage, floor) = (&summary.lineage, floor.unwrap_or(summary.lineage.last_row));
            let own_row = db
                .user_rows(lineage, floor + 1..=i64::MAX, usize::MAX)?
                .pop()
                .map(|row| row.id);
            let last_steer = db.last_steer_after(lineage, floor)?;
            Ok((
                lineage.last_row,
                own_row,
                db.was_compressed_after(lineage, floor)?,
                last_steer,
            ))
        });
        // With state.db unreadable the message is kept in a note, where it may be a double but is not lost.
        let (last_row, own_row, compressed, last_steer) =
            stored.unwrap_or((floor.unwrap_or_default(), None, false, None));
        if let Some((floor, last_steer)) = floor.zip(last_steer) {
            // Hermes has stored the steers itself. In a turn that was cut short, it may not have come to the later ones.
            let through = if end.ending == Ending::Complete {
                last_row
            } else {
                last_steer - 1
            };
            self.scope
                .store()
                .remove_steer_notes(self.id(), &(floor + 1..=through))?;
        }
        let unsent = send.as_ref().filter(|_| own_row.is_none());
        let failure = |text: String| {
            let mut note = Note::new(
                last_row,
                Notice::Failure {
                    unsent: unsent.map(|send| as_typed(&send.text)),
                },
                text,
            );
            note.message.attachments = unsent
                .map(|send| send.attachments.clone())
                .unwrap_or_default();
            note
        };
        let note = match end.ending {
            Ending::Failed(reason) => Some(failure(reason)),
            Ending::Stopped if unsent.is_some() => Some(failure(
                "Stopped before the agent got this message.".to_owned(),
            )),
            Ending::Stopped => Some(Note::new(last_row, Notice::Info, "Stopped.")),
            Ending::Complete if send.is_some() && [floor, own_row].contains(&Some(last_row)) => {
                Some(failure(format!(
                    "Hermes answered, but could not store the turn in state.db. Check the disk and its log. It said:\n\n{reply}"
                )))
            }
            Ending::Complete | Ending::Exhausted => None,
        };
        let keys = send
            .map(|send| (send.key, own_row))
            .into_iter()
            .chain(steers.into_iter().map(|steer| (steer.key, None)));
        let footer = end
            .footer
            .filter(|_| floor != Some(last_row))
            .map(|footer| (last_row, footer));
        self.scope.store().close_sends(
            self.id(),
            &keys.collect::<Vec<_>>(),
            note.as_slice(),
            footer,
        )?;
        Ok(compressed)
    }

    /// The clean conversation has no parent, so nothing that follows a session's children can lead back.
    async fn reset(&self, unsent: String) -> Result<()> {
        let worker = self.scope.worker().await?;
        let summary = self.summary().await?;
        let lineage = summary.lineage;
        let next = worker.create(None, lineage.channel()).await?;
        let (new, text) = (next.clone(), unsent.clone());
        self.blocking(move |this| {
            this.scope
                .store()
                .reset(this.id(), &new, lineage.last_row, &text)
        })
        .await?;
        if summary.marks.pinned {
            self.scope.move_pin(self.id(), &next).await;
        }
        let waiting = {
            let mut feed = self.feed();
            feed.closed_for = Some(next.clone());
            feed.publish(Event::Reset { next, unsent });
            std::mem::take(&mut feed.queue)
        };
        waiting
            .into_iter()
            .for_each(|send| self.enqueue(send, |queue, send| queue.push_back(send)));
        // The reset has happened whether or not Hermes records why.
        drop(
            worker
                .end_as_exhausted(self.summary().await?.lineage.tip())
                .await,
        );
        self.close_session().await;
        self.scope.announce(Topic::Conversations);
        Ok(())
    }
}

/// Hermes hands back the steers that came after the last tool call, joined by line breaks.
fn split_unused(
    steers: &mut Vec<(Send, MessageId)>,
    unused: Option<&str>,
) -> Vec<(Send, MessageId)> {
    let mut length = unused.map_or(0, str::len);
    let count = steers.iter().rev().take_while(|(send, _)| {
        let any_left = length > 0;
        length = length.saturating_sub(send.text.trim().len() + 1);
        any_left
    });
    let used = steers.len() - count.count();
    steers.split_off(used)
}
