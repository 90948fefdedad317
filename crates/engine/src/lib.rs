//! The conversation service behind every channel: scopes, turns, commands and `stoa.db`.
//!
//! It knows no HTTP, and none of Hermes' JSON or SQL. Each feature is a module of functions, which
//! take a [`Scope`] of the level that they need. A `Scope` is made only for a [`Caller`] who has
//! signed in.

// The core.
mod adoption;
mod errors;
pub mod events;
mod idempotency;
pub mod incoming;
mod installation;
mod limits;
mod live;
mod machine;
mod maintenance;
mod person;
mod presence;
mod profile;
mod scope;
mod spare;
mod store;
mod supervisor;

// The features.
pub mod accounts;
pub mod activity;
mod audit;
pub mod backup;
pub mod caps;
pub mod channels;
pub mod commands;
pub mod conversation;
mod diff;
pub mod documents;
pub mod editing;
pub mod git;
pub mod hand_off;
pub mod jobs;
pub mod knowledge;
pub mod listing;
pub mod marks;
pub mod media;
mod merge;
pub mod overview;
mod pins;
pub mod profiles;
pub mod projects;
pub mod push;
mod review;
pub mod search;
pub mod settings;
pub mod shares;
pub mod sign_in;
pub mod skill_offers;
pub mod speech;
mod submit;
pub mod tab;
mod table;
pub mod terminal;
pub mod tools;
pub mod transfer;
pub mod uploads;
pub mod usage;
pub mod vitals;
pub mod warming;
pub mod workspace;
pub mod writes;

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Duration};

pub use limits::Limits;
pub use machine::Outcome;
use parking_lot::Mutex;
pub use scope::{Caller, Chat, Level, Manage, Own, Read, Scope};
use stoa_hermes::{Logged, Root, install::Finder, worker::Connector};
use stoa_model::{ProfileName, Result, Timestamp, Topic};
pub use submit::submit;
use tokio::sync::broadcast;

use crate::{
    accounts::{Accounts, Credentials},
    channels::{TelegramSettings, TelegramState},
    events::Events,
    installation::Installation,
    limits::Load,
    presence::Presence,
    profile::ProfileMemory,
    push::Pushing,
    review::Snapshots,
    store::Store,
    supervisor::WorkerPool,
    workspace::previews::Previews,
};

pub struct Settings {
    pub root: Root,
    pub data_dir: PathBuf,
    /// Where Hermes is looked for. A demo keeps the user's own places, although it serves a
    /// throwaway home.
    pub finder: Finder,
    /// Whether it may install a private Hermes. `stoa doctor` does not.
    pub installs_hermes: bool,
    /// How workers are reached, if not as child processes.
    pub connector: Option<Arc<dyn Connector>>,
    /// Variables of Stoa's environment that every worker gets.
    pub worker_env: Vec<String>,
    pub worker_idle: Duration,
    pub worker_renew: Duration,
    /// How long a worker may be deaf before it is taken to hang.
    pub worker_timeout: Duration,
    pub limits: Limits,
    pub credentials: Credentials,
    /// The name of the OpenID provider through which people can sign in.
    pub identity_provider: Option<String>,
    pub telegram: TelegramSettings,
    pub demo: bool,
}

/// All that one Stoa holds. A clone is the same engine.
#[derive(Clone)]
pub struct Engine(Arc<Shared>);

struct Shared {
    settings: Settings,
    started_at: Timestamp,
    store: Store,
    accounts: Accounts,
    load: Load,
    workers: Arc<WorkerPool>,
    installation: Installation,
    profiles: Mutex<HashMap<ProfileName, Arc<ProfileMemory>>>,
    events: Events,
    /// Word that a list or a card should be read again.
    changes: broadcast::Sender<(ProfileName, Topic)>,
    telegram: TelegramState,
    previews: Previews,
    snapshots: Snapshots,
    presence: Presence,
    pushing: Pushing,
}

impl Engine {
    pub fn open(settings: Settings) -> Result<Self> {
        for folder in [&settings.data_dir, settings.root.path()] {
            stoa_hermes::private::create_folder(folder)
                .map_err(|error| errors::folder_not_created(folder.display(), error))?;
        }
        let workers = WorkerPool::new(
            settings.limits.workers,
            settings.worker_timeout,
            settings.connector.clone(),
        );
        Ok(Self(Arc::new(Shared {
            started_at: stoa_hermes::now(),
            store: Store::open(&settings.data_dir.join("stoa.db"))?,
            accounts: Accounts::default(),
            load: Load::new(settings.limits),
            workers: workers.into(),
            installation: Installation::default(),
            profiles: Mutex::default(),
            events: Events::default(),
            changes: broadcast::Sender::new(256),
            telegram: TelegramState::default(),
            previews: Previews::default(),
            snapshots: Snapshots::default(),
            presence: Presence::default(),
            pushing: Pushing::default(),
            settings,
        })))
    }

    /// Takes up what the last run left in the outbox, and starts the work that needs no request.
    pub async fn start(&self) -> Result<()> {
        let engine = self.clone();
        // It logs its own failure, and each later use reports that.
        tokio::spawn(async move { engine.runtime().await.is_ok() });
        conversation::recover(&self.local_caller()).await?;
        tokio::spawn(maintenance::run(self.clone()));
        tokio::spawn(activity::watch(self.clone()));
        let caller = self.local_caller();
        tokio::spawn(async move {
            listing::read_catalogs(&caller)
                .await
                .or_log("the lists were not read ahead");
            pins::hand_over_all(&caller)
                .await
                .or_log("pins were not handed to Hermes");
        });
        Ok(())
    }

    /// Begins no more turns, and waits for those that can end by themselves. Queued messages stay
    /// in the outbox.
    pub async fn drain(&self) {
        self.load().stop_beginning_turns();
        self.load().wait_for_work().await;
    }

    /// Stops every worker, and the hooks of git that are still running.
    pub async fn shut_down(&self) {
        self.load().stop_beginning_turns();
        let profiles = self.live_profiles();
        futures::future::join_all(profiles.iter().map(conversation::shut_down)).await;
        let killed = tokio::task::spawn_blocking(stoa_hermes::program::kill_all).await;
        killed.or_log("the hooks of git were left running");
    }

    fn settings(&self) -> &Settings {
        &self.0.settings
    }

    fn load(&self) -> &Load {
        &self.0.load
    }

    fn events(&self) -> &Events {
        &self.0.events
    }

    /// Runs work on `stoa.db`, off the async threads.
    async fn stored<Value: Send + 'static>(
        &self,
        work: impl FnOnce(&Store) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let engine = self.clone();
        blocking(move || work(&engine.0.store)).await
    }

    fn announce(&self, profile: &ProfileName, topic: Topic) {
        // It fails only when no tab is open.
        self.0.changes.send((profile.clone(), topic)).ok();
    }
}

/// Keeps SQLite, files and rendering off the async threads.
async fn blocking<Value: Send + 'static>(
    work: impl FnOnce() -> Result<Value> + Send + 'static,
) -> Result<Value> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(errors::task_failed)?
}

fn random_hex(bytes: usize) -> String {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).expect("the system has a source of randomness");
    hex(&random)
}

/// A SHA-256 of several texts, in which none can run into the next.
pub fn digest(parts: &[&str]) -> String {
    use sha2::Digest;
    let mut hash = sha2::Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hex(&hash.finalize())
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
