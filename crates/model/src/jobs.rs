//! Scheduled jobs. Their times are text, in the profile's own time zone.

use serde::{Deserialize, Serialize};

use crate::{ConversationId, Spend, Timestamp, WorkOutcome};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Schedule {
    pub jobs: Vec<ScheduledJob>,
    /// Whether a gateway is running that would fire them.
    pub gateway: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ScheduledJob {
    pub id: String,
    pub name: String,
    pub prompt: String,
    /// The schedule, as it would be typed.
    pub schedule: String,
    pub timing: Timing,
    pub paused: bool,
    /// Whether it has had its last run, as a one-time job has after its only one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub finished: bool,
    /// Whether a run that was begun from Stoa is still going on.
    #[serde(default)]
    pub running: bool,
    pub last_run: Option<String>,
    pub last_error: Option<String>,
    #[serde(flatten)]
    pub options: JobOptions,
}

/// How a job runs. In a draft, a field that is left out stays as it is, and an empty one is cleared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct JobOptions {
    /// Where its result goes besides the inbox: [`Self::HERE`], [`Self::PUSH`], or a platform.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deliver: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skills: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The provider of `model`, if that is not the profile's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workdir: Option<String>,
}

impl JobOptions {
    pub const HERE: &str = "local";
    pub const PUSH: &str = "push";
}

/// One run of a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct JobRun {
    pub at: Timestamp,
    /// Null while it is going on.
    pub outcome: Option<WorkOutcome>,
    /// The start of its result, or why it has none.
    pub result: String,
    /// Null if it never reached the agent, as a job that is only a script does not.
    pub conversation: Option<ConversationId>,
    pub spend: Option<Spend>,
}

/// What the form of a job offers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct JobChoices {
    pub platforms: Vec<JobPlatform>,
    pub blueprints: Vec<Blueprint>,
}

/// A messaging platform that the profile is connected to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct JobPlatform {
    pub id: String,
    pub name: String,
    /// Whether it has a home channel, without which Hermes has nowhere to deliver.
    pub ready: bool,
}

/// One of Hermes' ready-made jobs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Blueprint {
    pub key: String,
    pub title: String,
    pub description: String,
    pub fields: Vec<BlueprintField>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BlueprintField {
    pub name: String,
    pub label: String,
    pub is_time: bool,
    pub default: String,
    /// Empty if it takes any text.
    pub options: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Timing {
    pub words: String,
    pub next_runs: Vec<String>,
    pub zone: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct JobDraft {
    /// The job to change. Null for a new job.
    pub id: Option<String>,
    #[serde(default)]
    pub name: String,
    pub prompt: String,
    pub schedule: String,
    #[serde(flatten)]
    pub options: JobOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum JobAction {
    Pause,
    Resume,
    Run,
    Delete,
}
