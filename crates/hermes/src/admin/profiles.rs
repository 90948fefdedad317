//! Profiles as a whole, and their gateways. Each of these runs in the Hermes home itself.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::json;
use stoa_model::{Gateway, ProfileName, ProfilePart, Result};

use super::Admin;
use crate::{Home, helper::HelperKind};

/// The files of a home that say whether a gateway serves it.
const GATEWAY_FILES: [&str; 6] = [
    "gateway.pid",
    "gateway.lock",
    "gateway.parked",
    "gateway_state.json",
    "config.yaml",
    "profile.yaml",
];

/// What only Hermes or the system can say of a profile.
#[derive(Deserialize)]
pub struct Described {
    pub skills: usize,
    pub gateway: bool,
    pub worker_bytes: Option<u64>,
}

/// What came of unpacking an archive.
#[derive(Deserialize)]
pub struct Unpacked {
    /// Where the profile was when it was exported.
    pub former_home: PathBuf,
    /// The links that lead to nothing here.
    pub left_out: Vec<String>,
}

impl Admin<'_> {
    /// Describes each home, which is given with the process id of its worker.
    pub async fn describe(&self, homes: &[(&Home, Option<u32>)]) -> Result<Vec<Described>> {
        let mut profiles = Vec::new();
        for (home, worker) in homes {
            profiles.push(json!({"name": home.name(), "home": home.path(), "worker": worker}));
        }
        self.read("profiles.describe", json!({"profiles": profiles}), &[])
            .await
    }

    /// Returns the name as Hermes would store it, if it is valid and free.
    pub async fn check_new_name(&self, name: &str) -> Result<ProfileName> {
        self.call("profiles.check_new_name", json!({"name": name}))
            .await
    }

    /// Creates a profile, with the chosen parts of `source` copied into it.
    pub async fn create(
        &self,
        name: &ProfileName,
        source: Option<(&Home, &[ProfilePart])>,
    ) -> Result<()> {
        let request = match source {
            Some((home, parts)) => json!({"name": name, "source": home.path(), "parts": parts}),
            None => json!({"name": name, "source": null, "parts": []}),
        };
        self.call_as(HelperKind::Slow, "profiles.create", request)
            .await
    }

    pub async fn rename(&self, old: &ProfileName, new: &ProfileName) -> Result<()> {
        let request = json!({"old": old, "new": new});
        self.call_as(HelperKind::Slow, "profiles.rename", request)
            .await
    }

    pub async fn delete(&self, name: &ProfileName) -> Result<()> {
        let request = json!({"name": name});
        self.call_as(HelperKind::Slow, "profiles.delete", request)
            .await
    }

    /// Writes a profile's archive. `own` names the files and folders of Stoa's that go in it too.
    pub async fn export(
        &self,
        home: &Home,
        own: &BTreeMap<&str, PathBuf>,
        archive: &Path,
    ) -> Result<()> {
        let request =
            json!({"name": home.name(), "home": home.path(), "own": own, "archive": archive});
        self.call_as(HelperKind::Slow, "archive_export.write", request)
            .await
    }

    /// Checks an archive, and makes a profile of it in the Hermes home `staging`.
    pub async fn unpack(
        &self,
        name: &ProfileName,
        archive: &Path,
        staging: &Path,
    ) -> Result<Unpacked> {
        let request = json!({"name": name, "archive": archive, "staging": staging});
        self.call_as(HelperKind::Slow, "archive_import.unpack", request)
            .await
    }

    /// Has the working directories that were inside the folder `old` follow it. `sessions` has the
    /// directory of each session that may be one. This alone runs in the profile that it changes.
    pub async fn follow_move(
        &self,
        old: &Path,
        new: &Path,
        sessions: &BTreeMap<String, String>,
    ) -> Result<()> {
        let request = json!({"old": old, "new": new, "sessions": sessions});
        self.call_as(HelperKind::Slow, "moves.follow", request)
            .await
    }

    pub async fn gateway(&self, name: &ProfileName) -> Result<Gateway> {
        let own = GATEWAY_FILES.map(|file| format!("profiles/{name}/{file}"));
        let files = Vec::from_iter(own.iter().map(String::as_str).chain(GATEWAY_FILES));
        self.read("gateway.describe", json!({"name": name}), &files)
            .await
    }

    pub async fn set_gateway(&self, name: &ProfileName, running: bool) -> Result<()> {
        let hermes = self.runtime.find().await?.own_command();
        let function = if running {
            "gateway.start"
        } else {
            "gateway.stop"
        };
        let request = json!({"name": name, "hermes": hermes});
        self.call_as(HelperKind::Slow, function, request).await
    }
}
