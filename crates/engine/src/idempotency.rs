//! Makes a request take effect once, however often it is sent.

use stoa_model::{Result, Submitted};

use crate::{
    digest, errors,
    profile::{LockKey, Profile},
    store::Receipt,
};

const MAX_KEY_BYTES: usize = 256;

/// A request's idempotency key, with a digest of what it asks for.
#[derive(Clone)]
pub(crate) struct Keyed {
    pub key: String,
    digest: String,
}

impl Keyed {
    pub fn new(key: String, what: &[&str]) -> Result<Self> {
        if key.is_empty() || key.len() > MAX_KEY_BYTES {
            return Err(errors::bad_key(MAX_KEY_BYTES));
        }
        Ok(Self {
            key,
            digest: digest(what),
        })
    }

    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn receipt(&self, reply: &Submitted) -> Receipt {
        Receipt {
            key: self.key.clone(),
            digest: self.digest.clone(),
            reply: reply.clone(),
        }
    }

    /// Runs `act`, unless the key has been used. A repeat waits for the first, and gets its reply.
    pub async fn once(
        &self,
        profile: &Profile,
        act: impl Future<Output = Result<Submitted>>,
    ) -> Result<Submitted> {
        let _lock = profile.lock(LockKey::Request(self.key.clone())).await;
        let key = self.key.clone();
        match profile
            .blocking(move |profile| profile.store().receipt(&key))
            .await?
        {
            Some(first) if first.digest == self.digest => Ok(first.reply),
            Some(_) => Err(errors::key_reused()),
            None => {
                let reply = act.await?;
                let receipt = self.receipt(&reply);
                profile
                    .blocking(move |profile| profile.store().add_receipt(&receipt))
                    .await?;
                Ok(reply)
            }
        }
    }
}
