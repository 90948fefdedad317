//! Reads a request for a chat completion, a response or a run. As in Hermes' own server, it cannot
//! choose the tools or the sampling.

use axum::http::HeaderMap;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use stoa_engine::{
    Chat, Scope,
    channels::{self, api},
};
use stoa_model::{Channel, Submission, Submitted};

use super::{
    ApiError,
    prompt::Prompt,
    protocol::{
        input::{ChatRequest, Input, InputRequest, Object},
        output::ApiErrorCode,
    },
};
use crate::errors;

const MAX_HEADER_BYTES: usize = 256;
/// What the id of a response has before its submission's key.
pub const RESPONSE_PREFIX: &str = "resp_";

/// A request, checked and in Stoa's terms.
pub struct Request {
    /// The submission's key, by which a repeated request gets the first answer.
    pub key: String,
    /// The model that the client named. It is echoed, and selects only the plain model.
    pub model: Option<String>,
    pub stream: bool,
    pub usage_in_own_chunk: bool,
    /// It limits only the plain model.
    pub max_tokens: Option<u32>,
    pub session: Option<String>,
    pub session_key: Option<String>,
    pub previous_response: Option<String>,
    pub prompt: Prompt,
}

impl Request {
    pub fn of_chat(headers: &HeaderMap, body: &[u8]) -> Result<Self, ApiError> {
        let (json, chat) = parse::<ChatRequest>(body)?;
        let prompt = Prompt::read(chat.messages)?;
        let session = checked_session(header(headers, "x-hermes-session-id")?)?;
        Ok(Self {
            key: key_of("api", headers, session.as_deref(), &json["messages"])?,
            model: chat.model,
            stream: chat.stream,
            usage_in_own_chunk: chat.stream_options.0.include_usage,
            max_tokens: chat.max_completion_tokens.or(chat.max_tokens),
            session,
            session_key: header(headers, "x-hermes-session-key")?,
            previous_response: None,
            prompt,
        })
    }

    /// Reads the request for a response or a run. `prefix` begins its key, which is also its id.
    pub fn of_input(prefix: &str, headers: &HeaderMap, body: &[u8]) -> Result<Self, ApiError> {
        let (mut json, request) = parse::<InputRequest>(body)?;
        let mut messages = request.conversation_history;
        messages.extend(request.input.map(Input::into_messages).unwrap_or_default());
        let mut prompt = Prompt::read(messages)?;
        prompt.instruct_first(request.instructions);
        let conversation = request.conversation.get("id");
        let named = conversation.unwrap_or(&request.conversation).as_str();
        if named.is_some() && request.previous_response_id.is_some() {
            return Err(errors::openai_two_histories().into());
        }
        let session = request.session_id.or(named.map(str::to_owned));
        let session = checked_session(session.or(header(headers, "x-hermes-session-id")?))?;
        // A repeat may ask for the same answer in the other form.
        json["stream"] = Value::Null;
        json.sort_all_objects();
        let digest = key_of(prefix, headers, session.as_deref(), &json)?;
        Ok(Self {
            key: format!("{prefix}{}", &digest[..32]),
            model: request.model,
            stream: request.stream,
            usage_in_own_chunk: false,
            max_tokens: request.max_output_tokens,
            session,
            session_key: header(headers, "x-hermes-session-key")?,
            previous_response: request.previous_response_id,
            prompt,
        })
    }

    /// Submits the new message with its files, unless this request has been submitted before.
    pub async fn submit(&self, scope: &Scope<Chat>) -> Result<Submitted, ApiError> {
        if let Some(first) = channels::submitted(scope, &self.key).await? {
            return Ok(first);
        }
        if let Some(id) = &self.previous_response
            && !is_known(scope, RESPONSE_PREFIX, id).await?
        {
            let error = errors::openai_no_response(id);
            return Err(ApiError::new(ApiErrorCode::PreviousResponseNotFound, error));
        }
        let mut submission = Submission {
            text: self.prompt.new_text(scope).await?,
            key: self.key.clone(),
            instructions: self.prompt.instructions(),
            channel: Channel::Api,
            ..Submission::default()
        };
        for file in &self.prompt.files {
            let upload = stoa_engine::uploads::add(scope, &file.name, file.bytes.clone());
            submission.attachments.push(upload.await?.id);
        }
        let submitted = match (&self.previous_response, &self.session) {
            (Some(earlier), _) => {
                submission.text = self.prompt.after_history(submission.text);
                api::submit_following(scope, earlier, submission).await
            }
            (None, Some(session)) => api::submit_in_session(scope, session, submission).await,
            (None, None) => api::submit_after(scope, self.prompt.history(), submission).await,
        };
        Ok(submitted?)
    }

    /// The id by which the client can go on in the same conversation.
    pub fn session_after(&self, submitted: &Submitted) -> String {
        let named = self.session.as_ref();
        match (named, &submitted.conversation) {
            (Some(session), _) if self.previous_response.is_none() => session.clone(),
            (_, Some(id)) => id.to_string(),
            // A command needs no conversation, and an id that names none starts one when it is
            // used.
            (_, None) => format!("api-{}", &self.key[..16]),
        }
    }

    /// The headers that say which session answers.
    pub fn headers(&self, session: Option<String>) -> Vec<(&'static str, String)> {
        let session = session.map(|id| ("x-hermes-session-id", id));
        let key = self.session_key.clone();
        let key = key.map(|key| ("x-hermes-session-key", key));
        session.into_iter().chain(key).collect()
    }
}

/// Whether this is the id of one of the profile's responses, or runs.
pub async fn is_known(scope: &Scope<Chat>, prefix: &str, id: &str) -> Result<bool, ApiError> {
    Ok(id.starts_with(prefix) && channels::submitted(scope, id).await?.is_some())
}

/// A body as JSON with its fields sorted, and what Stoa reads of it.
pub fn parse<Fields: DeserializeOwned + Default>(body: &[u8]) -> Result<(Value, Fields), ApiError> {
    let not_json = |error| {
        let error = errors::openai_body_not_json(error);
        ApiError::new(ApiErrorCode::InvalidJson, error)
    };
    let mut json: Value = serde_json::from_slice(body).map_err(not_json)?;
    json.sort_all_objects();
    let Object(fields) = Object::deserialize(&json).map_err(not_json)?;
    Ok((json, fields))
}

/// The key covers what was asked as it was sent, with the fields that Stoa does not read.
fn key_of(
    kind: &str,
    headers: &HeaderMap,
    session: Option<&str>,
    asked: &Value,
) -> Result<String, ApiError> {
    let own = header(headers, "idempotency-key")?;
    let own = own.unwrap_or_else(|| format!("{:x}", fastrand::u128(..)));
    let parts = [kind, &own, session.unwrap_or_default(), &asked.to_string()];
    Ok(stoa_engine::digest(&parts))
}

fn checked_session(session: Option<String>) -> Result<Option<String>, ApiError> {
    let refusal = match session.as_deref() {
        Some("") => return Ok(None),
        Some(id) if id.contains(['/', '\\']) || id.contains("..") => {
            errors::openai_session_id_is_a_path()
        }
        // It goes back in a header.
        Some(id) if id.len() > MAX_HEADER_BYTES || id.contains(char::is_control) => {
            errors::openai_invalid_header("A session id", MAX_HEADER_BYTES)
        }
        _ => return Ok(session),
    };
    Err(ApiError::new(ApiErrorCode::InvalidSessionId, refusal))
}

/// A header's value, which must be short and printable. An empty one counts as absent.
fn header(headers: &HeaderMap, name: &str) -> Result<Option<String>, ApiError> {
    let Some(value) = headers.get(name).filter(|value| !value.is_empty()) else {
        return Ok(None);
    };
    if let Ok(text) = value.to_str()
        && text.len() <= MAX_HEADER_BYTES
        && !text.contains(char::is_control)
    {
        return Ok(Some(text.to_owned()));
    }
    let error = errors::openai_invalid_header(name, MAX_HEADER_BYTES);
    Err(ApiError::new(ApiErrorCode::InvalidHeader, error))
}

#[cfg(test)]
mod properties {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;
    use stoa_model::Role;

    use super::*;

    fn message() -> impl Strategy<Value = Value> {
        let text = "(data:|image/|png|;base64|,|AAAA|é){0,6}".prop_map(Value::from);
        let content = text.prop_recursive(3, 8, 3, |inner| {
            let part = ("text|image_url|file", inner.clone()).prop_map(
                |(kind, value)| json!({"type": kind, "text": value, "image_url": {"url": value}}),
            );
            let list = prop::collection::vec(inner, 0..3).prop_map(Value::from);
            prop_oneof![Just(Value::Null), part, list]
        });
        ("user|assistant|system|tool", content)
            .prop_map(|(role, content)| json!({"role": role, "content": content}))
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            cases: 1000,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_messages_are_taken_or_refused_as_the_clients_fault(
            messages in prop::collection::vec(message(), 0..4)
        ) {
            let body = json!({"messages": messages}).to_string();
            match Request::of_chat(&HeaderMap::new(), body.as_bytes()) {
                Ok(request) => prop_assert_eq!(request.prompt.messages.last().unwrap().0, Role::User),
                Err(error) => prop_assert_eq!(error.status, 400),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_of_a_messages_fields_does_not_change_its_key() {
        let header = ("idempotency-key".parse().unwrap(), "k".parse().unwrap());
        let body = br#"{"messages": [{"role": "user", "content": "hi"}]}"#;
        let request = Request::of_chat(&HeaderMap::from_iter([header]), body).ok();
        let sorted = r#"[{"content":"hi","role":"user"}]"#;

        assert_eq!(
            request.map(|request| request.key),
            Some(stoa_engine::digest(&["api", "k", "", sorted]))
        );
    }
}
