//! Ends what a crashed worker, or a crashed Stoa, leaves running.
//!
//! A terminal command has a process group of its own, so it is found by a variable that it
//! inherits.

use std::{fs, sync::LazyLock};

use rustix::{
    io::Errno,
    process::{Pid, Signal, getpid, kill_process},
};
use tokio::process::Command;

const VARIABLE: &str = "STOA_WORKER";

static RUN: LazyLock<String> = LazyLock::new(|| format!("{}-{}", std::process::id(), crate::now()));

/// Names this run of Stoa, for [`kill`] in the next one.
pub fn this_run() -> &'static str {
    &RUN
}

/// Marks a worker and all that it will start. Returns the worker's name for [`kill`].
pub(super) fn mark(command: &mut Command) -> String {
    let name = new_name();
    let (variable, value) = variable_for(&name);
    command.env(variable, value);
    name
}

/// A name within this run, for a process and all that it will start.
pub fn new_name() -> String {
    format!("{}/{}", this_run(), crate::now())
}

/// The variable, with its value, by which [`kill`] finds the processes of this name.
pub fn variable_for(name: &str) -> (&'static str, String) {
    (VARIABLE, format!("{name}/"))
}

/// Kills every process of a run, or of one name. Does nothing where there is no `/proc`.
pub fn kill(name: &str) {
    let marker = format!("{VARIABLE}={name}/");
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let Some(pid) = pid_of(&process) else {
            continue;
        };
        if pid == getpid() || !is_marked(&process, &marker) {
            continue;
        }
        match kill_process(pid, Signal::KILL) {
            // `SRCH` means that it has ended by itself.
            Ok(()) | Err(Errno::SRCH) => {}
            Err(error) => tracing::warn!(?pid, "a worker's command was left running: {error}"),
        }
    }
}

fn pid_of(process: &fs::DirEntry) -> Option<Pid> {
    let number = process.file_name().to_str()?.parse().ok()?;
    Pid::from_raw(number)
}

fn is_marked(process: &fs::DirEntry, marker: &str) -> bool {
    let environment = fs::read(process.path().join("environ")).unwrap_or_default();
    let mut variables = environment.split(|byte| *byte == 0);
    variables.any(|variable| variable.starts_with(marker.as_bytes()))
}
