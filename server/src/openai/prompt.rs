//! A request's messages, sorted by what Stoa does with them.

use axum::body::Bytes;
use base64::{Engine as _, prelude::BASE64_STANDARD};
use stoa_engine::{Chat, Scope};
use stoa_model::Role;

use super::{
    ApiError,
    protocol::{
        input::{Content, ImageUrl, Message, MessageRole, Object, Part, TypedPart},
        output::ApiErrorCode,
    },
};
use crate::errors;

#[derive(Default)]
pub struct Prompt {
    /// The user's and the assistant's messages, with the new one at the end.
    pub messages: Vec<(Role, String)>,
    instructions: Vec<String>,
    /// The pictures and other files of the new message.
    pub files: Vec<File>,
    recordings: Vec<Bytes>,
}

pub struct File {
    pub name: String,
    pub bytes: Bytes,
}

impl Prompt {
    pub fn read(messages: Vec<Object<Message>>) -> Result<Self, ApiError> {
        let mut prompt = Self::default();
        for Object(message) in messages {
            let content = MessageContent::read(message.content)?;
            let text = content.lines.join("\n");
            match message.role {
                Some(MessageRole::System | MessageRole::Developer) => {
                    prompt.instructions.push(text)
                }
                Some(MessageRole::User) => {
                    prompt.files = content.files;
                    prompt.recordings = content.recordings;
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

    pub fn instruct_first(&mut self, instructions: String) {
        if !instructions.is_empty() {
            self.instructions.insert(0, instructions);
        }
    }

    pub fn instructions(&self) -> String {
        self.instructions.join("\n")
    }

    /// The messages before the new one.
    pub fn history(&self) -> &[(Role, String)] {
        &self.messages[..self.messages.len() - 1]
    }

    /// The new message, with what is said in its recordings.
    pub async fn new_text(&self, scope: &Scope<Chat>) -> Result<String, ApiError> {
        let (_, typed) = self.messages.last().expect("a prompt has a message");
        let mut text = typed.clone();
        for recording in &self.recordings {
            let said = stoa_engine::speech::transcribe(scope, recording).await?;
            let gap = if text.is_empty() { "" } else { "\n\n" };
            text += &format!("{gap}[Voice message]\n{said}");
        }
        Ok(text)
    }

    /// `text` with the history written out before it, for where there is no other way to give that.
    pub fn after_history(&self, text: String) -> String {
        let line = |(role, said): &(Role, String)| format!("{}: {said}\n\n", role.as_str());
        self.history().iter().map(line).collect::<String>() + &text
    }
}

/// The text and the inline files of one message.
#[derive(Default)]
struct MessageContent {
    lines: Vec<String>,
    files: Vec<File>,
    recordings: Vec<Bytes>,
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
                Part::Typed(part) => content.add(part.0)?,
            }
        }
        Ok(content)
    }

    /// Adds a part. A file at an address is named in the text, for the agent to fetch with its own
    /// checks.
    fn add(&mut self, part: TypedPart) -> Result<(), ApiError> {
        let file = part.file.unwrap_or(part.bare_file);
        if let Some(text) = part.text {
            self.lines.push(text);
        } else if let Some(url) = part.image_url.and_then(ImageUrl::into_url) {
            self.add_image(&url)?;
        } else if let Some(audio) = part.input_audio {
            self.recordings.push(file_data(&audio.data)?);
        } else if let Some(data) = file.file_data {
            self.files.push(File {
                name: file.filename.unwrap_or_default(),
                bytes: file_data(&data)?,
            });
        } else if let Some(url) = file.file_url.filter(|url| is_web(url)) {
            self.lines.push(format!("[File at {url}]"));
        } else {
            let error = errors::openai_unsupported_part(part.kind);
            return Err(ApiError::new(ApiErrorCode::UnsupportedContentType, error));
        }
        Ok(())
    }

    fn add_image(&mut self, url: &str) -> Result<(), ApiError> {
        if is_web(url) {
            self.lines.push(format!("[Image at {url}]"));
            return Ok(());
        }
        let Some(image) = inline_image(url) else {
            let error = errors::openai_invalid_image_url();
            return Err(ApiError::new(ApiErrorCode::InvalidImageUrl, error));
        };
        self.files.push(image);
        Ok(())
    }
}

fn is_web(url: &str) -> bool {
    url.starts_with("http://") || url.starts_with("https://")
}

/// Decodes a `data:` URL that holds an image.
fn inline_image(url: &str) -> Option<File> {
    let (kind, data) = url.strip_prefix("data:image/")?.split_once(";base64,")?;
    Some(File {
        name: format!("image.{kind}"),
        bytes: decoded(data)?,
    })
}

/// Decodes Base64, bare or in a `data:` URL.
fn file_data(data: &str) -> Result<Bytes, ApiError> {
    let bare = data.split_once(";base64,").map_or(data, |(_, bare)| bare);
    decoded(bare).ok_or_else(|| {
        let error = errors::openai_invalid_file_data();
        ApiError::new(ApiErrorCode::InvalidFileData, error)
    })
}

/// The `base64` command breaks its output into lines.
fn decoded(data: &str) -> Option<Bytes> {
    let joined: String = data.split_whitespace().collect();
    BASE64_STANDARD.decode(joined).ok().map(Bytes::from)
}
