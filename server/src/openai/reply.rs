//! Answers a chat completion, whole or as a stream.

use std::convert::Infallible;

use axum::{
    Json,
    response::{
        AppendHeaders, IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures::{StreamExt, channel::mpsc};
use serde::Serialize;
use stoa_engine::{
    Chat, Scope,
    conversation::{Answer, Follower, Progress},
};
use stoa_hermes::Logged;
use stoa_model::{Role, Submitted, ToolCall, ToolState};

use super::{
    ApiError, model_of,
    protocol::output::{
        self, ApiErrorCode, Choice, Chunk, ChunkChoice, Completion, Delta, FinishReason, Message,
        ObjectKind, ToolStatus, Usage,
    },
    request::Request,
};
use crate::errors;

/// Follows the turn of one request, and writes the response.
pub struct Responder {
    scope: Scope<Chat>,
    request: Request,
    session: String,
    follower: Follower,
    created: u64,
}

/// The sending end of a streamed reply.
struct Events(mpsc::UnboundedSender<Event>);

impl Events {
    fn send(&self, event: Event) {
        // The turn goes on if the client goes away.
        self.0.unbounded_send(event).ok();
    }

    fn send_json(&self, data: impl Serialize) {
        self.send_json_in(Event::default(), data);
    }

    fn send_json_in(&self, event: Event, data: impl Serialize) {
        if let Some(json) = serde_json::to_string(&data).or_log("a chunk was not sent") {
            self.send(event.data(json));
        }
    }
}

impl Responder {
    pub fn new(
        scope: Scope<Chat>,
        request: Request,
        submitted: Submitted,
        follower: Follower,
    ) -> Self {
        let session = match (&request.session, submitted.conversation) {
            (Some(session), _) => session.clone(),
            (None, Some(id)) => id.to_string(),
            // A command needs no conversation, and an id that names none starts one when it is
            // used.
            (None, None) => format!("api-{}", &request.key[..16]),
        };
        Self {
            session,
            created: stoa_hermes::now() as u64,
            scope,
            request,
            follower,
        }
    }

    pub async fn send(self) -> Result<Response, ApiError> {
        let mut headers = vec![("x-hermes-session-id", self.session.clone())];
        if let Some(key) = &self.request.session_key {
            headers.push(("x-hermes-session-key", key.clone()));
        }
        let headers = AppendHeaders(headers);
        if !self.request.stream {
            let completion = self.completion().await;
            return Ok((headers, completion.map(Json)).into_response());
        }
        let (sender, receiver) = mpsc::unbounded();
        tokio::spawn(self.stream(Events(sender)));
        let stream = Sse::new(receiver.map(Ok::<_, Infallible>))
            .keep_alive(KeepAlive::new().text("keepalive"));
        Ok((headers, [("x-accel-buffering", "no")], stream).into_response())
    }

    fn id(&self) -> String {
        format!("chatcmpl-{}", &self.request.key[..29])
    }

    fn model(&self) -> String {
        let requested = self.request.model.as_deref();
        requested.unwrap_or(model_of(&self.scope)).to_owned()
    }

    /// Waits for the end of the turn, and returns the reply whole.
    async fn completion(mut self) -> Result<Completion, ApiError> {
        let answer = loop {
            if let Progress::Over(answer) = self.follower.next().await? {
                break answer;
            }
        };
        let content = answer.texts.last().cloned().unwrap_or_default();
        let usage = self.finish(&answer, &content).await?;
        let choice = Choice {
            finish_reason: FinishReason::Stop,
            index: 0,
            message: Message {
                content,
                role: output::Role::Assistant,
            },
        };
        Ok(Completion {
            choices: vec![choice],
            created: self.created,
            id: self.id(),
            model: self.model(),
            object: ObjectKind::Completion,
            usage,
        })
    }

    fn chunk(&self, delta: Delta, finish_reason: Option<FinishReason>) -> Chunk {
        let choice = ChunkChoice {
            delta,
            finish_reason,
            index: 0,
        };
        Chunk {
            choices: vec![choice],
            created: self.created,
            id: self.id(),
            label: None,
            model: self.model(),
            object: ObjectKind::Chunk,
            status: None,
            tool: None,
            tool_call_id: None,
            usage: None,
        }
    }

    /// Reports a tool call. The official clients hand a named event on as a chunk, so it is an
    /// empty chunk too.
    fn tool_chunk(&self, id: String, call: ToolCall) -> Chunk {
        let status = match call.state {
            ToolState::Running => ToolStatus::Running,
            _ => ToolStatus::Completed,
        };
        Chunk {
            label: Some(call.target),
            status: Some(status),
            tool: Some(call.name),
            tool_call_id: Some(id),
            ..self.chunk(Delta::Empty {}, None)
        }
    }

    /// Sends the reply as a stream of events, from the role to `[DONE]`.
    async fn stream(mut self, events: Events) {
        let role = output::Role::Assistant;
        events.send_json(self.chunk(Delta::Role { role }, None));
        if let Err(error) = self.relay(&events).await {
            events.send_json(error.into_body());
        }
        events.send(Event::default().data("[DONE]"));
    }

    /// Sends a chunk for each step of the turn, and then the usage.
    async fn relay(&mut self, events: &Events) -> Result<(), ApiError> {
        let mut reply = String::new();
        let answer = loop {
            match self.follower.next().await? {
                Progress::Text(content) => {
                    reply.push_str(&content);
                    events.send_json(self.chunk(Delta::Content { content }, None));
                }
                Progress::Reasoning(reasoning_content) => {
                    events.send_json(self.chunk(Delta::Reasoning { reasoning_content }, None));
                }
                Progress::Tool { id, call } => {
                    let event = Event::default().event("hermes.tool.progress");
                    events.send_json_in(event, self.tool_chunk(id, call));
                }
                Progress::Over(answer) => break answer,
            }
        };
        if reply.trim().is_empty() && !answer.texts.is_empty() {
            reply = answer.texts.join("\n\n");
            let content = reply.clone();
            events.send_json(self.chunk(Delta::Content { content }, None));
        }
        let usage = self.finish(&answer, &reply).await?;
        let mut last = self.chunk(Delta::Empty {}, Some(FinishReason::Stop));
        if self.request.usage_in_own_chunk {
            events.send_json(&last);
            last.choices.clear();
        }
        last.usage = Some(usage);
        events.send_json(last);
        Ok(())
    }

    /// Fails if the turn did. Otherwise it notes the history that the client may send next, and
    /// returns the usage. `content` is the reply as the client now has it.
    async fn finish(&self, answer: &Answer, content: &str) -> Result<Usage, ApiError> {
        if let Some(failure) = &answer.failure {
            if answer.was_reset {
                let error = errors::openai_session_was_reset(failure);
                return Err(ApiError::new(ApiErrorCode::ContextLengthExceeded, error));
            }
            return Err(ApiError::agent_failed(failure.to_string()));
        }
        if self.request.session.is_none()
            && let Some(id) = &answer.conversation
        {
            let mut history = self.request.messages.clone();
            history.push((Role::Assistant, content.to_owned()));
            stoa_engine::channels::api::expect_history(&self.scope, &history, id.clone()).await?;
        }
        let usage = answer
            .footer
            .as_ref()
            .map(|footer| footer.usage)
            .unwrap_or_default();
        Ok(Usage {
            completion_tokens: usage.output_tokens,
            prompt_tokens: usage.input_tokens,
            total_tokens: usage.input_tokens + usage.output_tokens,
        })
    }
}
