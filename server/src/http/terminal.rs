//! A terminal's WebSocket.

use std::time::Duration;

use axum::{
    Extension,
    extract::{
        Path, RawQuery,
        ws::{Message, WebSocket, WebSocketUpgrade, rejection::WebSocketUpgradeRejection},
    },
    response::IntoResponse,
};
use stoa_engine::{Caller, Manage, terminal::Viewer};
use stoa_i18n::Locale;
use stoa_model::{FromTerminal, MAX_TERMINAL_INPUT_BYTES};
use tokio::time::{Instant, interval_at, timeout};

use super::{HttpResult, texts};

/// JSON can take six bytes for one.
const MAX_MESSAGE_BYTES: usize = 8 * MAX_TERMINAL_INPUT_BYTES;
const READ_BUFFER_BYTES: usize = 2 << 10;
/// After an update of this size, the next waits until the page has received it. On a slow link a
/// flood would otherwise fill the network's buffers, and Ctrl+C would seem to do nothing.
const LARGE_UPDATE_BYTES: usize = 4 << 10;
/// The time between pings, and also how long a page may leave the socket unread.
const HEARTBEAT: Duration = Duration::from_secs(20);

/// The grant is checked first, so that a refusal is the same with or without an upgrade.
pub async fn upgrade(
    Extension(caller): Extension<Caller>,
    Path((profile, id)): Path<(String, String)>,
    RawQuery(query): RawQuery,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> HttpResult {
    let scope = caller.scope::<Manage>(&profile.parse()?).await?;
    let viewer = stoa_engine::terminal::view(&scope, &id.into()).await?;
    let upgrade = match upgrade {
        Ok(upgrade) => upgrade,
        Err(rejection) => return Ok(rejection.into_response()),
    };
    let upgrade = upgrade
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .read_buffer_size(READ_BUFFER_BYTES);
    Ok(upgrade.on_upgrade(move |socket| async move {
        serve(socket, viewer, texts::locale_of_socket(query.as_deref())).await;
    }))
}

/// Relays messages both ways, until the terminal ends or the socket cannot go on.
async fn serve(mut socket: WebSocket, mut viewer: Viewer, locale: Locale) -> Option<()> {
    let mut heartbeat = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
    let mut is_in_transit = false;
    loop {
        let outgoing = tokio::select! {
            incoming = socket.recv() => match incoming?.ok()? {
                Message::Text(text) => match viewer.handle(&text).await {
                    Ok(()) => continue,
                    Err(error) => FromTerminal::Refused(error),
                },
                Message::Pong(_) => {
                    is_in_transit = false;
                    continue;
                }
                _ => continue,
            },
            message = viewer.next(), if !is_in_transit => message,
            _ = heartbeat.tick() => {
                viewer.check_soon();
                ping(&mut socket).await?;
                continue;
            }
        };
        let json = texts::to_json(locale, &outgoing).ok()?;
        let is_large = json.len() > LARGE_UPDATE_BYTES;
        send(&mut socket, Message::text(json)).await?;
        if matches!(outgoing, FromTerminal::Ended(_)) {
            return send(&mut socket, Message::Close(None)).await;
        }
        if is_large {
            // Its answer comes once all that was sent before it has arrived.
            ping(&mut socket).await?;
            is_in_transit = true;
        }
    }
}

async fn ping(socket: &mut WebSocket) -> Option<()> {
    send(socket, Message::Ping(Default::default())).await
}

async fn send(socket: &mut WebSocket, message: Message) -> Option<()> {
    timeout(HEARTBEAT, socket.send(message)).await.ok()?.ok()
}
