//! The ways in: a password, a one-time link, the owner's token, and the cookie that those give.

use std::net::IpAddr;

use stoa_hermes::Logged;
use stoa_i18n::phrase;
use stoa_model::{Error, OWNER, ProfileName, Result, Topic};
use subtle::ConstantTimeEq;

use super::{
    Credentials, errors,
    throttle::{ThrottleKey, network},
};
use crate::{
    Engine, digest,
    person::Person,
    random_hex,
    scope::Caller,
    store::{PersonId, Store, StoredPerson, Term},
};

/// How long a browser stays signed in.
pub const SIGN_IN_SECONDS: i64 = 30 * 24 * 3600;

/// Where a request comes from.
#[derive(Clone)]
pub struct Visitor {
    pub address: IpAddr,
    /// The browser's name, such as "Firefox on Linux".
    pub browser: String,
    pub accept_language: String,
    /// The secret of the sign-in that the browser has now, which may be void.
    pub cookie: Option<String>,
}

impl Engine {
    pub async fn owner_has_password(&self) -> Result<bool> {
        let owner = self.stored(|store| store.person_named(OWNER)).await?;
        let has_stored_password = owner.is_some_and(|owner| owner.password.is_some());
        Ok(has_stored_password || self.credentials().password.is_some())
    }

    pub async fn has_members(&self) -> Result<bool> {
        Ok(!self.stored(Store::members).await?.is_empty())
    }

    /// The token of a link that signs the owner in once. `None` while the last one is unused.
    pub fn new_link_token(&self) -> Option<String> {
        let mut link = self.0.accounts.link.lock();
        if link.is_some() {
            return None;
        }
        *link = Some(random_hex(24));
        link.clone()
    }

    /// Takes the owner's token or their printed link's, and returns the secret for a cookie.
    pub async fn sign_in_with_token(&self, token: &str, visitor: &Visitor) -> Result<String> {
        if !self.use_link_token(token) {
            let is_right = async { Ok(self.is_owners_token(token)) };
            if !self.check_guess(OWNER, visitor, is_right).await? {
                if self.owner_has_password().await? {
                    return Err(errors::sign_in_link_replaced_by_password());
                }
                return Err(errors::wrong_sign_in_link());
            }
        }
        self.new_sign_in(PersonId::OWNER, OWNER, visitor).await
    }

    /// Takes a name and a password, and returns the secret for a cookie. No name means the owner.
    pub async fn sign_in_with_password(
        &self,
        name: &str,
        password: &str,
        visitor: &Visitor,
    ) -> Result<String> {
        let name = match name.trim() {
            "" => OWNER.to_owned(),
            name => name.to_lowercase(),
        };
        let person = self.stored(move |store| store.person_named(&name)).await?;
        // What was typed for a name may be a password, so only a real name is kept.
        let logged_name = match &person {
            Some(person) => person.name.as_str(),
            None => "an unknown name",
        };
        let is_right = self.is_password_of(person.as_ref(), password);
        if !self.check_guess(logged_name, visitor, is_right).await? {
            return Err(errors::wrong_name_or_password());
        }
        let person = person.ok_or_else(Error::signed_out)?;
        self.new_sign_in(person.id, &person.name, visitor).await
    }

    /// Whom an invitation is for. Asking does not use it up, since a chat app opens every link
    /// that it is sent.
    pub async fn invited(&self, token: &str) -> Result<String> {
        Ok(self.person_invited(token).await?.name)
    }

    /// Uses up an invitation to set a password, and returns the secret for a cookie.
    pub async fn accept_invitation(
        &self,
        token: &str,
        password: &str,
        visitor: &Visitor,
    ) -> Result<String> {
        let person = self.person_invited(token).await?;
        let link = digest(&[token]);
        let hash = self.0.accounts.hasher.hash_new(password).await?;
        let was_unused = self
            .stored(move |store| store.use_link(&link, &hash))
            .await?;
        if !was_unused {
            return Err(errors::invitation_spent());
        }
        self.note_new_password(person.id);
        let what = phrase!("Chose a password by a one-time link");
        self.audit(&person.name, what, None).await;
        self.new_sign_in(person.id, &person.name, visitor).await
    }

    /// The owner, if this bearer token is theirs.
    pub fn caller_with_token(&self, token: &str, visitor: &Visitor) -> Result<Option<Caller>> {
        let throttle = &self.0.accounts.throttle;
        let keys = [ThrottleKey::Bearer(network(visitor.address))];
        throttle.count(&keys, token)?;
        if !self.is_owners_token(token) {
            return Ok(None);
        }
        throttle.clear(&keys, token);
        Ok(Some(Caller::new(self, Person::owner_by("token"))))
    }

    /// Whoever is signed in with this cookie.
    pub async fn caller_with_cookie(
        &self,
        secret: &str,
        visitor: &Visitor,
    ) -> Result<Option<Caller>> {
        let hash = self.cookie_hash(secret);
        let visitor = visitor.clone();
        let person = self.stored(move |store| {
            // Reading goes on when the disk is full.
            store
                .see_device(&hash, &visitor)
                .or_log("a device's last visit was not stored");
            let found = store.person_on_device(&hash)?;
            Ok(found.map(|person| Person::on_device(&person, &hash)))
        });
        Ok(person.await?.map(|person| Caller::new(self, person)))
    }

    /// The owner, for the command line, whose user can read the data directory anyway.
    pub fn local_caller(&self) -> Caller {
        Caller::new(self, Person::owner_by("terminal"))
    }

    /// Voids the printed link once the owner has a password.
    pub(super) fn note_new_password(&self, person: PersonId) {
        if person == PersonId::OWNER {
            *self.0.accounts.link.lock() = None;
        }
    }

    pub(super) fn credentials(&self) -> &Credentials {
        &self.settings().credentials
    }

    pub(super) async fn is_password_of(
        &self,
        person: Option<&StoredPerson>,
        password: &str,
    ) -> Result<bool> {
        let is_owner = person.is_some_and(|person| person.id == PersonId::OWNER);
        if is_owner && let Some(fixed) = &self.credentials().password {
            return Ok(secrets_match(fixed, password));
        }
        let stored = person.and_then(|person| person.password.clone());
        self.0.accounts.hasher.verify(stored, password).await
    }

    fn is_owners_token(&self, token: &str) -> bool {
        let expected = self.credentials().token.as_deref();
        expected.is_some_and(|expected| secrets_match(expected, token))
    }

    /// Uses up the owner's printed link. Returns whether this was its token.
    fn use_link_token(&self, token: &str) -> bool {
        let mut link = self.0.accounts.link.lock();
        link.take_if(|link| secrets_match(link, token)).is_some()
    }

    pub(super) async fn person_invited(&self, token: &str) -> Result<StoredPerson> {
        let link = digest(&[token]);
        let person = self
            .stored(move |store| store.person_invited(&link))
            .await?;
        person.ok_or_else(errors::invitation_spent)
    }

    /// Runs `is_right` unless the throttle refuses, and puts a wrong guess in the audit log.
    async fn check_guess(
        &self,
        name: &str,
        visitor: &Visitor,
        is_right: impl Future<Output = Result<bool>>,
    ) -> Result<bool> {
        let throttle = &self.0.accounts.throttle;
        let attempt = random_hex(8);
        let keys = [
            ThrottleKey::Ip(network(visitor.address)),
            ThrottleKey::Account(name.to_owned()),
        ];
        throttle.count(&keys, &attempt)?;
        if !is_right.await? {
            let what = phrase!(
                "Failed to sign in from {address}",
                address = visitor.address
            );
            self.audit(name, what, None).await;
            return Ok(false);
        }
        throttle.clear(&keys, &attempt);
        Ok(true)
    }

    /// Signs a device in for the usual time, and returns the secret for its cookie.
    async fn new_sign_in(&self, person: PersonId, name: &str, visitor: &Visitor) -> Result<String> {
        let term = Term::from_now(SIGN_IN_SECONDS);
        self.add_device(person, name, term, visitor, |_| Ok(true))
            .await
    }

    /// `proof_holds` is asked once the device is stored. So a reset either finds the device, or has
    /// removed the proof by then.
    pub(super) async fn add_device(
        &self,
        person: PersonId,
        name: &str,
        term: Term,
        visitor: &Visitor,
        proof_holds: impl FnOnce(&Store) -> Result<bool> + Send + 'static,
    ) -> Result<String> {
        let secret = random_hex(32);
        let hash = self.cookie_hash(&secret);
        let earlier = self.device_of(visitor);
        let own = visitor.clone();
        let add = move |store: &Store| {
            store.add_device(&hash, person, term, &own)?;
            if !proof_holds(store)? {
                store.remove_device_with_hash(&hash)?;
                return Err(errors::sign_in_took_too_long());
            }
            earlier.map_or(Ok(()), |earlier| {
                store.pass_pushes_on(&earlier, person, &hash)
            })
        };
        self.stored(add).await?;
        let what = phrase!("Signed in from {address}", address = visitor.address);
        self.audit(name, what, None).await;
        // The owner's Account page shows the new device.
        self.announce(&ProfileName::of_root(), Topic::Accounts);
        Ok(secret)
    }

    /// The hash of the cookie that a visitor has.
    pub(super) fn device_of(&self, visitor: &Visitor) -> Option<String> {
        Some(self.cookie_hash(visitor.cookie.as_deref()?))
    }

    /// The term of the device on which a person came. The owner's token proves them anew each time.
    pub(super) async fn term_of(&self, person: &Person) -> Result<Option<Term>> {
        let device = person.device_hash();
        if device.is_empty() {
            return Ok(person.is_owner().then(|| Term::from_now(SIGN_IN_SECONDS)));
        }
        self.stored(move |store| store.term_of(&device)).await
    }

    /// A slow hash of the owner's token and password, by which a later start can tell that they
    /// have changed.
    pub(crate) async fn hash_credentials(&self) -> Result<String> {
        self.0.accounts.hasher.hash_new(&self.cookie_hash("")).await
    }

    pub(crate) async fn has_credentials(&self, hash: String) -> Result<bool> {
        self.0
            .accounts
            .hasher
            .verify(Some(hash), &self.cookie_hash(""))
            .await
    }

    /// What is stored for a cookie. The owner's password and token are part of it, so changing
    /// either signs every browser out.
    fn cookie_hash(&self, secret: &str) -> String {
        let Credentials {
            token, password, ..
        } = self.credentials();
        digest(&[
            secret,
            token.as_deref().unwrap_or_default(),
            password.as_deref().unwrap_or_default(),
        ])
    }
}

/// Compares two secrets in constant time.
fn secrets_match(expected: &str, given: &str) -> bool {
    let expected = digest(&[expected]);
    let given = digest(&[given]);
    expected.as_bytes().ct_eq(given.as_bytes()).into()
}
