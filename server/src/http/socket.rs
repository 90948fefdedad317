//! A tab's one WebSocket.

use std::time::Duration;

use axum::{
    Extension,
    extract::{
        RawQuery,
        ws::{Message, WebSocket, WebSocketUpgrade},
    },
};
use stoa_engine::{Caller, tab::Tab};
use stoa_i18n::Locale;
use stoa_model::ToTab;
use tokio::time::{Instant, interval_at, timeout};

use super::{HttpResult, assets::BUILD, texts};

const MAX_MESSAGE_BYTES: usize = 16 << 10;
const READ_BUFFER_BYTES: usize = 2 << 10;
/// The time between pings, and also how long a tab may leave the socket unread.
const HEARTBEAT: Duration = Duration::from_secs(20);

pub async fn upgrade(
    Extension(caller): Extension<Caller>,
    RawQuery(query): RawQuery,
    upgrade: WebSocketUpgrade,
) -> HttpResult {
    let is_outdated = query
        .as_deref()
        .and_then(|query| query.strip_prefix("build=")?.split('&').next())
        .is_some_and(|build| build != BUILD);
    let locale = texts::locale_of_socket(query.as_deref());
    let tab = Tab::open(&caller)?;
    let upgrade = upgrade
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .read_buffer_size(READ_BUFFER_BYTES);
    Ok(upgrade.on_upgrade(move |mut socket| async move {
        if is_outdated {
            let notice = Message::text(serde_json::json!(ToTab::Outdated).to_string());
            // A tab that has gone is told when it reconnects.
            socket.send(notice).await.ok();
        }
        serve(socket, tab, locale).await;
    }))
}

/// Relays messages both ways, and ends with `None` when the socket cannot go on. The tab then
/// reconnects, and fetches what it has missed.
async fn serve(mut socket: WebSocket, mut tab: Tab, locale: Locale) -> Option<()> {
    let mut heartbeat = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
    loop {
        let outgoing = tokio::select! {
            incoming = socket.recv() => {
                match incoming?.ok()? {
                    Message::Text(text) => tab.handle(serde_json::from_str(&text).ok()?).await,
                    _ => tab.note_sign_of_life(),
                }
                continue;
            }
            message = tab.next() => Message::text(texts::to_json(locale, &message?).ok()?),
            _ = heartbeat.tick() => {
                tab.check_soon();
                Message::Ping(Default::default())
            }
        };
        timeout(HEARTBEAT, socket.send(outgoing)).await.ok()?.ok()?;
    }
}
