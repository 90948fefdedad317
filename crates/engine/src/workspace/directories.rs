//! The directory that a conversation works in, and who is shown its files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use stoa_hermes::{Config, WorkingDir};
use stoa_model::{ConversationId, Result};

use super::{
    errors::{self, explain},
    private_paths, sharing,
};
use crate::{profile::Profile, scope::Grant};

/// A conversation's own directory, or the profile's if it has none or that is gone. Blocks.
pub(crate) fn directory_of(profile: &Profile, id: &ConversationId) -> Result<WorkingDir> {
    let stats = profile.state(|db| db.stats(&db.summary(id.as_str())?.lineage))?;
    let config = Config::read(profile.home())?;
    match stats.cwd.map(|own| config.working_dir_at(&own)) {
        Some(Ok(own)) => Ok(own),
        _ => config.working_dir(),
    }
}

/// Refuses a local directory whose files this person may not see. It may still hold some of the
/// [`private_paths`], which the caller leaves out. Blocks.
pub(crate) fn require_visible(grant: &Grant, directory: &Path) -> Result<()> {
    let real = fs::canonicalize(directory)
        .map_err(|error| explain(&directory.display().to_string(), &error))?;
    Visibility::of(grant)?.require(&real)
}

/// Which directories one person is shown. One of these judges any number of them.
pub(crate) struct Visibility {
    is_owner: bool,
    /// The profile's workspace with its links followed, if it is on this machine.
    workspace: Option<PathBuf>,
    /// The folder that Hermes makes for the agent's work, inside the profile's home.
    own_workspace: PathBuf,
    private: Vec<PathBuf>,
}

impl Visibility {
    /// Refuses a member who is shown no files of this profile at all. Blocks.
    pub fn of(grant: &Grant) -> Result<Self> {
        Self::in_profile(grant, grant.person().is_owner())
    }

    /// What any member of a profile is shown. Blocks.
    pub fn of_members(profile: &Profile) -> Result<Self> {
        Self::in_profile(profile, false)
    }

    fn in_profile(profile: &Profile, is_owner: bool) -> Result<Self> {
        let workspace = match Config::read(profile.home())?.working_dir() {
            Ok(WorkingDir::Local(path)) => fs::canonicalize(path).ok(),
            _ => None,
        };
        if !is_owner && let Some(workspace) = &workspace {
            sharing::require_shared(profile, workspace)?;
        }
        Ok(Self {
            is_owner,
            workspace,
            own_workspace: profile.home().path().join(sharing::OWN_WORKSPACE),
            private: private_paths(profile.engine.settings()),
        })
    }

    /// Where a directory really is, if it exists and is shown. Blocks.
    pub fn shown(&self, directory: &Path) -> Option<PathBuf> {
        let real = fs::canonicalize(directory).ok()?;
        self.require(&real).ok().map(|()| real)
    }

    /// Refuses a directory that is not shown. `real` has its links followed.
    pub fn require(&self, real: &Path) -> Result<()> {
        let workspace = self.workspace.as_deref();
        let workspace = workspace.filter(|workspace| real.starts_with(workspace));
        if !self.is_owner && workspace.is_none() {
            return Err(errors::directory_not_shared(real.display()));
        }
        // A workspace may itself lie in a private folder, which then does not hide it.
        let open_part = if real.starts_with(&self.own_workspace) {
            Some(self.own_workspace.as_path())
        } else {
            workspace
        };
        let hides = |private: &PathBuf| {
            real.starts_with(private) && open_part.is_none_or(|open| private.starts_with(open))
        };
        if !self.private.iter().any(hides) {
            return Ok(());
        }
        if workspace == Some(real) {
            return Err(errors::workspace_is_private());
        }
        Err(errors::path_is_private(real.display()))
    }
}
