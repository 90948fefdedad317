//! Reads JSON in the browser. Server functions read theirs from bytes, and so does everything else,
//! since reading from text too would compile each type's parser a second time.

use leptos::server::codee::{Decoder, Encoder};
use serde::{Serialize, de::DeserializeOwned};

pub fn parse<Value: DeserializeOwned>(json: &str) -> serde_json::Result<Value> {
    serde_json::from_slice(json.as_bytes())
}

/// For the values that the server hands over with the page.
pub struct Codec;

impl<Value: Serialize> Encoder<Value> for Codec {
    type Error = serde_json::Error;
    type Encoded = String;

    fn encode(value: &Value) -> serde_json::Result<String> {
        serde_json::to_string(value)
    }
}

impl<Value: DeserializeOwned> Decoder<Value> for Codec {
    type Error = serde_json::Error;
    type Encoded = str;

    fn decode(json: &str) -> serde_json::Result<Value> {
        parse(json)
    }
}
