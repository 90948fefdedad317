//! The owner's side of accounts: invitations and grants.

use std::ops::Deref;

use stoa_model::{Access, Error, Grant, Member, ProfileName, Result};

use crate::{
    Caller, digest, random_hex,
    store::{PersonId, Store},
};

const INVITATION_SECONDS: f64 = 7.0 * 86_400.0;
const LONGEST_NAME: usize = 64;

/// A caller who is known to be the owner. Whatever concerns the whole server is a method of this.
pub struct Owner(Caller);

impl Deref for Owner {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.0
    }
}

impl Caller {
    pub fn as_owner(&self) -> Result<Owner> {
        let refusal = || Error::forbidden("Only the owner of this Stoa may do that.");
        self.person
            .is_owner()
            .then(|| Owner(self.clone()))
            .ok_or_else(refusal)
    }
}

fn checked_name(name: &str) -> Result<String> {
    let name = name.trim().to_lowercase();
    let plain = name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.@".contains(c));
    let refusal = || {
        Error::invalid(format!(
            "A name has 1 to {LONGEST_NAME} letters, digits and - _ . @, with no space."
        ))
    };
    (plain && name.chars().count() <= LONGEST_NAME)
        .then_some(name)
        .ok_or_else(refusal)
}

fn check_grantable(access: Access) -> Result<()> {
    (access != Access::Own)
        .then_some(())
        .ok_or_else(|| Error::invalid("A member may read, chat or manage."))
}

impl Owner {
    pub async fn members(&self) -> Result<Vec<Member>> {
        self.engine.stored(Store::members).await
    }

    /// Returns the token of the one-time link at which they choose a password.
    pub async fn invite(&self, name: &str, grants: &[Grant]) -> Result<String> {
        let name = checked_name(name)?;
        for grant in grants {
            check_grantable(grant.access)?;
            self.scope(&grant.profile, Access::Own).await?;
        }
        let new = name.clone();
        let taken = || {
            Error::conflict(format!(
                "There is an account named {name} already. Choose another name."
            ))
        };
        let person = self
            .engine
            .stored(move |store| store.add_person(&new))
            .await?
            .ok_or_else(taken)?;
        self.audit(format!("Invited {name}")).await;
        for grant in grants {
            self.set_grant(&name, &grant.profile, Some(grant.access))
                .await?;
        }
        self.new_link(person).await
    }

    /// For a forgotten password: it stops working, and their browsers are signed out. Returns a new link's token.
    pub async fn reset(&self, name: &str) -> Result<String> {
        let token = self.new_link(self.person_named(name).await?).await?;
        self.audit_access(format!("Reset the password of {name}"))
            .await;
        Ok(token)
    }

    /// With no access, the grant is taken away.
    pub async fn set_grant(
        &self,
        name: &str,
        profile: &ProfileName,
        access: Option<Access>,
    ) -> Result<()> {
        access.map(check_grantable).transpose()?;
        let (scope, member) = (
            self.scope(profile, Access::Own).await?,
            self.member_named(name).await?,
        );
        scope
            .blocking(move |scope| scope.store().set_access(member, access))
            .await?;
        self.engine.announce_access();
        let what = access.map(|access| format!("Let {name} {}", access.as_str()));
        scope
            .audit(what.unwrap_or_else(|| format!("Took the access of {name} away")))
            .await;
        Ok(())
    }

    /// Their devices and API keys go with them. What they said stays in its profile.
    pub async fn remove_member(&self, name: &str) -> Result<()> {
        let member = self.member_named(name).await?;
        self.engine
            .stored(move |store| store.remove_person(member))
            .await?;
        self.audit_access(format!("Removed {name}")).await;
        Ok(())
    }

    pub async fn sign_out_everywhere(&self, name: &str) -> Result<()> {
        let person = self.person_named(name).await?;
        self.engine
            .stored(move |store| store.remove_devices_of(person, ""))
            .await?;
        self.audit_access(format!("Signed {name} out everywhere"))
            .await;
        Ok(())
    }

    async fn new_link(&self, person: PersonId) -> Result<String> {
        let token = random_hex(24);
        let (link, expires_at) = (digest(&[&token]), stoa_hermes::now() + INVITATION_SECONDS);
        self.engine
            .stored(move |store| store.set_link(person, &link, expires_at))
            .await?;
        self.engine.announce_access();
        Ok(token)
    }

    async fn person_named(&self, name: &str) -> Result<PersonId> {
        let wanted = name.trim().to_lowercase();
        let person = self
            .engine
            .stored(move |store| store.person_named(&wanted))
            .await?;
        Ok(person
            .ok_or_else(|| Error::not_found(format!("There is no account named {name}.")))?
            .id)
    }

    async fn member_named(&self, name: &str) -> Result<PersonId> {
        Some(self.person_named(name).await?)
            .filter(|person| *person != PersonId::OWNER)
            .ok_or_else(|| {
                Error::invalid("The owner always has every profile, and cannot be removed.")
            })
    }
}
