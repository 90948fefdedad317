//! Reads a chat completion request. As in Hermes' own server, it cannot choose the tools or the
//! sampling.

use axum::http::HeaderMap;
use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::Value;
use stoa_engine::{Chat, Scope};
use stoa_model::{Channel, Role, Submission, Submitted};

use super::{
    ApiError,
    protocol::{
        input::{ChatRequest, Content, ImageUrl, Message, MessageRole, Object, Part, TypedPart},
        output::ApiErrorCode,
    },
};
use crate::errors;

const MAX_HEADER_BYTES: usize = 256;

/// A chat completion request, checked and in Stoa's terms.
pub struct Request {
    /// The submission's key, by which a repeated request gets the first answer.
    pub key: String,
    /// The model that the client named. It is echoed, and selects nothing.
    pub model: Option<String>,
    pub stream: bool,
    pub usage_in_own_chunk: bool,
    pub session: Option<String>,
    pub session_key: Option<String>,
    /// The user's and the assistant's messages, with the new one at the end.
    pub messages: Vec<(Role, String)>,
    instructions: String,
    images: Vec<Image>,
}

struct Image {
    name: String,
    bytes: Vec<u8>,
}

impl Request {
    pub fn read(headers: &HeaderMap, body: &[u8]) -> Result<Self, ApiError> {
        let not_json = |error| {
            ApiError::new(
                ApiErrorCode::InvalidJson,
                errors::openai_body_not_json(error),
            )
        };
        let mut json: Value = serde_json::from_slice(body).map_err(not_json)?;
        // The key covers the messages as they were sent, with the fields that Stoa does not read,
        // in whatever order.
        json.sort_all_objects();
        let raw_messages = json["messages"].to_string();
        let Object(chat) = Object::<ChatRequest>::deserialize(json).map_err(not_json)?;
        let prompt = Prompt::read(chat.messages)?;
        let session = session_id(headers)?;
        let idempotency_key = header(headers, "idempotency-key")?
            .unwrap_or_else(|| format!("{:x}", fastrand::u128(..)));
        let key = stoa_engine::digest(&[
            "api",
            &idempotency_key,
            session.as_deref().unwrap_or_default(),
            &raw_messages,
        ]);
        Ok(Self {
            key,
            model: chat.model,
            stream: chat.stream,
            usage_in_own_chunk: chat.stream_options.0.include_usage,
            session,
            session_key: header(headers, "x-hermes-session-key")?,
            messages: prompt.messages,
            instructions: prompt.instructions.join("\n"),
            images: prompt.images,
        })
    }

    /// Submits the new message with its images, unless this request has been submitted before.
    pub async fn submit(&self, scope: &Scope<Chat>) -> Result<Submitted, ApiError> {
        if let Some(first) = stoa_engine::channels::submitted(scope, &self.key).await? {
            return Ok(first);
        }
        let ((_, text), history) = self.messages.split_last().expect("a request has a message");
        let mut submission = Submission {
            text: text.clone(),
            key: self.key.clone(),
            instructions: self.instructions.clone(),
            channel: Channel::Api,
            ..Submission::default()
        };
        for image in &self.images {
            let attachment =
                stoa_engine::uploads::add(scope, &image.name, image.bytes.clone()).await?;
            submission.attachments.push(attachment.id);
        }
        let submitted = match &self.session {
            Some(session) => {
                stoa_engine::channels::api::submit_in_session(scope, session, submission).await?
            }
            None => stoa_engine::channels::api::submit_after(scope, history, submission).await?,
        };
        Ok(submitted)
    }
}

/// A request's messages, sorted by what Stoa does with them.
#[derive(Default)]
struct Prompt {
    messages: Vec<(Role, String)>,
    instructions: Vec<String>,
    /// The images of the user's last message.
    images: Vec<Image>,
}

impl Prompt {
    fn read(messages: Vec<Object<Message>>) -> Result<Self, ApiError> {
        let mut prompt = Self::default();
        for Object(message) in messages {
            let content = MessageContent::read(message.content)?;
            let text = content.lines.join("\n");
            match message.role {
                Some(MessageRole::System | MessageRole::Developer) => {
                    prompt.instructions.push(text)
                }
                Some(MessageRole::User) => {
                    prompt.images = content.images;
                    prompt.messages.push((Role::User, text));
                }
                Some(MessageRole::Assistant) => prompt.messages.push((Role::Assistant, text)),
                None => {}
            }
        }
        if !matches!(prompt.messages.last(), Some((Role::User, _))) {
            let error = errors::openai_no_user_message();
            return Err(ApiError::new(ApiErrorCode::InvalidMessages, error));
        }
        Ok(prompt)
    }
}

/// The text and the inline images of one message.
#[derive(Default)]
struct MessageContent {
    lines: Vec<String>,
    images: Vec<Image>,
}

impl MessageContent {
    fn read(content: Option<Content>) -> Result<Self, ApiError> {
        let parts = match content {
            None => Vec::new(),
            Some(Content::Text(text)) => vec![Part::Text(text)],
            Some(Content::Parts(parts)) => parts,
        };
        let mut content = Self::default();
        for part in parts {
            match part {
                Part::Text(text) => content.lines.push(text),
                Part::Typed(Object(part)) => content.add(part)?,
            }
        }
        Ok(content)
    }

    /// Adds a part. A picture at an address is named in the text, for the agent to fetch with its
    /// own checks.
    fn add(&mut self, part: TypedPart) -> Result<(), ApiError> {
        if let Some(text) = part.text {
            self.lines.push(text);
            return Ok(());
        }
        let Some(url) = part.image_url.and_then(ImageUrl::into_url) else {
            let error = errors::openai_unsupported_part(part.kind);
            return Err(ApiError::new(ApiErrorCode::UnsupportedContentType, error));
        };
        if url.starts_with("http://") || url.starts_with("https://") {
            self.lines.push(format!("[Image at {url}]"));
            return Ok(());
        }
        let Some(image) = inline_image(&url) else {
            let error = errors::openai_invalid_image_url();
            return Err(ApiError::new(ApiErrorCode::InvalidImageUrl, error));
        };
        self.images.push(image);
        Ok(())
    }
}

/// Decodes a `data:` URL that holds an image.
fn inline_image(url: &str) -> Option<Image> {
    let (kind, data) = url.strip_prefix("data:image/")?.split_once(";base64,")?;
    Some(Image {
        name: format!("image.{kind}"),
        bytes: BASE64_STANDARD.decode(data.trim()).ok()?,
    })
}

fn session_id(headers: &HeaderMap) -> Result<Option<String>, ApiError> {
    let session = header(headers, "x-hermes-session-id")?;
    if let Some(id) = &session
        && (id.contains(['/', '\\']) || id.contains(".."))
    {
        let error = errors::openai_session_id_is_a_path();
        return Err(ApiError::new(ApiErrorCode::InvalidSessionId, error));
    }
    Ok(session)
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
            match Request::read(&HeaderMap::new(), body.as_bytes()) {
                Ok(request) => prop_assert_eq!(request.messages.last().unwrap().0, Role::User),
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
        let request = Request::read(&HeaderMap::from_iter([header]), body).ok();
        let sorted = r#"[{"content":"hi","role":"user"}]"#;

        assert_eq!(
            request.map(|request| request.key),
            Some(stoa_engine::digest(&["api", "k", "", sorted]))
        );
    }
}
