//! Scheduled jobs. Their times are text, in the profile's own time zone.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    pub jobs: Vec<ScheduledJob>,
    /// Whether a gateway is running that would fire them.
    pub gateway: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub words: String,
    pub next_runs: Vec<String>,
    pub zone: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JobDraft {
    /// The job to change. Null for a new job.
    pub id: Option<String>,
    #[serde(default)]
    pub name: String,
    pub prompt: String,
    pub schedule: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobAction {
    Pause,
    Resume,
    Run,
    Delete,
}
