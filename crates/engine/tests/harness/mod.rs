//! An engine of a test's own, with one profile and one conversation to begin with.
//!
//! The engine has a runtime to itself, which runs only while the test waits for something. Dropping
//! that runtime ends every task where it stands, as a kill would.

mod chat;
mod database;
mod fake;
mod gates;
pub mod recording;

use std::{fs, path::Path, sync::Arc, thread, time::Duration};

pub use chat::{Chat, scene_of};
pub use fake::FakeHermes;
pub use gates::{
    Hold,
    Point::{self, After, Before},
};
use stoa_engine::{
    Engine, Limits, Scope, Settings, accounts::Credentials, channels::TelegramSettings,
};
use stoa_hermes::{Root, install::Finder, worker::Connector};
use stoa_model::ProfileName;
use tokio::{runtime::Runtime, task::JoinHandle};

/// Ends a test that would otherwise hang. No test depends on its length.
const TIMEOUT: Duration = Duration::from_secs(30);
/// The `--max-turns` of every test.
pub const MOST_TURNS: usize = 2;
/// Longer than any test.
const NEVER: Duration = Duration::from_secs(3600);

/// One run of Stoa.
pub struct Stoa {
    runtime: Runtime,
    pub engine: Engine,
    pub scope: Scope<stoa_engine::Chat>,
}

/// All that one test has.
pub struct World {
    /// The conversation, as the current run of Stoa has it.
    pub chat: Chat,
    pub hermes: FakeHermes,
}

/// Runs a test once for each recording, on a thread that is named for it.
pub fn with_each_hermes(test: impl Fn(World) + Sync) {
    thread::scope(|threads| {
        for series in recording::SERIES {
            let test = &test;
            let run = move || {
                let folder = tempfile::tempdir().unwrap();
                test(World::new(series, &folder.path().canonicalize().unwrap()));
            };
            let name = format!("{} on {series}", thread::current().name().unwrap());
            let thread = thread::Builder::new().name(name);
            thread.spawn_scoped(threads, run).unwrap();
        }
    });
}

impl World {
    fn new(series: &str, folder: &Path) -> Self {
        furnish(folder, "http://127.0.0.1:1/v1");
        let hermes = FakeHermes::new(series, folder);
        let stoa = Stoa::start(folder, Arc::new(hermes.clone()));
        Self {
            chat: Chat::create(stoa.into(), folder),
            hermes,
        }
    }

    /// Kills Stoa and its worker, and starts Stoa again on the same folders.
    pub fn restart(self) -> Self {
        let Chat { stoa, id, folder } = self.chat;
        drop(Arc::into_inner(stoa).expect("no other chat is still in use"));
        self.hermes.kill_workers();
        let stoa = Stoa::start(&folder, Arc::new(self.hermes.clone())).into();
        Self {
            chat: Chat { stoa, id, folder },
            ..self
        }
    }

    /// Sends a message, and returns once the worker is held at this point.
    #[track_caller]
    pub fn send_until(&self, text: &str, point: Point<'static>) -> Hold {
        let hold = self.hermes.hold(point);
        self.chat.send(text);
        self.reach(&hold);
        hold
    }

    /// Begins a request, and returns once the worker is held at this point.
    #[track_caller]
    pub fn run_until<Value: Send + 'static>(
        &self,
        request: impl Future<Output = Value> + Send + 'static,
        point: Point<'static>,
    ) -> (JoinHandle<Value>, Hold) {
        let hold = self.hermes.hold(point);
        let request = self.chat.stoa.runtime.spawn(request);
        self.reach(&hold);
        (request, hold)
    }

    #[track_caller]
    pub fn reach(&self, hold: &Hold) {
        self.wait(hold.reached.cancelled());
    }

    #[track_caller]
    pub fn wait<Value>(&self, future: impl Future<Output = Value>) -> Value {
        self.chat.stoa.wait(future)
    }
}

/// Writes a Hermes home whose model is at this address, and makes its workspace.
pub fn furnish(folder: &Path, model_url: &str) {
    let workspace = folder.join("workspace");
    fs::create_dir_all(&workspace).unwrap();
    let config = stoa_script::home::config(model_url, "test-key", &workspace);
    stoa_script::home::furnish(&folder.join("hermes"), &config).unwrap();
}

impl Stoa {
    pub fn start(folder: &Path, connector: Arc<dyn Connector>) -> Self {
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.enable_all().build().unwrap();
        let engine = Engine::open(settings(folder, connector)).unwrap();
        runtime.block_on(engine.start()).unwrap();
        let caller = engine.local_caller();
        let scope = runtime
            .block_on(caller.scope(&ProfileName::of_root()))
            .unwrap();
        Self {
            runtime,
            engine,
            scope,
        }
    }

    /// Lets the engine run until this future is ready.
    #[track_caller]
    pub fn wait<Value>(&self, future: impl Future<Output = Value>) -> Value {
        let limited = async { tokio::time::timeout(TIMEOUT, Box::pin(future)).await };
        self.runtime.block_on(limited).expect("it never happened")
    }
}

fn settings(folder: &Path, connector: Arc<dyn Connector>) -> Settings {
    let root = Root::new(folder.join("hermes"));
    Settings {
        // The connector is the only way to a Hermes, whatever this machine has installed.
        finder: Finder {
            python: Some(folder.join("no-python")),
            root: root.clone(),
            install_dir: folder.join("no-install"),
        },
        root,
        data_dir: folder.join("data"),
        installs_hermes: false,
        connector: Some(connector),
        worker_env: Vec::new(),
        worker_idle: NEVER,
        worker_renew: NEVER,
        worker_timeout: NEVER,
        limits: Limits {
            workers: 4,
            turns: MOST_TURNS,
            sockets: 4,
        },
        identity_provider: None,
        credentials: Credentials {
            client_secret: None,
            token: None,
            password: None,
        },
        telegram: TelegramSettings {
            token: None,
            allowed: Vec::new(),
        },
        demo: false,
    }
}
