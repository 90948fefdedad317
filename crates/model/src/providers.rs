//! The providers that Hermes knows, and signing in to one or to an MCP server.

use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// A provider from Hermes' own list, or one that the profile's config defines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct KnownProvider {
    pub id: String,
    pub name: String,
    pub about: String,
    /// The variable of `.env` that holds its key, if it takes one.
    pub key_variable: Option<String>,
    pub has_key: bool,
    /// Where to get a key.
    pub key_url: Option<String>,
    /// Whether each customer has an address of their own.
    pub needs_address: bool,
    pub signs_in: bool,
    pub account: Option<ProviderAccount>,
}

/// A stored sign-in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProviderAccount {
    /// When its present token ends.
    pub expires_at: Option<Timestamp>,
    /// Whether Hermes gets the next token by itself.
    pub renews: bool,
    /// Whether it is that of `default`, which Hermes lends to a profile that has none.
    pub inherited: bool,
}

/// What Hermes knows of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ModelFacts {
    pub context: Option<u64>,
    /// The dollars for a million tokens in, and for a million out.
    pub prices: Option<(f64, f64)>,
}

/// The model for one of Hermes' side tasks, such as giving a title.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AuxiliaryModel {
    pub task: String,
    /// `auto` leaves the choice to Hermes.
    pub provider: String,
    pub model: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum SignInTarget {
    Provider(String),
    McpServer(String),
}

/// A sign-in that is going on, or the last one to end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SignIn {
    pub to: SignInTarget,
    pub state: SignInState,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum SignInState {
    /// Hermes is working, and there is nothing for the person to do.
    Working,
    /// The person opens `url`, and enters `code` there. With no code, they paste what it gives them.
    Waiting {
        url: String,
        code: Option<String>,
    },
    Done,
    Failed(String),
}
