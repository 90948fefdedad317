//! Looking after profiles, and one profile's settings.
//!
//! Nothing that goes to a page here holds a key.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{AuxiliaryModel, FileDiff, McpDraft, ProfileCard, ProviderSetup, SpeechDirection};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProfileDetails {
    pub card: ProfileCard,
    pub home: String,
    /// How many conversations it has. Null when they cannot be counted, as with a damaged database.
    pub conversations: Option<usize>,
    pub skills: usize,
    pub worker: WorkerState,
    /// The memory that the worker and its children use.
    pub worker_bytes: Option<u64>,
    pub gateway: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum WorkerState {
    Stopped,
    Idle,
    Working,
}

/// What a new profile can take from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ProfilePart {
    Config,
    Keys,
    Skills,
    Memory,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProfileSettings {
    /// The version of `config.yaml` and `.env` together.
    pub version: String,
    /// `config.yaml`, with a placeholder for each secret.
    pub text: String,
    /// Why it cannot be read. There are no forms then.
    pub problem: Option<String>,
    pub forms: Option<Forms>,
    pub keys: Vec<Key>,
    pub can_restore: bool,
    /// Whether the files were changed after the last save, so that a restore would undo that too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub edited_since_save: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Forms {
    /// The settings by dotted name, with Hermes' default where the profile has none.
    pub values: BTreeMap<String, Value>,
    /// The model's context length, if it is known without asking the provider.
    pub window: Option<u64>,
    /// Each personality's name, with its prompt.
    pub personalities: Vec<(String, String)>,
    /// Whether a chosen personality takes the place of `agent.system_prompt`. In Hermes 0.19 it is
    /// copied there.
    #[serde(default)]
    pub personality_overrides_prompt: bool,
    #[serde(default)]
    pub pruning: Option<Pruning>,
    #[serde(default)]
    pub compression: CompressionRule,
    pub toolsets: Vec<Switchable>,
    pub servers: Vec<Switchable>,
    /// The names of the servers that are signed in to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub oauth_servers: Vec<String>,
    /// The fallback chain, each entry as the config has it, with `provider` and `model` at least.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fallbacks: Vec<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub auxiliary: Vec<AuxiliaryModel>,
}

/// The rule by which Hermes deletes old conversations, as it does by default from 0.21 on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Pruning {
    pub days: u64,
    pub spares_pinned: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Switchable {
    pub id: String,
    pub label: String,
    pub about: String,
    pub on: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Key {
    pub name: String,
    pub set: bool,
    /// Whether `config.yaml` refers to it although it is not set.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needed: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum SettingsEdit {
    Values(Vec<SettingChange>),
    /// The whole of `config.yaml`.
    Text(String),
    /// Sets a variable of `.env`. A null value removes it.
    Key {
        name: String,
        value: Option<String>,
    },
    /// Values and variables, saved together.
    Several {
        values: Vec<SettingChange>,
        keys: BTreeMap<String, Option<String>>,
    },
    Provider(ProviderSetup),
    /// Adds MCP servers. The secrets among their variables and headers go to `.env`.
    McpServer(McpDraft),
    /// Adds a server from Hermes' catalogue, with a value for each of its fields.
    CatalogServer {
        name: String,
        values: BTreeMap<String, String>,
    },
    /// Switches tools of one MCP server.
    McpTools {
        server: String,
        tools: BTreeMap<String, bool>,
    },
    Plugin {
        id: String,
        on: bool,
    },
    /// Chooses a speech service, or with null none. `values` has the fields that were edited.
    Speech {
        direction: SpeechDirection,
        service: Option<String>,
        #[serde(default)]
        values: BTreeMap<String, String>,
    },
    /// Puts the files back as they were before the last save.
    Restore,
}

/// Prints the type's name alone, since the content may be a key.
impl std::fmt::Debug for SettingsEdit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("SettingsEdit")
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SettingChange {
    pub path: Vec<String>,
    /// The new value. Null removes the setting, so that Hermes' default applies.
    pub value: Value,
}

impl SettingChange {
    pub fn new(dotted: &str, value: impl Into<Value>) -> Self {
        Self {
            path: dotted.split('.').map(str::to_owned).collect(),
            value: value.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SettingsPreview {
    /// The version that the preview is against. A save that carries it is refused if another
    /// program has written since.
    pub version: String,
    pub files: Vec<FileDiff>,
}

/// What the installed Hermes adds to the threshold of compression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CompressionRule {
    /// Whether the floor of 64,000 tokens gives way to 85% of a small window, as from 0.21 on.
    pub floor_gives_way: bool,
    /// `compression.threshold_tokens`, which is set by default in 0.21.
    pub most_tokens: Option<u64>,
}

/// The prompt size at which Hermes really compresses, which is often not `threshold` of the window.
pub fn compression_point(
    window: u64,
    threshold: f64,
    reply_tokens: u64,
    rule: CompressionRule,
) -> u64 {
    let threshold = if window < 512_000 {
        threshold.max(0.75)
    } else {
        threshold
    };
    let usable = if reply_tokens < window {
        window - reply_tokens
    } else {
        window
    };
    let nearly_full = (usable as f64 * 0.85) as u64;
    let floor = if rule.floor_gives_way {
        nearly_full.min(64_000)
    } else {
        64_000
    };
    let point = ((usable as f64 * threshold) as u64).max(floor);
    let point = if point >= usable { nearly_full } else { point };
    point.min(rule.most_tokens.unwrap_or(u64::MAX))
}
