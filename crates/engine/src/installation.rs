//! The Hermes that the engine runs: finding or installing it at the start, and saying what it is.

use parking_lot::Mutex;
use stoa_hermes::{
    Root, Runtime,
    admin::{Admin, Examined},
    install::{Install, private},
};
use stoa_model::{Error, HermesInstall, HermesState, ProfileName, Result, Topic};
use tokio::sync::OnceCell;

use crate::{Engine, Scope};

#[derive(Default)]
pub(crate) struct Installation {
    runtime: OnceCell<Result<Runtime>>,
    log: Mutex<Vec<String>>,
    /// Kept until Hermes is updated, since looking takes seconds.
    examined: tokio::sync::Mutex<Option<Examined>>,
}

impl Engine {
    /// Waits while Hermes is being found or installed.
    pub(crate) async fn runtime(&self) -> Result<&Runtime> {
        let mut prepared = false;
        let prepare = || {
            prepared = true;
            self.prepare_runtime()
        };
        let runtime = self.0.installation.runtime.get_or_init(prepare).await;
        if prepared {
            self.announce(&ProfileName::of_root(), Topic::Profile);
        }
        runtime.as_ref().map_err(Clone::clone)
    }

    /// A Hermes that cannot be found is no lasting failure: it is looked for again at each use.
    async fn prepare_runtime(&self) -> Result<Runtime> {
        let settings = &self.0.settings;
        let runtime = Runtime::new(
            settings.finder.clone(),
            &settings.data_dir,
            settings.worker_env.clone(),
        )
        .map_err(|error| {
            Error::unavailable(format!(
                "Cannot write to {}: {error}.",
                settings.data_dir.display()
            ))
        })?;
        if settings.installs_hermes {
            self.install_if_needed()
                .await
                .inspect_err(|error| tracing::error!("{error}"))?;
        }
        match runtime.find().await {
            Ok(found) => tracing::info!("Using the Hermes at {}", found.path().display()),
            Err(error) => tracing::error!("{error}"),
        }
        Ok(runtime)
    }

    async fn install_if_needed(&self) -> Result<()> {
        let settings = &self.0.settings;
        let progress = |line: String| {
            tracing::info!("{line}");
            self.0.installation.log.lock().push(line);
            self.announce(&ProfileName::of_root(), Topic::Profile);
        };
        match settings.finder.find().await {
            Ok(None) => private::install(&settings.finder.install_dir, progress).await,
            Ok(Some(Install::Private(_))) if !private::is_whole(&settings.finder.install_dir) => {
                if let Err(error) = private::install(&settings.finder.install_dir, progress).await {
                    tracing::warn!("MCP servers will not work. {error}");
                }
                Ok(())
            }
            Ok(Some(_)) | Err(_) => Ok(()),
        }
    }

    pub(crate) fn hermes_state(&self) -> HermesState {
        let Some(runtime) = self.0.installation.runtime.get() else {
            return HermesState::Preparing {
                log: self.0.installation.log.lock().clone(),
            };
        };
        match runtime.as_ref().map(Runtime::last_found) {
            Err(error) => HermesState::Failed {
                message: error.message.clone(),
            },
            Ok(Some(Err(error))) => HermesState::Failed {
                message: error.message,
            },
            Ok(_) => HermesState::Ready,
        }
    }

    pub(crate) fn uses_private_hermes(&self) -> bool {
        let runtime = self
            .0
            .installation
            .runtime
            .get()
            .and_then(|runtime| runtime.as_ref().ok());
        matches!(
            runtime.and_then(Runtime::last_found),
            Some(Ok(Install::Private(_)))
        )
    }

    /// Checks every name and method that Stoa uses against the installed Hermes.
    pub async fn examine_hermes(&self) -> Result<Examined> {
        let runtime = self.runtime().await?;
        let mut cached = self.0.installation.examined.lock().await;
        let found = runtime.find().await?;
        if let Some(examined) = cached
            .as_ref()
            .filter(|examined| examined.still_holds(&found))
        {
            return Ok(examined.clone());
        }
        let scratch = self.scratch()?;
        let home = Root::new(scratch.path().to_owned()).resolve(&ProfileName::of_root())?;
        Ok(cached
            .insert(Admin::new(runtime, home, None).examine().await?)
            .clone())
    }
}

impl Scope {
    /// All profiles share one Hermes.
    pub async fn hermes(&self) -> Result<HermesInstall> {
        let install = self.engine.examine_hermes().await?.install;
        Ok(HermesInstall {
            problem: self.admin().await?.unfit().await?,
            ..install
        })
    }
}
