//! A search and its hits.

use serde::{Deserialize, Serialize};

use crate::{ConversationId, MessageId, ProfileFailure, ProfileName, Role, Timestamp};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SearchFilter {
    pub source: Option<String>,
    pub role: Option<Role>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Hit {
    pub profile: ProfileName,
    pub conversation: ConversationId,
    /// The message that matches. Null when it is the title that does.
    pub message: Option<MessageId>,
    /// The words around the match, as plain text.
    pub snippet: String,
    /// The byte ranges of `snippet` that match.
    pub marks: Vec<(usize, usize)>,
    pub title: String,
    pub source: String,
    pub role: Option<Role>,
    pub at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Hits {
    pub hits: Vec<Hit>,
    /// Whether older hits were left out.
    pub more: bool,
    pub failures: Vec<ProfileFailure>,
}
