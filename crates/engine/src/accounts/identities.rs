//! Who an identity from the OpenID provider is here. The server has verified it already.
//!
//! It is found by its issuer and subject alone. A name or an email address proves nothing.

use stoa_i18n::phrase;
use stoa_model::{Access, GroupGrant, ProfileName, Result, Topic};

use super::{
    Owner, Tickets, Visitor, errors,
    members::{check_grantable, is_in_name},
};
use crate::{
    Engine,
    person::Person,
    scope::{Caller, Own},
    store::{PersonId, Store, StoredPerson, Term},
};

/// How long a sign-in through the provider, and the groups that it named, hold.
pub const SINGLE_SIGN_ON_SECONDS: i64 = 24 * 3600;
const MAX_LOGGED_GROUPS: usize = 20;
const MAX_GROUP_CHARS: usize = 256;
/// It leaves room for a number that tells two of one name apart.
const MAX_STEM_CHARS: usize = 56;

#[derive(Clone)]
pub struct Identity {
    pub issuer: String,
    pub subject: String,
    /// What the provider calls them.
    pub name: String,
    pub groups: Vec<String>,
}

/// What gives an unknown identity an account that exists.
#[derive(Clone)]
pub enum Claim {
    None,
    /// The token of an invitation.
    Invitation(String),
    /// The token from [`Caller::begin_linking`].
    Link(String),
}

/// Those who are on their way to the provider, to link an identity.
pub type Linking = Tickets<Person, 600>;

impl Engine {
    /// Returns the secret for a cookie. An identity that nobody invited or mapped gets nothing.
    pub async fn sign_in_with_identity(
        &self,
        identity: Identity,
        claim: Claim,
        visitor: &Visitor,
    ) -> Result<String> {
        let _one_at_a_time = self.0.accounts.admitting.lock().await;
        if let Some((person, name)) = self.claimant(claim, visitor).await? {
            let own = identity.clone();
            self.stored(move |store| link(store, person, &own)).await?;
            let what = phrase!("Linked the identity {name}", name = identity.name);
            self.audit(&name, what, None).await;
        }
        let term = Term::from_now(SINGLE_SIGN_ON_SECONDS);
        let own = identity.clone();
        let person = self.stored(move |store| admit(store, &own, term)).await?;
        self.announce_access();
        let Some(person) = person else {
            // The owner needs the groups, to find out why a mapping does not fit.
            let groups = &identity.groups[..identity.groups.len().min(MAX_LOGGED_GROUPS)];
            let what = phrase!(
                "Refused the identity {name}, whose groups are [{groups}]",
                name = identity.name,
                groups = groups.join(", ")
            );
            self.audit("an unknown name", what, None).await;
            return Err(errors::identity_not_invited(&identity.name));
        };
        let is_still_linked =
            move |store: &Store| Ok(store.person_with_identity(&identity)?.is_some());
        self.add_device(person.id, &person.name, term, visitor, is_still_linked)
            .await
    }

    async fn claimant(
        &self,
        claim: Claim,
        visitor: &Visitor,
    ) -> Result<Option<(PersonId, String)>> {
        match claim {
            Claim::None => Ok(None),
            Claim::Invitation(token) => {
                let person = self.person_invited(&token).await?;
                Ok(Some((person.id, person.name)))
            }
            Claim::Link(token) => {
                let person = self.0.accounts.linking.take(&token);
                let person = person.ok_or_else(errors::sign_in_took_too_long)?;
                // Or a member could have a colleague's identity, with its groups, tied to their own account.
                let is_same_browser =
                    self.device_of(visitor).as_deref() == Some(&person.device_hash());
                if !is_same_browser || !person.is_still_admitted(self).await? {
                    return Err(errors::sign_in_took_too_long());
                }
                Ok(Some((person.id, person.account().to_owned())))
            }
        }
    }
}

/// Gives an identity to a person. An account that a group has made for it gives way.
fn link(store: &Store, person: PersonId, identity: &Identity) -> Result<()> {
    if let Some(made) = store
        .person_with_identity(identity)?
        .filter(|other| other.by_group)
    {
        store.remove_person(made.id)?;
    }
    if !store.link_identity(person, identity)? {
        return Err(errors::identity_taken(&identity.name));
    }
    Ok(())
}

/// Finds or makes the identity's account, and stores its groups.
fn admit(store: &Store, identity: &Identity, term: Term) -> Result<Option<StoredPerson>> {
    let grants = store.group_grants()?;
    let is_mapped = grants
        .iter()
        .any(|each| identity.groups.contains(&each.group));
    if is_mapped && store.person_with_identity(identity)?.is_none() {
        let person = add_account(store, &identity.name)?;
        store.link_identity(person, identity)?;
    }
    let Some(person) = store.person_with_identity(identity)? else {
        return Ok(None);
    };
    store.set_groups(person.id, &identity.groups, term.expires_at)?;
    if person.by_group && !is_mapped {
        store.remove_devices_of(person.id, "")?;
        return Ok(None);
    }
    Ok(Some(person))
}

/// Adds an account whose name is as near to the provider's as is allowed and free.
fn add_account(store: &Store, wanted: &str) -> Result<PersonId> {
    let wanted = wanted.to_lowercase();
    let letters = wanted
        .chars()
        .skip_while(|letter| !letter.is_alphanumeric());
    let mut stem: String = letters.filter(is_in_name).take(MAX_STEM_CHARS).collect();
    if stem.is_empty() {
        stem.push_str("member");
    }
    let mut name = stem.clone();
    let mut number = 1;
    loop {
        if let Some(person) = store.add_person_by_group(&name)? {
            return Ok(person);
        }
        number += 1;
        name = format!("{stem}-{number}");
    }
}

impl Caller {
    /// Returns the token with which the next sign-in at the provider is linked to this account.
    pub async fn begin_linking(&self) -> Result<String> {
        self.check_may_add_way_in().await?;
        Ok(self.engine.0.accounts.linking.issue(self.person.clone()))
    }

    pub async fn unlink_identity(&self, id: i64) -> Result<()> {
        if self.stored_person().await?.by_group {
            return Err(errors::account_belongs_to_provider());
        }
        self.check_has_other_way_in().await?;
        let person = self.person.id;
        let name = self
            .engine
            .stored(move |store| store.unlink_identity(person, id));
        let name = name.await?.ok_or_else(errors::no_identity)?;
        self.audit_access(phrase!("Unlinked the identity {name}", name))
            .await;
        Ok(())
    }
}

impl Owner {
    pub async fn group_grants(&self) -> Result<Vec<GroupGrant>> {
        self.engine.stored(Store::group_grants).await
    }

    /// Sets what everyone in one of the provider's groups may do in a profile.
    pub async fn set_group_grant(
        &self,
        group: &str,
        profile: &ProfileName,
        access: Option<Access>,
    ) -> Result<()> {
        if let Some(access) = access {
            check_grantable(access)?;
        }
        let scope = self.scope::<Own>(profile).await?;
        let group = group.trim().to_owned();
        if group.is_empty() || group.chars().count() > MAX_GROUP_CHARS {
            return Err(errors::bad_group_name(MAX_GROUP_CHARS));
        }
        let what = match access {
            Some(Access::Read) => phrase!("Let the group {group} read", group),
            Some(Access::Chat) => phrase!("Let the group {group} chat", group),
            Some(_) => phrase!("Let the group {group} manage", group),
            None => phrase!("Took the access of the group {group} away", group),
        };
        scope
            .blocking(move |profile| profile.store().set_group_access(&group, access))
            .await?;
        self.engine.announce_access();
        scope.announce(Topic::Profile);
        scope.audit(what).await;
        Ok(())
    }
}
