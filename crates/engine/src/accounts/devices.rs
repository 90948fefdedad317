//! A person's own account: their password, and where they are signed in.

use stoa_model::{Account, Device, Error, Result};

use super::throttle::ThrottleKey;
use crate::{Caller, random_hex, store::StoredPerson};

impl Caller {
    pub async fn account(&self) -> Result<Account> {
        let password_is_fixed =
            self.person.is_owner() && self.engine.credentials().password.is_some();
        let has_password = password_is_fixed || self.stored_person().await?.password.is_some();
        Ok(Account {
            has_password,
            password_is_fixed,
            devices: self.devices().await?,
        })
    }

    /// Signs every other browser of theirs out.
    pub async fn change_password(&self, current: &str, new: &str) -> Result<()> {
        let (accounts, person) = (&self.engine.0.accounts, self.stored_person().await?);
        if self.account().await?.password_is_fixed {
            return Err(Error::conflict(
                "The owner's password comes from STOA_PASSWORD. Change it there.",
            ));
        }
        let (guesser, attempt) = ([ThrottleKey::Account(person.name.clone())], random_hex(8));
        accounts.throttle.count(&guesser, &attempt)?;
        if person.password.is_some() && !self.engine.is_password_of(Some(&person), current).await? {
            return Err(Error::forbidden("That is not your current password."));
        }
        accounts.throttle.clear(&guesser, &attempt);
        let (hash, here) = (accounts.hashing.hash_new(new).await?, self.person.device());
        self.engine
            .stored(move |store| {
                store
                    .set_password(person.id, &hash)
                    .and_then(|()| store.remove_devices_of(person.id, &here))
            })
            .await?;
        self.audit_access("Changed their password".to_owned()).await;
        Ok(())
    }

    pub async fn sign_out(&self) -> Result<()> {
        match self.devices().await?.iter().find(|device| device.current) {
            Some(here) => self.revoke_device(here.id).await,
            None => Ok(()),
        }
    }

    pub async fn revoke_device(&self, id: i64) -> Result<()> {
        let device = self
            .devices()
            .await?
            .into_iter()
            .find(|device| device.id == id);
        let device = device.ok_or_else(|| Error::not_found("That device is not signed in."))?;
        self.engine
            .stored(move |store| store.remove_device(id))
            .await?;
        self.audit_access(format!(
            "Signed {} out at {}",
            device.person, device.address
        ))
        .await;
        Ok(())
    }

    async fn devices(&self) -> Result<Vec<Device>> {
        let (viewer, here) = (self.person.id, self.person.device());
        self.engine
            .stored(move |store| store.devices(viewer, &here))
            .await
    }

    async fn stored_person(&self) -> Result<StoredPerson> {
        let name = self.person.account().to_owned();
        self.engine
            .stored(move |store| store.person_named(&name))
            .await?
            .ok_or_else(Error::signed_out)
    }
}
