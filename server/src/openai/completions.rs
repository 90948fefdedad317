//! Answers a chat completion, whole or as a stream.

use axum::{
    Json,
    body::Body,
    http::HeaderMap,
    response::{AppendHeaders, IntoResponse, Response, sse::Event},
};
use stoa_engine::conversation::{Answer, Progress};
use stoa_model::{ToolCall, ToolState};

use super::{
    ApiError, ApiScope, MAX_BODY_BYTES,
    events::Events,
    protocol::output::{
        self, Choice, Chunk, ChunkChoice, Completion, Delta, FinishReason, Message, ObjectKind,
        ToolStatus, Usage,
    },
    request::Request,
    turn::{self, Turn},
};
use crate::http::{read_body, run_to_completion};

pub async fn create(
    ApiScope(scope): ApiScope,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, ApiError> {
    let body = read_body(body, MAX_BODY_BYTES).await?;
    let request = Request::of_chat(&headers, &body)?;
    run_to_completion(async move { Ok(Responder(Turn::begin(scope, request).await?).send().await) })
        .await?
}

/// Follows the turn of one request, and writes the response.
struct Responder(Turn);

impl Responder {
    async fn send(self) -> Response {
        let headers = AppendHeaders(self.0.headers());
        if !self.0.request.stream {
            return (headers, self.completion().await.map(Json)).into_response();
        }
        let (events, stream) = Events::open();
        tokio::spawn(self.stream(events));
        (headers, stream).into_response()
    }

    fn id(&self) -> String {
        format!("chatcmpl-{}", &self.0.request.key[..29])
    }

    /// Waits for the end of the turn, and returns the reply whole.
    async fn completion(mut self) -> Result<Completion, ApiError> {
        let answer = self.0.answer().await?;
        let content = answer.texts.last().cloned().unwrap_or_default();
        self.0.finish(&answer, &content).await?;
        let choice = Choice {
            finish_reason: finish_reason(&answer),
            index: 0,
            message: Message {
                content,
                role: output::Role::Assistant,
            },
        };
        Ok(Completion {
            choices: vec![choice],
            created: self.0.created,
            id: self.id(),
            model: self.0.model(),
            object: ObjectKind::Completion,
            usage: usage(&answer),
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
            created: self.0.created,
            id: self.id(),
            label: None,
            model: self.0.model(),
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
            match self.0.next().await? {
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
                Progress::Asks(_) => {}
                Progress::Over(answer) => break answer,
            }
        };
        if reply.trim().is_empty() && !answer.texts.is_empty() {
            reply = answer.texts.join("\n\n");
            let content = reply.clone();
            events.send_json(self.chunk(Delta::Content { content }, None));
        }
        self.0.finish(&answer, &reply).await?;
        let mut last = self.chunk(Delta::Empty {}, Some(finish_reason(&answer)));
        if self.0.request.usage_in_own_chunk {
            events.send_json(&last);
            last.choices.clear();
        }
        last.usage = Some(usage(&answer));
        events.send_json(last);
        Ok(())
    }
}

fn finish_reason(answer: &Answer) -> FinishReason {
    if answer.was_cut || answer.was_stopped {
        FinishReason::Length
    } else {
        FinishReason::Stop
    }
}

fn usage(answer: &Answer) -> Usage {
    let usage = turn::usage_of(answer);
    Usage {
        completion_tokens: usage.output_tokens,
        prompt_tokens: usage.input_tokens,
        total_tokens: usage.input_tokens + usage.output_tokens,
    }
}
