//! A Hermes that replays a recording. The first word of a prompt names the scene.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::{Value, json};
use stoa_hermes::{
    Config, Home,
    worker::{Connecting, Connection, Connector, Frame, Received, Transport},
};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::{
    database::Database,
    gates::{Gates, Hold, Point},
    recording::{Recording, Step, replace_all},
};

/// What Hermes tells its agent when a subagent has reported back.
const OWN_PROMPT: &str = "[ASYNC DELEGATION COMPLETE — task]\nIt is done.";

/// One installed Hermes with one home. It outlives its workers, and Stoa.
#[derive(Clone)]
pub struct FakeHermes(Arc<Shared>);

struct Shared {
    recording: Recording,
    folder: PathBuf,
    database: Database,
    gates: Gates,
    panics_at: Mutex<Option<&'static str>>,
    workers: Mutex<Vec<Worker>>,
    counts: Mutex<Counts>,
}

/// What has taken effect, in all workers together.
#[derive(Clone, Default)]
pub struct Counts {
    pub prompts: Vec<String>,
    pub steers: Vec<String>,
    pub rewinds: usize,
    pub turns: usize,
    pub workers: usize,
    pub most_workers_at_once: usize,
}

#[derive(Clone)]
struct Worker {
    hermes: std::sync::Weak<Shared>,
    output: mpsc::UnboundedSender<Received>,
    ended: CancellationToken,
    /// By id. A session's live id is its stored id.
    sessions: Arc<Mutex<HashMap<String, Session>>>,
}

#[derive(Clone, Default)]
struct Session {
    id: String,
    /// Held for the length of a turn.
    busy: Arc<tokio::sync::Mutex<()>>,
    /// The methods that have been called since the last turn began.
    called: watch::Sender<Vec<String>>,
}

impl FakeHermes {
    pub fn new(series: &str, folder: &Path) -> Self {
        let recording = Recording::read(series);
        Self(Arc::new(Shared {
            database: Database::create(&folder.join("hermes/state.db"), &recording.schema),
            recording,
            folder: folder.to_owned(),
            gates: Gates::default(),
            panics_at: Mutex::default(),
            workers: Mutex::default(),
            counts: Mutex::default(),
        }))
    }

    pub fn hold(&self, point: Point<'static>) -> Hold {
        self.0.gates.hold(point)
    }

    /// Panics once in Stoa's own task: at `connect`, or as this method is sent.
    pub fn panic_at(&self, name: &'static str) {
        *self.0.panics_at.lock() = Some(name);
    }

    pub fn kill_workers(&self) {
        for worker in self.0.workers.lock().iter() {
            worker.abort("it was killed.");
        }
    }

    pub fn counts(&self) -> Counts {
        self.0.counts.lock().clone()
    }

    /// Plays a scene with no prompt from Stoa, as when a subagent has reported back.
    pub async fn begin_own_turn(&self, session: &str, scene: &str) {
        let worker = self.0.workers.lock().last().unwrap().clone();
        worker.begin_turn(worker.session(session), scene, OWN_PROMPT);
    }
}

impl Shared {
    fn panic_if_told(&self, name: &str) {
        let told = self.panics_at.lock().take_if(|at| *at == name);
        assert!(told.is_none(), "the test asked for a panic at {name}");
    }

    /// Fills in the placeholders. Each id is that of the turn, so that no two turns share one.
    fn fill(&self, mut value: Value, prompt: &str) -> Value {
        let counts = self.counts.lock();
        let path = |name| self.folder.join(name).display().to_string();
        let replacements = [
            ("$HOME", path("hermes")),
            ("$WORKSPACE", path("workspace")),
            ("$ID", format!("id-{}", counts.turns)),
            ("$STEER", counts.steers.last().cloned().unwrap_or_default()),
            ("$PROMPT", prompt.to_owned()),
        ];
        replace_all(
            &mut value,
            &replacements.map(|(from, to)| (from.to_owned(), to)),
        );
        value
    }
}

impl Connector for FakeHermes {
    fn connect<'a>(&'a self, _: &'a Home, _: &'a Config) -> Connecting<'a> {
        Box::pin(async move {
            self.0.panic_if_told("connect");
            self.0.gates.pass(Point::Before("connect")).await;
            let connection = self.start_worker();
            self.0.gates.pass(Point::After("connect")).await;
            Ok(connection)
        })
    }

    fn watched_files(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}

impl FakeHermes {
    fn start_worker(&self) -> Connection {
        let (output, received) = mpsc::unbounded_channel();
        let worker = Worker {
            hermes: Arc::downgrade(&self.0),
            output,
            ended: CancellationToken::new(),
            sessions: Arc::default(),
        };
        let mut workers = self.0.workers.lock();
        workers.retain(|other| !other.ended.is_cancelled());
        workers.push(worker.clone());
        let mut counts = self.0.counts.lock();
        counts.workers += 1;
        counts.most_workers_at_once = counts.most_workers_at_once.max(workers.len());
        (Box::new(worker), received)
    }
}

impl Transport for Worker {
    fn send(&self, frame: &Frame) {
        let frame = json!(frame);
        // Anything else is the response to a request, which no scene waits for.
        if let Some(method) = frame["method"].as_str() {
            self.hermes().panic_if_told(method);
            self.spawn(self.clone().answer(frame));
        }
    }

    fn close(&self) {
        let this = self.clone();
        self.spawn(async move {
            this.hermes().gates.pass(Point::Before("close")).await;
            this.abort("it exited.");
        });
    }

    fn abort(&self, reason: &str) {
        self.ended.cancel();
        // Stoa may have been killed.
        self.output.send(Received::Closed(reason.to_owned())).ok();
    }

    fn end_commands(&self) {}

    fn process_id(&self) -> Option<u32> {
        None
    }
}

impl Worker {
    fn hermes(&self) -> Arc<Shared> {
        self.hermes.upgrade().unwrap()
    }

    /// Runs work for as long as the worker lives.
    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        let ended = self.ended.clone();
        tokio::spawn(async move {
            tokio::select! {
                biased;
                () = ended.cancelled() => {}
                () = work => {}
            }
        });
    }

    fn emit(&self, mut frame: Value) {
        frame["jsonrpc"] = "2.0".into();
        let frame = serde_json::from_value(frame).unwrap();
        // Stoa may have stopped reading.
        self.output.send(Received::Frame(Box::new(frame))).ok();
    }

    fn session(&self, id: &str) -> Session {
        let new = || Session {
            id: id.to_owned(),
            ..Session::default()
        };
        let mut sessions = self.sessions.lock();
        sessions.entry(id.to_owned()).or_insert_with(new).clone()
    }

    async fn answer(self, call: Value) {
        let hermes = self.hermes();
        let method = call["method"].as_str().unwrap();
        hermes.gates.pass(Point::Before(method)).await;
        let result = self.carry_out(method, &call["params"]).await;
        hermes.gates.pass(Point::After(method)).await;
        self.emit(json!({"id": call["id"], "result": result}));
    }

    /// Does what a call asks, and returns its reply.
    async fn carry_out(&self, method: &str, params: &Value) -> Value {
        let hermes = self.hermes();
        let text = |name: &str| params[name].as_str().unwrap_or_default();
        let session = self.session(text("session_id"));
        match method {
            "stoa.create" => {
                return json!({"stored_id": hermes.database.add_session(text("source"))});
            }
            "session.resume" => return json!({"session_id": session.id}),
            "session.close" => {
                self.sessions.lock().remove(&session.id);
            }
            "stoa.busy" => {
                let sessions = self.sessions.lock();
                return sessions.values().any(Session::is_busy).into();
            }
            "prompt.submit" => {
                let prompt = text("text");
                let is_queued = session.is_busy();
                hermes.counts.lock().prompts.push(prompt.to_owned());
                self.begin_turn(session.clone(), super::scene_of(prompt), prompt);
                if is_queued {
                    return json!({"status": "queued"});
                }
            }
            "stoa.follow_history" | "stoa.prepare_turn" | "stoa.await_queue" | "stoa.release" => {
                session.wait_until_idle().await;
            }
            "stoa.rewind" => {
                hermes.counts.lock().rewinds += 1;
                let row = params["row"].as_i64().unwrap();
                hermes.database.rewind(&session.id, row);
            }
            // A compression goes on until it is stopped.
            "stoa.compress" => {
                session.called.send_replace(Vec::new());
                session.wait_for_call("stoa.stop_compression").await;
                return json!({});
            }
            "stoa.end" => hermes
                .database
                .end_session(text("stored_id"), text("reason")),
            "session.steer" => hermes.counts.lock().steers.push(text("text").to_owned()),
            _ => {}
        }
        session
            .called
            .send_modify(|called| called.push(method.to_owned()));
        let recorded = hermes.recording.replies.get(method);
        hermes.fill(recorded.cloned().unwrap_or_default(), "")
    }

    /// Plays a scene once the session is idle. A name that no scene has gets the plain reply.
    fn begin_turn(&self, session: Session, scene: &str, prompt: &str) {
        let this = self.clone();
        let scene = scene.to_owned();
        let prompt = prompt.to_owned();
        self.spawn(async move {
            let _busy = session.busy.lock().await;
            let hermes = this.hermes();
            hermes.counts.lock().turns += 1;
            session.called.send_replace(Vec::new());
            let scenes = &hermes.recording.scenes;
            for step in scenes.get(&scene).unwrap_or(&scenes["reply"]) {
                let name = step.name();
                hermes.gates.pass(Point::Before(&name)).await;
                let step = serde_json::from_value(hermes.fill(json!(step), &prompt)).unwrap();
                this.play(&session, step).await;
                hermes.gates.pass(Point::After(&name)).await;
            }
        });
    }

    async fn play(&self, session: &Session, step: Step) {
        match step {
            Step::Event(kind, payload) => {
                let params = json!({"type": kind, "session_id": session.id, "payload": payload});
                self.emit(json!({"method": "event", "params": params}));
            }
            Step::Request(method, mut params) => {
                params["session_id"] = session.id.as_str().into();
                self.emit(json!({"id": "request", "method": method, "params": params}));
            }
            Step::Store(row) => self.hermes().database.add_message(&session.id, row),
            Step::Await(method) => session.wait_for_call(&method).await,
        }
    }
}

impl Session {
    fn is_busy(&self) -> bool {
        self.busy.try_lock().is_err()
    }

    /// The lock is fair, so this also waits for the turns that are queued.
    async fn wait_until_idle(&self) {
        let _idle = self.busy.lock().await;
    }

    async fn wait_for_call(&self, method: &str) {
        let mut called = self.called.subscribe();
        let has_come = |called: &Vec<String>| called.iter().any(|name| name == method);
        called.wait_for(has_come).await.unwrap();
    }
}
