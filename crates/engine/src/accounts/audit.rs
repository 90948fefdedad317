//! The audit log. An entry names what was done, and never holds a secret or a message.

use stoa_model::{AuditEntry, ProfileName, Result, Topic};

use super::Owner;
use crate::{Caller, Engine, Scope, diff};

const PAGE: u32 = 50;
const LONGEST_PAGE: u32 = 1000;
const LONGEST_ENTRY: usize = 300;

impl Engine {
    /// What has been done stays done, so a failure here is only logged.
    pub(crate) async fn audit(&self, who: &str, what: String, profile: Option<&ProfileName>) {
        let what =
            diff::reveal(&what.chars().take(LONGEST_ENTRY).collect::<String>()).replace('\n', " ");
        let (who, profile) = (who.to_owned(), profile.map(ProfileName::to_string));
        tracing::info!(who, profile, "{what}");
        match self
            .stored(move |store| store.add_audit(&who, &what, profile.as_deref()))
            .await
        {
            Ok(()) => self.announce(&ProfileName::of_root(), Topic::Accounts),
            Err(error) => tracing::warn!("an entry is missing from the audit log: {error}"),
        }
    }
}

impl Caller {
    pub(crate) async fn audit(&self, what: impl Into<String>) {
        self.engine
            .audit(&self.person.name, what.into(), None)
            .await;
    }

    /// For a change to who may do what, which takes effect on open sockets at once.
    pub(super) async fn audit_access(&self, what: String) {
        self.engine.announce_access();
        self.audit(what).await;
    }
}

impl Scope {
    pub(crate) async fn audit(&self, what: impl Into<String>) {
        self.engine
            .audit(&self.person.name, what.into(), Some(self.name()))
            .await;
    }
}

impl Owner {
    /// Newest first.
    pub async fn audit_log(
        &self,
        before: Option<i64>,
        limit: Option<u32>,
    ) -> Result<Vec<AuditEntry>> {
        let (before, limit) = (
            before.unwrap_or(i64::MAX),
            limit.unwrap_or(PAGE).min(LONGEST_PAGE),
        );
        self.engine
            .stored(move |store| store.audit(before, limit))
            .await
    }
}
