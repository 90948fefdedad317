//! Passes on what the agent says with nobody waiting for it, such as a background task's result.

use std::collections::HashMap;

use stoa_engine::events::ConversationEvent;
use stoa_markdown::styled::Styled;
use stoa_model::Place;
use tokio::{sync::mpsc, task::JoinSet};

use super::{Channel, Recipient, files};

impl Channel {
    /// Each place has a queue, so one that must wait keeps its order and holds up no other.
    pub(super) async fn pass_on_unprompted(self) {
        let mut milestones = self.bot.milestones();
        let mut queues = HashMap::<Place, mpsc::UnboundedSender<_>>::new();
        let mut tasks = JoinSet::new();
        while let Some(published) = milestones.recv().await {
            let ConversationEvent::Unprompted(text) = &published.event else {
                continue;
            };
            let Ok(scope) = self.bot.scope(&published.profile).await else {
                continue;
            };
            for place in self.places_of(&scope, &published.conversation).await {
                let queue = queues.entry(place).or_insert_with(|| {
                    let (queue, texts) = mpsc::unbounded_channel();
                    tasks.spawn(self.clone().send_each(texts));
                    queue
                });
                let to = Recipient {
                    place,
                    profile: published.profile.clone(),
                    conversation: Some(published.conversation.clone()),
                };
                // Its task ends only with this one.
                queue.send((to, text.clone())).ok();
            }
        }
    }

    async fn send_each(self, mut texts: mpsc::UnboundedReceiver<(Recipient, String)>) {
        while let Some((to, text)) = texts.recv().await {
            let styled = Styled::default().markdown(&text);
            if let Err(failure) = self.client.deliver(to.place, styled).await {
                self.note_undelivered(&to, failure.explained()).await;
            }
            for file in files::named_in(&[text]) {
                self.send_file(&to, &file).await;
            }
        }
    }
}
