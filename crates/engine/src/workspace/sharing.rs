//! Which workspaces members are shown.
//!
//! A profile with no working directory works in the owner's home, which a grant must not open.

use std::{
    fs,
    path::{Path, PathBuf},
};

use stoa_hermes::WorkingDir;
use stoa_model::{Error, ProfileName, Result};

use super::{errors, private_paths};
use crate::{accounts::Owner, profile::Profile, scope::Grant};

/// The folders whose children are people's homes.
const HOME_PARENTS: [&str; 2] = ["/home", "/Users"];
const ADMINISTRATORS_HOMES: [&str; 2] = ["/root", "/var/root"];
/// The folder that Hermes makes in a profile for the agent's work.
pub(super) const OWN_WORKSPACE: &str = "workspace";

/// The profiles whose members see no files until the owner chooses another working directory.
pub async fn hidden_from_members(owner: &Owner) -> Result<Vec<ProfileName>> {
    let mut hidden = Vec::new();
    for scope in owner.every_scope().await? {
        // A profile whose directory cannot be found shows that on its card.
        let config = scope.config().await;
        let Ok(WorkingDir::Local(path)) = config.and_then(|config| config.working_dir()) else {
            continue;
        };
        let is_shown = scope.blocking(move |profile| Ok(is_shared_at(profile, &path)));
        if !is_shown.await? {
            hidden.push(scope.name().clone());
        }
    }
    Ok(hidden)
}

/// Refuses a member while the workspace is hidden from them. It is for what reaches files some
/// other way than through the workspace's handle.
pub(crate) async fn require_shown(grant: &Grant) -> Result<()> {
    if grant.person().is_owner() {
        return Ok(());
    }
    let is_shown = match grant.config().await?.working_dir()? {
        WorkingDir::Local(path) => {
            let check = move |profile: &Profile| Ok(is_shared_at(profile, &path));
            grant.blocking(check).await?
        }
        WorkingDir::Remote(path) => path.is_some(),
    };
    if !is_shown {
        return Err(refusal(grant));
    }
    Ok(())
}

/// Refuses a workspace that members are not shown. `root` has its links followed. Blocks.
pub(super) fn require_shared(profile: &Profile, root: &Path) -> Result<()> {
    if !is_shared(profile, root) {
        return Err(refusal(profile));
    }
    Ok(())
}

fn refusal(profile: &Profile) -> Error {
    errors::workspace_not_shared().in_profile(profile.name())
}

fn is_shared_at(profile: &Profile, path: &str) -> bool {
    fs::canonicalize(path).is_ok_and(|root| is_shared(profile, &root))
}

fn is_shared(profile: &Profile, root: &Path) -> bool {
    if is_or_holds_a_home(root) {
        return false;
    }
    if root.starts_with(profile.home().path().join(OWN_WORKSPACE)) {
        return true;
    }
    let private = private_paths(profile.engine.settings());
    !private.iter().any(|private| root.starts_with(private))
}

fn is_or_holds_a_home(folder: &Path) -> bool {
    let parents = real_paths(HOME_PARENTS.map(PathBuf::from));
    let mut homes = real_paths(ADMINISTRATORS_HOMES.map(PathBuf::from));
    homes.extend(real_paths(std::env::home_dir()));
    let is_someones_home = parents.iter().any(|parent| folder.parent() == Some(parent));
    is_someones_home
        || homes
            .iter()
            .chain(&parents)
            .any(|home| home.starts_with(folder))
}

/// Those of the paths that exist, with their links followed.
fn real_paths(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    paths.into_iter().flat_map(fs::canonicalize).collect()
}
