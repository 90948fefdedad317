//! A conversation's goal, which Hermes keeps as JSON under the id of its latest session.

use serde_json::Value;
use stoa_model::Timestamp;

use super::{Lineage, Read, Reader};
use crate::text_of;

#[derive(Clone, Debug, PartialEq)]
pub struct StoredGoal {
    pub text: String,
    pub state: GoalState,
    /// It tells this goal from a later one.
    pub created_at: Timestamp,
    /// Whether it waits for a process or a subagent, whose report will carry it on.
    pub waits_for_work: bool,
    pub turns_used: u64,
    pub max_turns: u64,
    /// Why it is paused or what it waits for, or else what the judge last said.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GoalState {
    Active,
    Paused,
    Done,
}

impl StoredGoal {
    /// The reason that Hermes' own programs give for a pause that a person asked for.
    pub const PAUSED_BY_USER: &str = "user-paused";
}

impl Reader<'_> {
    /// `None` if it has none, or that was cleared.
    pub fn goal(&self, lineage: &Lineage) -> Read<Option<StoredGoal>> {
        if !self.open.tables.contains("state_meta") {
            return Ok(None);
        }
        let query = "SELECT value FROM state_meta WHERE key = 'goal:' || ?";
        let json = self.column(query, [lineage.tip()])?.pop();
        let goal: Value = serde_json::from_str(&json.unwrap_or_default()).unwrap_or_default();
        let state = match goal["status"].as_str() {
            Some("active") => GoalState::Active,
            Some("paused") => GoalState::Paused,
            Some("done") => GoalState::Done,
            _ => return Ok(None),
        };
        let reasons = ["paused_reason", "waiting_reason", "last_reason"];
        let reason = reasons.iter().find_map(|field| goal[field].as_str());
        Ok(Some(StoredGoal {
            text: text_of(&goal["goal"]),
            state,
            created_at: goal["created_at"].as_f64().unwrap_or_default(),
            waits_for_work: !goal["waiting_on_pid"].is_null()
                || !goal["waiting_on_session"].is_null()
                || goal["waiting_on_delegations"].as_u64() > Some(0),
            turns_used: goal["turns_used"].as_u64().unwrap_or_default(),
            max_turns: goal["max_turns"].as_u64().unwrap_or_default(),
            reason: reason.unwrap_or_default().to_owned(),
        }))
    }
}
