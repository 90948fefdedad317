//! Web Push: a person's browsers, and what they want to be told.

use serde::{Deserialize, Serialize};

use crate::ProfileName;

/// What a browser's `PushSubscription.toJSON()` gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PushSubscription {
    pub endpoint: String,
    pub keys: PushKeys,
}

/// Both are in base64url.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PushKeys {
    pub p256dh: String,
    pub auth: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PushSetup {
    /// The VAPID key to subscribe with, in base64url.
    pub public_key: String,
    /// Those of the person's own browsers.
    pub endpoints: Vec<String>,
    pub preferences: PushPreferences,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PushPreferences {
    /// Whether a notification holds names, results and commands, which a lock screen may show.
    pub shows_text: bool,
    pub quiet_hours: Option<QuietHours>,
    /// A profile that is left out keeps its topics.
    #[serde(default)]
    pub profiles: Vec<ProfileTopics>,
}

/// Nothing is pushed from one time of day until another, each written as `22:00`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct QuietHours {
    pub from: String,
    pub until: String,
    /// An IANA time zone. Empty for UTC.
    #[serde(default)]
    pub zone: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProfileTopics {
    pub profile: ProfileName,
    pub topics: Vec<PushTopic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum PushTopic {
    /// An approval or a question is waiting.
    Asks,
    /// Something has failed, expired, paused or been interrupted.
    Problems,
    /// A turn on the web, a goal or a background task has finished.
    Finished,
    /// A job that delivers by push has a result.
    Jobs,
    /// A turn has finished on a channel that shows the reply itself, such as Telegram.
    Elsewhere,
}

impl PushTopic {
    /// What a person gets in a profile until they choose.
    pub const USUAL: [Self; 4] = [Self::Asks, Self::Problems, Self::Finished, Self::Jobs];
}
