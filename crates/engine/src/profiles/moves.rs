//! Has working directories follow a profile's folder when that moves.
//!
//! The move has been made by then, so a failure is logged, and the profile's card shows the
//! directory that is missing.

use std::{collections::BTreeMap, fs, path::Path};

use stoa_hermes::Logged;
use stoa_model::{ProfileName, Result, Topic};

use crate::{blocking, profile::Profile};

const LOSS: &str = "a working directory did not follow its profile";

/// Mends the renamed profile, and any other that worked inside it, as a copy of it may.
pub async fn follow_rename(renamed: &Profile, old_name: &ProfileName) {
    try_follow_rename(renamed, old_name).await.or_log(LOSS);
}

/// Mends a profile that was at `former_home` when it was exported.
pub async fn follow_import(profile: &Profile, former_home: &Path) {
    let home = profile.home().path();
    if former_home != home {
        follow(profile, former_home, home).await.or_log(LOSS);
    }
}

async fn try_follow_rename(renamed: &Profile, old_name: &ProfileName) -> Result<()> {
    let named = renamed.engine.settings().root.path().join("profiles");
    let folder = blocking(move || Ok(fs::canonicalize(&named).unwrap_or(named))).await?;
    let old = folder.join(old_name.as_str());
    let new = folder.join(renamed.name().as_str());
    for scope in renamed.engine.local_caller().every_scope().await? {
        let config = scope.config().await;
        let has_lost_directory = config.is_ok_and(|config| config.working_dir().is_err());
        if scope.name() == renamed.name() || has_lost_directory {
            follow(&scope, &old, &new).await.or_log(LOSS);
        }
    }
    Ok(())
}

async fn follow(profile: &Profile, old: &Path, new: &Path) -> Result<()> {
    let name = old.file_name().unwrap_or_default().to_string_lossy();
    let part = format!("/{name}");
    let sessions = profile
        .blocking(move |profile| profile.state(|db| db.directories_with(&part)))
        .await
        .or_log(LOSS);
    let sessions = BTreeMap::from_iter(sessions.unwrap_or_default());
    let admin = profile.admin().await?;
    admin.follow_move(old, new, &sessions).await?;
    profile.announce(Topic::Profile);
    Ok(())
}
