//! Git's view of the workspace, for the marks and diffs of the Files page. Staging and committing
//! are in `crate::git`.
//!
//! It goes through libgit2, which runs no hook, filter or monitor that a repository names.

use std::path::{Path, PathBuf};

use git2::{Repository, Status, StatusOptions};
use stoa_model::{ConversationId, GitStatus, Result};

use super::{MAX_TEXT_BYTES, Workspace, in_workspace};
use crate::scope::{Grant, Read, Scope};

const MAX_LISTED_CHANGES: usize = 500;

/// The branch and the uncommitted changes, or `None` outside a repository.
pub async fn git_status(
    scope: &Scope<Read>,
    conversation: Option<ConversationId>,
) -> Result<Option<GitStatus>> {
    in_workspace(scope, conversation, |workspace| Ok(workspace.status())).await
}

/// The branch that a directory is on. A member learns it only within the workspace.
pub(crate) async fn branch_at(grant: &Grant, directory: String) -> Option<String> {
    if !grant.person().is_owner() {
        let asked = directory.clone();
        let inside = in_workspace(grant, None, move |workspace| workspace.target(&asked));
        inside.await.ok()?;
    }
    let find = move || {
        Ok(Repository::discover(directory)
            .ok()
            .as_ref()
            .map(crate::git::branch_name))
    };
    crate::blocking(find).await.ok()?
}

/// The branch as `git_status` has always worded it.
fn branch_of(repository: &Repository) -> String {
    match repository.head() {
        Ok(head) => String::from_utf8_lossy(head.shorthand_bytes()).into_owned(),
        Err(_) => "no commits yet".to_owned(),
    }
}

/// The repository that a workspace is in.
struct Enclosing {
    repository: Repository,
    /// Where in the repository the workspace is.
    prefix: PathBuf,
}

impl Workspace {
    fn enclosing(&self) -> Option<Enclosing> {
        let repository = Repository::discover(&self.root).ok()?;
        let prefix = self
            .root
            .strip_prefix(repository.workdir()?)
            .ok()?
            .to_owned();
        Some(Enclosing { repository, prefix })
    }

    fn status(&self) -> Option<GitStatus> {
        let Enclosing { repository, prefix } = self.enclosing()?;
        let mut options = StatusOptions::new();
        options.include_untracked(true).exclude_submodules(true);
        if prefix.file_name().is_some() {
            options.pathspec(&prefix).disable_pathspec_match(true);
        }
        let statuses = repository.statuses(Some(&mut options)).ok()?;
        let change = |entry: git2::StatusEntry| {
            let path = String::from_utf8_lossy(entry.path_bytes()).into_owned();
            let path = Path::new(&path).strip_prefix(&prefix).ok()?;
            if path.file_name().is_none() || self.is_private(path) {
                return None;
            }
            Some((
                path.display().to_string(),
                kind_of(entry.status()).to_owned(),
            ))
        };
        let changes = statuses
            .iter()
            .filter_map(change)
            .take(MAX_LISTED_CHANGES)
            .collect();
        let branch = branch_of(&repository);
        Some(GitStatus { branch, changes })
    }

    /// A file's text in the last commit, or `None` if it is not there.
    pub(super) fn committed(&self, real: &Path) -> Option<String> {
        let Enclosing { repository, prefix } = self.enclosing()?;
        let tree = repository.head().ok()?.peel_to_tree().ok()?;
        let entry = tree.get_path(&prefix.join(real)).ok()?;
        let blob = repository.find_blob(entry.id()).ok()?;
        if blob.size() as u64 > MAX_TEXT_BYTES {
            return None;
        }
        String::from_utf8(blob.content().to_vec()).ok()
    }
}

fn kind_of(status: Status) -> &'static str {
    if status.intersects(Status::CONFLICTED) {
        "conflicted"
    } else if status.intersects(Status::WT_DELETED | Status::INDEX_DELETED) {
        "deleted"
    } else if status.intersects(Status::WT_NEW | Status::INDEX_NEW) {
        "new"
    } else {
        "changed"
    }
}
