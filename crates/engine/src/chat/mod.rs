//! One conversation: its live state, its turns and its operations.
//!
//! The server owns the turn. Tabs only subscribe to numbered events, and a turn goes on with none open.

mod ending;
mod feed;
mod following;
mod operations;
mod outline;
mod pump;
mod reading;
mod recovery;
mod revising;
mod sending;
mod session;
mod subscription;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

pub use following::{Answer, Follower, Following, Progress};
use parking_lot::{Mutex, MutexGuard};
use stoa_hermes::state::{Read, Reader, Summary};
use stoa_model::{Activity, ConversationId, Phase, Result};
pub use subscription::Subscription;

use self::{feed::Feed, session::OpenSession};
use crate::Scope;

/// Long enough for a page that was just rendered to connect, and resume from its event number.
const KEEP_UNUSED: Duration = Duration::from_secs(60);

pub(crate) struct Chat {
    id: ConversationId,
    feed: Mutex<Feed>,
    /// Held while the session is being opened or given work.
    session: tokio::sync::Mutex<Option<OpenSession>>,
    last_used: Mutex<Instant>,
}

impl Chat {
    pub fn id(&self) -> &ConversationId {
        &self.id
    }

    pub fn activity(&self) -> Activity {
        self.feed.lock().activity.clone()
    }

    pub fn needs_worker(&self) -> bool {
        let feed = self.feed.lock();
        feed.floor().is_some() || !feed.activity.asks.is_empty() || feed.has_running_tasks()
    }

    /// It has work under way that waits for neither a person nor a worker.
    pub fn will_end_by_itself(&self) -> bool {
        let feed = self.feed.lock();
        let working = feed.turn.is_some() || feed.held || feed.has_running_tasks();
        working && feed.activity.asks.is_empty() && feed.activity.phase != Phase::Waiting
    }
}

/// A conversation that is known to be in a scope's profile.
#[derive(Clone)]
pub struct Conversation {
    scope: Scope,
    chat: Arc<Chat>,
}

impl Scope {
    /// By the id of any of its sessions.
    pub async fn conversation(&self, id: &ConversationId) -> Result<Conversation> {
        let id = id.clone();
        let id = self
            .blocking(move |scope| scope.state(|db| Ok(db.summary(id.as_str())?.lineage.id())))
            .await?;
        Ok(self.known_conversation(id))
    }

    /// Where a message for this conversation goes: to itself, unless it has been closed.
    pub(crate) async fn open_conversation(&self, id: &ConversationId) -> Result<Conversation> {
        let conversation = self.conversation(id).await?;
        match conversation
            .blocking(|this| this.scope.store().meta(this.id()))
            .await?
            .continued_as
        {
            Some(next) => self.conversation(&next).await,
            None => Ok(conversation),
        }
    }

    pub(crate) fn known_conversation(&self, id: ConversationId) -> Conversation {
        let new = |id: &ConversationId| {
            Arc::new(Chat {
                id: id.clone(),
                feed: Mutex::new(Feed::new()),
                session: None.into(),
                last_used: Instant::now().into(),
            })
        };
        let chat = self
            .profile
            .chats
            .lock()
            .entry(id)
            .or_insert_with_key(new)
            .clone();
        *chat.last_used.lock() = Instant::now();
        Conversation {
            scope: self.clone(),
            chat,
        }
    }

    pub(crate) fn chats(&self) -> Vec<Arc<Chat>> {
        self.profile.chats.lock().values().cloned().collect()
    }

    /// A subscriber, a turn and an open session each hold a reference.
    pub(crate) fn forget_unused_chats(&self) {
        self.profile.chats.lock().retain(|_, chat| {
            Arc::strong_count(chat) > 1
                || chat.last_used.lock().elapsed() < KEEP_UNUSED
                || chat.feed.lock().activity.running()
        });
    }

    pub(crate) async fn close_idle_sessions(&self) {
        for chat in self.chats() {
            let idle = chat.last_used.lock().elapsed() >= self.engine.0.settings.worker_idle
                && chat.activity().phase == Phase::Idle;
            if let Some(mut slot) = chat.session.try_lock().ok().filter(|_| idle) {
                session::close(&mut slot).await;
            }
        }
    }

    /// Shows open tabs what was stored from outside Stoa.
    pub(crate) async fn refresh_watched(&self) {
        for chat in self
            .chats()
            .into_iter()
            .filter(|chat| chat.feed.lock().is_watched())
        {
            Conversation {
                scope: self.clone(),
                chat,
            }
            .publish_if_changed()
            .await;
        }
    }
}

impl Conversation {
    pub fn id(&self) -> &ConversationId {
        &self.chat.id
    }

    pub(crate) fn activity(&self) -> Activity {
        self.chat.activity()
    }

    fn feed(&self) -> MutexGuard<'_, Feed> {
        self.chat.feed.lock()
    }

    async fn blocking<Value: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let this = self.clone();
        crate::blocking(move || work(&this)).await
    }

    /// Blocks.
    fn state<Value>(&self, read: impl FnOnce(&Reader, Summary) -> Read<Value>) -> Result<Value> {
        self.scope
            .state(|db| read(db, db.summary(self.id().as_str())?))
    }

    async fn read<Value: Send + 'static>(
        &self,
        read: impl FnOnce(&Reader, Summary) -> Read<Value> + Send + 'static,
    ) -> Result<Value> {
        self.blocking(|this| this.state(read)).await
    }

    async fn summary(&self) -> Result<Summary> {
        self.read(|_, summary| Ok(summary)).await
    }
}
