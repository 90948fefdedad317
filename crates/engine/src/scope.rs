//! The only way from a request to a profile: a [`Scope`], whose type says what it may do.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Deref,
    sync::Arc,
};

use stoa_model::{Access, Error, ProfileName, Result};

use crate::{Engine, adoption, blocking, errors, person::Person, profile::Profile};

/// A signed-in person, for the length of one request.
///
/// It resolves each profile's home once, however many server functions a page calls. Something
/// long-lived, such as a socket, calls [`Caller::without_cache`] for each thing that it is asked.
#[derive(Clone)]
pub struct Caller {
    pub(crate) engine: Engine,
    pub(crate) person: Person,
    resolved: Arc<tokio::sync::Mutex<HashMap<ProfileName, Grant>>>,
}

/// A profile, as one person may use it. Only [`Caller::scope`] makes one.
///
/// A scope dereferences to the level below, so `&Scope<Manage>` serves where `&Scope<Read>` is
/// wanted. The reverse does not compile:
///
/// ```compile_fail,E0308
/// use stoa_engine::{Read, Scope, profiles};
/// async fn delete(scope: &Scope<Read>) {
///     profiles::delete(scope, "work").await.unwrap();
/// }
/// ```
///
/// ```
/// use stoa_engine::{Own, Scope, profiles};
/// async fn delete(scope: &Scope<Own>) {
///     profiles::delete(scope, "work").await.unwrap();
/// }
/// ```
pub struct Scope<L: Level>(L::Below);

/// What every scope comes down to: a profile, a person, and what that person was granted in it.
#[derive(Clone)]
pub struct Grant {
    profile: Profile,
    person: Person,
    access: Access,
}

/// An [`Access`] as a type.
pub trait Level: sealed::Sealed + Sized + Send + Sync + 'static {
    const ACCESS: Access;
    type Below: Clone + Send + Sync;
}

mod sealed {
    use super::{Grant, Level, Scope};

    /// Keeps other modules from adding a level, or from making a scope with no check.
    pub trait Sealed {
        fn wrap(grant: Grant, checked: Checked) -> Scope<Self>
        where
            Self: Level;
        fn grant(scope: &Scope<Self>) -> &Grant
        where
            Self: Level;
    }

    pub struct Checked(pub(super) ());
}

macro_rules! levels {
    ($($(#[$doc:meta])* $level:ident: $below:ty = $wrap:expr;)*) => {$(
        $(#[$doc])*
        pub enum $level {}

        impl Level for $level {
            const ACCESS: Access = Access::$level;
            type Below = $below;
        }

        impl sealed::Sealed for $level {
            fn wrap(grant: Grant, checked: sealed::Checked) -> Scope<Self> {
                Scope($wrap(grant, checked))
            }

            fn grant(scope: &Scope<Self>) -> &Grant {
                scope
            }
        }
    )*};
}

levels! {
    /// May read conversations, files, skills and memory.
    Read: Grant = |grant, _| grant;
    /// May also talk to the agent, and change the workspace.
    Chat: Scope<Read> = <Read as sealed::Sealed>::wrap;
    /// May also change settings, skills, memory and jobs.
    Manage: Scope<Chat> = <Chat as sealed::Sealed>::wrap;
    /// The owner, who may also rename, route and delete the profile.
    Own: Scope<Manage> = <Manage as sealed::Sealed>::wrap;
}

impl Caller {
    pub(crate) fn new(engine: &Engine, person: Person) -> Self {
        Self {
            engine: engine.clone(),
            person,
            resolved: Arc::default(),
        }
    }

    /// The same person, for whom every home and grant is looked up again.
    pub fn without_cache(&self) -> Self {
        Self::new(&self.engine, self.person.clone())
    }

    /// The one place where a grant is enforced. A profile with none is said not to exist.
    pub async fn scope<L: Level>(&self, name: &ProfileName) -> Result<Scope<L>> {
        self.grant(name).await?.require()
    }

    /// Each of these profiles once. An unknown one is an error.
    pub(crate) async fn scopes(&self, profiles: &[ProfileName]) -> Result<Vec<Scope<Read>>> {
        let mut scopes = Vec::new();
        for profile in BTreeSet::from_iter(profiles) {
            scopes.push(self.scope(profile).await?);
        }
        Ok(scopes)
    }

    /// All the profiles that this person may read, `default` first.
    pub(crate) async fn every_scope(&self) -> Result<Vec<Scope<Read>>> {
        let root = self.engine.settings().root.clone();
        let mut scopes = Vec::new();
        for name in blocking(move || Ok(root.profiles())).await? {
            scopes.extend(self.scope(&name).await);
        }
        Ok(scopes)
    }

    async fn grant(&self, name: &ProfileName) -> Result<Grant> {
        let mut resolved = self.resolved.lock().await;
        if let Some(grant) = resolved.get(name) {
            return Ok(grant.clone());
        }
        // The home goes first, so that a grant follows a rename and never passes to a new home.
        let profile = self.resolve(name).await;
        let access = self
            .access_to(name)
            .await?
            .ok_or_else(|| Error::no_profile(name))?;
        let grant = Grant {
            profile: profile?,
            person: self.person.clone(),
            access,
        };
        resolved.insert(name.clone(), grant.clone());
        Ok(grant)
    }

    async fn resolve(&self, name: &ProfileName) -> Result<Profile> {
        let engine = self.engine.clone();
        let name = name.clone();
        let home = blocking(move || engine.settings().root.resolve(&name)).await?;
        let profile = self.engine.profile_at(home);
        let adopt = || profile.blocking(adoption::adopt_stored_data);
        profile.memory.adopted.get_or_try_init(adopt).await?;
        Ok(profile)
    }

    async fn access_to(&self, name: &ProfileName) -> Result<Option<Access>> {
        if self.person.is_owner() {
            return Ok(Some(Access::Own));
        }
        let name = name.clone();
        let person = self.person.id;
        self.engine
            .stored(move |store| store.of(&name).access_of(person))
            .await
    }
}

impl Grant {
    /// A scope of another level, for what needs more than the request that it came in. An example
    /// is a slash command that changes a setting.
    pub(crate) fn require<L: Level>(&self) -> Result<Scope<L>> {
        if self.access >= L::ACCESS {
            return Ok(L::wrap(self.clone(), sealed::Checked(())));
        }
        let refusal = match L::ACCESS {
            Access::Own => errors::needs_owner(),
            needed => errors::needs_access(self.access.as_str(), needed.as_str()),
        };
        Err(refusal.in_profile(self.name()))
    }

    /// Checks the sign-in and the grant anew, for what outlasts its request.
    pub(crate) async fn check_again<L: Level>(&self) -> Result<()> {
        if !self.person.is_still_admitted(&self.engine).await? {
            return Err(Error::signed_out());
        }
        let caller = Caller::new(&self.engine, self.person.clone());
        caller.scope::<L>(self.name()).await.map(drop)
    }

    pub(crate) fn profile(&self) -> &Profile {
        &self.profile
    }

    pub(crate) fn person(&self) -> &Person {
        &self.person
    }

    /// All that the person was granted, which may be more than the scope's level.
    pub(crate) fn access(&self) -> Access {
        self.access
    }
}

impl<L: Level> Scope<L> {
    /// The grant, for code that is generic over the level.
    pub(crate) fn grant(&self) -> &Grant {
        L::grant(self)
    }
}

impl<L: Level> Clone for Scope<L> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<L: Level> Deref for Scope<L> {
    type Target = L::Below;

    fn deref(&self) -> &L::Below {
        &self.0
    }
}

impl Deref for Grant {
    type Target = Profile;

    fn deref(&self) -> &Profile {
        &self.profile
    }
}
