//! Runs a program such as `git` for a profile, with its environment and a time limit.

use std::{io, path::Path, process::Stdio, time::Duration};

use process_wrap::tokio::{ChildWrapper, CommandWrap, ProcessSession};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::unix::pipe,
    process::Command,
    time::timeout,
};

use crate::{Config, Runtime, Secrets, orphans};

/// How much of the end of a program's output is kept.
const MAX_OUTPUT_BYTES: usize = 8000;
/// How long a program has to remove its lock files before it is killed.
const GRACE: Duration = Duration::from_secs(2);
/// How long output is waited for after the end. What comes later is from a child that stays.
const DRAIN: Duration = Duration::from_millis(200);
/// The variables of a profile's `.env` that say who its commits are by.
const IDENTITY: [&str; 4] = [
    "GIT_AUTHOR_NAME",
    "GIT_AUTHOR_EMAIL",
    "GIT_COMMITTER_NAME",
    "GIT_COMMITTER_EMAIL",
];

/// A program that is ready to be given its arguments and run.
pub struct Program {
    pub command: Command,
    secrets: Secrets,
}

pub struct Finished {
    pub ending: Ending,
    /// The end of what it wrote to both streams, as plain text with the profile's keys hidden.
    pub output: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Succeeded,
    Failed,
    TimedOut,
}

impl Program {
    /// It gets the profile's environment, and none of Stoa's secrets.
    pub fn new(name: &str, directory: &Path, runtime: &Runtime, config: &Config) -> Self {
        let mut command = Command::new(name);
        command.current_dir(directory);
        command
            .env_clear()
            .envs(runtime.environment_for_programs(config));
        let (variable, value) = orphans::variable_for(&marker());
        command.env(variable, value);
        for name in IDENTITY {
            if let Some(value) = config.variable(name) {
                command.env(name, value);
            }
        }
        Self {
            command,
            secrets: Secrets::of(config),
        }
    }

    /// Runs it on this input. At the limit it is ended, with all that it has started.
    pub async fn run(self, input: &[u8], limit: Duration) -> io::Result<Finished> {
        let (mut child, mut stream) = spawn(self.command)?;
        let mut output = Vec::new();
        let ending = {
            let mut reading = std::pin::pin!(read_end(&mut stream, &mut output));
            let mut running = std::pin::pin!(finish(&mut *child, input, limit));
            tokio::select! {
                ending = &mut running => {
                    timeout(DRAIN, reading).await.ok();
                    ending?
                }
                () = &mut reading => running.await?,
            }
        };
        let output = crate::without_escapes(&String::from_utf8_lossy(&output));
        Ok(Finished {
            ending,
            output: self.secrets.hide(output.trim()),
        })
    }
}

/// Kills what is left of every program, and of their hooks. Blocks.
pub fn kill_all() {
    orphans::kill(&marker());
}

fn marker() -> String {
    format!("{}/programs", orphans::this_run())
}

/// Starts it with both of its output streams in one pipe. In a session of its own it has no
/// terminal, so a hook that asks a question fails at once and does not wait on Stoa's console.
fn spawn(mut command: Command) -> io::Result<(Box<dyn ChildWrapper>, pipe::Receiver)> {
    let (sender, receiver) = pipe::pipe()?;
    let output = sender.into_blocking_fd()?;
    command
        .stdin(Stdio::piped())
        .stdout(output.try_clone()?)
        .stderr(output)
        .kill_on_drop(true);
    let child = CommandWrap::from(command).wrap(ProcessSession).spawn()?;
    Ok((child.into_inner(), receiver))
}

async fn read_end(stream: &mut pipe::Receiver, output: &mut Vec<u8>) {
    while let Ok(1..) = stream.read_buf(output).await {
        output.drain(..output.len().saturating_sub(MAX_OUTPUT_BYTES));
        output.reserve(MAX_OUTPUT_BYTES);
    }
}

async fn finish(child: &mut dyn ChildWrapper, input: &[u8], limit: Duration) -> io::Result<Ending> {
    let work = async {
        if let Some(mut stdin) = child.stdin().take() {
            // A program that ends without reading says why in its output.
            stdin.write_all(input).await.ok();
        }
        child.wait().await
    };
    let Ok(status) = timeout(limit, work).await else {
        end_group(child).await;
        return Ok(Ending::TimedOut);
    };
    if status?.success() {
        return Ok(Ending::Succeeded);
    }
    Ok(Ending::Failed)
}

async fn end_group(child: &mut dyn ChildWrapper) {
    let Some(group) = child.id().and_then(|id| Pid::from_raw(id.cast_signed())) else {
        return;
    };
    for signal in [Signal::TERM, Signal::KILL] {
        // It fails only when the group has ended.
        kill_process_group(group, signal).ok();
        timeout(GRACE, child.wait()).await.ok();
    }
}

#[cfg(test)]
mod tests {
    use stoa_model::ProfileName;

    use super::*;
    use crate::Root;

    #[tokio::test]
    async fn a_program_that_never_ends_is_ended_and_only_its_last_words_are_kept() {
        let mut command = Command::new("sh");
        command.args(["-c", "yes & wait"]);
        let folder = tempfile::tempdir().unwrap();
        let root = Root::new(folder.path().to_owned());
        let home = root.resolve(&ProfileName::of_root()).unwrap();
        let secrets = Secrets::of(&Config::of_variables(&home));
        let program = Program { command, secrets };

        let finished = program.run(b"", Duration::from_millis(100)).await.unwrap();

        assert!(finished.ending == Ending::TimedOut);
        assert!(finished.output.len() <= MAX_OUTPUT_BYTES);
    }
}
