//! Profiles, and the state of the Hermes behind them.

use serde::{Deserialize, Serialize};

use crate::{Access, ProfileName};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProfileCard {
    pub name: ProfileName,
    /// What the person who asked may do in it.
    pub access: Access,
    /// The hue of the accent colour, in degrees of OKLCH.
    pub hue: u16,
    /// The default model. A profile without one gets the first-run page.
    pub model: Option<String>,
    pub cwd: Option<String>,
    /// Whether the agent's commands run on this machine, as Stoa's own user.
    pub local_terminal: bool,
    /// Why a chat cannot start here.
    pub problem: Option<String>,
    pub pending_writes: usize,
    /// How many asks, staged writes and reports of tasks the inbox holds for this profile.
    pub waiting: usize,
    /// How many of those are reports, which need no answer.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub reports: usize,
    /// How many items of its activity the person has not seen.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unread: usize,
    /// An id that stays the same when the profile is renamed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub identity: String,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum HermesState {
    Preparing { log: Vec<String> },
    Ready,
    Failed { message: String },
}

/// The Hermes that all profiles run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HermesInstall {
    pub version: String,
    /// Its launcher, or its Python.
    pub location: String,
    /// Whether Stoa installed it, having found none.
    pub private: bool,
    pub tested: bool,
    pub tested_versions: Vec<String>,
    pub switched_off: Vec<SwitchedOff>,
    /// Why it cannot run in the profile that was asked about.
    pub problem: Option<String>,
}

/// A feature that needs a name which this Hermes lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SwitchedOff {
    pub feature: String,
    pub missing: String,
}

/// Where Hermes' makers say how to install the current one.
pub const HERMES_INSTALL_GUIDE: &str =
    "https://hermes-agent.nousresearch.com/docs/getting-started/installation";

/// What every page needs to draw its frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Overview {
    pub profiles: Vec<ProfileCard>,
    pub hermes: HermesState,
    /// Whether Stoa runs its own copy of an old Hermes, having found none.
    #[serde(default)]
    pub private_hermes: bool,
    pub demo: bool,
    /// The name of the account that asked.
    pub person: String,
}

impl Overview {
    /// Whether it was the owner who asked.
    pub fn is_owners(&self) -> bool {
        self.person == crate::OWNER
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ProviderKind {
    Openrouter,
    Anthropic,
    Openai,
    /// Any OpenAI-compatible URL.
    Custom,
    /// The one of Hermes' list that [`ProviderSetup::provider`] names.
    Known,
}

impl ProviderKind {
    /// What a config calls it, if the kind alone says that.
    pub fn hermes_name(self) -> Option<&'static str> {
        match self {
            Self::Openrouter => Some("openrouter"),
            Self::Anthropic => Some("anthropic"),
            Self::Openai => Some("openai-api"),
            Self::Custom => Some("custom"),
            Self::Known => None,
        }
    }
}

/// A provider as the user entered it. Its `Debug` leaves the key out.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProviderSetup {
    pub kind: ProviderKind,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub provider: String,
    #[serde(default)]
    pub base_url: String,
    #[serde(default)]
    pub key: String,
    #[serde(default)]
    pub model: String,
}

impl ProviderSetup {
    /// What a config calls its provider.
    pub fn hermes_name(&self) -> &str {
        self.kind.hermes_name().unwrap_or(&self.provider)
    }
}

impl std::fmt::Debug for ProviderSetup {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("ProviderSetup")
            .field("kind", &self.kind)
            .finish_non_exhaustive()
    }
}
