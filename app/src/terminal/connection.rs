//! Starts a terminal and keeps its socket connected, for as long as the pane is shown.

use futures::{StreamExt, channel::mpsc, future::abortable};
use leptos::{prelude::*, task::spawn_local};
use stoa_model::{ErrorCode, FromTerminal};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{Event, MessageEvent, WebSocket};

use super::{
    api, keyboard, screen,
    state::{Status, Terminal},
};
use crate::{browser, i18n, json};

const RECONNECT_MS: i32 = 1000;

/// Opens the terminal, and follows it until the calling effect ends or runs again.
pub fn start(terminal: Terminal) {
    let (following, handle) = abortable(async move {
        let end = open_and_follow(terminal).await;
        terminal.status.set(end);
    });
    on_cleanup(move || handle.abort());
    spawn_local(async move {
        // It is aborted when its pane has gone.
        following.await.ok();
    });
}

/// Connects anew whenever the page's own socket does. That one knows when a phone has slept or the
/// network has changed, after which a socket can be dead for minutes and not know it.
pub fn reconnect_with_page(terminal: Terminal) {
    Effect::new(move || {
        if terminal.frame.connected.get() == Some(false)
            && let Some(events) = terminal.events.get_value()
        {
            events.close_channel();
        }
    });
}

async fn open_and_follow(terminal: Terminal) -> Status {
    terminal.status.set(Status::Starting);
    let size = screen::fitting_size(terminal);
    match api::open_terminal(terminal.profile(), terminal.id(), size).await {
        Ok(opened) => terminal.directory.set(opened.directory),
        Err(failure) => return Status::Refused(failure.message.clone()),
    }
    keyboard::focus(terminal);
    loop {
        if let Some(reason) = follow(terminal).await {
            return Status::Ended(reason);
        }
        terminal.status.set(Status::Reconnecting);
        if let Err(reason) = until_reachable(terminal).await {
            return Status::Ended(reason);
        }
    }
}

/// Waits until Stoa says whether the terminal is still there. A browser is not told why a socket
/// was refused.
async fn until_reachable(terminal: Terminal) -> Result<(), String> {
    loop {
        browser::sleep(RECONNECT_MS).await;
        match api::read_terminal(terminal.profile(), terminal.id()).await {
            Ok(_) => return Ok(()),
            Err(failure) if failure.code == ErrorCode::Offline => {}
            Err(failure) => return Err(failure.message.clone()),
        }
    }
}

/// Runs one connection to its end. Returns why the terminal is over, if the server has said so.
async fn follow(terminal: Terminal) -> Option<String> {
    let mut connection = Connection::open(terminal)?;
    loop {
        let event = connection.events.next().await?;
        match event.type_().as_str() {
            "open" => {
                screen::clear(terminal);
                screen::fit(terminal);
                terminal.status.set(Status::Connected);
            }
            "message" => {
                let text = event.unchecked_ref::<MessageEvent>().data().as_string()?;
                match json::parse(&text).ok()? {
                    FromTerminal::Screen(update) => screen::paint(terminal, &update),
                    FromTerminal::Refused(error) => terminal.frame.report(&error.into()),
                    FromTerminal::Ended(reason) => return Some(reason.text),
                }
            }
            _ => return None,
        }
    }
}

/// A socket with its events. Dropping it closes the socket.
struct Connection {
    socket: WebSocket,
    events: mpsc::UnboundedReceiver<Event>,
    _forward: Closure<dyn Fn(Event)>,
}

impl Connection {
    fn open(terminal: Terminal) -> Option<Self> {
        let origin = location().origin().ok()?.replacen("http", "ws", 1);
        let chat = terminal
            .frame
            .chat_href(&terminal.profile(), &terminal.id());
        let address = format!("{origin}{chat}/terminal{}", i18n::socket_query('?'));
        let socket = WebSocket::new(&address).ok()?;
        let (sender, events) = mpsc::unbounded();
        terminal.socket.set_value(Some(socket.clone()));
        terminal.events.set_value(Some(sender.clone()));
        let forward = Closure::<dyn Fn(Event)>::new(move |event| {
            // Once this side has disconnected, nobody wants the event.
            sender.unbounded_send(event).ok();
        });
        set_handler(&socket, Some(forward.as_ref().unchecked_ref()));
        Some(Self {
            socket,
            events,
            _forward: forward,
        })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        set_handler(&self.socket, None);
        // Closing fails only for a bad status code, and none is given.
        self.socket.close().ok();
    }
}

fn set_handler(socket: &WebSocket, handler: Option<&js_sys::Function>) {
    socket.set_onopen(handler);
    socket.set_onmessage(handler);
    socket.set_onclose(handler);
}
