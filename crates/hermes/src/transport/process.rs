//! A worker that is a child process, with one frame a line on its standard input and output.

use std::{io, process::Stdio, time::Duration};

use stoa_i18n::phrase;
use stoa_model::ProfileName;
use tokio::{
    io::{AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
    sync::{mpsc, watch},
    time::timeout,
};

use super::{Connection, Received, Transport, error_stream::ErrorStream, lines, orphans};
use crate::{Logged, Secrets, protocol::Frame};

/// How long output is still read after the worker has ended. A child that outlives the worker can
/// hold its pipes open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(500);

/// What is queued for the worker's standard input.
enum Input {
    Line(String),
    /// Closes the input, which asks the worker to exit.
    Close,
}

#[derive(Clone)]
struct Process {
    id: Option<u32>,
    input: mpsc::UnboundedSender<Input>,
    /// Why Stoa is killing it, once it is.
    killed: watch::Sender<Option<String>>,
    /// The name by which all that the worker has started is found.
    marker: String,
}

/// Starts the worker, and the tasks that write to it and read from it.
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
    let stdin = child.stdin.take().expect("stdin is piped");
    tokio::spawn(write_lines(stdin, lines));
    let errors = ErrorStream::new(profile, secrets);
    tokio::spawn(process.clone().supervise(child, errors, output));
    Ok((Box::new(process), received))
}

impl Transport for Process {
    fn send(&self, frame: &Frame) {
        let line = serde_json::to_string(frame).expect("a frame is plain JSON") + "\n";
        // The writer is gone only once the worker is, which `Received::Closed` reports.
        self.input.send(Input::Line(line)).ok();
    }

    fn close(&self) {
        // If the writer is gone, the input is closed already.
        self.input.send(Input::Close).ok();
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
    /// Reads the worker's output until it ends, and then reports how it did.
    async fn supervise(
        self,
        mut child: Child,
        mut errors: ErrorStream,
        output: mpsc::UnboundedSender<Received>,
    ) {
        let stdout = child.stdout.take().expect("stdout is piped");
        let frames = self.read_frames(stdout, &output);
        let stderr = child.stderr.take().expect("stderr is piped");
        let how = {
            let mut readers = std::pin::pin!(async { tokio::join!(frames, errors.read(stderr)) });
            let mut exit = std::pin::pin!(self.wait(&mut child));
            tokio::select! {
                how = &mut exit => {
                    // What comes after the timeout is from a child of the worker.
                    timeout(DRAIN_TIMEOUT, readers).await.ok();
                    how
                }
                _ = &mut readers => exit.await,
            }
        };
        self.close();
        let message = match errors.refusal() {
            Some(refusal) => refusal.to_owned(),
            None => match errors.explanation().trim_start() {
                "" => phrase!("the Hermes worker stopped ({how}).", how),
                message => phrase!("the Hermes worker stopped ({how}). {message}", how, message),
            },
        };
        // If the receiver is gone, nobody is waiting to be told.
        output.send(Received::Closed(message)).ok();
    }

    /// Waits for the process to end, and says how it did.
    async fn wait(&self, child: &mut Child) -> String {
        let status = tokio::select! {
            status = child.wait() => status,
            () = self.aborted() => {
                child.start_kill().or_log("the worker was not killed");
                child.wait().await
            }
        };
        if !status.as_ref().is_ok_and(|status| status.success()) {
            let this = self.clone();
            tokio::task::spawn_blocking(move || this.end_commands())
                .await
                .or_log("the worker's commands were left running");
        }
        let how = status.map_or_else(|error| error.to_string(), |status| status.to_string());
        self.killed.borrow().clone().unwrap_or(how)
    }

    /// Waits until [`Transport::abort`] is called.
    async fn aborted(&self) {
        let mut killed = self.killed.subscribe();
        // The wait cannot fail, since `self` holds the sender.
        killed.wait_for(Option::is_some).await.ok();
    }

    async fn read_frames(&self, stdout: ChildStdout, output: &mpsc::UnboundedSender<Received>) {
        let mut stdout = BufReader::new(stdout);
        while let Some(frame) = lines::next(&mut stdout).await {
            let Ok(frame) = frame else {
                // The frame cannot be skipped: a call that waits for it would wait for ever.
                let megabytes = lines::MAX_FRAME_BYTES >> 20;
                self.abort(&phrase!(
                    "it sent a message of over {megabytes} MB",
                    megabytes
                ));
                return;
            };
            // If the receiver is gone, nobody is waiting for the frame.
            output.send(Received::Frame(Box::new(frame))).ok();
        }
    }
}

async fn write_lines(mut input: ChildStdin, mut lines: mpsc::UnboundedReceiver<Input>) {
    while let Some(Input::Line(line)) = lines.recv().await {
        if input.write_all(line.as_bytes()).await.is_err() {
            break;
        }
    }
}
