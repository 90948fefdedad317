//! Changes a session's goal. It is stored by the session's id, so none has to be open.

use stoa_model::Result;

use super::Worker;
use crate::protocol::extensions::{ClearGoal, PauseGoal, ResumeGoal, SetGoal};

impl Worker {
    /// Replaces any goal that the session has. No turn begins.
    pub async fn set_goal(&self, session: &str, text: &str) -> Result<()> {
        let set = SetGoal {
            stored_id: session.to_owned(),
            text: text.to_owned(),
        };
        self.call(set).await.map(drop)
    }

    pub async fn pause_goal(&self, session: &str, reason: &str) -> Result<()> {
        let pause = PauseGoal {
            stored_id: session.to_owned(),
            reason: reason.to_owned(),
        };
        self.call(pause).await.map(drop)
    }

    /// Makes the goal active, and returns the prompt that carries it on.
    pub async fn resume_goal(&self, session: &str) -> Result<Option<String>> {
        let stored_id = session.to_owned();
        Ok(self.call(ResumeGoal { stored_id }).await?.next_prompt)
    }

    pub async fn clear_goal(&self, session: &str) -> Result<()> {
        let stored_id = session.to_owned();
        self.call(ClearGoal { stored_id }).await.map(drop)
    }
}
