//! A browser tab's WebSocket.

use futures::{SinkExt, StreamExt};
use stoa_model::{Event, ToTab};
use tokio::net::TcpStream;
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async,
    tungstenite::{self, Message, client::IntoClientRequest},
};

use super::*;

pub struct Tab(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Tab {
    /// Opens the socket, or fails with the status of the refusal.
    pub async fn connect(stoa: &Stoa, headers: &[(&'static str, &str)]) -> Result<Self, u16> {
        let mut request = stoa
            .url("/socket")
            .replacen("http", "ws", 1)
            .into_client_request()
            .unwrap();
        request
            .headers_mut()
            .extend(headers.iter().map(|(name, value)| {
                (
                    name.parse::<reqwest::header::HeaderName>().unwrap(),
                    value.parse().unwrap(),
                )
            }));
        match connect_async(request).await {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(tungstenite::Error::Http(response)) => Err(response.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    pub async fn open(stoa: &Stoa) -> Self {
        Self::connect(stoa, &[("authorization", &format!("Bearer {TOKEN}"))])
            .await
            .unwrap()
    }

    pub async fn on(chat: &Chat<'_>) -> Self {
        Self::after(chat, chat.read().await.seq).await
    }

    pub async fn after(chat: &Chat<'_>, seq: u64) -> Self {
        let mut tab = Self::open(chat.profile.stoa).await;
        tab.watch(chat.profile.name, &chat.id, seq).await;
        tab
    }

    pub async fn watch(&mut self, profile: &str, conversation: &str, after: u64) {
        self.send(
            json!({"watch": {"profile": profile, "conversation": conversation, "after": after}}),
        )
        .await;
    }

    pub async fn send(&mut self, message: Value) {
        self.0
            .send(Message::text(message.to_string()))
            .await
            .unwrap();
    }

    pub async fn next(&mut self) -> ToTab {
        self.next_unless_closed().await.expect("the socket is open")
    }

    pub async fn refusal(&mut self) -> stoa_model::Error {
        loop {
            if let ToTab::Refused { error, .. } = self.next().await {
                return error;
            }
        }
    }

    /// All that it is told until the server closes it.
    pub async fn until_closed(&mut self) -> Vec<ToTab> {
        let mut told = Vec::new();
        while let Some(message) = self.next_unless_closed().await {
            told.push(message);
        }
        told
    }

    pub async fn next_unless_closed(&mut self) -> Option<ToTab> {
        let start = Instant::now();
        loop {
            let message =
                tokio::time::timeout(TIMEOUT.saturating_sub(start.elapsed()), self.0.next())
                    .await
                    .expect("the server has more to say");
            if let Message::Text(text) = message?.ok()? {
                return Some(serde_json::from_str(&text).unwrap());
            }
        }
    }

    /// The numbered events up to and with the first that fits.
    pub async fn events_until(&mut self, last: impl Fn(&Event) -> bool) -> Vec<(u64, Event)> {
        let mut events = Vec::new();
        while !events.last().is_some_and(|(_, event)| last(event)) {
            if let ToTab::Event { seq, event, .. } = self.next().await {
                events.push((seq, event));
            }
        }
        events
    }
}
