//! What a client sends. Clients differ, so a field of the wrong type counts as absent.

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error},
};
use serde_json::Value;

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
    Typed(Object<TypedPart>),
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
