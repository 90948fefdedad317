//! A terminal's shell: which program it is, what its environment holds, and how it is ended.

use std::{ffi::OsString, path::Path, time::Duration};

use portable_pty::{Child, CommandBuilder, ExitStatus, SlavePty};
use stoa_hermes::{Logged, orphans};
use stoa_model::{Result, Sentence};
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::oneshot,
    time::timeout,
};

use super::{errors, sentences};
use crate::blocking;

/// How long programs have to save their work after the shell has gone.
const HANG_UP_GRACE: Duration = Duration::from_millis(500);
/// What a service's account has in place of a shell.
const REFUSING_SHELLS: [&str; 2] = ["nologin", "false"];
const LOCALE_VARIABLES: [&str; 3] = ["LC_ALL", "LC_CTYPE", "LANG"];

/// The command for the user's shell, with these variables and none of Stoa's own.
pub fn command(variables: Vec<(OsString, OsString)>) -> CommandBuilder {
    let program = program();
    let mut command = CommandBuilder::new(&program);
    command.env_clear();
    for (name, value) in variables {
        command.env(name, value);
    }
    command.env("SHELL", program);

    command.env("TERM", "xterm-256color");
    command.env("COLORTERM", "truecolor");
    let is_set = |name: &&str| command.get_env(name).is_some();
    // The screen reads UTF-8, which programs write only if the locale says so.
    if !LOCALE_VARIABLES.iter().any(is_set) {
        command.env("LANG", "C.UTF-8");
    }
    command
}

fn program() -> String {
    let own = CommandBuilder::new_default_prog().get_shell();
    if !REFUSING_SHELLS.iter().any(|name| own.ends_with(name)) {
        own
    } else if Path::new("/bin/bash").exists() {
        "/bin/bash".to_owned()
    } else {
        "/bin/sh".to_owned()
    }
}

/// A shell's process.
pub struct Shell {
    child: Box<dyn Child + Send + Sync>,
    /// The name by which all that it has started is found.
    marker: String,
    /// Closes once no program has the terminal open, and all their output has been read.
    output_read: oneshot::Receiver<()>,
}

impl Shell {
    pub fn start(
        mut command: CommandBuilder,
        terminal: &dyn SlavePty,
        output_read: oneshot::Receiver<()>,
    ) -> Result<Self> {
        let marker = orphans::new_name();
        let (variable, value) = orphans::variable_for(&marker);
        command.env(variable, value);
        let child = terminal.spawn_command(command);
        Ok(Self {
            child: child.map_err(not_started)?,
            marker,
            output_read,
        })
    }

    pub fn process_id(&self) -> Option<u32> {
        self.child.process_id()
    }

    /// Waits until it ends by itself, and says how it did. It can be cancelled without loss.
    pub async fn exit(&mut self) -> Sentence {
        let mut children = signal(SignalKind::child()).expect("the runtime takes signals");
        loop {
            match self.child.try_wait() {
                Ok(Some(status)) => return describe(&status),
                Ok(None) => children.recv().await,
                Err(error) => return not_started(error).into(),
            };
        }
    }

    /// Hangs up on it, as closing a window does. Then it kills all that is left of what it started.
    pub async fn end(self) {
        let mut child = self.child;
        let hang_up = move || {
            // The id of one that has been waited for may be another process's by now.
            if matches!(child.try_wait(), Ok(None)) {
                child.kill().or_log("a shell was not killed");
                child.wait().or_log("a shell's end was not seen");
            }
            Ok(())
        };
        blocking(hang_up).await.or_log("a shell was left running");
        // If the time runs out, a program has ignored the hang-up.
        timeout(HANG_UP_GRACE, self.output_read).await.ok();
        let kill_the_rest = move || {
            orphans::kill(&self.marker);
            Ok(())
        };
        let killed = blocking(kill_the_rest).await;
        killed.or_log("a terminal's programs were left running");
    }
}

/// The error for a shell, or for its terminal, that the system has refused.
pub fn not_started(cause: impl std::fmt::Display) -> stoa_model::Error {
    errors::shell_not_started(program(), cause)
}

fn describe(status: &ExitStatus) -> Sentence {
    match status.signal() {
        Some(signal) => sentences::shell_killed(signal),
        None => sentences::shell_exited(status.exit_code()),
    }
}
