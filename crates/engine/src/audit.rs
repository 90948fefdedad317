//! Writes the audit log. An entry names what was done, and never holds a secret or a message.

use stoa_hermes::Logged;
use stoa_model::{ProfileName, Topic};

use crate::{
    Engine, diff,
    scope::{Caller, Grant},
};

const MAX_ENTRY_CHARS: usize = 300;

impl Engine {
    /// Adds an entry. What has been done stays done, so a failure here is only logged.
    pub(crate) async fn audit(&self, who: &str, what: String, profile: Option<&ProfileName>) {
        let what: String = what.chars().take(MAX_ENTRY_CHARS).collect();
        let what = diff::reveal(&what).replace('\n', " ");
        let who = who.to_owned();
        let profile = profile.map(ProfileName::to_string);
        tracing::info!(who, profile, "{what}");
        let added = self
            .stored(move |store| store.add_audit(&who, &what, profile.as_deref()))
            .await;
        if added
            .or_log("an entry is missing from the audit log")
            .is_some()
        {
            self.announce(&ProfileName::of_root(), Topic::Accounts);
        }
    }
}

impl Caller {
    /// Records what this person did to the server as a whole.
    pub(crate) async fn audit(&self, what: impl Into<String>) {
        let who = self.person.to_string();
        self.engine.audit(&who, what.into(), None).await;
    }
}

impl Grant {
    /// Records what this person did in this profile.
    pub(crate) async fn audit(&self, what: impl Into<String>) {
        let who = self.person().to_string();
        self.engine
            .audit(&who, what.into(), Some(self.name()))
            .await;
    }
}
