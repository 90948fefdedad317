//! Ends what a crashed worker, or a crashed Stoa, leaves running.
//!
//! A terminal command has a process group of its own, so it is found by a variable that it inherits.

use std::{fs, sync::LazyLock};

use rustix::process::{Pid, Signal, getpid, kill_process};
use tokio::process::Command;

const VARIABLE: &str = "STOA_WORKER";

static RUN: LazyLock<String> = LazyLock::new(|| format!("{}-{}", std::process::id(), crate::now()));

/// Names this run of Stoa, for [`kill`] in the next one.
pub fn this_run() -> &'static str {
    &RUN
}

/// Returns the worker's own name for [`kill`].
pub(super) fn mark(command: &mut Command) -> String {
    let name = format!("{}/{}", this_run(), crate::now());
    command.env(VARIABLE, format!("{name}/"));
    name
}

/// All that belongs to a run or to one worker. Does nothing where there is no `/proc`.
pub fn kill(name: &str) {
    let marker = format!("{VARIABLE}={name}/");
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let pid = process
            .file_name()
            .to_str()
            .and_then(|name| Pid::from_raw(name.parse().ok()?));
        let Some(pid) = pid.filter(|pid| *pid != getpid()) else {
            continue;
        };
        let environment = fs::read(process.path().join("environ")).unwrap_or_default();
        if environment
            .split(|byte| *byte == 0)
            .any(|variable| variable.starts_with(marker.as_bytes()))
        {
            kill_process(pid, Signal::KILL).ok();
        }
    }
}
