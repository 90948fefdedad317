//! Starts a worker, shakes hands with it, and checks that it is still the right one.

use std::{
    fs,
    path::{Path, PathBuf},
    pin::Pin,
    sync::Arc,
    time::Duration,
};

use stoa_i18n::phrase;
use stoa_model::Result;

use super::{CallError, Worker, errors};
use crate::{
    Config, Home, Runtime, Secrets, WorkingDir,
    home::Stamped,
    protocol::{
        Method, USUAL_LIMIT,
        extensions::{AskPaths, Dialect, Gap, Greet, WorkerPaths},
        methods::{Capabilities, LockAnswer},
    },
    transport::{Connection, process},
};

/// What the handshake found.
pub(super) struct Greeted {
    dialect: Dialect,
    takes_answers: bool,
    /// The identity of the database file that it has open.
    database: Option<(u64, u64)>,
    /// The files that change with an update of Hermes, as they were.
    install: Stamped,
}

/// Kills a worker whose handshake fails, panics or is cancelled.
struct Starting<'a>(Option<&'a Worker>);

impl Starting<'_> {
    fn succeed(mut self) {
        self.0 = None;
    }
}

impl Drop for Starting<'_> {
    fn drop(&mut self) {
        if let Some(worker) = self.0 {
            worker.transport.abort(&phrase!("it could not start"));
        }
    }
}

/// Opens connections to workers. [`Runtime`] does so by starting a child process.
pub trait Connector: Send + Sync {
    fn connect<'a>(&'a self, home: &'a Home, config: &'a Config) -> Connecting<'a>;

    /// Files whose change means that Hermes has been installed anew.
    fn watched_files(&self) -> Vec<PathBuf>;
}

pub type Connecting<'a> = Pin<Box<dyn Future<Output = Result<Connection>> + Send + 'a>>;

impl Connector for Runtime {
    fn connect<'a>(&'a self, home: &'a Home, config: &'a Config) -> Connecting<'a> {
        Box::pin(async move {
            let mut command = self.command("stoa_worker", home, Some(config)).await?;
            if let Ok(WorkingDir::Local(cwd)) = config.working_dir() {
                command.env("TERMINAL_CWD", &cwd).current_dir(cwd);
            }
            // Whatever the terminal is set to show, the page needs each tool call's arguments.
            command.env("HERMES_TUI_TOOL_PROGRESS", "verbose");
            command.env("HERMES_TUI_RPC_POOL_WORKERS", "64");
            let started = process::start(command, home.name().clone(), Secrets::of(config));
            started.map_err(|error| errors::worker_not_started(error).in_profile(home.name()))
        })
    }

    fn watched_files(&self) -> Vec<PathBuf> {
        self.commands_looked_for()
    }
}

impl Worker {
    /// Returns once the worker has shown that it is safe to drive, and uses this home and no other.
    /// It is killed if it is ever deaf for longer than `timeout`.
    pub async fn start(
        connector: &dyn Connector,
        home: &Home,
        config: &Config,
        timeout: Duration,
    ) -> Result<Arc<Self>> {
        let connection = connector.connect(home, config).await?;
        let worker = Self::over(connection, home, Secrets::of(config));
        let starting = Starting(Some(&worker));
        worker.shake_hands(connector.watched_files()).await?;
        starting.succeed();
        tokio::spawn(worker.clone().heartbeat(timeout));
        Ok(worker)
    }

    pub(super) async fn shake_hands(&self, commands: Vec<PathBuf>) -> Result<()> {
        let hello = self.call(Greet {}).await?;
        let profile = self.home.name();
        for gap in hello.gaps() {
            let version = &hello.version;
            if gap.required {
                let error = errors::required_name_missing(version, gap.name, gap.feature);
                return Err(self.located(error));
            }
            let Gap { feature, name, .. } = gap;
            tracing::warn!(%profile, "Switched off: {feature}. Hermes {version} has no {name}.");
        }
        self.call(Capabilities {
            server_requests: true,
        })
        .await?;
        self.call(AskPaths {}).await?.check(&self.home)?;
        let install = Stamped::now(hello.source_files.into_iter().chain(commands));
        self.greeted.get_or_init(|| Greeted {
            dialect: hello.dialect,
            takes_answers: hello
                .methods
                .iter()
                .any(|method| method == LockAnswer::NAME),
            database: self.home.database_identity(),
            install,
        });
        tracing::info!(%profile, pid = self.pid(), hermes = hello.version, dialect = ?hello.dialect, "worker started");
        Ok(())
    }

    /// Checks that it still uses this profile's files. After a restore from a backup, it would go
    /// on writing to a file that no longer has a name.
    pub async fn check_paths(&self) -> Result<()> {
        match self.exchange(USUAL_LIMIT, AskPaths {}).await {
            // It is busy, and each turn checks them again. One that hangs is found by the ping.
            Err(CallError::TooSlow) => {}
            outcome => self
                .read_reply::<AskPaths>(outcome)
                .await?
                .check(&self.home)?,
        }
        if self
            .greeted
            .get()
            .is_some_and(|greeted| greeted.database != self.home.database_identity())
        {
            return Err(self.located(errors::database_replaced()));
        }
        Ok(())
    }

    /// Stops a worker that has strayed from its profile's files.
    pub(super) fn require_own(&self, paths: &WorkerPaths) -> Result<()> {
        paths.check(&self.home).inspect_err(|_| {
            self.transport
                .abort(&phrase!("it used another home or database"))
        })
    }

    /// Whether it has the method by which a question is answered.
    pub(super) fn takes_answers(&self) -> bool {
        self.greeted
            .get()
            .is_none_or(|greeted| greeted.takes_answers)
    }

    /// Whether Hermes has been updated or installed since this worker started. Blocks.
    pub fn is_outdated(&self) -> bool {
        self.greeted
            .get()
            .is_some_and(|greeted| greeted.install.have_changed())
    }

    /// Whether its Hermes has a place for pins.
    pub fn keeps_pins(&self) -> bool {
        self.declares_protocol()
    }

    /// Whether it is Hermes 0.21 or later.
    pub(super) fn declares_protocol(&self) -> bool {
        self.greeted
            .get()
            .is_some_and(|greeted| greeted.dialect == Dialect::Declared)
    }
}

impl WorkerPaths {
    fn check(&self, home: &Home) -> Result<()> {
        let database = fs::canonicalize(home.database()).unwrap_or_else(|_| home.database());
        if Path::new(&self.home) == home.path() && Path::new(&self.database) == database {
            return Ok(());
        }
        let env_file = home.path().join(".env");
        let error = errors::worker_strayed(&self.home, &self.database, env_file.display());
        Err(error.in_profile(home.name()))
    }
}
