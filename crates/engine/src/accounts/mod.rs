//! Who may come in, and as whom.

mod audit;
mod devices;
mod members;
mod passwords;
mod sign_in;
mod throttle;

use std::sync::Arc;

pub use members::Owner;
use parking_lot::Mutex;
pub use sign_in::{SIGN_IN_SECONDS, Visitor};
use stoa_model::{OWNER, ProfileName, Result, Topic};
use tokio::sync::watch;

use self::throttle::Throttle;
use crate::{
    Engine,
    store::{PersonId, StoredPerson},
};

#[derive(Default)]
pub struct Credentials {
    pub token: Option<String>,
    pub password: Option<String>,
}

#[derive(Default)]
pub(crate) struct Accounts {
    /// The token of the owner's printed link.
    link: Mutex<Option<String>>,
    throttle: Throttle,
    hashing: passwords::Hashing,
    /// Fires when a grant, a device or a key may have gone.
    pub changed: watch::Sender<()>,
}

#[derive(Clone)]
pub(crate) struct Person {
    pub id: PersonId,
    /// As the audit log and the record of approvals give it.
    pub name: Arc<str>,
    pub credential: Credential,
}

/// How a person showed who they are. The hashes are looked up again, since either can be revoked.
#[derive(Clone)]
pub(crate) enum Credential {
    Fixed,
    Device(Arc<str>),
    Key(Arc<str>),
}

impl Person {
    pub fn owner_by(way: &str) -> Self {
        Self {
            id: PersonId::OWNER,
            name: format!("{OWNER} ({way})").into(),
            credential: Credential::Fixed,
        }
    }

    pub fn with_key(maker: &StoredPerson, hash: &str) -> Self {
        Self {
            id: maker.id,
            name: format!("{} (API)", maker.name).into(),
            credential: Credential::Key(hash.into()),
        }
    }

    pub fn is_owner(&self) -> bool {
        self.id == PersonId::OWNER
    }

    /// The account's own name, without the way by which it came.
    pub fn account(&self) -> &str {
        self.name.split(' ').next().unwrap_or_default()
    }

    fn device(&self) -> Arc<str> {
        match &self.credential {
            Credential::Device(hash) => hash.clone(),
            _ => "".into(),
        }
    }
}

impl Engine {
    pub(crate) async fn still_admits(&self, person: &Person) -> Result<bool> {
        match person.credential.clone() {
            Credential::Fixed => Ok(true),
            Credential::Device(hash) => Ok(self
                .stored(move |store| store.person_on_device(&hash))
                .await?
                .is_some()),
            Credential::Key(hash) => Ok(self
                .stored(move |store| store.maker_of_key(&hash))
                .await?
                .is_some()),
        }
    }

    /// Has every socket and stream check that it may go on.
    pub(crate) fn announce_access(&self) {
        self.0.accounts.changed.send_replace(());
        self.announce(&ProfileName::of_root(), Topic::Accounts);
    }
}
