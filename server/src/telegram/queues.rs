//! A queue for each chat or topic, so that one which is slow holds up no other.

use std::collections::HashMap;

use frankenstein::types::Message;
use stoa_engine::channels::OwedReply;
use stoa_hermes::Logged;
use stoa_model::Place;
use tokio::{sync::mpsc, task::JoinSet};
use tokio_util::sync::CancellationToken;

use super::{Channel, RETRY, incoming::place_of};

/// A message that is in the stored inbox.
pub struct Queued {
    pub update: i64,
    pub message: Message,
}

enum Work {
    Handle(Box<Queued>),
    /// Holds the queue until a group's routes have followed it to its new id.
    AwaitMove(CancellationToken),
    /// Dropped once all that came before it has been handled.
    Barrier(#[expect(dead_code, reason = "only its drop matters")] mpsc::Sender<()>),
}

/// Dropping it ends every queue. What they had not handled is still in the inbox.
pub struct Queues {
    channel: Channel,
    queues: HashMap<Place, mpsc::UnboundedSender<Work>>,
    /// By a group's new id. Each is cancelled once its move is over.
    moves: HashMap<i64, CancellationToken>,
    tasks: JoinSet<()>,
}

impl Queues {
    pub fn new(channel: Channel) -> Self {
        Self {
            channel,
            queues: HashMap::new(),
            moves: HashMap::new(),
            tasks: JoinSet::new(),
        }
    }

    pub fn push(&mut self, queued: Queued) {
        // A queue is closed only if its task has panicked.
        self.queues.retain(|_, queue| !queue.is_closed());
        self.moves.retain(|_, moved| !moved.is_cancelled());
        let place = place_of(&queued.message);
        if let Some(new) = queued.message.migrate_to_chat_id {
            return self.move_chat(queued.update, place.chat_id, new);
        }
        if let Some(moved) = self.moves.get(&place.chat_id) {
            self.send(place, Work::AwaitMove(moved.clone()));
        }
        self.send(place, Work::Handle(queued.into()));
    }

    fn send(&mut self, place: Place, work: Work) {
        let queue = self.queues.entry(place).or_insert_with(|| {
            let (queue, work) = mpsc::unbounded_channel();
            self.tasks.spawn(self.channel.clone().work_through(work));
            queue
        });
        queue
            .send(work)
            .or_log("a Telegram message waits for the next start");
    }

    /// Moves a group's routes once its earlier messages, which still need them, have been handled.
    fn move_chat(&mut self, update: i64, old: i64, new: i64) {
        let (barrier, mut passed) = mpsc::channel(1);
        for (place, queue) in &self.queues {
            if place.chat_id == old {
                // A closed queue has nothing to wait for.
                queue.send(Work::Barrier(barrier.clone())).ok();
            }
        }
        let moved = self.moves.entry(new).or_default().clone();
        let channel = self.channel.clone();
        self.tasks.spawn(async move {
            let _moved = moved.drop_guard();
            passed.recv().await;
            while let Err(error) = channel.bot.move_chat(old, new).await {
                tracing::warn!("a Telegram group waits until its move can be recorded: {error}");
                tokio::time::sleep(RETRY).await;
            }
            channel.finish(update, None).await;
        });
    }
}

impl Channel {
    async fn work_through(self, mut queue: mpsc::UnboundedReceiver<Work>) {
        let mut replies = JoinSet::new();
        while let Some(work) = queue.recv().await {
            let queued = match work {
                Work::Handle(queued) => queued,
                Work::AwaitMove(moved) => {
                    moved.cancelled().await;
                    continue;
                }
                Work::Barrier(_) => continue,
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
