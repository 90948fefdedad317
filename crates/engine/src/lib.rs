//! The conversation service behind every channel: scopes, turns, commands and `stoa.db`.
//!
//! It knows no HTTP, and none of Hermes' JSON or SQL. A profile's stores and worker are reached through a [`Scope`]
//! alone, and a `Scope` is made only for a [`Caller`] who has signed in.

mod accounts;
mod backup;
mod channels;
mod chat;
mod commands;
mod diff;
mod housekeeping;
mod installation;
mod jobs;
mod knowledge;
mod limits;
mod listing;
mod marks;
mod media;
mod overview;
mod pins;
mod profiles;
mod scope;
mod search;
mod settings;
mod store;
mod submit;
mod supervisor;
mod tab;
mod transfer;
mod uploads;
mod usage;
mod vitals;
mod workspace;
mod writes;

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Duration};

pub use accounts::{Credentials, Owner, SIGN_IN_SECONDS, Visitor};
pub use channels::{Bot, TelegramSettings};
pub use chat::{Answer, Conversation, Following, Progress, Subscription};
pub use limits::Limits;
use parking_lot::Mutex;
pub use scope::{Caller, Scope};
use stoa_hermes::{Root, install::Finder};
use stoa_model::{ConversationId, Error, ProfileName, Result, Topic};
pub use store::OwedReply;
pub use tab::Tab;
use tokio::sync::broadcast;
pub use transfer::{Run, WebuiOutcome, WebuiProgress};
pub use uploads::{MAX_UPLOAD_BYTES, Upload};
pub use vitals::{ProfileVitals, Vitals};
pub use workspace::Download;

use crate::{
    accounts::Accounts, installation::Installation, limits::Load, scope::Profile, store::Store,
};

pub struct Settings {
    pub root: Root,
    pub data_dir: PathBuf,
    /// Where Hermes is looked for. A demo keeps the user's own places, although it serves a throwaway home.
    pub finder: Finder,
    /// Whether it may install a private Hermes. `stoa doctor` does not.
    pub installs_hermes: bool,
    /// Variables of Stoa's environment that every worker gets.
    pub worker_env: Vec<String>,
    pub worker_idle: Duration,
    /// How long a worker may be deaf before it is taken to hang.
    pub worker_timeout: Duration,
    pub limits: Limits,
    pub credentials: Credentials,
    pub telegram: TelegramSettings,
    pub demo: bool,
}

#[derive(Clone)]
pub struct Engine(Arc<Shared>);

struct Shared {
    settings: Settings,
    store: Store,
    accounts: Accounts,
    load: Load,
    installation: Installation,
    profiles: Mutex<HashMap<ProfileName, Arc<Profile>>>,
    changes: broadcast::Sender<(ProfileName, Topic)>,
    unprompted: broadcast::Sender<(ProfileName, ConversationId, String)>,
    telegram: channels::TelegramState,
}

impl Engine {
    pub fn open(settings: Settings) -> Result<Self> {
        for folder in [&settings.data_dir, settings.root.path()] {
            stoa_hermes::private::create_folder(folder).map_err(|error| {
                Error::unavailable(format!(
                    "Cannot create {}: {error}. Choose a directory that you own.",
                    folder.display()
                ))
            })?;
        }
        Ok(Self(Arc::new(Shared {
            store: Store::open(&settings.data_dir.join("stoa.db"))?,
            accounts: Accounts::default(),
            load: Load::new(settings.limits),
            installation: Installation::default(),
            profiles: Mutex::default(),
            changes: broadcast::Sender::new(256),
            unprompted: broadcast::Sender::new(64),
            telegram: channels::TelegramState::default(),
            settings,
        })))
    }

    /// Takes up the sends that the last run left, and starts the work that goes on with no request.
    pub async fn start(&self) -> Result<()> {
        let engine = self.clone();
        tokio::spawn(async move { engine.runtime().await.map(drop) });
        self.recover().await?;
        tokio::spawn(self.clone().keep_house());
        tokio::spawn(self.local_caller().read_catalogs());
        tokio::spawn(self.local_caller().hand_over_all_pins());
        Ok(())
    }

    pub async fn shut_down(&self) {
        self.stop_beginning_turns();
        futures::future::join_all(
            self.live_scopes()
                .iter()
                .map(|scope| scope.profile.retire()),
        )
        .await;
    }

    async fn stored<Value: Send + 'static>(
        &self,
        work: impl FnOnce(&Store) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let engine = self.clone();
        blocking(move || work(&engine.0.store)).await
    }

    fn announce(&self, profile: &ProfileName, topic: Topic) {
        drop(self.0.changes.send((profile.clone(), topic)));
    }
}

/// Keeps SQLite, files and rendering off the async threads.
async fn blocking<Value: Send + 'static>(
    work: impl FnOnce() -> Result<Value> + Send + 'static,
) -> Result<Value> {
    let failed =
        |error| Error::unavailable(format!("Stoa could not finish that: {error}. Try again."));
    tokio::task::spawn_blocking(work).await.map_err(failed)?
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
