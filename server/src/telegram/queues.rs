//! A queue for each chat or topic, so that one which is slow holds up no other.

use std::collections::HashMap;

use frankenstein::types::Message;
use stoa_engine::channels::OwedReply;
use stoa_hermes::Logged;
use stoa_model::Place;
use tokio::{sync::mpsc, task::JoinSet};

use super::{Channel, RETRY, incoming::place_of};

/// A message that is in the stored inbox.
pub struct Queued {
    pub update: i64,
    pub message: Message,
}

enum Work {
    Handle(Box<Queued>),
    /// Dropped once all that came before it has been handled.
    Barrier(#[expect(dead_code, reason = "only its drop matters")] mpsc::Sender<()>),
}

/// Dropping it ends every queue. What they had not handled is still in the inbox.
pub struct Queues {
    channel: Channel,
    queues: HashMap<Place, mpsc::UnboundedSender<Work>>,
    tasks: JoinSet<()>,
}

impl Queues {
    pub fn new(channel: Channel) -> Self {
        Self {
            channel,
            queues: HashMap::new(),
            tasks: JoinSet::new(),
        }
    }

    pub fn push(&mut self, queued: Queued) {
        // A queue is closed only if its task has panicked.
        self.queues.retain(|_, queue| !queue.is_closed());
        let queue = self
            .queues
            .entry(place_of(&queued.message))
            .or_insert_with(|| {
                let (queue, work) = mpsc::unbounded_channel();
                self.tasks.spawn(self.channel.clone().work_through(work));
                queue
            });
        let sent = queue.send(Work::Handle(queued.into()));
        sent.or_log("a Telegram message waits for the next start");
    }

    /// Waits until a chat's messages so far have been handled.
    pub async fn drain(&self, chat: i64) {
        let (barrier, mut passed) = mpsc::channel(1);
        for (place, queue) in &self.queues {
            if place.chat_id == chat {
                // A closed queue has nothing to wait for.
                queue.send(Work::Barrier(barrier.clone())).ok();
            }
        }
        drop(barrier);
        passed.recv().await;
    }
}

impl Channel {
    async fn work_through(self, mut queue: mpsc::UnboundedReceiver<Work>) {
        let mut replies = JoinSet::new();
        while let Some(work) = queue.recv().await {
            let Work::Handle(queued) = work else {
                continue;
            };
            let key = format!("telegram:{}:{}", self.me.id, queued.update);
            let (owed, follower) = self.handle(&queued.message, key).await.unzip();
            self.finish(queued.update, owed.as_ref()).await;
            if let Some(owed) = owed {
                replies.spawn(self.clone().reply(owed, follower));
            }
            while replies.try_join_next().is_some() {}
        }
    }

    async fn finish(&self, update: i64, owed: Option<&OwedReply>) {
        while let Err(error) = self
            .bot
            .finish_update(self.me.id, update, owed.cloned())
            .await
        {
            tracing::warn!("a Telegram chat waits until its message can be recorded: {error}");
            tokio::time::sleep(RETRY).await;
        }
    }
}
