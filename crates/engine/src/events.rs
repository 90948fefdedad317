//! The one stream of what happens in conversations, for tabs, `/v1`, Telegram and any other reader.

use std::sync::Arc;

use parking_lot::Mutex;
use stoa_model::{ConversationId, Event, ProfileName, ToolCall};
use tokio::sync::mpsc;

use crate::machine::Outcome;

/// Something that happened in a conversation.
#[derive(Clone, Debug)]
pub enum ConversationEvent {
    /// A change to what the page shows. Tabs get these alone, numbered so that they can resume.
    Page(Arc<Event>),
    /// A tool call has started or finished. `id` is the model's own for it.
    Tool { id: String, call: ToolCall },
    /// An approval or a question has been opened or closed.
    AsksChanged,
    /// It comes last for its turn, once the outcome is stored.
    TurnEnded(Outcome),
    /// What the agent or a background task has said with nobody waiting for it.
    Unprompted(String),
}

/// An event, with where it happened.
#[derive(Debug)]
pub struct Published {
    pub profile: ProfileName,
    pub conversation: ConversationId,
    /// The key of the message whose turn it belongs to.
    pub key: Option<String>,
    pub event: ConversationEvent,
}

/// Which events a listener gets.
pub enum Filter {
    /// All of one message's turn, in whichever conversation of the profile it runs.
    Turn { profile: ProfileName, key: String },
    /// Those of every profile that someone may have to be told of, without the streaming.
    Milestones,
}

/// Gets each event that fits its filter, in order and with none left out.
pub type Listener = mpsc::UnboundedReceiver<Arc<Published>>;

#[derive(Default)]
pub(crate) struct Events {
    listeners: Mutex<Vec<(Filter, mpsc::UnboundedSender<Arc<Published>>)>>,
}

impl Events {
    pub fn listen(&self, filter: Filter) -> Listener {
        let (sender, listener) = mpsc::unbounded_channel();
        self.listeners.lock().push((filter, sender));
        listener
    }

    /// Whether a channel is waiting for this message's reply, as the API and Telegram do.
    pub fn is_followed(&self, profile: &ProfileName, key: &str) -> bool {
        self.listeners.lock().iter().any(|(filter, listener)| {
            let is_own = matches!(filter, Filter::Turn { profile: name, key: own } if name == profile && own == key);
            is_own && !listener.is_closed()
        })
    }

    pub fn publish(&self, published: Published) {
        let published = Arc::new(published);
        self.listeners.lock().retain(|(filter, listener)| {
            if filter.accepts(&published) {
                return listener.send(published.clone()).is_ok();
            }
            !listener.is_closed()
        });
    }
}

impl Filter {
    fn accepts(&self, published: &Published) -> bool {
        match self {
            Self::Turn { profile, key } => {
                published.profile == *profile && published.key.as_ref() == Some(key)
            }
            Self::Milestones => !matches!(
                published.event,
                ConversationEvent::Page(_) | ConversationEvent::Tool { .. }
            ),
        }
    }
}
