//! A worker that is a child process, with one frame a line on its standard input and output.

use std::{io, process::Stdio, time::Duration};

use stoa_model::ProfileName;
use tokio::{
    io::{AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
    sync::{mpsc, watch},
    time::timeout,
};

use super::{Connection, Received, Transport, error_stream::ErrorStream, lines, orphans};
use crate::{Secrets, protocol::Frame};

/// A child that outlives the worker can hold its pipes open.
const LAST_OUTPUT: Duration = Duration::from_millis(500);

#[derive(Clone)]
struct Process {
    id: Option<u32>,
    /// `None` closes the input, which asks the worker to exit.
    input: mpsc::UnboundedSender<Option<String>>,
    /// Why Stoa is killing it, once it is.
    killed: watch::Sender<Option<String>>,
    /// By which all that it has started is found.
    marker: String,
}

pub fn start(
    mut command: Command,
    profile: ProfileName,
    secrets: Secrets,
) -> io::Result<Connection> {
    let marker = orphans::mark(&mut command);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0);
    let mut child = command.spawn()?;
    let (input, lines) = mpsc::unbounded_channel();
    let (output, received) = mpsc::unbounded_channel();
    let process = Process {
        id: child.id(),
        input,
        killed: watch::Sender::new(None),
        marker,
    };
    tokio::spawn(write_lines(
        child.stdin.take().expect("stdin is piped"),
        lines,
    ));
    tokio::spawn(
        process
            .clone()
            .supervise(child, ErrorStream::new(profile, secrets), output),
    );
    Ok((Box::new(process), received))
}

impl Transport for Process {
    fn send(&self, frame: &Frame) {
        let line = serde_json::to_string(frame).expect("a frame is plain JSON") + "\n";
        self.input.send(Some(line)).ok();
    }

    fn close(&self) {
        self.input.send(None).ok();
    }

    fn abort(&self, reason: &str) {
        self.killed.send_modify(|first| {
            first.get_or_insert_with(|| reason.to_owned());
        });
    }

    fn end_commands(&self) {
        orphans::kill(&self.marker);
    }

    fn process_id(&self) -> Option<u32> {
        self.id
    }
}

impl Process {
    async fn supervise(
        self,
        mut child: Child,
        mut errors: ErrorStream,
        output: mpsc::UnboundedSender<Received>,
    ) {
        let frames = self.read_frames(child.stdout.take().expect("stdout is piped"), &output);
        let stderr = child.stderr.take().expect("stderr is piped");
        let how = {
            let mut readers = std::pin::pin!(async { tokio::join!(frames, errors.read(stderr)) });
            let mut exit = std::pin::pin!(self.wait(&mut child));
            tokio::select! {
                how = &mut exit => {
                    timeout(LAST_OUTPUT, readers).await.ok();
                    how
                }
                _ = &mut readers => exit.await,
            }
        };
        self.close();
        let crash = || format!("the Hermes worker stopped ({how}).{}", errors.explanation());
        output
            .send(Received::Closed(
                errors.refusal().map_or_else(crash, str::to_owned),
            ))
            .ok();
    }

    /// Waits for the process to end, and says how it did.
    async fn wait(&self, child: &mut Child) -> String {
        let mut killed = self.killed.subscribe();
        let status = tokio::select! {
            status = child.wait() => status,
            () = async { drop(killed.wait_for(Option::is_some).await) } => {
                child.start_kill().ok();
                child.wait().await
            }
        };
        if !status.as_ref().is_ok_and(|status| status.success()) {
            let this = self.clone();
            tokio::task::spawn_blocking(move || this.end_commands())
                .await
                .ok();
        }
        let how = status.map_or_else(|error| error.to_string(), |status| status.to_string());
        self.killed.borrow().clone().unwrap_or(how)
    }

    async fn read_frames(&self, stdout: ChildStdout, output: &mpsc::UnboundedSender<Received>) {
        let mut stdout = BufReader::new(stdout);
        while let Some(frame) = lines::next(&mut stdout).await {
            // Something may be waiting for it, and would wait for ever.
            let Ok(frame) = frame else {
                return self.abort(&format!(
                    "it sent a message of over {} MB",
                    lines::MAX_FRAME_BYTES >> 20
                ));
            };
            output.send(Received::Frame(frame)).ok();
        }
    }
}

async fn write_lines(mut input: ChildStdin, mut lines: mpsc::UnboundedReceiver<Option<String>>) {
    while let Some(Some(line)) = lines.recv().await {
        if input.write_all(line.as_bytes()).await.is_err() {
            break;
        }
    }
}
