//! Ends what a crashed worker leaves running.
//!
//! A terminal command has a process group of its own, so it is found by a variable that it inherits.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};
use tokio::process::Command;

const VARIABLE: &str = "STOA_WORKER";

pub fn mark(command: &mut Command) -> String {
    let value = format!("{}-{}", std::process::id(), crate::now());
    command.env(VARIABLE, &value);
    format!("{VARIABLE}={value}")
}

/// Does nothing where there is no `/proc`.
pub fn kill(marker: &str) {
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let Some(pid) = process.file_name().to_str().and_then(|name| Pid::from_raw(name.parse().ok()?)) else {
            continue;
        };
        let environment = fs::read(process.path().join("environ")).unwrap_or_default();
        if environment.split(|byte| *byte == 0).any(|variable| variable == marker.as_bytes()) {
            kill_process(pid, Signal::KILL).ok();
        }
    }
}
