//! A person's own account: their password, and where they are signed in.

use stoa_i18n::phrase;
use stoa_model::{Account, Device, Error, Result, SignInWays};

use super::{errors, throttle::ThrottleKey};
use crate::{
    random_hex,
    scope::Caller,
    store::{Store, StoredPerson},
};

/// How lately a person must have signed in to add a passkey or an identity.
const RECENT_MINUTES: f64 = 10.0;

impl Caller {
    pub async fn account(&self) -> Result<Account> {
        let password_is_fixed = self.password_is_fixed();
        let has_password = password_is_fixed || self.stored_person().await?.password.is_some();
        Ok(Account {
            has_password,
            password_is_fixed,
            devices: self.devices().await?,
        })
    }

    pub async fn sign_in_ways(&self) -> Result<SignInWays> {
        let person = self.stored_person().await?;
        let provider = self.engine.settings().identity_provider.clone();
        let read = move |store: &Store| {
            Ok(SignInWays {
                passkeys: store.passkeys(person.id)?,
                provider,
                identities: store.identities(person.id)?,
                by_group: person.by_group,
            })
        };
        self.engine.stored(read).await
    }

    /// Keeps a member from removing their last way in. The owner can always get a new link.
    pub(super) async fn check_has_other_way_in(&self) -> Result<()> {
        let ways = self.sign_in_ways().await?;
        let is_last = ways.passkeys.len() + ways.identities.len() == 1;
        if is_last && !self.person.is_owner() && self.stored_person().await?.password.is_none() {
            return Err(errors::last_way_in());
        }
        Ok(())
    }

    /// Keeps a stolen cookie from becoming a way in that outlasts it.
    pub(super) async fn check_may_add_way_in(&self) -> Result<()> {
        if self.stored_person().await?.by_group {
            return Err(errors::account_belongs_to_provider());
        }
        let term = self.engine.term_of(&self.person).await?;
        let since = stoa_hermes::now() - RECENT_MINUTES * 60.0;
        if term.is_none_or(|term| term.signed_in_at < since) {
            return Err(errors::sign_in_not_recent(RECENT_MINUTES));
        }
        Ok(())
    }

    /// Sets a new password, and signs every other browser of theirs out.
    pub async fn change_password(&self, current: &str, new: &str) -> Result<()> {
        let person = self.stored_person().await?;
        if self.password_is_fixed() {
            return Err(errors::password_is_fixed());
        }
        if person.by_group {
            return Err(errors::account_belongs_to_provider());
        }
        // With no current password to ask for, a first one is a new way in like any other.
        let ways = self.sign_in_ways().await?;
        if person.password.is_none() && !(ways.passkeys.is_empty() && ways.identities.is_empty()) {
            self.check_may_add_way_in().await?;
        }
        self.check_current_password(&person, current).await?;
        let hash = self.engine.0.accounts.hasher.hash_new(new).await?;
        let this_device = self.person.device_hash();
        self.engine
            .stored(move |store| {
                store.set_password(person.id, &hash)?;
                store.remove_devices_of(person.id, &this_device)
            })
            .await?;
        self.engine.note_new_password(self.person.id);
        self.audit_access(phrase!("Changed their password")).await;
        Ok(())
    }

    /// Signs this browser out.
    pub async fn sign_out(&self) -> Result<()> {
        let devices = self.devices().await?;
        match devices.iter().find(|device| device.current) {
            Some(device) => self.revoke_device(device.id).await,
            None => Ok(()),
        }
    }

    /// Signs out one of the browsers that this person may see.
    pub async fn revoke_device(&self, id: i64) -> Result<()> {
        let devices = self.devices().await?;
        let Some(device) = devices.iter().find(|device| device.id == id) else {
            return Err(errors::device_not_signed_in());
        };
        self.engine
            .stored(move |store| store.remove_device(id))
            .await?;
        let what = phrase!(
            "Signed {name} out at {address}",
            name = device.person,
            address = device.address
        );
        self.audit_access(what).await;
        Ok(())
    }

    fn password_is_fixed(&self) -> bool {
        self.person.is_owner() && self.engine.credentials().password.is_some()
    }

    async fn check_current_password(&self, person: &StoredPerson, password: &str) -> Result<()> {
        let throttle = &self.engine.0.accounts.throttle;
        let keys = [ThrottleKey::Account(person.name.clone())];
        let attempt = random_hex(8);
        throttle.count(&keys, &attempt)?;
        if person.password.is_some() && !self.engine.is_password_of(Some(person), password).await? {
            return Err(errors::wrong_current_password());
        }
        throttle.clear(&keys, &attempt);
        Ok(())
    }

    async fn devices(&self) -> Result<Vec<Device>> {
        let viewer = self.person.id;
        let this_device = self.person.device_hash();
        self.engine
            .stored(move |store| store.devices(viewer, &this_device))
            .await
    }

    pub(super) async fn stored_person(&self) -> Result<StoredPerson> {
        let name = self.person.account().to_owned();
        let person = self
            .engine
            .stored(move |store| store.person_named(&name))
            .await?;
        person.ok_or_else(Error::signed_out)
    }
}
