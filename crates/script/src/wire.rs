//! Carries out directives in OpenAI's wire format, streamed or whole.

use std::{io, time::Duration};

use axum::{
    Json,
    http::StatusCode,
    response::{
        IntoResponse, Response,
        sse::{Event, Sse},
    },
};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use crate::Directive;

const CHUNK: &str = "chat.completion.chunk";

/// Answers a request as its directives say. `serial` numbers the reply and its tool call.
pub async fn respond(request: &Value, steps: Vec<Directive>, serial: usize) -> Response {
    let resets = steps.contains(&Directive::Reset);
    let mut reply = Reply::new(request, serial);
    for step in steps {
        match step {
            Directive::Say(text) => reply.add_words("content", &text),
            Directive::Think(text) => reply.add_words("reasoning_content", &text),
            Directive::Stream { count, pace_ms } => {
                for number in 1..=count {
                    reply.add(pace_ms, json!({"content": format!("w{number} ")}));
                }
            }
            Directive::Tool { name, arguments } => reply.add_call(&name, &arguments),
            Directive::Fail { status, message } => {
                wait(reply.pause_ms).await;
                return failure(status, &message);
            }
            Directive::Pace(ms) => reply.pace_ms = ms,
            Directive::Sleep(ms) => reply.pause_ms += ms,
            Directive::Usage(tokens) => reply.prompt_tokens = tokens,
            Directive::Cut => reply.finish_reason = "length",
            _ => {}
        }
    }
    if resets {
        return event_stream(reply.frames_then_reset());
    }
    if request["stream"] == true {
        return event_stream(reply.frames_then_done());
    }
    reply.whole().await
}

/// A value, and how long to wait before sending it.
struct Timed<Item> {
    delay_ms: u64,
    item: Item,
}

/// The data of a server-sent event, or the error that drops the connection.
type Frame = Timed<io::Result<String>>;

/// A reply, as the directives build it up.
struct Reply {
    serial: usize,
    model: Value,
    prompt_tokens: u64,
    deltas: Vec<Timed<Value>>,
    finish_reason: &'static str,
    /// The delay before each word.
    pace_ms: u64,
    /// The sleep that is due before whatever is sent next.
    pause_ms: u64,
}

impl Reply {
    fn new(request: &Value, serial: usize) -> Self {
        Self {
            serial,
            model: request["model"].clone(),
            prompt_tokens: request.to_string().len() as u64 / 4,
            deltas: Vec::new(),
            finish_reason: "stop",
            pace_ms: 0,
            pause_ms: 0,
        }
    }

    fn add(&mut self, delay_ms: u64, delta: Value) {
        let delay_ms = delay_ms + std::mem::take(&mut self.pause_ms);
        self.deltas.push(Timed {
            delay_ms,
            item: delta,
        });
    }

    fn add_words(&mut self, field: &str, text: &str) {
        for word in text.split_inclusive(' ') {
            self.add(self.pace_ms, json!({field: word}));
        }
    }

    fn add_call(&mut self, name: &str, arguments: &Value) {
        self.finish_reason = "tool_calls";
        let call = json!({
            "index": 0,
            "id": format!("call_{}", self.serial),
            "type": "function",
            "function": {"name": name, "arguments": arguments.to_string()},
        });
        self.add(0, json!({"tool_calls": [call]}));
    }

    /// Sends it in one piece, after all of its delays.
    async fn whole(&self) -> Response {
        let delays: u64 = self.deltas.iter().map(|delta| delta.delay_ms).sum();
        wait(delays + self.pause_ms).await;
        let deltas = || self.deltas.iter().map(|delta| &delta.item);
        let text = |field: &str| -> String {
            deltas().filter_map(|delta| delta[field].as_str()).collect()
        };
        let message = json!({
            "role": "assistant",
            "content": text("content"),
            "reasoning_content": text("reasoning_content"),
            "tool_calls": deltas().find_map(|delta| delta.get("tool_calls")),
        });
        let choice = json!({"index": 0, "message": message, "finish_reason": self.finish_reason});
        Json(self.envelope("chat.completion", choice, self.usage())).into_response()
    }

    fn frames_then_done(self) -> impl Iterator<Item = Frame> {
        let choice = json!({"index": 0, "delta": {}, "finish_reason": self.finish_reason});
        let last = Frame {
            delay_ms: self.pause_ms,
            item: Ok(self.envelope(CHUNK, choice, self.usage()).to_string()),
        };
        let done = Frame {
            delay_ms: 0,
            item: Ok("[DONE]".to_owned()),
        };
        self.frames().chain([last, done])
    }

    fn frames_then_reset(self) -> impl Iterator<Item = Frame> {
        let reset = Frame {
            delay_ms: self.pause_ms + 1,
            item: Err(io::ErrorKind::ConnectionReset.into()),
        };
        self.frames().chain([reset])
    }

    /// A frame for each delta, made when it is needed.
    fn frames(mut self) -> impl Iterator<Item = Frame> {
        let deltas = std::mem::take(&mut self.deltas);
        deltas.into_iter().map(move |delta| {
            let choice = json!({"index": 0, "delta": delta.item});
            Frame {
                delay_ms: delta.delay_ms,
                item: Ok(self.envelope(CHUNK, choice, Value::Null).to_string()),
            }
        })
    }

    fn usage(&self) -> Value {
        let completion_tokens = self.deltas.len() as u64;
        json!({
            "prompt_tokens": self.prompt_tokens,
            "completion_tokens": completion_tokens,
            "total_tokens": self.prompt_tokens + completion_tokens,
        })
    }

    fn envelope(&self, object: &str, choice: Value, usage: Value) -> Value {
        json!({
            "id": format!("script-{}", self.serial),
            "object": object,
            "created": 0,
            "model": self.model,
            "choices": [choice],
            "usage": usage,
        })
    }
}

fn failure(status: u16, message: &str) -> Response {
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let body = json!({"error": {"message": message, "type": "scripted"}});
    (status, Json(body)).into_response()
}

/// Sends each frame at its time. It goes by deadlines, since each sleep overruns a little and the
/// pace would fall behind.
fn event_stream(frames: impl Iterator<Item = Frame> + Send + 'static) -> Response {
    let mut due = Instant::now();
    let events = stream::iter(frames).then(move |frame| {
        due += Duration::from_millis(frame.delay_ms);
        async move {
            if frame.delay_ms > 0 {
                sleep_until(due).await;
            }
            frame.item.map(|data| Event::default().data(data))
        }
    });
    Sse::new(events).into_response()
}

async fn wait(ms: u64) {
    if ms > 0 {
        tokio::time::sleep(Duration::from_millis(ms)).await;
    }
}
