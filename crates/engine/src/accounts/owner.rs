//! The proof that a caller is the owner, and the audit log that only they may read.

use std::ops::Deref;

use stoa_model::{AuditEntry, Result};

use super::errors;
use crate::scope::Caller;

const DEFAULT_PAGE_SIZE: u32 = 50;
const MAX_PAGE_SIZE: u32 = 1000;

/// A caller who is known to be the owner. Whatever concerns the whole server needs one.
pub struct Owner(Caller);

impl Deref for Owner {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.0
    }
}

impl Caller {
    pub fn as_owner(&self) -> Result<Owner> {
        if !self.person.is_owner() {
            return Err(errors::not_the_owner());
        }
        Ok(Owner(self.clone()))
    }
}

impl Owner {
    /// A page of the audit log, newest first.
    pub async fn audit_log(
        &self,
        before: Option<i64>,
        limit: Option<u32>,
    ) -> Result<Vec<AuditEntry>> {
        let before = before.unwrap_or(i64::MAX);
        let limit = limit.unwrap_or(DEFAULT_PAGE_SIZE).min(MAX_PAGE_SIZE);
        self.engine
            .stored(move |store| store.audit(before, limit))
            .await
    }
}
