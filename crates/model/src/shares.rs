//! Share links: snapshots of conversations that open with no sign-in.

use serde::{Deserialize, Serialize};

use crate::{ConversationId, Timestamp};

/// What a snapshot holds besides the messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ShareContent {
    /// Tool calls, with their output.
    pub tools: bool,
    pub reasoning: bool,
}

/// Exactly what a link would show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SharePreview {
    pub title: String,
    /// The messages, as safe HTML.
    pub html: String,
    /// A link that is made with this is refused if it would show anything else.
    pub version: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Share {
    pub id: i64,
    pub conversation: ConversationId,
    pub title: String,
    /// Its address, without Stoa's base path.
    pub path: String,
    pub content: ShareContent,
    pub made_by: String,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
}
