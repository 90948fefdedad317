//! A session's background tasks and subagents.

use stoa_model::Result;

use super::{Session, errors};
use crate::protocol::{extensions as own, methods};

/// How the id of a background task begins, and that of no subagent.
const BACKGROUND_PREFIX: &str = "bg_";

impl Session {
    /// Starts a background task, and returns its id.
    pub async fn start_background(&self, text: &str) -> Result<String> {
        Ok(self
            .worker
            .call(own::StartTask {
                session_id: self.id(),
                text: text.to_owned(),
            })
            .await?
            .task_id)
    }

    /// Stops a background task or a subagent.
    pub async fn stop_task(&self, task: &str) -> Result<()> {
        let subagent = methods::InterruptSubagent {
            session_id: self.id(),
            subagent_id: task.to_owned(),
        };
        let found = self
            .worker
            .call(own::StopTask {
                task_id: task.to_owned(),
            })
            .await?
            .found
            || self.worker.call(subagent).await?.found;
        if !found {
            return Err(errors::task_ended());
        }
        Ok(())
    }

    /// Whether a running task can be given a message. A subagent can from Hermes 0.21 on.
    pub fn can_steer_task(&self, task: &str) -> bool {
        task.starts_with(BACKGROUND_PREFIX) || self.worker.declares_protocol()
    }

    /// Gives a task a message, which it reads after its next tool call.
    pub async fn steer_task(&self, task: &str, text: &str) -> Result<()> {
        let was_taken = if task.starts_with(BACKGROUND_PREFIX) {
            let steer = own::SteerTask {
                task_id: task.to_owned(),
                text: text.to_owned(),
            };
            self.worker.call(steer).await?.found
        } else {
            let steer = methods::SteerSubagent {
                session_id: self.id(),
                subagent_id: task.to_owned(),
                text: text.to_owned(),
            };
            self.worker.call(steer).await?.status == "queued"
        };
        if !was_taken {
            return Err(errors::task_ended());
        }
        Ok(())
    }
}
