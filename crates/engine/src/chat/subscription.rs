//! Follows one conversation's events from a number.

use stoa_model::{Error, ErrorCode, Event, Result, ToTab, Window};
use tokio::sync::watch;

use super::Conversation;

pub struct Subscription {
    conversation: Conversation,
    seq: u64,
    published: watch::Receiver<u64>,
}

impl Conversation {
    pub fn subscribe(&self, after: u64) -> Subscription {
        let published = self.feed().watch();
        // Something may have been stored from outside since the tab's page was read.
        let this = self.clone();
        tokio::spawn(async move { this.publish_if_changed().await });
        Subscription {
            conversation: self.clone(),
            seq: after,
            published,
        }
    }
}

impl Subscription {
    /// The next event, or a snapshot in place of those that are no longer held. It can be cancelled without loss.
    pub async fn next(&mut self) -> Result<ToTab> {
        loop {
            self.published.mark_unchanged();
            let logged = self.conversation.feed().event_after(self.seq);
            let (seq, event) = match logged {
                Ok(Some(event)) => (self.seq + 1, Event::clone(&event)),
                Ok(None) => {
                    self.published.changed().await.map_err(|_| {
                        Error::new(ErrorCode::NotFound, "The conversation is gone.")
                    })?;
                    continue;
                }
                Err(()) => {
                    let transcript = self.conversation.transcript(Window::Newest).await?;
                    (transcript.seq, Event::Snapshot(transcript.into()))
                }
            };
            self.seq = seq;
            let Conversation { scope, chat } = &self.conversation;
            return Ok(ToTab::Event {
                profile: scope.name().clone(),
                conversation: chat.id.clone(),
                seq,
                event,
            });
        }
    }
}
