//! The conversations that are in memory: a handle to each one's task, and what that task shows.

mod feed;
mod log;
mod session;

use std::{collections::HashMap, sync::Arc};

pub use feed::{Feed, StoredVersion, TurnStart};
pub use log::Lookup;
use parking_lot::{Mutex, MutexGuard};
pub use session::{OpenSession, SessionSlot};
use stoa_hermes::worker::{Events, Session};
use stoa_model::{Activity, ConversationId, Message, Result};
use tokio::sync::{OwnedSemaphorePermit, mpsc, oneshot, watch};

use crate::{
    machine::{Input, Refusal},
    store::Receipt,
};

/// The way to one conversation's task.
pub struct Handle {
    pub id: ConversationId,
    pub session: SessionSlot,
    /// Fires when a person stops a compression.
    pub compression_stops: watch::Sender<()>,
    /// The commands that were allowed after their approvals had expired, by the key of the message
    /// whose turn may run each once.
    pub allowed: Mutex<HashMap<String, String>>,
    feed: Mutex<Feed>,
    mailbox: mpsc::UnboundedSender<Mail>,
}

/// What a conversation's task can be sent.
pub enum Mail {
    Request(Box<Request>),
    /// A session has been opened, and these are its events.
    SessionOpened(Session, Events),
    /// Something was stored that open tabs must be shown.
    Refresh {
        /// A new note, which goes after what the live turn has shown so far.
        note: Option<Box<Message>>,
        done: oneshot::Sender<()>,
    },
    /// A tab should be shown what another program has stored, if it has.
    RefreshIfChanged,
    /// A slot under `--max-turns`, for a background task that has just started.
    Permit(OwnedSemaphorePermit),
    /// A goal has been resumed, and this prompt carries it on.
    ContinueGoal(String),
    /// Stoa is about to stop the worker. It is answered once the agents have been interrupted.
    CutShort(oneshot::Sender<()>),
    Compressed,
    Deleted,
}

/// An input for the state machine, with what must go along.
pub struct Request {
    pub input: Input,
    /// Stored with the entry that the input adds.
    pub receipt: Option<Receipt>,
    /// The slot under `--max-turns` that the request was admitted with.
    pub permit: Option<OwnedSemaphorePermit>,
    pub reply: Option<Reply>,
}

/// An error is the store's or the worker's. A refusal is the state machine's.
pub type Reply = oneshot::Sender<Result<Result<(), Refusal>>>;

impl From<Input> for Request {
    fn from(input: Input) -> Self {
        Self {
            input,
            receipt: None,
            permit: None,
            reply: None,
        }
    }
}

impl Handle {
    /// Only the conversation's task changes it. Nothing may be rendered or awaited while it is held.
    pub fn feed(&self) -> MutexGuard<'_, Feed> {
        self.feed.lock()
    }

    pub fn activity(&self) -> Activity {
        self.feed().activity.clone()
    }

    /// Whether its session is open, or is being opened for a turn.
    pub fn has_agent(&self) -> bool {
        let open = self.session.get();
        open.is_some_and(|open| open.session.is_open()) || self.feed().activity.running()
    }

    pub fn post(&self, mail: Mail) {
        // The task outlives every handle, except while the runtime shuts down.
        if self.mailbox.send(mail).is_err() {
            tracing::debug!(conversation = %self.id, "its task has ended");
        }
    }
}

/// One profile's conversations that are in memory.
#[derive(Default)]
pub struct Registry(Mutex<HashMap<ConversationId, Arc<Handle>>>);

impl Registry {
    /// The handle of a conversation. For a new one, `spawn` is given the task's end of it.
    pub fn get_or_spawn(
        &self,
        id: ConversationId,
        spawn: impl FnOnce(Arc<Handle>, mpsc::UnboundedReceiver<Mail>),
    ) -> Arc<Handle> {
        let mut handles = self.0.lock();
        let handle = handles.entry(id).or_insert_with_key(|id| {
            let (mailbox, mail) = mpsc::unbounded_channel();
            let handle = Arc::new(Handle {
                id: id.clone(),
                session: SessionSlot::default(),
                compression_stops: watch::Sender::default(),
                allowed: Mutex::default(),
                feed: Mutex::default(),
                mailbox,
            });
            spawn(handle.clone(), mail);
            handle
        });
        handle.clone()
    }

    pub fn get(&self, id: &ConversationId) -> Option<Arc<Handle>> {
        self.0.lock().get(id).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Handle>> {
        self.0.lock().values().cloned().collect()
    }

    /// Forgets a conversation that only its own task refers to, and that has no mail waiting.
    pub fn evict(&self, own: &Arc<Handle>, mail: &mpsc::UnboundedReceiver<Mail>) -> bool {
        let mut handles = self.0.lock();
        // The task has two references, one for itself and one for its page. The third is here.
        let is_unused = Arc::strong_count(own) == 3 && mail.is_empty();
        if is_unused {
            handles.remove(&own.id);
        }
        is_unused
    }
}
