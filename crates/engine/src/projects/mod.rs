//! The directories that are offered for a conversation: recent ones, repositories and any folder.
//!
//! A person is offered only those whose files they would be shown.

mod browsing;
mod discovery;

use std::{
    fs,
    path::{Path, PathBuf},
};

pub use browsing::subfolders;
use git2::Repository;
use stoa_hermes::{Config, WorkingDir};
use stoa_model::{Project, Projects, Result};

use crate::{
    blocking,
    git::{WORKTREES_FOLDER, branch_name},
    scope::{Chat, Grant, Manage, Scope},
    workspace::Visibility,
};

const MAX_RECENT: usize = 6;

pub async fn list(scope: &Scope<Chat>) -> Result<Projects> {
    let grant = scope.grant().clone();
    blocking(move || {
        let recent = recent_directories(&grant)?;
        let workspace = Config::read(grant.home())?.working_dir();
        match (workspace, Visibility::of(&grant)) {
            (Ok(WorkingDir::Local(workspace)), Ok(visibility)) => {
                // The demo shows nothing of the user's own.
                let user_home = std::env::home_dir().filter(|_| !grant.engine.settings().demo);
                Ok(on_this_machine(&visibility, workspace, &recent, user_home))
            }
            _ => Ok(only_recent(recent)),
        }
    })
    .await
}

/// The directories of the latest conversations that are still there, and that this person may
/// choose. A worktree belongs to its own conversation, so it is left out. Blocks.
pub(crate) fn recent_directories(grant: &Grant) -> Result<Vec<String>> {
    let config = Config::read(grant.home())?;
    let may_choose_any = grant.require::<Manage>().is_ok();
    let is_offered = |path: &String| match config.working_dir_at(path) {
        Ok(chosen) => may_choose_any || is_in_workspace(&config, &chosen),
        Err(_) => false,
    };
    let directories = grant.state(|db| db.recent_directories())?.into_iter();
    let own = directories.filter(|path| !path.split('/').any(|part| part == WORKTREES_FOLDER));
    Ok(own.filter(is_offered).take(MAX_RECENT).collect())
}

/// Whether a directory is the profile's own, or under it. Blocks.
pub(crate) fn is_in_workspace(config: &Config, directory: &WorkingDir) -> bool {
    if let Ok(WorkingDir::Local(own)) = config.working_dir()
        && let WorkingDir::Local(path) = directory
        && let Ok(own) = fs::canonicalize(own)
    {
        return fs::canonicalize(path).is_ok_and(|path| path.starts_with(own));
    }
    false
}

fn only_recent(recent: Vec<String>) -> Projects {
    let project = |path| Project { path, branch: None };
    Projects {
        workspace: None,
        recent: recent.into_iter().map(project).collect(),
        repositories: Vec::new(),
        worktrees: Vec::new(),
    }
}

fn on_this_machine(
    visibility: &Visibility,
    workspace: String,
    recent: &[String],
    user_home: Option<PathBuf>,
) -> Projects {
    let mut starts = vec![PathBuf::from(&workspace)];
    starts.extend(recent.iter().map(PathBuf::from));
    starts.extend(user_home);
    let repositories = discovery::repositories(visibility, &starts);
    let worktrees = discovery::worktrees(visibility, &repositories);
    let describe_recent = |path: &String| Project {
        path: path.clone(),
        branch: visibility.shown(Path::new(path)).and_then(branch_at_top),
    };
    Projects {
        workspace: Some(workspace),
        recent: recent.iter().map(describe_recent).collect(),
        repositories: repositories.into_iter().map(describe).collect(),
        worktrees: worktrees.into_iter().map(describe).collect(),
    }
}

fn describe(path: PathBuf) -> Project {
    Project {
        path: path.display().to_string(),
        branch: branch_at_top(path),
    }
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The branch of a folder that is the top of a repository.
fn branch_at_top(folder: PathBuf) -> Option<String> {
    if !is_repository(&folder) {
        return None;
    }
    Repository::open(folder).ok().as_ref().map(branch_name)
}
