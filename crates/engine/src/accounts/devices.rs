//! A person's own account: their password, and where they are signed in.

use stoa_model::{Account, Device, Error, Result};

use super::{errors, throttle::ThrottleKey};
use crate::{random_hex, scope::Caller, store::StoredPerson};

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

    /// Sets a new password, and signs every other browser of theirs out.
    pub async fn change_password(&self, current: &str, new: &str) -> Result<()> {
        let person = self.stored_person().await?;
        if self.password_is_fixed() {
            return Err(errors::password_is_fixed());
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
        self.audit_access("Changed their password".to_owned()).await;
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
        let what = format!("Signed {} out at {}", device.person, device.address);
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

    async fn stored_person(&self) -> Result<StoredPerson> {
        let name = self.person.account().to_owned();
        let person = self
            .engine
            .stored(move |store| store.person_named(&name))
            .await?;
        person.ok_or_else(Error::signed_out)
    }
}
