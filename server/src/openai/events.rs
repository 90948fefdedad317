//! Server-sent events, as every streamed reply of this API sends them.

use std::convert::Infallible;

use axum::response::{
    IntoResponse, Sse,
    sse::{Event, KeepAlive},
};
use futures::{Stream, StreamExt, channel::mpsc};
use serde::Serialize;
use stoa_hermes::Logged;

/// The sending end of a streamed reply.
pub struct Events(mpsc::UnboundedSender<Event>);

impl Events {
    /// With the response that carries what it is given.
    pub fn open() -> (Self, impl IntoResponse) {
        let (sender, receiver) = mpsc::unbounded();
        (Self(sender), response(receiver))
    }

    pub fn send(&self, event: Event) {
        // The turn goes on if the client goes away.
        self.0.unbounded_send(event).ok();
    }

    pub fn send_json(&self, data: impl Serialize) {
        self.send_json_in(Event::default(), data);
    }

    pub fn send_json_in(&self, event: Event, data: impl Serialize) {
        if let Some(json) = serde_json::to_string(&data).or_log("a chunk was not sent") {
            self.send(event.data(json));
        }
    }
}

pub fn response(events: impl Stream<Item = Event> + Send + 'static) -> impl IntoResponse {
    let keep_alive = KeepAlive::new().text("keepalive");
    let stream = Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(keep_alive);
    ([("x-accel-buffering", "no")], stream)
}
