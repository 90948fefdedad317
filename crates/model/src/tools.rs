//! MCP servers, plugins, and the messaging platforms of Hermes' gateway.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Switchable;

/// One or more MCP servers, as a person enters them. It may hold secrets.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct McpDraft {
    /// It may be blank if `source` names its servers.
    pub name: String,
    /// A command line, a URL, or the JSON from another program's settings.
    pub source: String,
    /// A line of `NAME=value` for each.
    pub variables: String,
    /// A line of `Name: value` for each.
    pub headers: String,
    pub oauth: bool,
}

/// A server in Hermes' catalogue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CatalogServer {
    pub name: String,
    pub about: String,
    /// The command that it runs, or its URL.
    pub target: String,
    /// Whether it must be cloned and built first, which only Hermes' terminal does.
    pub needs_build: bool,
    pub fields: Vec<VariableField>,
}

/// A variable of `.env` that Hermes asks for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct VariableField {
    pub name: String,
    pub label: String,
    pub about: String,
    pub secret: bool,
    pub required: bool,
    pub set: bool,
    /// Empty for a secret.
    pub value: String,
}

/// What a server offered when it was tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct McpTest {
    pub tools: Vec<String>,
    /// The same tools, each with whether the agent gets it.
    pub switches: Vec<Switchable>,
}

/// How the profile's worker stands with a server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct McpStatus {
    pub name: String,
    pub state: McpState,
    pub tools: usize,
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum McpState {
    Connecting,
    Connected,
    /// Hermes knows its tools, and connects when one is called.
    Ready,
    Failed,
    Off,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Extensions {
    /// For each toolset that is on and cannot work yet, the variables of which any would do.
    pub lacking_keys: BTreeMap<String, Vec<String>>,
    pub plugins: Vec<Switchable>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Platform {
    pub id: String,
    pub name: String,
    pub about: String,
    pub docs_url: Option<String>,
    pub on: bool,
    pub fields: Vec<VariableField>,
}

/// Who has asked to talk to the agent on a platform, and who may.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Pairing {
    pub waiting: Vec<PairedPerson>,
    pub paired: Vec<PairedPerson>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PairedPerson {
    pub platform: String,
    pub user_id: String,
    pub user_name: String,
    /// What approves a waiting person. Hermes 0.19 has none, and needs the code that they were sent.
    pub request: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum PairingChange {
    /// `code` is the person's code, or their `request`.
    Approve {
        platform: String,
        code: String,
    },
    Revoke {
        platform: String,
        user_id: String,
    },
}
