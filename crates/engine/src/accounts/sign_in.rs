//! The ways in: a password, a one-time link, the owner's token, and the cookie that the first three give.

use std::net::IpAddr;

use stoa_model::{Error, ErrorCode, OWNER, Result};
use subtle::ConstantTimeEq;

use super::{
    Credential, Credentials, Person,
    throttle::{ThrottleKey, network},
};
use crate::{
    Caller, Engine, digest, random_hex,
    store::{PersonId, StoredPerson},
};

pub const SIGN_IN_SECONDS: i64 = 30 * 24 * 3600;

/// Where a request comes from.
#[derive(Clone)]
pub struct Visitor {
    pub address: IpAddr,
    /// Such as "Firefox on Linux".
    pub browser: String,
}

fn matches(expected: Option<&str>, given: &str) -> bool {
    expected.is_some_and(|expected| {
        digest(&[expected])
            .as_bytes()
            .ct_eq(digest(&[given]).as_bytes())
            .into()
    })
}

fn spent_invitation() -> Error {
    Error::new(
        ErrorCode::Unauthorized,
        "That link has been used, or has run out. Ask the owner for a new one.",
    )
}

impl Engine {
    pub async fn owner_has_password(&self) -> Result<bool> {
        let stored = self
            .stored(|store| store.person_named(OWNER))
            .await?
            .and_then(|owner| owner.password);
        Ok(self.credentials().password.is_some() || stored.is_some())
    }

    pub async fn has_members(&self) -> Result<bool> {
        Ok(!self.stored(|store| store.members()).await?.is_empty())
    }

    /// The token of a link that signs the owner in once. `None` while the last one is unused.
    pub fn new_link_token(&self) -> Option<String> {
        let mut link = self.0.accounts.link.lock();
        link.is_none().then(|| link.insert(random_hex(24)).clone())
    }

    /// Takes the owner's token or their printed link's, and returns the secret for a cookie.
    pub async fn sign_in_with_token(&self, token: &str, visitor: &Visitor) -> Result<String> {
        let by_link = self
            .0
            .accounts
            .link
            .lock()
            .take_if(|link| matches(Some(link), token))
            .is_some();
        if !by_link {
            let right = async { Ok(matches(self.credentials().token.as_deref(), token)) };
            let wrong = "That link has been used, or is wrong. Stoa prints a fresh one where it was started.";
            self.check_guess(OWNER, visitor, right, wrong).await?;
        }
        self.new_sign_in(PersonId::OWNER, OWNER, visitor).await
    }

    /// With no name, it is the owner's.
    pub async fn sign_in_with_password(
        &self,
        name: &str,
        password: &str,
        visitor: &Visitor,
    ) -> Result<String> {
        let name = Some(name.trim().to_lowercase())
            .filter(|name| !name.is_empty())
            .unwrap_or(OWNER.to_owned());
        let person = self.stored(move |store| store.person_named(&name)).await?;
        // What was typed for a name may be a password, so only a real name is kept.
        let known = person
            .as_ref()
            .map_or("an unknown name", |person| &person.name);
        let wrong = "That name and password do not go together.";
        self.check_guess(
            known,
            visitor,
            self.is_password_of(person.as_ref(), password),
            wrong,
        )
        .await?;
        let person = person.ok_or_else(Error::signed_out)?;
        self.new_sign_in(person.id, &person.name, visitor).await
    }

    /// Whom an invitation is for. Asking does not use it up, since a chat app opens every link that it is sent.
    pub async fn invited(&self, token: &str) -> Result<String> {
        Ok(self.person_invited(token).await?.name)
    }

    pub async fn accept_invitation(
        &self,
        token: &str,
        password: &str,
        visitor: &Visitor,
    ) -> Result<String> {
        let person = self.person_invited(token).await?;
        let (link, hash) = (
            digest(&[token]),
            self.0.accounts.hashing.hash_new(password).await?,
        );
        if !self
            .stored(move |store| store.use_link(&link, &hash))
            .await?
        {
            return Err(spent_invitation());
        }
        self.audit(
            &person.name,
            "Chose a password by a one-time link".to_owned(),
            None,
        )
        .await;
        self.new_sign_in(person.id, &person.name, visitor).await
    }

    /// `None` when it is not the owner's token.
    pub fn caller_with_token(&self, token: &str, visitor: &Visitor) -> Result<Option<Caller>> {
        let (throttle, guesser) = (
            &self.0.accounts.throttle,
            [ThrottleKey::Bearer(network(visitor.address))],
        );
        throttle.count(&guesser, token)?;
        Ok(
            matches(self.credentials().token.as_deref(), token).then(|| {
                throttle.clear(&guesser, token);
                Caller::new(self, Person::owner_by("token"))
            }),
        )
    }

    pub async fn caller_with_cookie(
        &self,
        secret: &str,
        visitor: &Visitor,
    ) -> Result<Option<Caller>> {
        let (hash, address) = (self.hash_of(secret), visitor.address.to_string());
        let person = self.stored(move |store| {
            // Reading goes on when the disk is full.
            drop(store.see_device(&hash, &address));
            let credential = Credential::Device(hash.as_str().into());
            Ok(store.person_on_device(&hash)?.map(|found| Person {
                id: found.id,
                name: found.name.into(),
                credential,
            }))
        });
        Ok(person.await?.map(|person| Caller::new(self, person)))
    }

    /// For the command line, whose user can read the data directory anyway.
    pub fn local_caller(&self) -> Caller {
        Caller::new(self, Person::owner_by("terminal"))
    }

    pub(super) fn credentials(&self) -> &Credentials {
        &self.0.settings.credentials
    }

    pub(super) async fn is_password_of(
        &self,
        person: Option<&StoredPerson>,
        password: &str,
    ) -> Result<bool> {
        match self.credentials().password.as_deref() {
            Some(fixed) if person.is_some_and(|person| person.id == PersonId::OWNER) => {
                Ok(matches(Some(fixed), password))
            }
            _ => {
                self.0
                    .accounts
                    .hashing
                    .verify(person.and_then(|person| person.password.clone()), password)
                    .await
            }
        }
    }

    async fn person_invited(&self, token: &str) -> Result<StoredPerson> {
        let link = digest(&[token]);
        self.stored(move |store| store.person_invited(&link))
            .await?
            .ok_or_else(spent_invitation)
    }

    async fn check_guess(
        &self,
        name: &str,
        visitor: &Visitor,
        is_right: impl Future<Output = Result<bool>>,
        wrong: &str,
    ) -> Result<()> {
        let (throttle, attempt) = (&self.0.accounts.throttle, random_hex(8));
        let guessers = [
            ThrottleKey::Ip(network(visitor.address)),
            ThrottleKey::Account(name.to_owned()),
        ];
        throttle.count(&guessers, &attempt)?;
        if !is_right.await? {
            self.audit(
                name,
                format!("Failed to sign in from {}", visitor.address),
                None,
            )
            .await;
            return Err(Error::new(ErrorCode::Unauthorized, wrong));
        }
        throttle.clear(&guessers, &attempt);
        Ok(())
    }

    async fn new_sign_in(&self, person: PersonId, name: &str, visitor: &Visitor) -> Result<String> {
        let secret = random_hex(32);
        let (hash, browser, address) = (
            self.hash_of(&secret),
            visitor.browser.clone(),
            visitor.address.to_string(),
        );
        self.stored(move |store| {
            store.add_device(&hash, person, SIGN_IN_SECONDS as f64, &browser, &address)
        })
        .await?;
        self.audit(name, format!("Signed in from {}", visitor.address), None)
            .await;
        Ok(secret)
    }

    /// The password and the token are part of it, so changing either signs every browser out.
    fn hash_of(&self, secret: &str) -> String {
        let Credentials { token, password } = self.credentials();
        digest(&[
            secret,
            token.as_deref().unwrap_or_default(),
            password.as_deref().unwrap_or_default(),
        ])
    }
}
