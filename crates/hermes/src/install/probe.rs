//! Runs a Python or a launcher for a moment, to ask it one thing.

use std::{process::Stdio, time::Duration};

use tokio::{process::Command, time::timeout};

use crate::last_line;

/// How long a probe may take. A launcher first mends an update that was cut short.
const TIMEOUT: Duration = Duration::from_secs(120);

pub enum ProbeError {
    TimedOut,
    /// It could not be started, or it ended with this error.
    Failed(String),
}

/// Runs a command, and returns the last line that it printed.
pub async fn run(command: &mut Command) -> Result<String, ProbeError> {
    let running = command.stdin(Stdio::null()).kill_on_drop(true).output();
    let Ok(output) = timeout(TIMEOUT, running).await else {
        return Err(ProbeError::TimedOut);
    };
    let output = output.map_err(|error| ProbeError::Failed(error.to_string()))?;
    if !output.status.success() {
        let cause = last_line(&output.stderr).unwrap_or_else(|| output.status.to_string());
        return Err(ProbeError::Failed(cause));
    }
    Ok(last_line(&output.stdout).unwrap_or_default())
}
