//! The tab's one WebSocket. It reconnects by itself, and resumes the watched conversation from its
//! last event.
//!
//! Everything here runs inside effects, so the state below exists in the browser alone.

mod changes;
mod profiles;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

pub use changes::{fetched_for, now_and_on_change, on_change, on_change_and_while, refresh_page};
use futures::{StreamExt, channel::mpsc};
use leptos::{prelude::*, task::spawn_local};
pub use profiles::{keep_profiles_current, refresh_profiles};
use stoa_model::{ConversationId, Error, ErrorCode, Event, FromTab, ProfileName, ToTab};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{MessageEvent, WebSocket};

use crate::{
    browser::{self, Logged},
    frame::{Frame, list_profiles},
    i18n::{self, verbatim},
    json,
};

const MIN_BACKOFF_MS: i32 = 100;
const MAX_BACKOFF_MS: i32 = 3000;
/// How long a tab must have been hidden for its socket to be presumed dead.
const ASLEEP_MS: f64 = 5000.0;

#[derive(Default)]
struct State {
    socket: Option<WebSocket>,
    watch: Option<Rc<Watch>>,
    /// The channel of the connection's events. Closing it ends the connection from this side.
    events: Option<mpsc::UnboundedSender<web_sys::Event>>,
    last_id: usize,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

/// Opens the socket, and opens it again whenever it closes.
pub fn keep_connected(frame: Frame, build: String) {
    Effect::new(reconnect_on_waking);
    Effect::new(|| {
        browser::on_document("visibilitychange", say_whether_in_front);
        window_event_listener(leptos::ev::focus, |_| say_whether_in_front());
        window_event_listener(leptos::ev::blur, |_| say_whether_in_front());
    });
    Effect::new(move || {
        let path = format!("/socket?build={build}{}", i18n::socket_query('&'));
        spawn_local(connect_repeatedly(frame, path));
    });
}

async fn connect_repeatedly(frame: Frame, path: String) {
    let mut backoff = 0;
    loop {
        let opened = run_connection(frame, &path).await;
        backoff = if opened {
            MIN_BACKOFF_MS
        } else {
            MAX_BACKOFF_MS.min(backoff * 2 + MIN_BACKOFF_MS)
        };
        STATE.with_borrow_mut(|state| state.socket = None);
        frame.connected.set(Some(false));
        if backoff > MIN_BACKOFF_MS && is_signed_out().await {
            frame.sign_in_again();
            return;
        }
        browser::sleep(backoff).await;
    }
}

/// Asks the server whether the sign-in has ended, since a browser is not told why a socket was
/// refused.
async fn is_signed_out() -> bool {
    list_profiles()
        .await
        .is_err_and(|failure| failure.code == ErrorCode::Unauthorized)
}

/// Reconnects when the tab wakes or the network returns. A phone that has slept has a dead socket,
/// and may not find that out for minutes.
fn reconnect_on_waking() {
    let disconnect = || {
        if let Some(events) = STATE.with_borrow_mut(|state| state.events.take()) {
            events.close_channel();
        }
    };
    let hidden_at = Cell::new(0.0);
    browser::on_document("visibilitychange", move || {
        let now = js_sys::Date::now();
        if document().hidden() {
            hidden_at.set(now);
        } else if now - hidden_at.get() > ASLEEP_MS {
            disconnect();
        }
    });
    window_event_listener(leptos::ev::online, move |_| disconnect());
}

/// Reloads the page. A draft is kept through a reload, but a half-filled form is not, so a page
/// with one waits until it is left.
fn reload_when_safe(frame: Frame) {
    let here = frame.path.get_untracked();
    spawn_local(async move {
        while frame.path.get_untracked() == here
            && !browser::elements("form:not(.composer, [method])").is_empty()
        {
            browser::sleep(500).await;
        }
        location().reload().or_log("the reload after an update");
    });
}

/// Runs one connection to its end, and returns whether it ever opened.
async fn run_connection(frame: Frame, path: &str) -> bool {
    let origin = location()
        .origin()
        .unwrap_or_default()
        .replacen("http", "ws", 1);
    let Ok(socket) = WebSocket::new(&format!("{origin}{}", frame.href(path))) else {
        return false;
    };
    let (sender, mut events) = mpsc::unbounded::<web_sys::Event>();
    STATE.with_borrow_mut(|state| state.events = Some(sender.clone()));
    let forward = Closure::<dyn Fn(_)>::new(move |event| {
        // Once this side has disconnected, nobody wants the event.
        sender.unbounded_send(event).ok();
    });
    set_handler(&socket, Some(forward.as_ref().unchecked_ref()));
    let mut opened = false;
    while let Some(event) = events.next().await {
        match event.type_().as_str() {
            "open" => {
                opened = true;
                on_open(frame, &socket);
            }
            "message" => on_message(frame, event.unchecked_ref()),
            _ => break,
        }
    }
    set_handler(&socket, None);
    // Closing fails only for a bad status code, and none is given.
    socket.close().ok();
    opened
}

fn set_handler(socket: &WebSocket, handler: Option<&js_sys::Function>) {
    socket.set_onopen(handler);
    socket.set_onmessage(handler);
    socket.set_onclose(handler);
}

fn on_open(frame: Frame, socket: &WebSocket) {
    STATE.with_borrow_mut(|state| state.socket = Some(socket.clone()));
    frame.connected.set(Some(true));
    resume();
    say_whether_in_front();
    refresh_page();
}

fn on_message(frame: Frame, event: &MessageEvent) {
    let text = event.data().as_string().unwrap_or_default();
    match json::parse(&text) {
        Ok(message) => receive(frame, message),
        Err(_) => Err(JsValue::from(verbatim("It could not be read."))).or_log("a socket message"),
    }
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
        ToTab::Changed { profile, topic } => return changes::notify(Some((&profile, topic))),
    };
    let watch = STATE.with_borrow(|state| state.watch.clone());
    if let Some(watch) = watch
        && watch.profile == profile
        && watch.conversation == conversation
    {
        (watch.receive)(received);
    }
}

/// An event with its number, or the server's refusal to send any.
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
            let ended = STATE.with_borrow_mut(|state| state.watch.take_if(|watch| watch.id == id));
            if ended.is_some() {
                resume();
            }
        });
    });
}

/// Asks for the watched conversation's events again, from the number that it now has.
pub fn resume() {
    send(&watch_request().unwrap_or(FromTab::Unwatch));
}

/// Nothing is pushed to a person about the conversation that they are looking at.
fn say_whether_in_front() {
    let has_focus = document().has_focus().unwrap_or(false);
    send(&FromTab::InFront(has_focus && !document().hidden()));
}

/// With no connection it sends nothing. The next one begins with all that the server must know.
fn send(request: &FromTab) {
    let Some(socket) = STATE.with_borrow(|state| state.socket.clone()) else {
        return;
    };
    if socket.ready_state() != WebSocket::OPEN {
        return;
    }
    let json = serde_json::to_string(request).unwrap_or_default();
    socket.send_with_str(&json).or_log("a request for events");
}

fn watch_request() -> Option<FromTab> {
    let watch = STATE.with_borrow(|state| state.watch.clone())?;
    Some(FromTab::Watch {
        profile: watch.profile.clone(),
        conversation: watch.conversation.clone(),
        after: watch.seq.try_get_value()?,
    })
}

fn next_id() -> usize {
    STATE.with_borrow_mut(|state| {
        state.last_id += 1;
        state.last_id
    })
}
