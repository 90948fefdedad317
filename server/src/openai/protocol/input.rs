//! What a client sends. Clients differ, so a field of the wrong type counts as absent.

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error},
};
use serde_json::{Value, json};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ChatRequest {
    #[serde(deserialize_with = "or_default")]
    pub messages: Vec<Object<Message>>,
    #[serde(deserialize_with = "or_default")]
    pub model: Option<String>,
    #[serde(deserialize_with = "true_or_its_text")]
    pub stream: bool,
    pub stream_options: Object<StreamOptions>,
    #[serde(deserialize_with = "or_default")]
    pub max_tokens: Option<u32>,
    #[serde(deserialize_with = "or_default")]
    pub max_completion_tokens: Option<u32>,
}

/// The request for a response, or for one of Hermes' runs.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct InputRequest {
    #[serde(deserialize_with = "or_default")]
    pub input: Option<Input>,
    #[serde(deserialize_with = "or_default")]
    pub instructions: String,
    #[serde(deserialize_with = "or_default")]
    pub conversation_history: Vec<Object<Message>>,
    #[serde(deserialize_with = "or_default")]
    pub previous_response_id: Option<String>,
    /// A name, or an object with that as its `id`.
    pub conversation: Value,
    #[serde(deserialize_with = "or_default")]
    pub session_id: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub model: Option<String>,
    #[serde(deserialize_with = "true_or_its_text")]
    pub stream: bool,
    #[serde(deserialize_with = "or_default")]
    pub max_output_tokens: Option<u32>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Input {
    Text(String),
    Items(Vec<Value>),
}

impl Input {
    /// Its messages. A bare text, and a content with no role, are the user's.
    pub fn into_messages(self) -> Vec<Object<Message>> {
        let items = match self {
            Self::Text(text) => vec![text.into()],
            Self::Items(items) => items,
        };
        let message = |mut item: Value| {
            if item.is_string() {
                item = json!({"content": item});
            }
            if let Some(fields) = item.as_object_mut()
                && fields.get("type").is_none_or(|kind| kind == "message")
            {
                fields.entry("role").or_insert("user".into());
            } else {
                // Such as reasoning, or a tool's call.
                return None;
            }
            Object::deserialize(item).ok()
        };
        items.into_iter().filter_map(message).collect()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StreamOptions {
    #[serde(deserialize_with = "or_default")]
    pub include_usage: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message {
    /// `None` for a role that Stoa skips, such as `tool`.
    #[serde(deserialize_with = "or_default")]
    pub role: Option<MessageRole>,
    #[serde(deserialize_with = "or_default")]
    pub content: Option<Content>,
}

#[derive(Deserialize)]
#[serde(variant_identifier, rename_all = "lowercase")]
pub enum MessageRole {
    System,
    Developer,
    User,
    Assistant,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Part {
    Text(String),
    Typed(Box<Object<TypedPart>>),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TypedPart {
    /// What the client calls the part. It is only quoted in an error: the other fields decide.
    #[serde(rename = "type")]
    pub kind: Value,
    #[serde(deserialize_with = "or_default")]
    pub text: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub image_url: Option<ImageUrl>,
    /// A chat completion has a file's fields in here, and a response beside the others.
    #[serde(deserialize_with = "or_default")]
    pub file: Option<FileSource>,
    #[serde(flatten)]
    pub bare_file: FileSource,
    #[serde(deserialize_with = "or_default")]
    pub input_audio: Option<AudioSource>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct FileSource {
    #[serde(deserialize_with = "or_default")]
    pub filename: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub file_data: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub file_url: Option<String>,
}

#[derive(Deserialize)]
pub struct AudioSource {
    pub data: String,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum ImageUrl {
    Bare(String),
    Wrapped(Object<ImageSource>),
}

#[derive(Default, Deserialize)]
pub struct ImageSource {
    url: Option<String>,
}

impl ImageUrl {
    pub fn into_url(self) -> Option<String> {
        match self {
            Self::Bare(url) => Some(url),
            Self::Wrapped(Object(source)) => source.url,
        }
    }
}

/// A struct that is read only from a JSON object, and has its defaults for any other value. Serde
/// alone would also fill it from a list.
#[derive(Default)]
pub struct Object<Fields>(pub Fields);

impl<'de, Fields: DeserializeOwned + Default> Deserialize<'de> for Object<Fields> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        if !value.is_object() {
            return Ok(Self::default());
        }
        Fields::deserialize(value).map(Self).map_err(Error::custom)
    }
}

/// Reads a field, or gives its default if it has the wrong type.
fn or_default<'de, D, Field>(deserializer: D) -> Result<Field, D::Error>
where
    D: Deserializer<'de>,
    Field: DeserializeOwned + Default,
{
    let value = Value::deserialize(deserializer)?;
    Ok(Field::deserialize(value).unwrap_or_default())
}

/// Reads a flag that some clients send as a string.
fn true_or_its_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    let value = Value::deserialize(deserializer)?;
    Ok(value == true || value == "true")
}
