//! The only way to a profile's stores and its worker.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use stoa_hermes::{
    Config, Home,
    state::{Read, Reader, StateDb},
};
use stoa_model::{ConversationId, ProfileName, Result, Topic};
use tokio::sync::broadcast;

use crate::{
    Engine, blocking,
    chat::{Chat, Follower},
    store::ProfileStore,
    supervisor::Supervisor,
};

/// A signed-in person, for the length of one request.
///
/// It resolves each profile's home once, however many server functions a page calls, and the next request starts
/// afresh. Something long-lived, such as a socket, calls [`Caller::afresh`] for each thing that it is asked.
#[derive(Clone)]
pub struct Caller {
    pub(crate) engine: Engine,
    person: &'static str,
    resolved: Arc<tokio::sync::Mutex<HashMap<ProfileName, Scope>>>,
}

impl Caller {
    pub(crate) fn new(engine: &Engine, person: &'static str) -> Self {
        Self { engine: engine.clone(), person, resolved: Arc::default() }
    }

    pub fn afresh(&self) -> Self {
        Self::new(&self.engine, self.person)
    }

    pub async fn scope(&self, name: &ProfileName) -> Result<Scope> {
        let mut resolved = self.resolved.lock().await;
        if let Some(scope) = resolved.get(name) {
            return Ok(scope.clone());
        }
        let (engine, wanted) = (self.engine.clone(), name.clone());
        let home = blocking(move || engine.0.settings.root.resolve(&wanted)).await?;
        let scope = Scope { engine: self.engine.clone(), profile: self.engine.profile_at(home), person: self.person };
        scope.profile.adopted.get_or_try_init(|| scope.blocking(Scope::adopt_stored_data)).await?;
        resolved.insert(name.clone(), scope.clone());
        Ok(scope)
    }

    pub async fn profile_names(&self) -> Result<Vec<ProfileName>> {
        let root = self.engine.0.settings.root.clone();
        blocking(move || Ok(root.profiles())).await
    }

    /// Says which profile has something new to fetch.
    pub fn changes(&self) -> broadcast::Receiver<(ProfileName, Topic)> {
        self.engine.0.changes.subscribe()
    }
}

/// What Stoa holds in memory for one home. It is dropped when the profile's name comes to mean another.
pub(crate) struct Profile {
    pub home: Home,
    pub state: StateDb,
    pub supervisor: Supervisor,
    pub chats: Mutex<HashMap<ConversationId, Arc<Chat>>>,
    pub followers: Mutex<Vec<Follower>>,
    /// The scheduled jobs that were told to run now, and have not ended.
    pub running_jobs: Mutex<HashSet<String>>,
    adopted: tokio::sync::OnceCell<()>,
    locks: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
}

impl Engine {
    fn profile_at(&self, home: Home) -> Arc<Profile> {
        let mut profiles = self.0.profiles.lock();
        if let Some(profile) = profiles.get(home.name()).filter(|profile| profile.home == home) {
            return profile.clone();
        }
        let (state, supervisor) = (StateDb::default(), Supervisor::default());
        let (chats, followers, running_jobs, adopted, locks) = Default::default();
        let profile = Arc::new(Profile { home, state, supervisor, chats, followers, running_jobs, adopted, locks });
        if let Some(old) = profiles.insert(profile.home.name().clone(), profile.clone()) {
            tokio::spawn(async move { old.supervisor.retire().await });
        }
        profile
    }
}

#[derive(Clone)]
pub struct Scope {
    pub(crate) engine: Engine,
    pub(crate) profile: Arc<Profile>,
    pub(crate) person: &'static str,
}

impl Scope {
    pub fn name(&self) -> &ProfileName {
        self.home().name()
    }

    pub(crate) fn home(&self) -> &Home {
        &self.profile.home
    }

    /// Runs work that may use [`Self::store`] and [`Self::state`].
    pub(crate) async fn blocking<Value: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let scope = self.clone();
        blocking(move || work(&scope)).await
    }

    pub(crate) fn store(&self) -> ProfileStore<'_> {
        self.engine.0.store.of(self.name())
    }

    pub(crate) fn state<Value>(&self, read: impl FnOnce(&Reader) -> Read<Value>) -> Result<Value> {
        self.profile.state.read(self.home(), read)
    }

    pub(crate) async fn config(&self) -> Result<Config> {
        self.blocking(|scope| Config::read(scope.home())).await
    }

    pub(crate) fn announce(&self, topic: Topic) {
        self.engine.announce(self.name(), topic);
    }

    /// Lets one request at a time, in this profile, do what the name stands for.
    pub(crate) async fn exclusively(&self, name: String) -> tokio::sync::OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.profile.locks.lock();
            locks.retain(|_, lock| lock.strong_count() > 0);
            let lock = locks.get(&name).and_then(Weak::upgrade).unwrap_or_default();
            locks.insert(name, Arc::downgrade(&lock));
            lock
        };
        lock.lock_owned().await
    }
}
