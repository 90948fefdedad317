//! One profile as the engine holds it: its home, its stores, its worker and its conversations.
//!
//! Nothing here asks who is calling. A request gets a [`Profile`] only inside a `Scope`.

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
use tokio::sync::{OnceCell, OwnedMutexGuard};

use crate::{
    Engine, blocking,
    live::Registry,
    store::ProfileStore,
    supervisor::{Lease, Supervisor},
    terminal::Terminals,
    writes::Review,
};

#[derive(Clone)]
pub struct Profile {
    pub(crate) engine: Engine,
    pub(crate) memory: Arc<ProfileMemory>,
}

/// What is kept in memory for one home. It is dropped when the profile's name comes to mean another.
pub(crate) struct ProfileMemory {
    pub home: Home,
    pub state: StateDb,
    pub supervisor: Arc<Supervisor>,
    pub conversations: Registry,
    pub terminals: Terminals,
    pub review: Review,
    /// The scheduled jobs that were told to run now, and have not ended.
    pub running_jobs: Mutex<HashSet<String>>,
    /// The conversations with `/yolo` on, each with the process id of the worker that knows so.
    /// Before 0.22, Hermes keeps that nowhere else.
    pub yolo: Mutex<HashMap<ConversationId, u32>>,
    pub sign_in: Mutex<Option<crate::sign_in::Attempt>>,
    /// Held while spending is booked.
    pub booking: Mutex<()>,
    /// Set once the rows of `stoa.db` have been matched to this home.
    pub adopted: OnceCell<()>,
    locks: Mutex<HashMap<LockKey, Weak<tokio::sync::Mutex<()>>>>,
}

impl ProfileMemory {
    /// Lets go of the home: of its database, its worker and its terminals.
    pub async fn retire(&self) {
        self.sign_in.lock().take();
        self.state.retire();
        self.supervisor.retire().await;
        self.terminals.retire().await;
    }
}

/// What one request at a time may do in a profile.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum LockKey {
    /// Acting on this idempotency key.
    Request(String),
    /// Finding the conversation for an API request with this key.
    ApiRequest(String),
    /// Reading and then changing this binding.
    Binding(String),
    /// Changing settings, skills or memory.
    Writes,
    Marks,
    Files,
    Import,
    Gateway,
    /// Starting a terminal.
    Terminals,
}

impl Engine {
    /// The profiles that are in memory, for the work that no request asks for.
    pub(crate) fn live_profiles(&self) -> Vec<Profile> {
        let profile = |memory: &Arc<ProfileMemory>| Profile {
            engine: self.clone(),
            memory: memory.clone(),
        };
        self.0.profiles.lock().values().map(profile).collect()
    }

    /// The profile of a home that has just been resolved. One that had its name is retired.
    pub(crate) fn profile_at(&self, home: Home) -> Profile {
        let engine = self.clone();
        let mut profiles = self.0.profiles.lock();
        if let Some(memory) = profiles.get(home.name())
            && memory.home == home
        {
            return Profile {
                engine,
                memory: memory.clone(),
            };
        }
        let memory = Arc::new(ProfileMemory {
            supervisor: self.0.workers.supervise(home.clone()),
            home,
            state: StateDb::default(),
            conversations: Registry::default(),
            terminals: Terminals::default(),
            review: Review::default(),
            running_jobs: Mutex::default(),
            yolo: Mutex::default(),
            sign_in: Mutex::default(),
            booking: Mutex::default(),
            adopted: OnceCell::new(),
            locks: Mutex::default(),
        });
        if let Some(old) = profiles.insert(memory.home.name().clone(), memory.clone()) {
            tokio::spawn(async move { old.retire().await });
        }
        Profile { engine, memory }
    }
}

impl Profile {
    pub fn name(&self) -> &ProfileName {
        self.home().name()
    }

    pub(crate) fn home(&self) -> &Home {
        &self.memory.home
    }

    /// Runs work that may use [`Self::store`] and [`Self::state`].
    pub(crate) async fn blocking<Value: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let profile = self.clone();
        blocking(move || work(&profile)).await
    }

    /// Its part of `stoa.db`. Every method of that blocks.
    pub(crate) fn store(&self) -> ProfileStore<'_> {
        self.engine.0.store.of(self.name())
    }

    /// Reads its `state.db`. Blocks.
    pub(crate) fn state<Value>(&self, read: impl FnOnce(&Reader) -> Read<Value>) -> Result<Value> {
        self.memory.state.read(self.home(), read)
    }

    pub(crate) async fn config(&self) -> Result<Config> {
        self.blocking(|profile| Config::read(profile.home())).await
    }

    /// Its worker, which is started if need be.
    pub(crate) async fn worker(&self) -> Result<Lease> {
        let runtime = self.engine.runtime().await?;
        self.memory.supervisor.lease(runtime.clone()).await
    }

    /// Tells open tabs to read something again.
    pub(crate) fn announce(&self, topic: Topic) {
        self.engine.announce(self.name(), topic);
    }

    /// Takes it out of memory, so that the next request resolves its name anew.
    pub(crate) fn forget(&self) {
        let mut profiles = self.engine.0.profiles.lock();
        profiles.retain(|_, memory| !Arc::ptr_eq(memory, &self.memory));
    }

    pub(crate) async fn lock(&self, key: LockKey) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.memory.locks.lock();
            locks.retain(|_, lock| lock.strong_count() > 0);
            let lock = locks.get(&key).and_then(Weak::upgrade).unwrap_or_default();
            locks.insert(key, Arc::downgrade(&lock));
            lock
        };
        lock.lock_owned().await
    }
}
