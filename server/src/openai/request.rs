//! Reads a chat completion request. As in Hermes' own server, it cannot choose the tools or the sampling.

use axum::http::HeaderMap;
use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde_json::Value;
use stoa_engine::Scope;
use stoa_model::{Channel, Role, Submission, Submitted};

use super::Fault;

const LONGEST_HEADER: usize = 256;

pub struct Request {
    pub key: String,
    /// It is echoed, and selects nothing.
    pub model: Option<String>,
    pub stream: bool,
    pub usage_in_own_chunk: bool,
    pub session: Option<String>,
    pub session_key: Option<String>,
    /// With the new message at its end.
    pub said: Vec<(Role, String)>,
    instructions: String,
    images: Images,
}

impl Request {
    pub fn read(headers: &HeaderMap, body: &[u8]) -> Result<Self, Fault> {
        let json: Value = serde_json::from_slice(body).map_err(|error| {
            Fault::bad_request("invalid_json", format!("The body is not JSON: {error}."))
        })?;
        let (mut said, mut instructions, mut images) = (Vec::new(), Vec::new(), Vec::new());
        for message in json["messages"].as_array().into_iter().flatten() {
            let (text, attached) = content(&message["content"])?;
            match message["role"].as_str() {
                Some("system" | "developer") => instructions.push(text),
                Some("user") => {
                    images = attached;
                    said.push((Role::User, text));
                }
                Some("assistant") => said.push((Role::Assistant, text)),
                _ => {}
            }
        }
        if said.last().is_none_or(|(role, _)| *role != Role::User) {
            return Err(Fault::bad_request(
                "invalid_messages",
                "messages must be a list that ends with a message of the user's.",
            ));
        }
        let session = header(headers, "x-hermes-session-id")?;
        if session
            .as_deref()
            .is_some_and(|id| id.contains(['/', '\\']) || id.contains(".."))
        {
            return Err(Fault::bad_request(
                "invalid_session_id",
                "X-Hermes-Session-Id cannot look like a path.",
            ));
        }
        let once = header(headers, "idempotency-key")?
            .unwrap_or_else(|| format!("{:x}", fastrand::u128(..)));
        Ok(Self {
            key: stoa_engine::digest(&[
                "api",
                &once,
                session.as_deref().unwrap_or_default(),
                &json["messages"].to_string(),
            ]),
            model: json["model"].as_str().map(str::to_owned),
            stream: json["stream"] == true || json["stream"] == "true",
            usage_in_own_chunk: json["stream_options"]["include_usage"] == true,
            session_key: header(headers, "x-hermes-session-key")?,
            instructions: instructions.join("\n"),
            session,
            said,
            images,
        })
    }

    pub async fn submit(&self, scope: &Scope) -> Result<Submitted, Fault> {
        if let Some(first) = scope.submitted(&self.key).await? {
            return Ok(first);
        }
        let (history, text) = self
            .said
            .split_last()
            .map(|((_, text), history)| (history, text.clone()))
            .unwrap_or_default();
        let (key, instructions) = (self.key.clone(), self.instructions.clone());
        let mut submission = Submission {
            text,
            key,
            instructions,
            channel: Channel::Api,
            ..Submission::default()
        };
        for (name, bytes) in &self.images {
            submission
                .attachments
                .push(scope.upload(name, bytes.clone()).await?.id);
        }
        Ok(match &self.session {
            Some(session) => scope.submit_in_session(session, submission).await?,
            None => scope.submit_after(history, submission).await?,
        })
    }
}

fn header(headers: &HeaderMap, name: &str) -> Result<Option<String>, Fault> {
    let Some(value) = headers.get(name).filter(|value| !value.is_empty()) else {
        return Ok(None);
    };
    let plain = value
        .to_str()
        .ok()
        .filter(|text| text.len() <= LONGEST_HEADER && !text.contains(char::is_control));
    let message = format!("{name} must be at most {LONGEST_HEADER} printable characters.");
    plain
        .map(|text| Some(text.to_owned()))
        .ok_or_else(|| Fault::bad_request("invalid_header", message))
}

type Images = Vec<(String, Vec<u8>)>;

/// A picture at an address is named in the text, for the agent to fetch with its own checks.
fn content(content: &Value) -> Result<(String, Images), Fault> {
    let Some(parts) = content.as_array() else {
        return Ok((content.as_str().unwrap_or_default().to_owned(), Vec::new()));
    };
    let (mut texts, mut images) = (Vec::new(), Vec::new());
    for part in parts {
        let url = part["image_url"]["url"]
            .as_str()
            .or(part["image_url"].as_str());
        match (part["text"].as_str().or(part.as_str()), url) {
            (Some(text), _) => texts.push(text.to_owned()),
            (_, Some(url)) if url.starts_with("http://") || url.starts_with("https://") => {
                texts.push(format!("[Image at {url}]"))
            }
            (_, Some(url)) => images.push(inline_image(url).ok_or_else(|| {
                Fault::bad_request(
                    "invalid_image_url",
                    "An image_url is http(s), or data:image/…;base64.",
                )
            })?),
            _ => {
                return Err(Fault::bad_request(
                    "unsupported_content_type",
                    format!(
                        "A part of type {} is not supported. Send text or image_url.",
                        part["type"]
                    ),
                ));
            }
        }
    }
    Ok((texts.join("\n"), images))
}

fn inline_image(url: &str) -> Option<(String, Vec<u8>)> {
    let (kind, data) = url.strip_prefix("data:image/")?.split_once(";base64,")?;
    Some((
        format!("image.{kind}"),
        BASE64_STANDARD.decode(data.trim()).ok()?,
    ))
}

#[cfg(test)]
mod properties {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn message() -> impl Strategy<Value = Value> {
        let text = "(data:|image/|png|;base64|,|AAAA|é){0,6}".prop_map(Value::from);
        let content = text.prop_recursive(3, 8, 3, |inner| {
            let part = ("text|image_url|file", inner.clone()).prop_map(
                |(kind, value)| serde_json::json!({"type": kind, "text": value, "image_url": {"url": value}}),
            );
            prop_oneof![Just(Value::Null), part, prop::collection::vec(inner, 0..3).prop_map(Value::from)]
        });
        ("user|assistant|system|tool", content)
            .prop_map(|(role, content)| serde_json::json!({"role": role, "content": content}))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 1000, ..ProptestConfig::default() })]

        #[test]
        fn any_messages_are_taken_or_refused_as_the_clients_fault(messages in prop::collection::vec(message(), 0..4)) {
            match Request::read(&HeaderMap::new(), serde_json::json!({"messages": messages}).to_string().as_bytes()) {
                Ok(request) => prop_assert_eq!(request.said.last().map(|(role, _)| *role), Some(Role::User)),
                Err(fault) => prop_assert_eq!(fault.status, 400),
            }
        }
    }
}
