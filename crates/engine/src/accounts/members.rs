//! The owner's side of accounts: invitations and grants.

use stoa_i18n::phrase;
use stoa_model::{Access, Grant, Member, ProfileName, Result, Topic};

use super::{Owner, errors};
use crate::{
    digest, random_hex,
    scope::Own,
    store::{PersonId, Store},
};

const INVITATION_SECONDS: f64 = 7.0 * 86_400.0;
const MAX_NAME_CHARS: usize = 64;

impl Owner {
    pub async fn members(&self) -> Result<Vec<Member>> {
        self.engine.stored(Store::members).await
    }

    /// Adds a member. Returns the token of the one-time link at which they choose a password.
    pub async fn invite(&self, name: &str, grants: &[Grant]) -> Result<String> {
        let name = checked_name(name)?;
        for grant in grants {
            check_grantable(grant.access)?;
            self.scope::<Own>(&grant.profile).await?;
        }
        let new_name = name.clone();
        let added = self
            .engine
            .stored(move |store| store.add_person(&new_name))
            .await?;
        let person = added.ok_or_else(|| errors::account_name_taken(&name))?;
        self.audit(phrase!("Invited {name}", name)).await;
        for grant in grants {
            self.set_grant(&name, &grant.profile, Some(grant.access))
                .await?;
        }
        self.new_link(person).await
    }

    /// Clears their password, passkeys and identities, and signs their browsers out. Returns a new
    /// link's token.
    pub async fn reset(&self, name: &str) -> Result<String> {
        let person = self.person_named(name).await?;
        let token = self.new_link(person).await?;
        self.audit_access(phrase!("Reset the password of {name}", name))
            .await;
        Ok(token)
    }

    /// Sets what a member may do in a profile. With no access, the grant is taken away.
    pub async fn set_grant(
        &self,
        name: &str,
        profile: &ProfileName,
        access: Option<Access>,
    ) -> Result<()> {
        if let Some(access) = access {
            check_grantable(access)?;
        }
        let scope = self.scope::<Own>(profile).await?;
        let member = self.member_named(name).await?;
        scope
            .blocking(move |profile| profile.store().set_access(member, access))
            .await?;
        self.engine.announce_access();
        // Its list of API keys may be shorter now.
        scope.announce(Topic::Profile);
        let what = match access {
            Some(Access::Read) => phrase!("Let {name} read", name),
            Some(Access::Chat) => phrase!("Let {name} chat", name),
            Some(_) => phrase!("Let {name} manage", name),
            None => phrase!("Took the access of {name} away", name),
        };
        scope.audit(what).await;
        Ok(())
    }

    /// Removes a member, with their devices and API keys. What they said stays in its profile.
    pub async fn remove_member(&self, name: &str) -> Result<()> {
        let member = self.member_named(name).await?;
        self.engine
            .stored(move |store| store.remove_person(member))
            .await?;
        self.audit_access(phrase!("Removed {name}", name)).await;
        Ok(())
    }

    /// Removes the owner's passkeys and identities, and signs their browsers out.
    pub async fn remove_own_ways_in(&self) -> Result<()> {
        self.engine
            .stored(|store| store.remove_ways_in(PersonId::OWNER))
            .await?;
        self.audit_access(phrase!("Removed the owner's passkeys and identities"))
            .await;
        Ok(())
    }

    pub async fn sign_out_everywhere(&self, name: &str) -> Result<()> {
        let person = self.person_named(name).await?;
        self.engine
            .stored(move |store| store.remove_devices_of(person, ""))
            .await?;
        self.audit_access(phrase!("Signed {name} out everywhere", name))
            .await;
        Ok(())
    }

    async fn new_link(&self, person: PersonId) -> Result<String> {
        let token = random_hex(24);
        let link = digest(&[&token]);
        let expires_at = stoa_hermes::now() + INVITATION_SECONDS;
        self.engine
            .stored(move |store| store.set_link(person, &link, expires_at))
            .await?;
        self.engine.announce_access();
        Ok(token)
    }

    async fn person_named(&self, name: &str) -> Result<PersonId> {
        let wanted = name.trim().to_lowercase();
        match self
            .engine
            .stored(move |store| store.person_named(&wanted))
            .await?
        {
            Some(person) => Ok(person.id),
            None => Err(errors::no_account(name)),
        }
    }

    async fn member_named(&self, name: &str) -> Result<PersonId> {
        let person = self.person_named(name).await?;
        if person == PersonId::OWNER {
            return Err(errors::owner_is_no_member());
        }
        Ok(person)
    }
}

/// The name as it is stored: trimmed, and in lower case.
fn checked_name(name: &str) -> Result<String> {
    let name = name.trim().to_lowercase();
    let is_plain =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|letter| is_in_name(&letter));
    if !is_plain || name.chars().count() > MAX_NAME_CHARS {
        return Err(errors::bad_account_name(MAX_NAME_CHARS));
    }
    Ok(name)
}

pub(super) fn is_in_name(letter: &char) -> bool {
    letter.is_alphanumeric() || "-_.@".contains(*letter)
}

pub(super) fn check_grantable(access: Access) -> Result<()> {
    if access == Access::Own {
        return Err(errors::access_not_grantable());
    }
    Ok(())
}
