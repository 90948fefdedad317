//! The only way to a profile's stores and its worker.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use stoa_hermes::{
    Config, Home,
    state::{Read, Reader, StateDb},
};
use stoa_model::{Access, ConversationId, Error, ErrorCode, ProfileName, Result, Topic};

use crate::{
    Engine,
    accounts::Person,
    blocking,
    chat::{Chat, Follower},
    store::ProfileStore,
    supervisor::Supervisor,
};

/// A signed-in person, for the length of one request.
///
/// It resolves each profile's home once, however many server functions a page calls, and the next request starts
/// afresh. Something long-lived, such as a socket, calls [`Caller::without_cache`] for each thing that it is asked.
#[derive(Clone)]
pub struct Caller {
    pub(crate) engine: Engine,
    pub(crate) person: Person,
    resolved: Arc<tokio::sync::Mutex<HashMap<ProfileName, Scope>>>,
}

impl Caller {
    pub(crate) fn new(engine: &Engine, person: Person) -> Self {
        Self {
            engine: engine.clone(),
            person,
            resolved: Arc::default(),
        }
    }

    pub fn without_cache(&self) -> Self {
        Self::new(&self.engine, self.person.clone())
    }

    /// The one place where a grant is enforced. A profile with none is answered for as one that does not exist.
    pub async fn scope(&self, name: &ProfileName, needed: Access) -> Result<Scope> {
        let mut resolved = self.resolved.lock().await;
        let scope = match resolved.get(name) {
            Some(scope) => scope.clone(),
            None => {
                // The home goes first, so that a grant follows a rename and never passes to a new home of that name.
                let found = self.resolve(name).await;
                let access = self
                    .access_to(name)
                    .await?
                    .ok_or_else(|| Error::no_profile(name))?;
                resolved
                    .entry(name.clone())
                    .or_insert(Scope { access, ..found? })
                    .clone()
            }
        };
        scope.require(needed).map(|()| scope)
    }

    /// Each profile once, to read. An unknown one is an error.
    pub(crate) async fn scopes(&self, profiles: &[ProfileName]) -> Result<Vec<Scope>> {
        let mut scopes = Vec::new();
        for profile in BTreeSet::from_iter(profiles) {
            scopes.push(self.scope(profile, Access::Read).await?);
        }
        Ok(scopes)
    }

    /// All that this person may read, `default` first.
    pub(crate) async fn every_scope(&self) -> Result<Vec<Scope>> {
        let (root, mut scopes) = (self.engine.0.settings.root.clone(), Vec::new());
        for name in blocking(move || Ok(root.profiles())).await? {
            scopes.extend(self.scope(&name, Access::Read).await);
        }
        Ok(scopes)
    }

    async fn resolve(&self, name: &ProfileName) -> Result<Scope> {
        let (engine, wanted) = (self.engine.clone(), name.clone());
        let profile = self
            .engine
            .profile_at(blocking(move || engine.0.settings.root.resolve(&wanted)).await?);
        let scope = Scope {
            engine: self.engine.clone(),
            profile,
            person: self.person.clone(),
            access: Access::Read,
        };
        scope
            .profile
            .adopted
            .get_or_try_init(|| scope.blocking(Scope::adopt_stored_data))
            .await?;
        Ok(scope)
    }

    async fn access_to(&self, name: &ProfileName) -> Result<Option<Access>> {
        if self.person.is_owner() {
            return Ok(Some(Access::Own));
        }
        let (name, person) = (name.clone(), self.person.id);
        self.engine
            .stored(move |store| store.of(&name).access_of(person))
            .await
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
    /// Stoa's own way to the profiles that it has in memory, for the work that no request asks for.
    pub(crate) fn live_scopes(&self) -> Vec<Scope> {
        let person = Person::owner_by("Stoa");
        let scope = |profile| Scope {
            engine: self.clone(),
            profile,
            person: person.clone(),
            access: Access::Own,
        };
        self.0
            .profiles
            .lock()
            .values()
            .cloned()
            .map(scope)
            .collect()
    }

    fn profile_at(&self, home: Home) -> Arc<Profile> {
        let mut profiles = self.0.profiles.lock();
        if let Some(profile) = profiles
            .get(home.name())
            .filter(|profile| profile.home == home)
        {
            return profile.clone();
        }
        let (state, supervisor) = (StateDb::default(), Supervisor::default());
        let (chats, followers, running_jobs, adopted, locks) = Default::default();
        let profile = Arc::new(Profile {
            home,
            state,
            supervisor,
            chats,
            followers,
            running_jobs,
            adopted,
            locks,
        });
        if let Some(old) = profiles.insert(profile.home.name().clone(), profile.clone()) {
            tokio::spawn(async move { old.retire().await });
        }
        profile
    }
}

#[derive(Clone)]
pub struct Scope {
    pub(crate) engine: Engine,
    pub(crate) profile: Arc<Profile>,
    pub(crate) person: Person,
    /// What the person had been granted when it was made.
    pub(crate) access: Access,
}

impl Scope {
    /// For what needs more than the request that it came in, such as a slash command that changes a setting.
    pub(crate) fn require(&self, needed: Access) -> Result<()> {
        let message = match needed {
            _ if self.access >= needed => return Ok(()),
            Access::Own => "only the owner of this Stoa may do that.".to_owned(),
            _ => format!(
                "you may {} here, and that needs the right to {}. Ask the owner.",
                self.access.as_str(),
                needed.as_str()
            ),
        };
        Err(self.home().error(ErrorCode::Forbidden, message))
    }

    /// For what outlasts its request.
    pub(crate) async fn check_again(&self, needed: Access) -> Result<()> {
        if !self.engine.still_admits(&self.person).await? {
            return Err(Error::signed_out());
        }
        Caller::new(&self.engine, self.person.clone())
            .scope(self.name(), needed)
            .await
            .map(drop)
    }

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
