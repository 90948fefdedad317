//! The other ways to a conversation: the OpenAI-compatible API, Telegram, and Hermes' own
//! gateway.

use serde::{Deserialize, Serialize};

use crate::{ConversationId, ProfileName, Timestamp};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    #[default]
    Web,
    Api,
    Telegram,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ApiKey {
    pub id: i64,
    pub name: String,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Gateway {
    pub running: bool,
    /// Whether the default profile's gateway serves this one.
    pub shared: bool,
    /// Whether one gateway serves every profile, as from Hermes 0.21 on, so that each can be taken
    /// off it.
    #[serde(default)]
    pub one_per_host: bool,
    /// Why it last stopped, if it said.
    pub exit_reason: Option<String>,
    /// Each platform with its state. Empty unless the gateway is running.
    pub platforms: Vec<(String, String)>,
}

/// A Telegram chat, or one topic of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Place {
    pub chat_id: i64,
    pub thread_id: Option<i32>,
}

impl Place {
    /// The name under which a conversation is bound to it.
    pub fn binding(self) -> String {
        format!(
            "telegram:{}:{}",
            self.chat_id,
            self.thread_id.unwrap_or_default()
        )
    }

    /// The place that a binding names. It is the reverse of [`Self::binding`].
    pub fn of_binding(binding: &str) -> Option<Self> {
        let (chat, thread) = binding.strip_prefix("telegram:")?.split_once(':')?;
        Some(Self {
            chat_id: chat.parse().ok()?,
            thread_id: thread.parse().ok().filter(|thread| *thread != 0),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Route {
    #[serde(flatten)]
    pub place: Place,
    /// The name of the profile that answers, even if that profile has gone.
    pub profile: String,
    /// Why it cannot match or be answered.
    pub warning: Option<String>,
    /// Whether its profile has been deleted, so that nobody answers. A new one of that name does
    /// not inherit the route.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_dead: bool,
}

/// Finds the route of a place. A topic's own route wins over its chat's. `None` when nothing routes
/// it, and `default` answers.
pub fn route_for(routes: &[Route], place: Place) -> Option<&Route> {
    let route_of = |place: Place| routes.iter().find(|route| route.place == place);
    let chat = Place {
        thread_id: None,
        ..place
    };
    route_of(place).or_else(|| route_of(chat))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SeenPlace {
    #[serde(flatten)]
    pub place: Place,
    pub title: String,
    pub has_topics: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum BotState {
    #[default]
    Off,
    Connecting,
    Polling {
        name: String,
    },
    Problem {
        message: String,
        /// Whether the problem is a webhook, which [`TelegramChange::RemoveWebhook`] mends.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        has_webhook: bool,
    },
}

/// Something of the agent's that a chat did not get.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Undelivered {
    #[serde(flatten)]
    pub place: Place,
    pub at: Timestamp,
    pub profile: ProfileName,
    pub conversation: Option<ConversationId>,
    pub cause: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Telegram {
    pub state: BotState,
    pub has_token: bool,
    /// Whether `STOA_TELEGRAM_TOKEN` is set, which wins over the page.
    pub token_is_fixed: bool,
    /// Each user's id, and whether it comes from `STOA_TELEGRAM_ALLOWED_USERS`.
    pub allowed: Vec<(u64, bool)>,
    pub footer: bool,
    pub routes: Vec<Route>,
    pub seen: Vec<SeenPlace>,
    /// Topics that Hermes' own gateway has bound. They are left to it.
    pub hermes_bindings: Vec<(Place, ProfileName, ConversationId)>,
    /// The latest, newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undelivered: Vec<Undelivered>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum TelegramChange {
    /// Sets the bot's token. Null turns the channel off.
    Token(Option<String>),
    Allow(u64),
    Disallow(u64),
    Footer(bool),
    RemoveRoute(Place),
    /// Takes the bot from the program that gets its messages by a webhook.
    RemoveWebhook,
    ClearUndelivered,
}

/// Prints the type's name alone, since the content may be the token.
impl std::fmt::Debug for TelegramChange {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("TelegramChange")
    }
}
