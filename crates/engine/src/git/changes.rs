//! Finds the staged and the unstaged changes of a directory.

use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use git2::{
    Commit, Delta, DiffDelta, DiffFile, DiffOptions, ErrorCode, FileMode, Index,
    IndexEntryExtendedFlag, Oid, Repository, RepositoryState,
};
use stoa_model::Result;

use super::errors::{self, unreadable};
use crate::{digest, workspace::Workspace};

/// A directory, with the repository that it is in.
pub struct Checkout<'a> {
    pub workspace: &'a Workspace,
    pub repository: Repository,
    /// The top of the repository's files.
    pub root: PathBuf,
    /// Where under that the directory is.
    prefix: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    /// From the last commit to the index.
    Staged,
    /// From the index to the files.
    Unstaged,
}

/// One file that differs.
#[derive(Clone)]
pub struct Change {
    pub side: Side,
    /// Its path in the directory.
    pub path: PathBuf,
    /// Its path in the repository.
    pub full_path: PathBuf,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
    pub conflicted: bool,
}

/// A file as git records it. One that is only on the disk may have no id yet.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub id: Oid,
    pub mode: FileMode,
}

pub struct Changes {
    pub staged: Vec<Change>,
    pub unstaged: Vec<Change>,
    /// Whether something is staged that lies outside the directory, or is private.
    pub has_hidden_staged: bool,
}

/// The repository that a directory is in, with the top of its files. `real` has its links followed.
pub fn discover(real: &Path) -> Result<Option<(Repository, PathBuf)>> {
    let repository = match Repository::discover(real) {
        Ok(repository) => repository,
        Err(error) if error.code() == ErrorCode::NotFound => return Ok(None),
        Err(error) => return Err(unreadable(error)),
    };
    match repository.workdir() {
        Some(root) if real.starts_with(root) => {
            let root = root.components().collect();
            Ok(Some((repository, root)))
        }
        _ => Ok(None),
    }
}

pub fn last_commit(repository: &Repository) -> Result<Option<Commit<'_>>> {
    match repository.head().and_then(|head| head.peel_to_commit()) {
        Ok(commit) => Ok(Some(commit)),
        Err(error) if error.code() == ErrorCode::UnbornBranch => Ok(None),
        Err(error) => Err(unreadable(error)),
    }
}

/// The branch that is checked out, even if it has no commit yet.
pub(crate) fn branch_name(repository: &Repository) -> String {
    let Ok(head) = repository.find_reference("HEAD") else {
        return "HEAD".to_owned();
    };
    if let Some(commit) = head.target() {
        return format!("detached at {:.7}", commit.to_string());
    }
    let target = String::from_utf8_lossy(head.symbolic_target_bytes().unwrap_or_default());
    target.trim_start_matches("refs/heads/").to_owned()
}

impl<'a> Checkout<'a> {
    /// `None` if the directory is in no repository.
    pub fn find(workspace: &'a Workspace) -> Result<Option<Self>> {
        let Some((repository, root)) = discover(&workspace.root)? else {
            return Ok(None);
        };
        let prefix = workspace.root.strip_prefix(&root).unwrap_or(Path::new(""));
        Ok(Some(Self {
            workspace,
            repository,
            prefix: prefix.to_owned(),
            root,
        }))
    }

    pub fn open(workspace: &'a Workspace) -> Result<Self> {
        Self::find(workspace)?.ok_or_else(|| errors::not_a_repository(workspace.root.display()))
    }

    /// What git is in the middle of.
    pub fn operation(&self) -> Option<&'static str> {
        match self.repository.state() {
            RepositoryState::Clean | RepositoryState::Bisect => None,
            RepositoryState::Merge => Some("merge"),
            RepositoryState::Revert | RepositoryState::RevertSequence => Some("revert"),
            RepositoryState::CherryPick | RepositoryState::CherryPickSequence => {
                Some("cherry-pick")
            }
            _ => Some("rebase"),
        }
    }

    pub fn changes(&self) -> Result<Changes> {
        let everywhere = self.differences(Side::Staged, Path::new(""))?;
        let staged_count = everywhere.len();
        let staged: Vec<_> = everywhere.into_iter().flatten().collect();
        Ok(Changes {
            has_hidden_staged: staged.len() < staged_count,
            staged,
            unstaged: self.side(Side::Unstaged)?,
        })
    }

    pub fn side(&self, side: Side) -> Result<Vec<Change>> {
        let found = self.differences(side, &self.prefix)?;
        Ok(found.into_iter().flatten().collect())
    }

    /// The change that is shown under this name.
    pub fn change(&self, side: Side, name: &str) -> Result<Change> {
        // A name with an escape is not the file's path, so it is sought among all the changes.
        let under = if name.contains(['\\', '\0']) {
            self.prefix.clone()
        } else {
            self.prefix.join(name)
        };
        let mut found = self.differences(side, &under)?.into_iter().flatten();
        found
            .find(|change| change.name() == name)
            .ok_or_else(|| errors::no_such_change(name))
    }

    /// What differs at or under a path of the repository. `None` stands for a file not to be shown.
    fn differences(&self, side: Side, under: &Path) -> Result<Vec<Option<Change>>> {
        let repository = &self.repository;
        let index = repository.index().map_err(unreadable)?;
        let mut options = DiffOptions::new();
        options.include_typechange(true);
        if under.file_name().is_some() {
            options.pathspec(under).disable_pathspec_match(true);
        }
        let diff = match side {
            Side::Staged => {
                let tree = last_commit(repository)?.map(|commit| commit.tree());
                let tree = tree.transpose().map_err(unreadable)?;
                repository.diff_tree_to_index(tree.as_ref(), Some(&index), Some(&mut options))
            }
            Side::Unstaged => {
                options.include_untracked(true).recurse_untracked_dirs(true);
                options.ignore_submodules(true);
                repository.diff_index_to_workdir(Some(&index), Some(&mut options))
            }
        };
        let diff = diff.map_err(unreadable)?;
        let real = diff.deltas().filter(|delta| counts(side, delta, &index));
        Ok(real.map(|delta| self.describe(side, &delta)).collect())
    }

    fn describe(&self, side: Side, delta: &DiffDelta) -> Option<Change> {
        let full_path = path_of(delta);
        let path = full_path.strip_prefix(&self.prefix).ok()?;
        if path.file_name().is_none() || self.workspace.is_private(path) {
            return None;
        }
        let conflicted = delta.status() == Delta::Conflicted;
        // A file with a conflict is not in the index, so it is compared with the last commit.
        let before = if conflicted {
            self.committed(full_path)
        } else {
            entry_of(&delta.old_file())
        };
        Some(Change {
            side,
            path: path.to_owned(),
            full_path: full_path.to_owned(),
            before,
            after: entry_of(&delta.new_file()),
            conflicted,
        })
    }

    fn committed(&self, full_path: &Path) -> Option<Entry> {
        let tree = last_commit(&self.repository).ok()??.tree().ok()?;
        let entry = tree.get_path(full_path).ok()?;
        entry.to_object(&self.repository).ok()?.as_blob()?;
        Some(Entry {
            id: entry.id(),
            mode: FileMode::Blob,
        })
    }

    /// A text that changes whenever a change's diff may have.
    pub fn version_of(&self, change: &Change) -> String {
        let after = match change.side {
            Side::Staged => format!("{:?}", change.after),
            Side::Unstaged => self.workspace.stamp_at(&change.path).unwrap_or_default(),
        };
        let path = shown(&self.root.join(&change.full_path));
        digest(&[&path, &format!("{:?}", change.before), &after])
    }
}

impl Change {
    /// Its path in the directory, as it is shown and asked for.
    pub fn name(&self) -> String {
        shown(&self.path)
    }
}

/// Whether git itself would list a difference that libgit2 has found.
fn counts(side: Side, delta: &DiffDelta, index: &Index) -> bool {
    let path = path_of(delta);
    let has_flag = |flag: IndexEntryExtendedFlag| {
        let entry = index.get_path(path, 0);
        entry.is_some_and(|entry| entry.flags_extended & flag.bits() != 0)
    };
    match (side, delta.status()) {
        (Side::Staged, Delta::Conflicted) => false,
        (Side::Staged, Delta::Added) => !has_flag(IndexEntryExtendedFlag::INTENT_TO_ADD),
        (Side::Unstaged, Delta::Deleted) => !has_flag(IndexEntryExtendedFlag::SKIP_WORKTREE),
        // A folder is listed whole only if it is another repository.
        (Side::Unstaged, Delta::Untracked) => delta.new_file().mode() != FileMode::Tree,
        _ => true,
    }
}

fn path_of<'diff>(delta: &DiffDelta<'diff>) -> &'diff Path {
    let bytes = delta.new_file().path_bytes().unwrap_or_default();
    Path::new(OsStr::from_bytes(bytes))
}

fn entry_of(file: &DiffFile) -> Option<Entry> {
    file.exists().then(|| Entry {
        id: file.id(),
        mode: file.mode(),
    })
}

/// A path as text. A byte that is not UTF-8 becomes `\xNN`, and a backslash is doubled, so that no
/// two files get one name.
fn shown(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_bytes().utf8_chunks() {
        text.push_str(&chunk.valid().replace('\\', "\\\\"));
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}
