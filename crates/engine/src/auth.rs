//! Who may come in: by a one-time link, the password or the token.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use stoa_model::{Error, ErrorCode, Result};
use subtle::ConstantTimeEq;

use crate::{Caller, Engine, blocking, digest, random_hex};

pub const SIGN_IN_SECONDS: i64 = 30 * 24 * 3600;
const WRONG_GUESSES: usize = 10;
const GUESSING_WINDOW: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Credentials {
    pub token: Option<String>,
    pub password: Option<String>,
}

#[derive(Default)]
pub(crate) struct Auth {
    link: Mutex<Option<String>>,
    wrong_guesses: Mutex<Vec<Instant>>,
}

fn matches(expected: Option<&str>, given: &str) -> bool {
    expected.is_some_and(|expected| digest(&[expected]).as_bytes().ct_eq(digest(&[given]).as_bytes()).into())
}

impl Engine {
    pub fn has_password(&self) -> bool {
        self.credentials().password.is_some()
    }

    /// The token of a link that signs in once. It replaces the last one.
    pub fn new_link_token(&self) -> String {
        self.0.auth.link.lock().insert(random_hex(24)).clone()
    }

    pub fn link_is_unused(&self) -> bool {
        self.0.auth.link.lock().is_some()
    }

    /// Takes the owner's token or a one-time link's, and returns the secret for a cookie.
    pub async fn sign_in_with_token(&self, token: &str) -> Result<String> {
        let by_link = self.0.auth.link.lock().take_if(|link| matches(Some(link), token)).is_some();
        if !by_link {
            let wrong = "That link has been used, or is wrong. Stoa prints a fresh one where it was started.";
            self.check_guess(self.credentials().token.as_deref(), token, wrong)?;
        }
        self.new_sign_in().await
    }

    pub async fn sign_in_with_password(&self, password: &str) -> Result<String> {
        self.check_guess(self.credentials().password.as_deref(), password, "That is not the password.")?;
        self.new_sign_in().await
    }

    pub async fn sign_out(&self, secret: &str) -> Result<()> {
        let (engine, hash) = (self.clone(), self.hash_of(secret));
        blocking(move || engine.0.store.end_sign_in(&hash)).await
    }

    pub fn caller_with_token(&self, token: &str) -> Option<Caller> {
        matches(self.credentials().token.as_deref(), token).then(|| Caller::new(self, "owner (token)"))
    }

    pub async fn caller_with_cookie(&self, secret: &str) -> Result<Option<Caller>> {
        let (engine, hash) = (self.clone(), self.hash_of(secret));
        Ok(blocking(move || engine.0.store.is_signed_in(&hash)).await?.then(|| Caller::new(self, "owner")))
    }

    /// For the command line, whose user can read the data directory anyway.
    pub fn local_caller(&self) -> Caller {
        Caller::new(self, "owner (terminal)")
    }

    fn credentials(&self) -> &Credentials {
        &self.0.settings.credentials
    }

    fn check_guess(&self, expected: Option<&str>, given: &str, wrong: &str) -> Result<()> {
        let mut wrong_guesses = self.0.auth.wrong_guesses.lock();
        wrong_guesses.retain(|at| at.elapsed() < GUESSING_WINDOW);
        if wrong_guesses.len() >= WRONG_GUESSES {
            return Err(Error::new(ErrorCode::RateLimited, "Too many wrong tries. Wait a minute."));
        }
        if !matches(expected, given) {
            wrong_guesses.push(Instant::now());
            return Err(Error::new(ErrorCode::Unauthorized, wrong));
        }
        Ok(())
    }

    async fn new_sign_in(&self) -> Result<String> {
        let secret = random_hex(32);
        let (engine, hash) = (self.clone(), self.hash_of(&secret));
        blocking(move || engine.0.store.add_sign_in(&hash, stoa_hermes::now() + SIGN_IN_SECONDS as f64)).await?;
        Ok(secret)
    }

    /// The password and the token are part of it, so changing either signs every browser out.
    fn hash_of(&self, secret: &str) -> String {
        let Credentials { token, password } = self.credentials();
        digest(&[secret, token.as_deref().unwrap_or_default(), password.as_deref().unwrap_or_default()])
    }
}
