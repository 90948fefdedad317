//! The Hermes that the engine runs: finding or installing it at the start, and saying what it is.

use std::sync::Arc;

use parking_lot::Mutex;
use stoa_hermes::{
    Root, Runtime,
    admin::{Admin, Examined},
    install::{Install, private},
};
use stoa_model::{HermesState, ProfileName, Result, Topic};
use tempfile::TempDir;
use tokio::sync::OnceCell;

use crate::{Engine, blocking, profile::Profile};

pub(crate) const SCRATCH_PREFIX: &str = ".stoa-scratch-";

#[derive(Default)]
pub(crate) struct Installation {
    runtime: OnceCell<Result<Arc<Runtime>>>,
    /// What the installer of a private Hermes has printed.
    log: Mutex<Vec<String>>,
    /// The last examination. It is kept until Hermes is updated, since one takes seconds.
    examined: tokio::sync::Mutex<Option<Examined>>,
}

impl Engine {
    /// The way to run Hermes. It waits while Hermes is being found or installed.
    pub(crate) async fn runtime(&self) -> Result<&Arc<Runtime>> {
        let mut prepared = false;
        let prepare = || {
            prepared = true;
            prepare_runtime(self)
        };
        let runtime = self.0.installation.runtime.get_or_init(prepare).await;
        if prepared {
            self.announce(&ProfileName::of_root(), Topic::Profile);
        }
        runtime.as_ref().map_err(Clone::clone)
    }

    /// Runs one-off commands in the Hermes home itself. They get none of the variables that the
    /// profile `default` has listed.
    pub(crate) async fn admin(&self) -> Result<Admin<'_>> {
        let runtime = self.runtime().await?;
        let root = self.settings().root.clone();
        let home = blocking(move || root.resolve(&ProfileName::of_root())).await?;
        Ok(Admin::new(runtime, home, None))
    }

    /// Checks every name and method that Stoa uses against the installed Hermes.
    pub async fn examine_hermes(&self) -> Result<Examined> {
        let runtime = self.runtime().await?;
        let mut cached = self.0.installation.examined.lock().await;
        let found = runtime.find().await?;
        if let Some(examined) = cached.as_ref()
            && examined.still_holds(&found)
        {
            return Ok(examined.clone());
        }
        let scratch = scratch_folder(self)?;
        let home = Root::new(scratch.path().to_owned()).resolve(&ProfileName::of_root())?;
        let examined = Admin::new(runtime, home, None).examine().await?;
        *cached = Some(examined.clone());
        Ok(examined)
    }
}

impl Profile {
    /// Runs one-off commands in this profile's home.
    pub(crate) async fn admin(&self) -> Result<Admin<'_>> {
        let runtime = self.engine.runtime().await?;
        // A config that cannot be read must not stop the commands that repair it.
        let config = self.config().await.ok();
        Ok(Admin::new(runtime, self.home().clone(), config))
    }
}

/// Whether Hermes is ready, as far as is known without waiting.
pub(crate) fn state(engine: &Engine) -> HermesState {
    let installation = &engine.0.installation;
    let Some(runtime) = installation.runtime.get() else {
        let log = installation.log.lock().clone();
        return HermesState::Preparing { log };
    };
    let error = match runtime {
        Ok(runtime) => runtime.last_found().and_then(Result::err),
        Err(error) => Some(error.clone()),
    };
    match error {
        Some(error) => HermesState::Failed {
            message: error.message,
        },
        None => HermesState::Ready,
    }
}

/// Whether the Hermes in use is the one that Stoa installed for itself.
pub(crate) fn is_private(engine: &Engine) -> bool {
    let Some(Ok(runtime)) = engine.0.installation.runtime.get() else {
        return false;
    };
    matches!(runtime.last_found(), Some(Ok(Install::Private(_))))
}

/// A folder in the data directory for one command's files. It is removed when it is dropped.
pub(crate) fn scratch_folder(engine: &Engine) -> Result<TempDir> {
    tempfile::Builder::new()
        .prefix(SCRATCH_PREFIX)
        .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
        .tempdir_in(&engine.settings().data_dir)
        .map_err(errors::archive_not_stored)
}

/// Makes the runtime, and installs Hermes if need be.
///
/// A Hermes that cannot be found is no lasting failure: it is looked for again at each use.
async fn prepare_runtime(engine: &Engine) -> Result<Arc<Runtime>> {
    let settings = engine.settings();
    let data_dir = &settings.data_dir;
    let runtime = Runtime::new(
        settings.finder.clone(),
        data_dir,
        settings.worker_env.clone(),
    )
    .map_err(|error| errors::data_dir_not_writable(data_dir.display(), error))?;
    if settings.installs_hermes {
        install_if_needed(engine)
            .await
            .inspect_err(|error| tracing::error!("{error}"))?;
    }
    match runtime.find().await {
        Ok(found) => tracing::info!("Using the Hermes at {}", found.path().display()),
        Err(error) => tracing::error!("{error}"),
    }
    Ok(Arc::new(runtime))
}

async fn install_if_needed(engine: &Engine) -> Result<()> {
    let finder = &engine.settings().finder;
    let progress = |line: String| {
        tracing::info!("{line}");
        engine.0.installation.log.lock().push(line);
        engine.announce(&ProfileName::of_root(), Topic::Profile);
    };
    match finder.find().await {
        Ok(None) => private::install(&finder.install_dir, progress).await,
        Ok(Some(Install::Private(_))) if !private::is_whole(&finder.install_dir) => {
            if let Err(error) = private::install(&finder.install_dir, progress).await {
                tracing::warn!("MCP servers will not work. {error}");
            }
            Ok(())
        }
        Ok(Some(_)) | Err(_) => Ok(()),
    }
}

pub(crate) mod errors {
    stoa_model::errors! {
        Unavailable data_dir_not_writable(path, cause) = "Cannot write to {path}: {cause}.";
        Unavailable archive_not_stored(cause) =
            "Cannot keep the archive in Stoa's data directory: {cause}.";
    }
}
