//! OpenAI's Responses API. A response is one message, which holds all that the agent said in a turn.
//!
//! Its id is the key of its submission, so nothing is stored for it but the turn itself.

use axum::{
    Json,
    body::Body,
    extract::Path,
    http::HeaderMap,
    response::{AppendHeaders, IntoResponse, Response, sse::Event},
};
use serde_json::{Value, json};
use stoa_engine::{
    channels::api,
    conversation::{self, Answer, Progress},
};

use super::{
    ApiError, ApiScope, MAX_BODY_BYTES, Named,
    events::Events,
    models,
    request::{self, RESPONSE_PREFIX, Request},
    turn::{self, Turn},
};
use crate::{
    errors,
    http::{read_body, run_to_completion},
};

pub async fn create(
    ApiScope(scope): ApiScope,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, ApiError> {
    let body = read_body(body, MAX_BODY_BYTES).await?;
    let request = Request::of_input(RESPONSE_PREFIX, &headers, &body)?;
    run_to_completion(async move {
        let turn = Turn::begin(scope, request).await?;
        let headers = AppendHeaders(turn.headers());
        if !turn.request.stream {
            return Ok((headers, whole(turn).await.map(Json)).into_response());
        }
        let (events, response) = Events::open();
        tokio::spawn(stream(turn, events));
        Ok((headers, response).into_response())
    })
    .await?
}

pub async fn read(
    ApiScope(scope): ApiScope,
    Path(Named { id }): Path<Named>,
) -> Result<Json<Value>, ApiError> {
    if !request::is_known(&scope, RESPONSE_PREFIX, &id).await? {
        return Err(errors::openai_no_response(id).into());
    }
    let mut draft = Draft {
        id,
        model: models::id(&scope).to_owned(),
        created: stoa_hermes::now() as u64,
        previous: None,
    };
    if api::open_turn(&scope, &draft.id).await?.is_some() {
        return Ok(Json(draft.in_progress()));
    }
    let answer = conversation::follow(&scope, &draft.id).answer().await?;
    draft.created = answer.at.map_or(draft.created, |at| at as u64);
    Ok(Json(match turn::failure_of(&answer) {
        Some(failure) => draft.failed(failure),
        None => draft.ended(&answer, &answer.texts.join("\n\n")),
    }))
}

async fn whole(mut turn: Turn) -> Result<Value, ApiError> {
    let answer = turn.answer().await?;
    let text = answer.texts.join("\n\n");
    turn.finish(&answer, &text).await?;
    Ok(Draft::of(&turn).ended(&answer, &text))
}

/// What is known of a response before it ends.
struct Draft {
    id: String,
    model: String,
    created: u64,
    previous: Option<String>,
}

impl Draft {
    fn of(turn: &Turn) -> Self {
        Self {
            id: turn.request.key.clone(),
            model: turn.model(),
            created: turn.created,
            previous: turn.request.previous_response.clone(),
        }
    }

    fn message_id(&self) -> String {
        self.id.replace(RESPONSE_PREFIX, "msg_")
    }

    fn message(&self, status: &str, content: &[Value]) -> Value {
        json!({
            "id": self.message_id(),
            "type": "message",
            "role": "assistant",
            "status": status,
            "content": content,
        })
    }

    fn in_progress(&self) -> Value {
        json!({
            "id": self.id,
            "object": "response",
            "created_at": self.created,
            "model": self.model,
            "previous_response_id": self.previous,
            "status": "in_progress",
            "error": null,
            "incomplete_details": null,
            "output": [],
            "parallel_tool_calls": false,
            "tool_choice": "none",
            "tools": [],
            "usage": null,
        })
    }

    fn ended(&self, answer: &Answer, text: &str) -> Value {
        let is_whole = !answer.was_cut && !answer.was_stopped;
        let status = if is_whole { "completed" } else { "incomplete" };
        let usage = turn::usage_of(answer);
        let mut response = self.in_progress();
        response["status"] = status.into();
        response["output"] = json!([self.message(status, &[text_part(text)])]);
        response["usage"] = json!({
            "input_tokens": usage.input_tokens,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": usage.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": usage.input_tokens + usage.output_tokens,
        });
        if answer.was_cut {
            response["incomplete_details"] = json!({"reason": "max_output_tokens"});
        }
        response
    }

    fn failed(&self, failure: ApiError) -> Value {
        let mut response = self.in_progress();
        let message = failure.into_body().error.message;
        response["status"] = "failed".into();
        response["error"] = json!({"code": "server_error", "message": message});
        response
    }
}

fn text_part(text: &str) -> Value {
    json!({"type": "output_text", "text": text, "annotations": [], "logprobs": []})
}

/// Sends a response's events, which are numbered.
struct Numbered {
    events: Events,
    sent: u64,
    message_id: String,
}

impl Numbered {
    fn send(&mut self, name: &str, mut event: Value) {
        let name = format!("response.{name}");
        event["type"] = name.as_str().into();
        event["sequence_number"] = self.sent.into();
        self.sent += 1;
        self.events
            .send_json_in(Event::default().event(name), event);
    }

    /// Sends an event about the one text of the one message.
    fn send_of_text(&mut self, name: &str, mut event: Value) {
        event["item_id"] = self.message_id.as_str().into();
        event["output_index"] = 0.into();
        event["content_index"] = 0.into();
        self.send(name, event);
    }

    fn send_delta(&mut self, delta: &str) {
        let event = json!({"delta": delta, "logprobs": []});
        self.send_of_text("output_text.delta", event);
    }
}

async fn stream(mut turn: Turn, events: Events) {
    let draft = Draft::of(&turn);
    let mut events = Numbered {
        events,
        sent: 0,
        message_id: draft.message_id(),
    };
    for name in ["created", "in_progress"] {
        events.send(name, json!({"response": draft.in_progress()}));
    }
    let empty = draft.message("in_progress", &[]);
    let added = json!({"output_index": 0, "item": empty});
    events.send("output_item.added", added);
    events.send_of_text("content_part.added", json!({"part": text_part("")}));
    let response = match relay(&mut turn, &mut events).await {
        Ok((answer, text)) => {
            let response = draft.ended(&answer, &text);
            events.send_of_text("output_text.done", json!({"text": text, "logprobs": []}));
            events.send_of_text("content_part.done", json!({"part": text_part(&text)}));
            let done = json!({"output_index": 0, "item": response["output"][0]});
            events.send("output_item.done", done);
            response
        }
        Err(failure) => draft.failed(failure),
    };
    let status = response["status"].as_str().unwrap_or_default();
    events.send(status, json!({"response": response}));
}

/// Sends the text as it comes, and returns all of it.
async fn relay(turn: &mut Turn, events: &mut Numbered) -> Result<(Answer, String), ApiError> {
    let mut text = String::new();
    let answer = loop {
        match turn.next().await? {
            Progress::Text(more) => {
                events.send_delta(&more);
                text += &more;
            }
            Progress::Over(answer) => break *answer,
            _ => {}
        }
    };
    if text.trim().is_empty() {
        text = answer.texts.join("\n\n");
        events.send_delta(&text);
    }
    turn.finish(&answer, &text).await?;
    Ok((answer, text))
}
