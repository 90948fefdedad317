//! Gives a conversation a git worktree and a branch of its own.
//!
//! A worktree lies inside its repository, so whoever is shown the one is shown the other. Once a
//! conversation has it, Stoa never removes it.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use git2::{Oid, Repository};
use stoa_hermes::{Logged, WorkingDir};
use stoa_i18n::phrase;
use stoa_model::Result;

use super::{
    changes::{discover, last_commit},
    errors,
    program::Git,
};
use crate::{
    blocking, random_hex,
    scope::{Chat, Grant, Scope},
    workspace::{explain, private_paths, require_visible},
};

/// The folder at the top of a repository that holds its worktrees.
pub(crate) const WORKTREES_FOLDER: &str = ".stoa-worktrees";
const MAX_NAME_WORDS: usize = 4;
const MAX_WORD_BYTES: usize = 16;

/// A worktree that has just been made.
pub(crate) struct Worktree {
    pub path: String,
    pub branch: String,
    /// The folder in it that matches the directory that it was made from.
    pub directory: WorkingDir,
    repository: PathBuf,
}

/// What a worktree is made from.
struct Source {
    /// The top of the repository's main checkout.
    root: PathBuf,
    commit: Oid,
    /// Where under the top the chosen directory is.
    prefix: PathBuf,
}

impl Worktree {
    /// Makes one at the last commit of a directory's repository, named after the words of `topic`.
    pub async fn create(scope: &Scope<Chat>, from: WorkingDir, topic: &str) -> Result<Self> {
        let WorkingDir::Local(from) = from else {
            return Err(errors::worktree_is_remote());
        };
        let grant = scope.grant().clone();
        let source = blocking(move || prepare(&grant, &from)).await?;
        let name = name_for(topic);
        let path = source.root.join(WORKTREES_FOLDER).join(&name);
        let mut worktree = Self {
            path: path.display().to_string(),
            branch: format!("stoa/{name}"),
            directory: WorkingDir::Local(path.display().to_string()),
            repository: source.root,
        };
        if let Err(error) = worktree.add(scope, source.commit).await {
            worktree.abandon(scope).await;
            return Err(error);
        }
        // A folder that holds no committed file is not in the worktree.
        let matching: PathBuf = path.join(source.prefix).components().collect();
        if tokio::fs::try_exists(&matching).await.unwrap_or_default() {
            worktree.directory = WorkingDir::Local(matching.display().to_string());
        }
        Ok(worktree)
    }

    async fn add(&self, scope: &Scope<Chat>, commit: Oid) -> Result<()> {
        let git = Git::lock(scope, &self.repository).await?;
        let start = commit.to_string();
        let arguments = [
            "worktree",
            "add",
            "-q",
            "-b",
            &self.branch,
            &self.path,
            &start,
        ];
        git.run(&arguments, b"").await
    }

    /// Removes one that no conversation came to work in.
    pub async fn abandon(self, scope: &Scope<Chat>) {
        let removed = async {
            let git = Git::lock(scope, &self.repository).await?;
            // Either fails if git had not got as far as making it.
            git.try_run(&["worktree", "remove", "--force", &self.path], b"")
                .await?;
            git.try_run(&["branch", "-D", &self.branch], b"").await
        };
        removed.await.or_log("an unused worktree was left behind");
    }
}

/// Finds a directory's repository, and makes the folder for its worktrees. Blocks.
fn prepare(grant: &Grant, from: &str) -> Result<Source> {
    let real = fs::canonicalize(from).map_err(|error| explain(from, &error))?;
    require_visible(grant, &real)?;
    let (repository, top) = discover(&real)?.ok_or_else(|| errors::not_a_repository(from))?;
    let commit = last_commit(&repository)?.ok_or_else(|| errors::worktree_needs_commit(from))?;
    let tree = commit.tree().map_err(errors::unreadable)?;
    let is_committed = |private: &PathBuf| {
        let inside = private.strip_prefix(&top);
        inside.is_ok_and(|inside| tree.get_path(inside).is_ok())
    };
    if private_paths(grant.engine.settings())
        .iter()
        .any(is_committed)
    {
        return Err(errors::worktree_would_copy_private(top.display()));
    }
    let prefix = real.strip_prefix(&top).unwrap_or(Path::new("")).to_owned();
    let root = main_checkout(&repository).unwrap_or(top);
    require_visible(grant, &root)?;
    let folder = root.join(WORKTREES_FOLDER);
    create_ignored_folder(&folder)
        .map_err(|error| errors::worktree_folder_failed(folder.display(), error))?;
    Ok(Source {
        root,
        commit: commit.id(),
        prefix,
    })
}

/// The checkout that a worktree belongs to, so that worktrees do not nest.
fn main_checkout(repository: &Repository) -> Option<PathBuf> {
    let main = Repository::open(repository.commondir()).ok()?;
    fs::canonicalize(main.workdir()?).ok()
}

/// Makes a folder that git ignores, with no change to the repository's own files.
fn create_ignored_folder(folder: &Path) -> io::Result<()> {
    if folder.is_symlink() {
        return Err(io::Error::other(phrase!("it is a link")));
    }
    fs::create_dir_all(folder)?;
    match File::create_new(folder.join(".gitignore")) {
        Ok(mut file) => file.write_all(b"/*\n"),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        Err(error) => Err(error),
    }
}

/// A name for a folder and a branch, such as `fix-the-login-page-3fa9c1`.
fn name_for(topic: &str) -> String {
    let words = topic.split(|letter: char| !letter.is_alphanumeric());
    let mut parts: Vec<_> = words
        .filter(|word| word.is_ascii() && (1..=MAX_WORD_BYTES).contains(&word.len()))
        .take(MAX_NAME_WORDS)
        .map(str::to_lowercase)
        .collect();
    parts.push(random_hex(3));
    parts.join("-")
}
