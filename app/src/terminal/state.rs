//! What the parts of a terminal's pane share.

use futures::channel::mpsc::UnboundedSender;
use leptos::{html, prelude::*};
use stoa_model::{ConversationId, ProfileName, ScreenState, ToTerminal};
use web_sys::{Event, WebSocket};

use crate::{browser::Logged, frame::Frame};

#[derive(Clone, PartialEq)]
pub enum Status {
    Starting,
    Connected,
    Reconnecting,
    /// Why no shell could be started.
    Refused(String),
    /// Why the shell is over.
    Ended(String),
}

#[derive(Clone, Copy)]
pub struct Terminal {
    pub frame: Frame,
    address: StoredValue<(ProfileName, ConversationId)>,
    pub status: RwSignal<Status>,
    pub directory: RwSignal<String>,
    pub screen: RwSignal<ScreenState>,
    /// Whether the phone's Ctrl key has been pressed, for the next key.
    pub holds_control: RwSignal<bool>,
    pub socket: StoredValue<Option<WebSocket>, LocalStorage>,
    /// The channel of the socket's events. Closing it ends the connection from this side.
    pub events: StoredValue<Option<UnboundedSender<Event>>, LocalStorage>,
    /// The element that scrolls. It holds all the others.
    pub view: NodeRef<html::Div>,
    pub scrollback: NodeRef<html::Div>,
    pub rows: NodeRef<html::Div>,
    /// The unseen field that takes the keyboard.
    pub field: NodeRef<html::Textarea>,
    /// An unseen element of a known number of characters.
    pub ruler: NodeRef<html::Div>,
}

impl Terminal {
    pub fn new(profile: ProfileName, id: ConversationId) -> Self {
        Self {
            frame: Frame::get(),
            address: StoredValue::new((profile, id)),
            status: RwSignal::new(Status::Starting),
            directory: RwSignal::default(),
            screen: RwSignal::default(),
            holds_control: RwSignal::new(false),
            socket: StoredValue::new_local(None),
            events: StoredValue::new_local(None),
            view: NodeRef::new(),
            scrollback: NodeRef::new(),
            rows: NodeRef::new(),
            field: NodeRef::new(),
            ruler: NodeRef::new(),
        }
    }

    pub fn profile(self) -> ProfileName {
        self.address.get_value().0
    }

    pub fn id(self) -> ConversationId {
        self.address.get_value().1
    }

    /// Sends a message if the socket is open. Keys are not kept for later, when they could do harm.
    pub fn send(self, message: &ToTerminal) {
        if let Some(Some(socket)) = self.socket.try_get_value()
            && socket.ready_state() == WebSocket::OPEN
        {
            let json = serde_json::to_string(message).unwrap_or_default();
            socket.send_with_str(&json).or_log("a terminal's input");
        }
    }
}
