//! One Hermes worker process, and JSON-RPC over its standard input and output.
//!
//! The dialect is settled in this folder and in `python/stoa_bridge`. Unknown events and fields are ignored.

mod commands;
mod event;
mod orphans;
mod session;
mod stored;

use std::{
    collections::{HashMap, VecDeque},
    process::Stdio,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

pub use commands::{Catalogue, CommandInfo, Dispatched};
pub use event::{Ending, SessionEvent, TurnEnd, Whereabouts};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
pub use session::{Events, Prompt, Session};
use stoa_model::{Error, ErrorCode, Result};
pub use stored::{BranchPlan, FileChange, Preview};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStderr, ChildStdin, ChildStdout},
    sync::{Notify, mpsc, oneshot, watch},
    time::timeout,
};

use crate::{Config, Home, Runtime, Workplace, text_of, without_escapes};

const CALL_TIMEOUT: Duration = Duration::from_secs(180);
/// For calls that wait on a model or on a turn.
const PATIENT_TIMEOUT: Duration = Duration::from_secs(3600);
const EXIT_GRACE: Duration = Duration::from_secs(5);
const LAST_WORDS_LINES: usize = 4;
const LAST_WORDS_WIDTH: u64 = 400;

pub struct Worker {
    home: Home,
    pub pid: Option<u32>,
    /// An empty line closes the input, which asks the worker to exit.
    input: mpsc::UnboundedSender<String>,
    next_id: AtomicU64,
    routes: Mutex<Routes>,
    last_words: Mutex<VecDeque<String>>,
    kill: Notify,
    /// How it ended, once it has.
    ended: watch::Sender<Option<String>>,
}

#[derive(Default)]
struct Routes {
    closed: bool,
    replies: HashMap<u64, oneshot::Sender<Value>>,
    sessions: HashMap<String, mpsc::UnboundedSender<SessionEvent>>,
    opening: usize,
    /// A session can send events before the reply that names it.
    early: Vec<(String, SessionEvent)>,
}

impl Worker {
    /// Returns once the worker has shown that it uses this home and no other.
    pub async fn start(runtime: &Runtime, home: &Home, config: &Config) -> Result<Arc<Self>> {
        let mut command = runtime.command("stoa_worker.py", home, Some(config));
        if let Ok(Workplace::Local(cwd)) = config.workplace() {
            command.env("TERMINAL_CWD", &cwd).current_dir(cwd);
        }
        let marker = orphans::mark(&mut command);
        // Whatever the terminal is set to show, the page needs every tool call with its arguments.
        command.env("HERMES_TUI_TOOL_PROGRESS", "verbose").env("HERMES_TUI_RPC_POOL_WORKERS", "64");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let mut child = command.spawn().map_err(|error| {
            home.error(ErrorCode::Unavailable, format!("Hermes cannot be started: {error}. Run `stoa doctor`."))
        })?;
        let (input, lines) = mpsc::unbounded_channel();
        let worker = Arc::new(Self {
            home: home.clone(),
            pid: child.id(),
            input,
            next_id: AtomicU64::new(1),
            routes: Mutex::default(),
            last_words: Mutex::default(),
            kill: Notify::new(),
            ended: watch::Sender::new(None),
        });
        tokio::spawn(write_lines(child.stdin.take().expect("stdin is piped"), lines));
        tokio::spawn(worker.clone().supervise(child, marker));
        if let Err(error) = worker.check_whereabouts().await {
            worker.kill.notify_one();
            return Err(error);
        }
        Ok(worker)
    }

    pub fn is_alive(&self) -> bool {
        !self.routes.lock().closed
    }

    /// Asks the worker to close its sessions and exit, and kills it if it does not.
    pub async fn stop(&self) {
        drop(self.input.send(String::new()));
        if timeout(EXIT_GRACE, self.exit()).await.is_err() {
            self.kill.notify_one();
            self.exit().await;
        }
    }

    /// Waits for the end of the process, and says how it came.
    pub async fn exit(&self) -> Error {
        let how = self.ended.subscribe().wait_for(Option::is_some).await.ok().and_then(|how| how.clone());
        let words = self.last_words.lock().iter().map(|line| format!("\n{line}")).collect::<String>();
        let words = if words.is_empty() { words } else { format!(" Its last words:{words}") };
        self.home
            .error(ErrorCode::Unavailable, format!("the Hermes worker stopped ({}).{words}", how.unwrap_or_default()))
    }

    /// Whether it has work of its own that stopping it would lose.
    pub async fn is_busy(&self) -> Result<bool> {
        self.call("stoa.busy", json!({})).await
    }

    /// Loads what a first turn would otherwise wait for.
    pub async fn warm(&self) -> Result<()> {
        self.run("stoa.warm", json!({})).await
    }

    pub async fn check_whereabouts(&self) -> Result<()> {
        self.call::<Whereabouts>("stoa.whereabouts", json!({})).await?.check(&self.home)
    }

    async fn run(&self, method: &str, params: Value) -> Result<()> {
        self.call::<Value>(method, params).await.map(drop)
    }

    async fn call<Reply: DeserializeOwned>(&self, method: &str, params: Value) -> Result<Reply> {
        self.call_within(CALL_TIMEOUT, method, params).await
    }

    async fn call_within<Reply: DeserializeOwned>(
        &self,
        limit: Duration,
        method: &str,
        params: Value,
    ) -> Result<Reply> {
        let (id, (sender, receiver)) = (self.next_id.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        if let Some(routes) = Some(&mut *self.routes.lock()).filter(|routes| !routes.closed) {
            routes.replies.insert(id, sender);
        } else {
            drop(sender);
        }
        drop(self.input.send(format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))));
        let mut reply = match timeout(limit, receiver).await {
            Ok(Ok(reply)) => reply,
            Ok(Err(_)) => return Err(self.exit().await),
            Err(_) => {
                self.kill.notify_one();
                return Err(self
                    .home
                    .error(ErrorCode::Unavailable, "Hermes did not answer, and was stopped. Try again."));
            }
        };
        if let Some(code) = reply["error"]["code"].as_i64() {
            return Err(self.refusal(code, &without_escapes(&text_of(&reply["error"]["message"]))));
        }
        serde_json::from_value(reply["result"].take()).map_err(|error| {
            self.home.error(ErrorCode::Unavailable, format!("Hermes gave an unknown answer to {method}: {error}."))
        })
    }

    fn refusal(&self, code: i64, message: &str) -> Error {
        let code = match code {
            4007 => ErrorCode::NotFound,
            4009 | 4022 | 4023 => ErrorCode::Conflict,
            4000 if message.contains("already in use") => ErrorCode::Conflict,
            4000..5000 => ErrorCode::Invalid,
            _ => ErrorCode::Unavailable,
        };
        self.home.error(code, message)
    }

    async fn supervise(self: Arc<Self>, mut child: Child, marker: String) {
        let output = self.clone().read_output(child.stdout.take().expect("stdout is piped"));
        let errors = self.clone().read_errors(child.stderr.take().expect("stderr is piped"));
        let readers = tokio::spawn(async { tokio::join!(output, errors) });
        let status = tokio::select! {
            status = child.wait() => status,
            () = self.kill.notified() => {
                drop(child.start_kill());
                child.wait().await
            }
        };
        if !status.as_ref().is_ok_and(|status| status.success()) {
            drop(tokio::task::spawn_blocking(move || orphans::kill(&marker)).await);
        }
        // A child that outlives the worker can hold its pipes open.
        let abort = readers.abort_handle();
        drop(timeout(Duration::from_millis(500), readers).await);
        abort.abort();
        let how = status.map_or_else(|error| error.to_string(), |status| status.to_string());
        tracing::info!(profile = %self.home.name(), how, "worker stopped");
        *self.routes.lock() = Routes { closed: true, ..Routes::default() };
        drop(self.input.send(String::new()));
        self.ended.send_replace(Some(how));
    }

    async fn read_output(self: Arc<Self>, output: ChildStdout) {
        let mut lines = BufReader::new(output).split(b'\n');
        while let Ok(Some(line)) = lines.next_segment().await {
            let Ok(frame) = serde_json::from_slice::<Value>(&line) else { continue };
            if frame["method"] == "event" {
                self.route_event(&frame["params"]);
            } else if let Some(waiting) = frame["id"].as_u64().and_then(|id| self.routes.lock().replies.remove(&id)) {
                drop(waiting.send(frame));
            }
        }
    }

    fn route_event(&self, params: &Value) {
        let Some(event) = event::parse(params["type"].as_str().unwrap_or_default(), &params["payload"]) else { return };
        let (live_id, mut routes) = (text_of(&params["session_id"]), self.routes.lock());
        match routes.sessions.get(&live_id) {
            Some(session) => drop(session.send(event)),
            None if routes.opening > 0 => routes.early.push((live_id, event)),
            None => {}
        }
    }

    async fn read_errors(self: Arc<Self>, errors: ChildStderr) {
        let (mut errors, mut line) = (BufReader::new(errors), Vec::new());
        while (&mut errors).take(LAST_WORDS_WIDTH).read_until(b'\n', &mut line).await.is_ok_and(|read| read > 0) {
            let text = without_escapes(String::from_utf8_lossy(&line).trim());
            line.clear();
            let mut last_words = self.last_words.lock();
            last_words.extend(Some(text).filter(|text| !text.is_empty()));
            if last_words.len() > LAST_WORDS_LINES {
                last_words.pop_front();
            }
        }
    }
}

async fn write_lines(mut input: ChildStdin, mut lines: mpsc::UnboundedReceiver<String>) {
    while let Some(line) = lines.recv().await.filter(|line| !line.is_empty()) {
        if input.write_all(line.as_bytes()).await.is_err() {
            break;
        }
    }
}
