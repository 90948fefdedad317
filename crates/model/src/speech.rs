//! Speech to text and text to speech, through a profile's own providers in Hermes.

use serde::{Deserialize, Serialize};

use crate::VariableField;

/// The size of the largest recording that Hermes' providers take.
pub const MAX_RECORDING_BYTES: usize = 25 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum SpeechDirection {
    /// Speech to text.
    Stt,
    /// Text to speech.
    Tts,
}

/// The providers that a profile's config names. Hermes' own defaults do not count, as nobody chose
/// where they send what is said.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SpeechProviders {
    pub stt: Option<String>,
    pub tts: Option<String>,
}

/// The form for one direction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SpeechForm {
    pub direction: SpeechDirection,
    /// The id of the service in use.
    pub chosen: Option<String>,
    pub services: Vec<SpeechService>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SpeechService {
    pub id: String,
    pub name: String,
    pub about: String,
    pub fields: Vec<VariableField>,
}

/// What was said in a recording. The text is empty if nothing was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Transcription {
    pub text: String,
}
