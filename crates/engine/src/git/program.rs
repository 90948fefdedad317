//! Runs the `git` program, for one request at a time in each repository.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use stoa_hermes::program::{Ending, Finished, Program};
use stoa_model::{ConversationId, Error, Result, Topic};
use tokio::{sync::OwnedMutexGuard, time::timeout};

use super::{changes::Checkout, errors};
use crate::{
    blocking,
    scope::{Chat, Scope},
    workspace::Workspace,
};

/// How long git may run, with its hooks.
const LIMIT_MINUTES: u64 = 5;
/// How long a request waits for the one before it.
const MAX_WAIT: Duration = Duration::from_secs(10);

/// The repositories that are being changed. Two profiles may share one.
static LOCKS: Mutex<BTreeMap<PathBuf, Weak<tokio::sync::Mutex<()>>>> = Mutex::new(BTreeMap::new());

/// The `git` program, with a repository to itself.
pub struct Git {
    pub scope: Scope<Chat>,
    root: PathBuf,
    _lock: OwnedMutexGuard<()>,
}

impl Git {
    /// `root` is the top of a repository on this machine that the person is shown.
    pub async fn lock(scope: &Scope<Chat>, root: &Path) -> Result<Self> {
        let lock = {
            let mut locks = LOCKS.lock();
            locks.retain(|_, lock| lock.strong_count() > 0);
            let lock = locks.get(root).and_then(Weak::upgrade).unwrap_or_default();
            locks.insert(root.to_owned(), Arc::downgrade(&lock));
            lock
        };
        let lock = timeout(MAX_WAIT, lock.lock_owned()).await;
        Ok(Self {
            scope: scope.clone(),
            root: root.to_owned(),
            _lock: lock.map_err(|_| errors::git_busy())?,
        })
    }

    /// Runs a command that has to succeed.
    pub async fn run(&self, arguments: &[&str], input: &[u8]) -> Result<()> {
        let finished = self.try_run(arguments, input).await?;
        match finished.ending {
            Ending::Succeeded => Ok(()),
            Ending::Failed => Err(errors::git_failed(finished.output)),
            Ending::TimedOut => Err(timed_out(&finished)),
        }
    }

    /// Runs a command, and leaves it to the caller to say what its failure means.
    pub async fn try_run(&self, arguments: &[&str], input: &[u8]) -> Result<Finished> {
        let config = self.scope.config().await?;
        let runtime = self.scope.engine.runtime().await?;
        let mut program = Program::new("git", &self.root, runtime, &config);
        program.command.args(arguments);
        program.command.env("GIT_TERMINAL_PROMPT", "0");
        let limit = Duration::from_secs(LIMIT_MINUTES * 60);
        let finished = program.run(input, limit).await;
        finished.map_err(errors::git_not_started)
    }
}

pub fn timed_out(finished: &Finished) -> Error {
    errors::git_timed_out(LIMIT_MINUTES, &finished.output)
}

/// A conversation's directory, while its repository is being changed.
pub struct Changing {
    pub git: Git,
    workspace: Arc<Workspace>,
}

impl Changing {
    /// Reads the repository, off the async threads.
    pub async fn look<Value: Send + 'static>(
        &self,
        read: impl FnOnce(&Checkout) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let workspace = self.workspace.clone();
        blocking(move || read(&Checkout::open(&workspace)?)).await
    }

    pub fn directory(&self) -> String {
        self.workspace.root.display().to_string()
    }

    /// Records what was done.
    pub async fn audit(&self, what: String) {
        self.git.scope.audit(what).await;
    }
}

/// Changes the repository of a conversation's directory, and then tells open tabs. The work goes on
/// if its request is dropped, since git that is killed leaves its lock files behind.
pub async fn change<Value, Work>(
    scope: &Scope<Chat>,
    id: ConversationId,
    work: impl FnOnce(Changing) -> Work,
) -> Result<Value>
where
    Value: Send + 'static,
    Work: Future<Output = Result<Value>> + Send + 'static,
{
    let grant = scope.grant().clone();
    let open = move || {
        let workspace = Workspace::open(&grant, Some(&id))?;
        let root = Checkout::open(&workspace)?.root;
        Ok((Arc::new(workspace), root))
    };
    let (workspace, root) = blocking(open).await?;
    let git = Git::lock(scope, &root).await?;
    let work = work(Changing { git, workspace });
    let scope = scope.clone();
    let task = tokio::spawn(async move {
        // A shutdown waits for it as for a turn.
        let _at_work = scope.engine.load().track_work();
        let result = work.await;
        scope.announce(Topic::Files);
        result
    });
    task.await.map_err(crate::errors::task_failed)?
}
