//! Reads a conversation's page events for a tab, from a given number on.

use stoa_model::{Event, Result, ToTab, Window};
use tokio::sync::watch;

use super::Conversation;
use crate::{
    errors,
    live::{Lookup, Mail},
    scope::Read,
};

pub struct Subscription {
    conversation: Conversation<Read>,
    /// The number of the last event that the tab has.
    seq: u64,
    published: watch::Receiver<u64>,
}

impl Conversation<Read> {
    pub fn subscribe(self, after: u64) -> Subscription {
        let published = self.client.handle.feed().log.watch();
        // Something may have been stored from outside since the tab's page was read.
        self.client.handle.post(Mail::RefreshIfChanged);
        Subscription {
            conversation: self,
            seq: after,
            published,
        }
    }
}

impl Subscription {
    /// The next event, or a snapshot in place of those that are no longer held. It can be cancelled
    /// without loss.
    pub async fn next(&mut self) -> Result<ToTab> {
        loop {
            self.published.mark_unchanged();
            let found = self.conversation.client.handle.feed().log.after(self.seq);
            match found {
                Lookup::Next(event) => return Ok(self.advance(self.seq + 1, Event::clone(&event))),
                Lookup::UpToDate => self
                    .published
                    .changed()
                    .await
                    .map_err(errors::task_failed)?,
                Lookup::Lost => {
                    let transcript = self.conversation.transcript(Window::Newest).await?;
                    return Ok(self.advance(transcript.seq, Event::Snapshot(transcript.into())));
                }
            }
        }
    }

    fn advance(&mut self, seq: u64, event: Event) -> ToTab {
        self.seq = seq;
        ToTab::Event {
            profile: self.conversation.scope.name().clone(),
            conversation: self.conversation.id().clone(),
            seq,
            event,
        }
    }
}
