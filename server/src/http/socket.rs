//! A tab's one WebSocket: the events of the conversation that it shows, and word of what else has changed.

use std::time::Duration;

use axum::{
    Extension,
    extract::{
        State,
        ws::{Message, WebSocket, WebSocketUpgrade},
    },
    http::HeaderMap,
    response::Response,
};
use stoa_engine::{Caller, Subscription};
use stoa_model::{ConversationId, FromTab, ProfileName, ToTab};
use tokio::time::{Instant, interval_at, timeout};

use super::Site;

const MAX_MESSAGE_BYTES: usize = 16 << 10;
/// Also how soon a sign-out closes the socket, and how long a tab may leave it unread.
const HEARTBEAT: Duration = Duration::from_secs(20);

struct Watched {
    profile: ProfileName,
    conversation: ConversationId,
    events: Subscription,
}

pub async fn upgrade(
    State(site): State<Site>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).read_buffer_size(MAX_MESSAGE_BYTES);
    upgrade.on_upgrade(move |socket| async move {
        let secret = site.secret(&headers);
        serve(socket, &site, &caller, secret.as_deref()).await;
    })
}

/// Ends with `None` when the socket cannot go on. The tab then reconnects, and fetches what it has missed.
async fn serve(mut socket: WebSocket, site: &Site, caller: &Caller, secret: Option<&str>) -> Option<()> {
    let (mut changes, mut watched) = (caller.changes(), None);
    let mut heartbeat = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
    loop {
        let outgoing = tokio::select! {
            incoming = socket.recv() => match incoming?.ok()? {
                Message::Text(text) => obey(serde_json::from_str(&text).ok()?, caller, &mut watched).await.map(encode),
                _ => None,
            },
            change = changes.recv() => {
                let (profile, topic) = change.ok()?;
                Some(encode(ToTab::Changed { profile, topic }))
            }
            event = next_event(&mut watched) => Some(encode(event)),
            _ = heartbeat.tick() => {
                if let Some(secret) = secret {
                    site.engine.caller_with_cookie(secret).await.ok()??;
                }
                Some(Message::Ping(Default::default()))
            }
        };
        if let Some(message) = outgoing {
            timeout(HEARTBEAT, socket.send(message)).await.ok()?.ok()?;
        }
    }
}

fn encode(message: ToTab) -> Message {
    Message::text(serde_json::to_string(&message).unwrap_or_default())
}

async fn obey(request: FromTab, caller: &Caller, watched: &mut Option<Watched>) -> Option<ToTab> {
    *watched = None;
    let FromTab::Watch { profile, conversation, after } = request else { return None };
    match async { caller.afresh().scope(&profile).await?.conversation(&conversation).await }.await {
        Ok(found) => {
            *watched = Some(Watched { profile, conversation, events: found.subscribe(after) });
            None
        }
        Err(error) => Some(ToTab::Refused { profile, conversation, error }),
    }
}

async fn next_event(watched: &mut Option<Watched>) -> ToTab {
    let Some(Watched { profile, conversation, events }) = watched else { return std::future::pending().await };
    match events.next().await {
        Ok(event) => event,
        Err(error) => {
            let refusal = ToTab::Refused { profile: profile.clone(), conversation: conversation.clone(), error };
            *watched = None;
            refusal
        }
    }
}
