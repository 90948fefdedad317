//! Finds the git repositories near some folders.

use std::{
    collections::{BTreeSet, HashSet, VecDeque},
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use super::is_repository;
use crate::{git::WORKTREES_FOLDER, workspace::Visibility};

const MAX_DEPTH: usize = 4;
const MAX_FOUND: usize = 200;
/// How many entries of one folder are looked at.
const MAX_ENTRIES: usize = 2000;
/// When the search ends with what it has. A home folder can be vast, or on a slow disk.
const TIME_LIMIT: Duration = Duration::from_secs(1);
/// Folders that hold other people's code, or none.
const PASSED_OVER: [&str; 5] = ["node_modules", "target", "vendor", "venv", "Library"];

/// The repositories at or under these folders, by path. Those nearest to them are found first.
pub fn repositories(visibility: &Visibility, starts: &[PathBuf]) -> Vec<PathBuf> {
    let began = Instant::now();
    let shown = starts.iter().filter_map(|start| visibility.shown(start));
    let mut waiting: VecDeque<_> = shown.map(|start| (start, 0)).collect();
    let mut seen = HashSet::new();
    let mut found = BTreeSet::new();
    while found.len() < MAX_FOUND
        && began.elapsed() < TIME_LIMIT
        && let Some((folder, depth)) = waiting.pop_front()
    {
        if !seen.insert(folder.clone()) {
            continue;
        }
        let is_repository = is_repository(&folder);
        // A workspace may be a repository and hold others too.
        if depth == 0 || (depth < MAX_DEPTH && !is_repository) {
            let inner = folders_in(visibility, &folder).into_iter();
            let inner = inner.filter(|inner| !PASSED_OVER.iter().any(|name| inner.ends_with(name)));
            waiting.extend(inner.map(|inner| (inner, depth + 1)));
        }
        if is_repository {
            found.insert(folder);
        }
    }
    Vec::from_iter(found)
}

/// The worktrees that Stoa has made of these repositories.
pub fn worktrees(visibility: &Visibility, repositories: &[PathBuf]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for repository in repositories {
        if let Some(folder) = visibility.shown(&repository.join(WORKTREES_FOLDER)) {
            found.extend(folders_in(visibility, &folder));
        }
    }
    found.sort();
    found.truncate(MAX_FOUND);
    found
}

/// The folders in one, less those that are links, hidden or private.
fn folders_in(visibility: &Visibility, real: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(real).into_iter().flatten().flatten();
    entries
        .take(MAX_ENTRIES)
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .filter(|entry| (entry.file_name().to_str()).is_some_and(|name| !name.starts_with('.')))
        .map(|entry| entry.path())
        .filter(|folder| visibility.require(folder).is_ok())
        .collect()
}
