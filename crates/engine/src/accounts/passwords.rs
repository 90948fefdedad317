//! Argon2id, with the parameters that OWASP advises.

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use stoa_model::Result;
use tokio::sync::Mutex;

use super::errors;
use crate::blocking;

const LENGTH: std::ops::RangeInclusive<usize> = 8..=1000;

/// Hashes passwords one at a time, because each takes 19 MB.
#[derive(Default)]
pub struct Hasher(Mutex<()>);

impl Hasher {
    /// Checks the length of a new password, and hashes it.
    pub async fn hash_new(&self, password: &str) -> Result<String> {
        if !LENGTH.contains(&password.chars().count()) {
            return Err(errors::bad_password_length(LENGTH.start(), LENGTH.end()));
        }
        let _lock = self.0.lock().await;
        let password = password.to_owned();
        blocking(move || hash(&password)).await
    }

    /// Whether a password fits the stored hash.
    pub async fn verify(&self, stored: Option<String>, password: &str) -> Result<bool> {
        let _lock = self.0.lock().await;
        let password = password.to_owned();
        blocking(move || verify(stored.as_deref(), &password)).await
    }
}

fn hash(password: &str) -> Result<String> {
    let hash = Argon2::default().hash_password(password.as_bytes());
    Ok(hash.map_err(errors::password_not_hashed)?.to_string())
}

fn verify(stored: Option<&str>, password: &str) -> Result<bool> {
    let Some(Ok(stored)) = stored.map(PasswordHash::new) else {
        // It takes as long with nothing stored, so that the time does not tell which names exist.
        hash(password)?;
        return Ok(false);
    };
    let verified = Argon2::default().verify_password(password.as_bytes(), &stored);
    Ok(verified.is_ok())
}
