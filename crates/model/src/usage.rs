//! What a profile has spent, and its logs.

use serde::{Deserialize, Serialize};

use crate::{ProfileFailure, ProfileName};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Spending {
    pub rows: Vec<Spent>,
    pub failures: Vec<ProfileFailure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Spent {
    pub profile: ProfileName,
    /// The day in UTC on which the sessions began, as `2026-01-31`.
    pub day: String,
    pub model: String,
    pub source: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cached_tokens: u64,
    /// The cost in US dollars. Null when Hermes did not know the price.
    pub cost: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LogTail {
    /// All of the profile's logs.
    pub names: Vec<String>,
    pub name: String,
    pub text: String,
}
