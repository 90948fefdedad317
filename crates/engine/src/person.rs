//! Who is acting, and how they showed it.

use std::{fmt, sync::Arc};

use stoa_model::{OWNER, ProfileName, Result, Topic};

use crate::{
    Engine,
    store::{PersonId, StoredPerson},
};

/// Someone who has signed in. It displays as the audit log names them, such as `owner (API)`.
#[derive(Clone)]
pub(crate) struct Person {
    pub id: PersonId,
    account: Arc<str>,
    /// The way by which they came, such as `API`. A browser has none.
    way: Option<&'static str>,
    credential: Credential,
}

/// How a person showed who they are. A hash is kept to look up again, since it can be revoked.
#[derive(Clone)]
enum Credential {
    /// One that holds for as long as Stoa runs, such as the owner's token.
    Fixed,
    Device(Arc<str>),
    Key(Arc<str>),
}

impl Person {
    /// The owner, come by a way that cannot be revoked.
    pub fn owner_by(way: &'static str) -> Self {
        Self {
            id: PersonId::OWNER,
            account: OWNER.into(),
            way: Some(way),
            credential: Credential::Fixed,
        }
    }

    /// Someone in a browser whose cookie has this hash.
    pub fn on_device(person: &StoredPerson, hash: &str) -> Self {
        Self {
            id: person.id,
            account: person.name.as_str().into(),
            way: None,
            credential: Credential::Device(hash.into()),
        }
    }

    /// The maker of the API key that has this hash.
    pub fn with_key(maker: &StoredPerson, hash: &str) -> Self {
        Self {
            id: maker.id,
            account: maker.name.as_str().into(),
            way: Some("API"),
            credential: Credential::Key(hash.into()),
        }
    }

    pub fn is_owner(&self) -> bool {
        self.id == PersonId::OWNER
    }

    /// The name of their account.
    pub fn account(&self) -> &str {
        &self.account
    }

    /// The hash of their browser's cookie. It is empty if they came another way.
    pub fn device_hash(&self) -> Arc<str> {
        match &self.credential {
            Credential::Device(hash) => hash.clone(),
            Credential::Fixed | Credential::Key(_) => "".into(),
        }
    }

    /// Whether the device or key with which they came is still valid.
    pub async fn is_still_admitted(&self, engine: &Engine) -> Result<bool> {
        let found = match self.credential.clone() {
            Credential::Fixed => return Ok(true),
            Credential::Device(hash) => {
                engine
                    .stored(move |store| store.person_on_device(&hash))
                    .await?
            }
            Credential::Key(hash) => {
                engine
                    .stored(move |store| store.maker_of_key(&hash))
                    .await?
            }
        };
        Ok(found.is_some())
    }
}

impl fmt::Display for Person {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.way {
            Some(way) => write!(formatter, "{} ({way})", self.account),
            None => formatter.write_str(&self.account),
        }
    }
}

impl Engine {
    /// Has every socket and stream check that it may go on.
    pub(crate) fn announce_access(&self) {
        self.0.accounts.changed.send_replace(());
        self.announce(&ProfileName::of_root(), Topic::Accounts);
    }
}
