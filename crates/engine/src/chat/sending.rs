//! From an accepted message to a turn in the worker, and what a person can do to a turn that is going on.

use std::time::Duration;

use stoa_hermes::worker::{Ending, Prompt};
use stoa_model::{
    Access, Delivery, Error, ErrorCode, Notice, Phase, Question, Result, Step, Topic,
};

use super::{
    Conversation,
    feed::{Feed, Stage},
};
use crate::store::{Receipt, Send, SendState};

const LOOK_FOR_WORKER: Duration = Duration::from_millis(300);

impl Conversation {
    /// Returns once the message is in the outbox.
    pub(crate) async fn send(
        &self,
        send: Send,
        receipt: Receipt,
        delivery: Delivery,
    ) -> Result<()> {
        let stored = send.clone();
        self.blocking(move |this| this.scope.store().add_send(this.id(), &stored, &receipt))
            .await?;
        match delivery {
            Delivery::Steer if send.attachments.is_empty() && self.steer(&send).await => {}
            Delivery::Interrupt => {
                let turn_to_stop = self.feed().turn.is_some();
                self.enqueue(send, |queue, send| queue.push_front(send));
                if turn_to_stop {
                    // It is accepted either way, and goes when the turn ends.
                    drop(self.stop().await);
                }
            }
            _ => self.enqueue(send, |queue, send| queue.push_back(send)),
        }
        Ok(())
    }

    pub(super) fn enqueue(&self, send: Send, put: fn(&mut std::collections::VecDeque<Send>, Send)) {
        let mut feed = self.feed();
        if let Some(next) = feed.closed_for.clone() {
            drop(feed);
            return self.scope.known_conversation(next).enqueue(send, put);
        }
        put(&mut feed.queue, send);
        self.advance(&mut feed);
    }

    pub(super) fn advance(&self, feed: &mut Feed) {
        if self.scope.engine.is_stopping() {
            return feed.change_activity(|_| {});
        }
        if let Some(send) = feed.begin_next() {
            self.scope.announce(Topic::Conversations);
            let this = self.clone();
            tokio::spawn(async move {
                match this.hand_over(&send).await {
                    Ok(None) => {}
                    // It is still in the outbox, and the next start takes it up.
                    Err(_) if this.scope.engine.is_stopping() => {}
                    Ok(Some(ending)) => this.end_own_turn(&send.key, ending).await,
                    Err(error) => {
                        this.end_own_turn(&send.key, Ending::Failed(error.message))
                            .await
                    }
                }
            });
        }
    }

    /// Returns how the turn ended, if it did before Hermes got it.
    async fn hand_over(&self, send: &Send) -> Result<Option<Ending>> {
        let ready = loop {
            let ready = self.ready().await;
            if self.feed().activity.phase == Phase::Stopping {
                return Ok(Some(Ending::Stopped));
            }
            match ready {
                Err(error) if error.code == ErrorCode::RateLimited => self.feed().step(Step::Wait),
                ready => break ready?,
            }
            tokio::time::sleep(LOOK_FOR_WORKER).await;
        };
        let (send, floor) = (send.clone(), ready.last_row);
        let prompt = self.blocking(move |this| {
            let mut prompt = Prompt {
                text: send.text,
                instructions: send.instructions,
                ..Prompt::default()
            };
            for attachment in &send.attachments {
                let paths = if attachment.image {
                    &mut prompt.images
                } else {
                    &mut prompt.files
                };
                paths.push(this.scope.upload_path(attachment));
            }
            this.scope
                .store()
                .set_send_state(&send.key, SendState::Sent(floor))?;
            Ok(prompt)
        });
        let prompt = prompt.await?;
        {
            let mut feed = self.feed();
            feed.epoch += 1;
            feed.turn
                .iter_mut()
                .for_each(|turn| turn.floor = Some(floor));
        }
        ready.session.submit(&prompt).await?;
        Ok(None)
    }

    /// Returns whether the turn took it. If not, it becomes the next message.
    async fn steer(&self, send: &Send) -> bool {
        let started = |feed: &Feed| {
            feed.turn
                .as_ref()
                .is_some_and(|turn| turn.stage == Stage::Started)
        };
        let Some(session) = Some(self.feed())
            .filter(|feed| started(feed))
            .and_then(|feed| feed.session.clone())
        else {
            return false;
        };
        // The turn does not end while this is held, so it accounts for the steer either way.
        let _steering = self.scope.exclusively(format!("turn {}", self.id())).await;
        if !started(&self.feed()) || !session.steer(&send.text).await.unwrap_or(false) {
            return false;
        }
        let key = send.key.clone();
        drop(
            self.scope
                .blocking(move |scope| scope.store().set_send_state(&key, SendState::Steered))
                .await,
        );
        let note = self
            .add_note(Notice::Steer, send.text.clone())
            .await
            .unwrap_or_default();
        self.feed()
            .turn
            .iter_mut()
            .for_each(|turn| turn.steers.push((send.clone(), note)));
        true
    }

    /// Stops the turn that is going on. Queued messages follow as usual.
    pub async fn stop(&self) -> Result<()> {
        let session = {
            let mut feed = self.feed();
            let Some(stage) = feed.turn.as_ref().map(|turn| turn.stage) else {
                return Ok(());
            };
            feed.step(Step::Stop);
            // Hermes forgets an interruption that comes before the turn has started, so the pump sends that one.
            feed.session.clone().filter(|_| stage == Stage::Started)
        };
        match session {
            Some(session) => session.interrupt().await,
            None => Ok(()),
        }
    }

    /// Takes a queued message back, and returns its text.
    pub async fn withdraw(&self, key: &str) -> Result<String> {
        let send = {
            let mut feed = self.feed();
            let send = feed
                .queue
                .iter()
                .position(|send| send.key == key)
                .and_then(|index| feed.queue.remove(index));
            feed.change_activity(|_| {});
            send.ok_or_else(|| Error::conflict("That message has already gone to the agent."))?
        };
        self.blocking(move |this| {
            this.scope
                .store()
                .close_sends(this.id(), &[(send.key, None)], &[], None)
                .map(|()| send.text)
        })
        .await
    }

    /// The answer goes straight to the worker. It may be a secret, so it is neither stored nor logged.
    pub async fn answer(&self, ask: &str, answer: &str) -> Result<()> {
        let expired = || {
            Error::conflict(
                "That request has expired or was answered elsewhere. Nothing was approved or sent.",
            )
        };
        let (ask, session) = {
            let feed = self.feed();
            feed.activity
                .asks
                .iter()
                .find(|open| open.id == ask)
                .cloned()
                .zip(feed.session.clone())
                .ok_or_else(expired)?
        };
        if let Question::Approval { choices, .. } = &ask.question
            && !choices.iter().any(|choice| choice == answer)
        {
            return Err(Error::invalid(format!(
                "Answer with one of: {}.",
                choices.join(", ")
            )));
        }
        // Both are written to the profile's settings.
        if matches!(
            (&ask.question, answer),
            (Question::Approval { .. }, "always") | (Question::Secret { .. }, _)
        ) && !answer.is_empty()
        {
            self.scope.require(Access::Manage)?;
        }
        if !self.close_ask(&ask.id) {
            return Err(expired());
        }
        let answered = session.answer(&ask, answer).await;
        answered.map_err(|error| {
            if error.code == ErrorCode::Conflict {
                expired()
            } else {
                error
            }
        })?;
        if let Question::Approval { reason, .. } = ask.question {
            self.scope
                .audit(format!(
                    "{}: {reason}, in {}",
                    stoa_model::approval_label(answer),
                    self.id()
                ))
                .await;
        }
        Ok(())
    }

    /// Returns whether it was still open.
    pub(super) fn close_ask(&self, id: &str) -> bool {
        let mut open = false;
        self.feed().change_activity(|activity| {
            open = activity.asks.extract_if(.., |ask| ask.id == id).count() > 0
        });
        self.announce_waiting();
        open
    }

    pub(super) fn announce_waiting(&self) {
        self.scope.announce(Topic::Profile);
        self.scope.announce(Topic::Conversations);
    }
}
