//! The agent's background processes, and the output of commands that are still running.

use stoa_model::{BackgroundProcess, Result};

use super::Worker;
use crate::{
    protocol::extensions::{ListProcesses, StopProcess},
    without_escapes,
};

impl Worker {
    /// The processes that these stored sessions have started, oldest first.
    pub async fn processes(&self, stored_ids: Vec<String>) -> Result<Vec<BackgroundProcess>> {
        let mut processes = self.call(ListProcesses { stored_ids }).await?;
        for process in &mut processes {
            process.output = without_escapes(&without_overwritten(&process.output));
        }
        Ok(processes)
    }

    /// Ends a process, and returns whether it is one of these sessions'.
    pub async fn stop_process(&self, stored_ids: Vec<String>, process: &str) -> Result<bool> {
        let stop = StopProcess {
            stored_ids,
            process_id: process.to_owned(),
        };
        Ok(self.call(stop).await?.found)
    }
}

/// Keeps the last state of each line that was written over, as a progress bar is.
pub(super) fn without_overwritten(output: &str) -> String {
    let last_states = output
        .lines()
        .map(|line| line.rsplit('\r').find(|state| !state.is_empty()));
    let lines: Vec<_> = last_states.map(Option::unwrap_or_default).collect();
    lines.join("\n")
}
