//! The tab's one WebSocket. It reconnects by itself, and resumes the watched conversation from its last event.
//!
//! Everything here runs inside effects, so the state below exists in the browser alone.

mod changes;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

pub use changes::on_change;
use futures::{StreamExt, channel::mpsc};
use leptos::{prelude::*, task::spawn_local};
use stoa_model::{ConversationId, Error, ErrorCode, Event, FromTab, ProfileName, ToTab};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{MessageEvent, WebSocket};

use crate::{browser, frame::Frame};

const LONGEST_WAIT_MS: i32 = 3000;
const ASLEEP_MS: f64 = 5000.0;

#[derive(Default)]
struct State {
    socket: Option<WebSocket>,
    watch: Option<Rc<Watch>>,
    /// Ends the connection from this side.
    events: Option<mpsc::UnboundedSender<web_sys::Event>>,
    last_id: usize,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

pub fn keep_connected(frame: Frame, build: String) {
    Effect::new(reconnect_on_waking);
    Effect::new(move || {
        let path = format!("/socket?build={build}");
        spawn_local(async move {
            let mut wait = 0;
            loop {
                wait = if converse(frame, &path).await {
                    100
                } else {
                    LONGEST_WAIT_MS.min(wait * 2 + 100)
                };
                STATE.with_borrow_mut(|state| state.socket = None);
                frame.connected.set(Some(false));
                // A browser is not told why a socket was refused.
                if wait > 100
                    && crate::frame::list_profiles()
                        .await
                        .is_err_and(|failure| failure.code == ErrorCode::Unauthorized)
                {
                    return frame.sign_in_again();
                }
                browser::sleep(wait).await;
            }
        });
    });
}

/// A phone that has slept has a dead socket, and may not find that out for minutes.
fn reconnect_on_waking() {
    let hang_up = || {
        STATE
            .with_borrow_mut(|state| state.events.take())
            .into_iter()
            .for_each(|events| events.close_channel())
    };
    let hidden_at = Cell::new(0.0);
    browser::on_document("visibilitychange", move || match document().hidden() {
        true => hidden_at.set(js_sys::Date::now()),
        false if js_sys::Date::now() - hidden_at.get() > ASLEEP_MS => hang_up(),
        false => {}
    });
    window_event_listener(leptos::ev::online, move |_| hang_up());
}

/// A draft is kept through a reload, but a half-filled form is not, so a page with one waits until it is left.
fn reload_when_safe(frame: Frame) {
    let here = frame.path.get_untracked();
    spawn_local(async move {
        while frame.path.get_untracked() == here
            && !browser::elements("form:not(.composer, [method])").is_empty()
        {
            browser::sleep(500).await;
        }
        drop(location().reload());
    });
}

/// Lasts as long as one connection, and returns whether it ever opened.
async fn converse(frame: Frame, path: &str) -> bool {
    let origin = location()
        .origin()
        .unwrap_or_default()
        .replacen("http", "ws", 1);
    let Ok(socket) = WebSocket::new(&format!("{origin}{}", frame.href(path))) else {
        return false;
    };
    let (sender, mut events) = mpsc::unbounded::<web_sys::Event>();
    STATE.with_borrow_mut(|state| state.events = Some(sender.clone()));
    let forward = Closure::<dyn Fn(_)>::new(move |event| drop(sender.unbounded_send(event)));
    let handlers = [
        WebSocket::set_onopen,
        WebSocket::set_onmessage,
        WebSocket::set_onclose,
    ];
    handlers
        .iter()
        .for_each(|set| set(&socket, Some(forward.as_ref().unchecked_ref())));
    let mut opened = false;
    while let Some(event) = events.next().await.filter(|event| event.type_() != "close") {
        match event
            .dyn_ref::<MessageEvent>()
            .and_then(|message| message.data().as_string())
        {
            Some(text) => serde_json::from_str(&text)
                .into_iter()
                .for_each(|message| receive(frame, message)),
            None => {
                opened = true;
                STATE.with_borrow_mut(|state| state.socket = Some(socket.clone()));
                frame.connected.set(Some(true));
                resume();
                changes::tell(None);
            }
        }
    }
    handlers.iter().for_each(|set| set(&socket, None));
    drop(socket.close());
    opened
}

fn receive(frame: Frame, message: ToTab) {
    let (profile, conversation, received) = match message {
        ToTab::Event {
            profile,
            conversation,
            seq,
            event,
        } => (profile, conversation, Ok((seq, event))),
        ToTab::Refused {
            profile,
            conversation,
            error,
        } => (profile, conversation, Err(error)),
        ToTab::Outdated => return reload_when_safe(frame),
        ToTab::Changed { profile, topic } => return changes::tell(Some((&profile, topic))),
    };
    let watch = STATE.with_borrow(|state| state.watch.clone());
    if let Some(watch) =
        watch.filter(|watch| watch.profile == profile && watch.conversation == conversation)
    {
        (watch.receive)(received);
    }
}

pub type Received = Result<(u64, Event), Error>;

struct Watch {
    id: usize,
    profile: ProfileName,
    conversation: ConversationId,
    seq: StoredValue<u64>,
    receive: Box<dyn Fn(Received)>,
}

/// Follows a conversation for as long as the calling component lives.
pub fn watch(
    profile: ProfileName,
    conversation: ConversationId,
    seq: StoredValue<u64>,
    receive: impl Fn(Received) + Copy + 'static,
) {
    Effect::new(move || {
        let id = next_id();
        let watch = Watch {
            id,
            profile: profile.clone(),
            conversation: conversation.clone(),
            seq,
            receive: Box::new(receive),
        };
        STATE.with_borrow_mut(|state| state.watch = Some(Rc::new(watch)));
        resume();
        on_cleanup(move || {
            if STATE
                .with_borrow_mut(|state| state.watch.take_if(|watch| watch.id == id))
                .is_some()
            {
                resume();
            }
        });
    });
}

/// Asks for the watched conversation's events again, from the number that it now has.
pub fn resume() {
    let (socket, watch) = STATE.with_borrow(|state| (state.socket.clone(), state.watch.clone()));
    let request = watch.and_then(|watch| {
        let (profile, conversation) = (watch.profile.clone(), watch.conversation.clone());
        Some(FromTab::Watch {
            profile,
            conversation,
            after: watch.seq.try_get_value()?,
        })
    });
    if let Some(socket) = socket.filter(|socket| socket.ready_state() == WebSocket::OPEN) {
        drop(socket.send_with_str(
            &serde_json::to_string(&request.unwrap_or(FromTab::Unwatch)).unwrap_or_default(),
        ));
    }
}

fn next_id() -> usize {
    STATE.with_borrow_mut(|state| {
        state.last_id += 1;
        state.last_id
    })
}
