//! Answers a chat completion, whole or as a stream.

use std::convert::Infallible;

use axum::{
    Json,
    http::StatusCode,
    response::{
        AppendHeaders, IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures::{StreamExt, channel::mpsc};
use serde_json::{Value, json};
use stoa_engine::{Answer, Following, Progress, Scope};
use stoa_model::{Role, Submitted, ToolState};

use super::{Fault, model_of, request::Request};

pub struct Reply {
    scope: Scope,
    request: Request,
    session: String,
    following: Following,
    created: u64,
}

impl Reply {
    pub fn new(scope: Scope, request: Request, submitted: Submitted, following: Following) -> Self {
        // A command needs no conversation, and an id that names none starts one when it is used.
        let own = submitted.conversation.map_or_else(
            || format!("api-{}", &request.key[..16]),
            |id| id.to_string(),
        );
        Self {
            session: request.session.clone().unwrap_or(own),
            created: stoa_hermes::now() as u64,
            scope,
            request,
            following,
        }
    }

    pub async fn send(self) -> Result<Response, Fault> {
        let echoed = self
            .request
            .session_key
            .clone()
            .map(|key| ("x-hermes-session-key", key));
        let headers = AppendHeaders(
            [("x-hermes-session-id", self.session.clone())]
                .into_iter()
                .chain(echoed),
        );
        if !self.request.stream {
            return Ok((headers, self.whole().await.map(Json)).into_response());
        }
        let (events, stream) = mpsc::unbounded();
        tokio::spawn(self.stream(events));
        let stream = Sse::new(stream.map(Ok::<_, Infallible>))
            .keep_alive(KeepAlive::new().text("keepalive"));
        Ok((headers, [("x-accel-buffering", "no")], stream).into_response())
    }

    fn envelope(&self, object: &str, choice: Value) -> Value {
        let model = self
            .request
            .model
            .as_deref()
            .unwrap_or(model_of(&self.scope));
        json!({"id": format!("chatcmpl-{}", &self.request.key[..29]), "object": object, "created": self.created, "model": model, "choices": [choice]})
    }

    fn chunk(&self, delta: Value, finish_reason: Option<&str>) -> Value {
        self.envelope(
            "chat.completion.chunk",
            json!({"index": 0, "delta": delta, "finish_reason": finish_reason}),
        )
    }

    async fn whole(mut self) -> Result<Value, Fault> {
        loop {
            if let Progress::Over(answer) = self.following.next().await? {
                let content = answer.texts.last().cloned().unwrap_or_default();
                let usage = self.conclude(&answer, &content).await?;
                let mut completion = self.envelope(
                    "chat.completion",
                    json!({"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": "stop"}),
                );
                completion["usage"] = usage;
                return Ok(completion);
            }
        }
    }

    /// The turn goes on if the client goes away.
    async fn stream(mut self, events: mpsc::UnboundedSender<Event>) {
        let send =
            |event: Event, data: Value| drop(events.unbounded_send(event.data(data.to_string())));
        send(
            Event::default(),
            self.chunk(json!({"role": "assistant"}), None),
        );
        let last = self.relay(&send).await.unwrap_or_else(|fault| fault.body());
        send(Event::default(), last);
        drop(events.unbounded_send(Event::default().data("[DONE]")));
    }

    /// Returns the last chunk.
    async fn relay(&mut self, send: &(impl Fn(Event, Value) + Sync)) -> Result<Value, Fault> {
        let mut content = String::new();
        let answer = loop {
            match self.following.next().await? {
                Progress::Text(text) => {
                    content.push_str(&text);
                    send(Event::default(), self.chunk(json!({"content": text}), None));
                }
                Progress::Reasoning(text) => send(
                    Event::default(),
                    self.chunk(json!({"reasoning_content": text}), None),
                ),
                // The official clients hand a named frame on as a chunk, so it is an empty one too.
                Progress::Tool { id, call } => {
                    let mut frame = self.chunk(json!({}), None);
                    let status = if call.state == ToolState::Running {
                        "running"
                    } else {
                        "completed"
                    };
                    (
                        frame["tool"],
                        frame["label"],
                        frame["toolCallId"],
                        frame["status"],
                    ) = (
                        call.name.into(),
                        call.target.into(),
                        id.into(),
                        status.into(),
                    );
                    send(Event::default().event("hermes.tool.progress"), frame);
                }
                Progress::Over(answer) => break answer,
            }
        };
        if content.trim().is_empty() && !answer.texts.is_empty() {
            content = answer.texts.join("\n\n");
            send(
                Event::default(),
                self.chunk(json!({"content": content}), None),
            );
        }
        let mut last = self.chunk(json!({}), Some("stop"));
        let usage = self.conclude(&answer, &content).await?;
        if self.request.usage_in_own_chunk {
            send(Event::default(), last.clone());
            last["choices"] = json!([]);
        }
        last["usage"] = usage;
        Ok(last)
    }

    /// Returns the usage. `content` is the reply as the client now has it.
    async fn conclude(&self, answer: &Answer, content: &str) -> Result<Value, Fault> {
        match answer.failure.clone() {
            Some(message) if answer.was_reset => {
                return Err(Fault::bad_request(
                    "context_length_exceeded",
                    format!("{message} The same session id now names a clean one."),
                ));
            }
            Some(message) => {
                return Err(Fault {
                    status: StatusCode::BAD_GATEWAY,
                    code: "agent_failed",
                    message,
                });
            }
            None => {}
        }
        if let Some(id) = answer
            .conversation
            .clone()
            .filter(|_| self.request.session.is_none())
        {
            self.scope
                .expect_history(
                    &[
                        &self.request.said[..],
                        &[(Role::Assistant, content.to_owned())],
                    ]
                    .concat(),
                    id,
                )
                .await?;
        }
        let usage = answer
            .footer
            .as_ref()
            .map(|footer| footer.usage)
            .unwrap_or_default();
        let (prompt, completion) = (usage.input_tokens, usage.output_tokens);
        Ok(
            json!({"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}),
        )
    }
}
