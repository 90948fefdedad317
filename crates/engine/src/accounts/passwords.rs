//! Argon2id, with the parameters that OWASP advises.

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use stoa_model::{Error, Result};
use tokio::sync::Mutex;

use crate::blocking;

const LENGTH: std::ops::RangeInclusive<usize> = 8..=1000;

/// One at a time, because each takes 19 MB.
#[derive(Default)]
pub struct Hashing(Mutex<()>);

fn hash(password: &str) -> Result<String> {
    let failed = |error| Error::unavailable(format!("The password could not be hashed: {error}."));
    Ok(Argon2::default()
        .hash_password(password.as_bytes())
        .map_err(failed)?
        .to_string())
}

impl Hashing {
    pub async fn hash_new(&self, password: &str) -> Result<String> {
        if !LENGTH.contains(&password.chars().count()) {
            return Err(Error::invalid(format!(
                "A password has {} to {} characters.",
                LENGTH.start(),
                LENGTH.end()
            )));
        }
        let (_alone, password) = (self.0.lock().await, password.to_owned());
        blocking(move || hash(&password)).await
    }

    /// It takes as long with nothing stored, so that the time does not tell which names exist.
    pub async fn verify(&self, stored: Option<String>, password: &str) -> Result<bool> {
        let (_alone, password) = (self.0.lock().await, password.to_owned());
        blocking(move || match stored.as_deref().map(PasswordHash::new) {
            Some(Ok(stored)) => Ok(Argon2::default()
                .verify_password(password.as_bytes(), &stored)
                .is_ok()),
            _ => hash(&password).map(|_| false),
        })
        .await
    }
}
