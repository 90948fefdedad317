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

/// A delta, and how long to wait before sending it.
type Timed = (u64, Value);

pub async fn respond(request: &Value, steps: Vec<Directive>, serial: usize) -> Response {
    let mut prompt_tokens = request.to_string().len() as u64 / 4;
    let (mut deltas, mut pace, mut pause) = (Vec::<Timed>::new(), 0, 0);
    let (mut finish_reason, resets) = ("stop", steps.contains(&Directive::Reset));
    for step in steps {
        let mut made = match step {
            Directive::Say(text) => words("content", &text, pace),
            Directive::Think(text) => words("reasoning_content", &text, pace),
            Directive::Stream { count, pace_ms } => (1..=count)
                .map(|n| (pace_ms, json!({"content": format!("w{n} ")})))
                .collect(),
            Directive::Tool { name, arguments } => {
                finish_reason = "tool_calls";
                let function = json!({"name": name, "arguments": arguments.to_string()});
                let call = json!({"index": 0, "id": format!("call_{serial}"), "type": "function", "function": function});
                vec![(0, json!({"tool_calls": [call]}))]
            }
            Directive::Fail { status, message } => {
                wait(pause).await;
                let status =
                    StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
                return (
                    status,
                    Json(json!({"error": {"message": message, "type": "scripted"}})),
                )
                    .into_response();
            }
            setting => {
                match setting {
                    Directive::Pace(ms) => pace = ms,
                    Directive::Sleep(ms) => pause += ms,
                    Directive::Usage(tokens) => prompt_tokens = tokens,
                    _ => {}
                }
                continue;
            }
        };
        if let Some((delay, _)) = made.first_mut() {
            *delay += std::mem::take(&mut pause);
        }
        deltas.append(&mut made);
    }

    let made = deltas.len() as u64;
    let usage = json!({"prompt_tokens": prompt_tokens, "completion_tokens": made, "total_tokens": prompt_tokens + made});
    let model = request["model"].clone();
    let envelope = move |object: &str, choice: Value, usage: Value| json!({"id": format!("script-{serial}"), "object": object, "created": 0, "model": model, "choices": [choice], "usage": usage});
    if request["stream"] != true && !resets {
        wait(deltas.iter().map(|(delay, _)| delay).sum::<u64>() + pause).await;
        let choice =
            json!({"index": 0, "message": joined(&deltas), "finish_reason": finish_reason});
        return Json(envelope("chat.completion", choice, usage)).into_response();
    }
    let chunk = "chat.completion.chunk";
    let last = envelope(
        chunk,
        json!({"index": 0, "delta": {}, "finish_reason": finish_reason}),
        usage,
    );
    let frames = (deltas.into_iter())
        .map(move |(delay, delta)| {
            (
                delay,
                envelope(chunk, json!({"index": 0, "delta": delta}), Value::Null).to_string(),
            )
        })
        .map(|(delay, data)| (delay, Ok(data)))
        .chain(match resets {
            true => vec![(
                pause + 1,
                Err(io::Error::from(io::ErrorKind::ConnectionReset)),
            )],
            false => vec![(pause, Ok(last.to_string())), (0, Ok("[DONE]".to_owned()))],
        });
    // By deadlines, since each sleep overruns a little and the pace would fall behind.
    let mut due = Instant::now();
    Sse::new(stream::iter(frames).then(move |(delay, data)| {
        due += Duration::from_millis(delay);
        async move {
            if delay > 0 {
                sleep_until(due).await;
            }
            data.map(|data| Event::default().data(data))
        }
    }))
    .into_response()
}

fn words(field: &str, text: &str, pace: u64) -> Vec<Timed> {
    text.split_inclusive(' ')
        .map(|word| (pace, json!({field: word})))
        .collect()
}

fn joined(deltas: &[Timed]) -> Value {
    let text = |field: &str| {
        deltas
            .iter()
            .filter_map(|(_, delta)| delta[field].as_str())
            .collect::<String>()
    };
    let calls = deltas.iter().find_map(|(_, delta)| delta.get("tool_calls"));
    json!({"role": "assistant", "content": text("content"), "reasoning_content": text("reasoning_content"), "tool_calls": calls})
}

async fn wait(ms: u64) {
    if ms > 0 {
        tokio::time::sleep(Duration::from_millis(ms)).await;
    }
}
