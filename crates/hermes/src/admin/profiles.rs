//! Profiles as a whole, and their gateways. Each of these runs in the Hermes home itself.

use std::path::Path;

use serde::Deserialize;
use serde_json::json;
use stoa_model::{Gateway, ProfileName, ProfilePart, Result};

use super::Admin;
use crate::Home;

#[derive(Deserialize)]
pub struct Described {
    pub skills: usize,
    pub gateway: bool,
    pub worker_bytes: Option<u64>,
}

impl Admin<'_> {
    /// Each home comes with its worker's process id.
    pub async fn describe(&self, homes: &[(&Home, Option<u32>)]) -> Result<Vec<Described>> {
        let profile = |(home, worker): &(&Home, _)| json!({"name": home.name(), "home": home.path(), "worker": worker});
        self.ask(
            "profiles.describe",
            json!({"profiles": homes.iter().map(profile).collect::<Vec<_>>()}),
        )
        .await
    }

    /// Returns the name as Hermes would store it, if it is valid and free.
    pub async fn check_new_name(&self, name: &str) -> Result<ProfileName> {
        self.ask("profiles.check_new_name", json!({"name": name}))
            .await
    }

    pub async fn create(
        &self,
        name: &ProfileName,
        source: Option<(&Home, &[ProfilePart])>,
    ) -> Result<()> {
        let (source, parts) = source.map(|(home, parts)| (home.path(), parts)).unzip();
        self.ask(
            "profiles.create",
            json!({"name": name, "source": source, "parts": parts.unwrap_or_default()}),
        )
        .await
    }

    pub async fn rename(&self, old: &ProfileName, new: &ProfileName) -> Result<()> {
        self.ask("profiles.rename", json!({"old": old, "new": new}))
            .await
    }

    pub async fn delete(&self, name: &ProfileName) -> Result<()> {
        self.ask("profiles.delete", json!({"name": name})).await
    }

    pub async fn export(&self, name: &ProfileName, archive: &Path) -> Result<()> {
        self.ask("profiles.export", json!({"name": name, "archive": archive}))
            .await
    }

    pub async fn import(&self, name: &ProfileName, archive: &Path) -> Result<()> {
        self.ask(
            "profiles.import_archive",
            json!({"name": name, "archive": archive}),
        )
        .await
    }

    pub async fn gateway(&self, name: &ProfileName) -> Result<Gateway> {
        self.ask("gateway.describe", json!({"name": name})).await
    }

    pub async fn set_gateway(&self, name: &ProfileName, running: bool) -> Result<()> {
        let hermes = self.runtime.find().await?.own_command();
        let function = if running {
            "gateway.start"
        } else {
            "gateway.stop"
        };
        self.ask(function, json!({"name": name, "hermes": hermes}))
            .await
    }
}
