//! Git's view of the workspace, through libgit2, which runs no hook, filter or monitor that a repository names.

use std::path::{Path, PathBuf};

use git2::{Repository, Status, StatusOptions};
use stoa_model::{GitStatus, Result};

use super::{Workspace, reading::MAX_TEXT_BYTES};
use crate::Scope;

const LISTED_CHANGES: usize = 500;

impl Scope {
    /// `None` outside a repository.
    pub async fn git_status(&self) -> Result<Option<GitStatus>> {
        self.in_workspace(|workspace| Ok(workspace.status())).await
    }
}

impl Workspace {
    /// Also where in the repository the workspace is.
    fn repository(&self) -> Option<(Repository, PathBuf)> {
        let repository = Repository::discover(&self.root).ok()?;
        let within = self
            .root
            .strip_prefix(repository.workdir()?)
            .ok()?
            .to_owned();
        Some((repository, within))
    }

    fn status(&self) -> Option<GitStatus> {
        let ((repository, within), mut options) = (self.repository()?, StatusOptions::new());
        options.include_untracked(true).exclude_submodules(true);
        if within.file_name().is_some() {
            options.pathspec(&within).disable_pathspec_match(true);
        }
        let statuses = repository.statuses(Some(&mut options)).ok()?;
        let change = |entry: git2::StatusEntry| {
            let path = String::from_utf8_lossy(entry.path_bytes()).into_owned();
            let path = Path::new(&path)
                .strip_prefix(&within)
                .ok()
                .filter(|path| path.file_name().is_some() && !self.is_private(path))?;
            let kinds = [
                (Status::CONFLICTED, "conflicted"),
                (Status::WT_DELETED | Status::INDEX_DELETED, "deleted"),
                (Status::WT_NEW | Status::INDEX_NEW, "new"),
            ];
            let kind = kinds
                .into_iter()
                .find(|(flags, _)| entry.status().intersects(*flags))
                .map_or("changed", |(_, kind)| kind);
            Some((path.display().to_string(), kind.to_owned()))
        };
        let branch = repository.head().map_or_else(
            |_| "no commits yet".into(),
            |head| String::from_utf8_lossy(head.shorthand_bytes()).into_owned(),
        );
        Some(GitStatus {
            branch,
            changes: statuses
                .iter()
                .filter_map(change)
                .take(LISTED_CHANGES)
                .collect(),
        })
    }

    /// A file's text in the last commit. `None` if it is not there.
    pub(super) fn committed(&self, real: &Path) -> Option<String> {
        let (repository, within) = self.repository()?;
        let entry = repository
            .head()
            .ok()?
            .peel_to_tree()
            .ok()?
            .get_path(&within.join(real))
            .ok()?;
        let blob = repository
            .find_blob(entry.id())
            .ok()
            .filter(|blob| blob.size() as u64 <= MAX_TEXT_BYTES)?;
        String::from_utf8(blob.content().to_vec()).ok()
    }
}
