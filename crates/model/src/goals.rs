//! A conversation's standing goal, which Hermes works toward turn after turn.

use serde::{Deserialize, Serialize};

use crate::{Cap, Spend};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Goal {
    pub text: String,
    pub status: GoalStatus,
    pub turns_used: u64,
    pub max_turns: u64,
    /// Why it is paused, or what the judge last said.
    pub reason: String,
    pub spend: Spend,
    /// Its own cap, or else the profile's for each goal.
    pub cap: Cap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum GoalStatus {
    /// A turn is going on, or is being judged.
    Working,
    /// It is active, and goes on after the conversation's next turn.
    Waiting,
    Paused,
    Done,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum GoalAction {
    /// Lets the present turn end, and begins no other.
    Pause,
    Resume,
    /// Stops the present turn, and drops the goal.
    Stop,
}
