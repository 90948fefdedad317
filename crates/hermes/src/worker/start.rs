//! Starts a worker, shakes hands with it, and checks that it is still the right one.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use stoa_model::{ErrorCode, Result};

use super::{CallError, Worker};
use crate::{
    Config, Home, Runtime, Secrets, WorkingDir,
    home::Stamped,
    protocol::{
        Method, USUAL_LIMIT,
        extensions::{AskPaths, Dialect, Greet, WorkerPaths},
        methods::{Capabilities, LockAnswer},
    },
    transport::process,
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

impl Worker {
    /// Returns once the worker has shown that it is safe to drive, and uses this home and no other. It is killed if
    /// it is ever deaf for longer than `patience`.
    pub async fn start(
        runtime: &Runtime,
        home: &Home,
        config: &Config,
        patience: Duration,
    ) -> Result<Arc<Self>> {
        let mut command = runtime.command("stoa_worker", home, Some(config)).await?;
        if let Ok(WorkingDir::Local(cwd)) = config.working_dir() {
            command.env("TERMINAL_CWD", &cwd).current_dir(cwd);
        }
        // Whatever the terminal is set to show, the page needs every tool call with its arguments.
        command
            .env("HERMES_TUI_TOOL_PROGRESS", "verbose")
            .env("HERMES_TUI_RPC_POOL_WORKERS", "64");
        let connection = process::start(command, home.name().clone(), Secrets::of(config))
            .map_err(|error| {
                home.error(
                    ErrorCode::Unavailable,
                    format!("Hermes cannot be started: {error}. Run `stoa doctor`."),
                )
            })?;
        let worker = Self::over(connection, home, Secrets::of(config));
        if let Err(error) = worker.shake_hands(runtime.commands_looked_for()).await {
            worker.transport.abort("it could not start");
            return Err(error);
        }
        tokio::spawn(worker.clone().keep_pinging(patience));
        Ok(worker)
    }

    pub(super) async fn shake_hands(&self, commands: Vec<PathBuf>) -> Result<()> {
        let hello = self.call(Greet {}).await?;
        let profile = self.home.name();
        for gap in hello.gaps() {
            let cause = format!("Hermes {} has no {}", hello.version, gap.name);
            if gap.required {
                let message = format!(
                    "{cause}, which Stoa needs for this: {}. Update Stoa.",
                    gap.feature
                );
                return Err(self.home.error(ErrorCode::Unavailable, message));
            }
            tracing::warn!(%profile, "Switched off: {}. {cause}.", gap.feature);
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

    /// After a restore from a backup, it would go on writing to a file that no longer has a name.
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
            return Err(self
                .home
                .error(ErrorCode::Unavailable, "its state.db has been replaced."));
        }
        Ok(())
    }

    /// Stops a worker that has strayed from its profile's files.
    pub(super) fn require_own(&self, paths: &WorkerPaths) -> Result<()> {
        paths
            .check(&self.home)
            .inspect_err(|_| self.transport.abort("it used another home or database"))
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
        let message = format!(
            "Hermes is using the home {} and the database {}, which are not this profile's, so it was stopped. \
             Look for HERMES_HOME in {}.",
            self.home,
            self.database,
            home.path().join(".env").display()
        );
        Err(home.error(ErrorCode::Conflict, message))
    }
}
