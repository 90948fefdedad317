//! A queue for each chat or topic, so that one which is slow holds up no other.

use std::collections::{HashMap, VecDeque};

use frankenstein::types::Message;
use serde_json::{Value, json};
use stoa_engine::channels::{Incoming, OwedReply};
use stoa_hermes::Logged;
use stoa_model::Place;
use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{Instant, timeout_at},
};
use tokio_util::sync::CancellationToken;

use super::{Channel, content, failure::Backoff, gather, incoming::place_of};

/// An entry of the stored inbox.
pub struct Queued {
    update: i64,
    /// One message, or all that were sent as one thing. It is never empty.
    parts: Vec<Message>,
    /// Whether its parts have been gathered, so that no other may join them.
    is_whole: bool,
    arrived: Instant,
}

impl Queued {
    pub fn new(update: i64, message: Message) -> Self {
        Self {
            update,
            parts: vec![message],
            is_whole: false,
            arrived: Instant::now(),
        }
    }

    pub fn restored(stored: &Incoming) -> Option<Self> {
        let json: Value = serde_json::from_str(&stored.message).ok()?;
        let Value::Array(parts) = json else {
            return Some(Self::new(stored.update, content::read(&json)?));
        };
        let parts: Vec<_> = parts.iter().filter_map(content::read).collect();
        Some(Self {
            is_whole: true,
            parts: parts.clone(),
            ..Self::new(stored.update, parts.into_iter().next()?)
        })
    }

    fn sender(&self) -> Option<u64> {
        Some(self.parts[0].from.as_ref()?.id)
    }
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
        let place = place_of(&queued.parts[0]);
        if let Some(new) = queued.parts[0].migrate_to_chat_id {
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
            let mut backoff = Backoff::default();
            while let Err(error) = channel.bot.move_chat(old, new).await {
                tracing::warn!("a Telegram group waits until its move can be recorded: {error}");
                backoff.wait().await;
            }
            channel.finish(update, None).await;
        });
    }
}

/// The receiving end of one place's queue, which can look ahead.
struct Queue {
    incoming: mpsc::UnboundedReceiver<Work>,
    looked_at: VecDeque<Work>,
}

impl Queue {
    async fn next(&mut self) -> Option<Work> {
        match self.looked_at.pop_front() {
            Some(work) => Some(work),
            None => self.incoming.recv().await,
        }
    }

    /// Takes the parts that follow `first` out of the queue, and returns the updates of them all.
    async fn gather(&mut self, first: &mut Queued) -> Vec<i64> {
        let mut updates = vec![first.update];
        let mut deadline = first.arrived + gather::wait_after(&first.parts[0]);
        let mut index = 0;
        loop {
            if index == self.looked_at.len() {
                match timeout_at(deadline, self.incoming.recv()).await {
                    Ok(Some(work)) => self.looked_at.push_back(work),
                    _ => return updates,
                }
            }
            let Work::Handle(next) = &self.looked_at[index] else {
                return updates;
            };
            // In a group, somebody else may write between two parts.
            if next.sender() != first.sender() {
                index += 1;
                continue;
            }
            if next.is_whole || !gather::join(&mut first.parts, &next.parts[0]) {
                return updates;
            }
            updates.push(next.update);
            deadline = next.arrived + gather::wait_after(&next.parts[0]);
            self.looked_at.remove(index);
        }
    }
}

impl Channel {
    async fn work_through(self, incoming: mpsc::UnboundedReceiver<Work>) {
        let mut queue = Queue {
            incoming,
            looked_at: VecDeque::new(),
        };
        let mut replies = JoinSet::new();
        while let Some(work) = queue.next().await {
            let mut queued = match work {
                Work::Handle(queued) => queued,
                Work::AwaitMove(moved) => {
                    moved.cancelled().await;
                    continue;
                }
                Work::Barrier(_) => continue,
            };
            if !queued.is_whole {
                let updates = queue.gather(&mut queued).await;
                self.store_whole(updates, &queued.parts).await;
            }
            let key = format!("telegram:{}:{}", self.me.id, queued.update);
            let (owed, follower) = self.handle(&queued.parts, key).await.unzip();
            self.finish(queued.update, owed.as_ref()).await;
            if let Some(owed) = owed {
                replies.spawn(self.clone().reply(owed, follower));
            }
            while replies.try_join_next().is_some() {}
        }
    }

    async fn store_whole(&self, updates: Vec<i64>, parts: &[Message]) {
        let parts = json!(parts).to_string();
        let mut backoff = Backoff::default();
        let store = || {
            self.bot
                .join_updates(self.me.id, updates.clone(), parts.clone())
        };
        while let Err(error) = store().await {
            tracing::warn!("a Telegram chat waits until its message can be recorded: {error}");
            backoff.wait().await;
        }
    }

    async fn finish(&self, update: i64, owed: Option<&OwedReply>) {
        let mut backoff = Backoff::default();
        while let Err(error) = self
            .bot
            .finish_update(self.me.id, update, owed.cloned())
            .await
        {
            tracing::warn!("a Telegram chat waits until its message can be recorded: {error}");
            backoff.wait().await;
        }
    }
}
