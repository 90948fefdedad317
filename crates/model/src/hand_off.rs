//! Sending part of a conversation to another profile.

use serde::{Deserialize, Serialize};

use crate::{ConversationId, MessageId, ProfileName};

/// What is to cross. Nothing else does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HandOff {
    pub to: ProfileName,
    /// What the other agent is asked to do.
    #[serde(default)]
    pub note: String,
    /// Whether the note becomes the new conversation's goal.
    #[serde(default)]
    pub as_goal: bool,
    #[serde(default)]
    pub messages: Vec<MessageId>,
    /// Paths in the conversation's directory.
    #[serde(default)]
    pub files: Vec<String>,
    /// The ids of uploads.
    #[serde(default)]
    pub attachments: Vec<String>,
}

/// Exactly what the other profile would get.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HandOffPreview {
    /// The first message of the new conversation.
    pub text: String,
    pub files: Vec<HandOffFile>,
    /// Names this content. A hand-off is refused if it has changed since.
    pub version: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HandOffFile {
    pub name: String,
    pub bytes: u64,
}

/// The conversation at the other end of a hand-off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HandOffEnd {
    pub profile: ProfileName,
    pub conversation: ConversationId,
    pub title: String,
}
