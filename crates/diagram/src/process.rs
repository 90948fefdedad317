//! Runs one child, and reads its reply or the cause of its death.

use std::{
    ffi::OsString,
    io,
    os::unix::process::ExitStatusExt,
    path::PathBuf,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use rustix::process::Signal;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::{Child, ChildStdin, Command},
    time::timeout,
};

use crate::{DrawError, Reply, Request};

const MAX_REPLY_BYTES: u64 = 4 << 20;

/// The command line of a program that calls [`crate::run_child`].
pub struct Program {
    pub path: PathBuf,
    pub args: Vec<OsString>,
}

impl Program {
    pub async fn run(&self, request: &Request, time_limit: Duration) -> Reply {
        let mut child = self
            .spawn()
            .map_err(|error| DrawError::CouldNotStart(error.to_string()))?;
        let reply = timeout(time_limit, exchange(&mut child, request)).await;
        // This waits too, so the child is gone before another takes its turn.
        // It can fail only for a child that has ended.
        child.kill().await.ok();
        reply.unwrap_or(Err(DrawError::TimedOut))
    }

    fn spawn(&self) -> io::Result<Child> {
        Command::new(&self.path)
            .args(&self.args)
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()
    }
}

async fn exchange(child: &mut Child, request: &Request) -> Reply {
    let stdin = child.stdin.take().expect("stdin is piped");
    let stdout = child.stdout.take().expect("stdout is piped");

    // This fails if the child has ended early, and then its status says why.
    send(stdin, request).await.ok();

    let mut output = Vec::new();
    let mut stdout = stdout.take(MAX_REPLY_BYTES);
    if stdout.read_to_end(&mut output).await.is_err() {
        return Err(DrawError::Crashed);
    }
    if stdout.limit() == 0 {
        return Err(DrawError::TooLarge);
    }

    let status = child.wait().await.map_err(|_| DrawError::Crashed)?;
    if !status.success() {
        return Err(cause_of_death(status));
    }
    serde_json::from_slice(&output).unwrap_or(Err(DrawError::Crashed))
}

/// Writes the request and closes the pipe.
async fn send(mut stdin: ChildStdin, request: &Request) -> io::Result<()> {
    let json = serde_json::to_vec(request)?;
    stdin.write_all(&json).await
}

fn cause_of_death(status: ExitStatus) -> DrawError {
    match status.signal().and_then(Signal::from_named_raw) {
        Some(Signal::XCPU) => DrawError::TooSlow,
        // Rust aborts when an allocation fails or the stack overflows.
        Some(Signal::ABORT) => DrawError::TooLarge,
        _ => DrawError::Crashed,
    }
}
