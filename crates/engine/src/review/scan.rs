//! Takes a snapshot of a directory, and compares two.

use std::{
    collections::{BTreeMap, HashSet},
    fs::{self, Metadata},
    io::{self, ErrorKind},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use ignore::WalkBuilder;
use serde::{Deserialize, Serialize};
use stoa_model::{Sentence, Timestamp};

use super::{
    errors,
    objects::Objects,
    record::{Area, Content},
};

const MAX_ENTRIES: usize = 25_000;
const MAX_TOTAL_MB: u64 = 256;
const MAX_FILE_BYTES: u64 = 10 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// A file that changed this shortly before a snapshot could change again with the same stamp, on a
/// file system whose clock is coarse.
const SETTLING_SECONDS: f64 = 2.0;
/// How far the clock that stamps files may lag behind the system's.
const CLOCK_LAG_SECONDS: f64 = 0.02;
/// These are left out wherever they are, with or without an ignore file.
const NEVER_READ: [&str; 6] = [".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv"];

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub area: Area,
    pub root: PathBuf,
    pub taken_at: Timestamp,
    /// By the path from `root`.
    pub files: BTreeMap<String, Seen>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Seen {
    stamp: Stamp,
    born_at: Timestamp,
    pub content: Content,
}

/// A file's inode, its length, and the time of its last change in seconds and nanoseconds. Unlike
/// the time of modification, that time cannot be set back.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Stamp(u64, u64, i64, i64);

impl Stamp {
    fn of(file: &Metadata) -> Self {
        Self(file.ino(), file.len(), file.ctime(), file.ctime_nsec())
    }

    fn inode(self) -> u64 {
        self.0
    }

    fn changed_at(self) -> Timestamp {
        self.2 as f64 + self.3 as f64 / 1e9
    }
}

/// One reading of a directory.
pub struct Scan<'a> {
    pub area: Area,
    pub root: &'a Path,
    /// The paths that are never read.
    pub private: &'a [PathBuf],
    pub objects: &'a Objects,
    /// Counts the bytes that were read.
    pub bytes_read: u64,
}

impl Scan<'_> {
    /// The snapshot that a turn begins with. It reads only the files that differ from `index`.
    pub fn first(&mut self, index: Option<&Snapshot>) -> Result<Snapshot, Sentence> {
        let taken_at = stoa_hermes::now();
        let deadline = Instant::now() + TIME_LIMIT;
        let found = self.walk(deadline)?;
        self.read(found, index, taken_at, deadline)
    }

    /// The snapshot that it ends with. A file that the turn has told git to ignore is still there.
    pub fn second(&mut self, first: &Snapshot) -> Result<Snapshot, Sentence> {
        let taken_at = stoa_hermes::now();
        let deadline = Instant::now() + TIME_LIMIT;
        let mut found = self.walk(deadline)?;
        let mut unreadable = Vec::new();
        for (path, seen) in &first.files {
            if found.contains_key(path) {
                continue;
            }
            match look_at(&self.root.join(path)) {
                Ok(Some(file)) => found.extend([(path.clone(), file)]),
                Ok(None) => {}
                Err(_) => unreadable.push((path.clone(), seen.clone())),
            }
        }
        let mut second = self.read(found, Some(first), taken_at, deadline)?;
        second.files.extend(unreadable);
        Ok(second)
    }

    /// Lists what is not ignored, and gives up at a limit before anything has been copied.
    fn walk(&self, deadline: Instant) -> Result<BTreeMap<String, Metadata>, Sentence> {
        let mut found = BTreeMap::new();
        let mut bytes = 0;
        for entry in self.walker().flatten() {
            let path = entry.path().strip_prefix(self.root).ok();
            let path = path.and_then(Path::to_str).filter(|path| !path.is_empty());
            let (Some(path), Ok(file)) = (path, entry.metadata()) else {
                continue;
            };
            if file.is_file() && file.len() <= MAX_FILE_BYTES {
                bytes += file.len();
            }
            found.insert(path.to_owned(), file);
            if found.len() > MAX_ENTRIES {
                return Err(errors::review_off_too_many(self.root.display(), MAX_ENTRIES));
            }
            if bytes > MAX_TOTAL_MB << 20 {
                return Err(errors::review_off_too_large(self.root.display(), MAX_TOTAL_MB));
            }
            self.check_time(deadline)?;
        }
        Ok(found)
    }

    fn walker(&self) -> ignore::Walk {
        let mut walker = WalkBuilder::new(self.root);
        let area = self.area;
        if area == Area::Files {
            // Outside a repository a .gitignore still counts, but not one from further up.
            let mut folders = self.root.ancestors();
            let in_repository = folders.any(|folder| folder.join(".git").exists());
            walker.hidden(false);
            walker.require_git(in_repository);
            walker.parents(in_repository);
        } else {
            walker.standard_filters(false);
        }
        let private = self.private.to_vec();
        walker.filter_entry(move |entry| {
            let name = entry.file_name().to_string_lossy();
            // Beside the memory and the skills, Hermes keeps locks, backups and counters.
            let is_covered = match area {
                Area::Files => !private.iter().any(|path| path == entry.path()),
                Area::Memory => name.ends_with(".md"),
                Area::Skills => entry.depth() > 1 || !name.starts_with('.'),
            };
            is_covered && !NEVER_READ.contains(&&*name)
        });
        walker.build()
    }

    fn read(
        &mut self,
        found: BTreeMap<String, Metadata>,
        earlier: Option<&Snapshot>,
        taken_at: Timestamp,
        deadline: Instant,
    ) -> Result<Snapshot, Sentence> {
        let mut files = BTreeMap::new();
        for (path, file) in found {
            if let Some(seen) = earlier.and_then(|earlier| earlier.unchanged(&path, &file)) {
                files.insert(path, seen.clone());
                continue;
            }
            self.check_time(deadline)?;
            self.bytes_read += file.len().min(MAX_FILE_BYTES);
            let content = content_of(&self.root.join(&path), &file, self.objects)
                .map_err(|error| errors::review_off_failed(self.root.display(), error))?;
            let born_at = file.created().or(file.modified());
            let seen = content.map(|content| Seen {
                stamp: Stamp::of(&file),
                born_at: born_at.map(stoa_hermes::seconds).unwrap_or_default(),
                content,
            });
            files.extend(seen.map(|seen| (path, seen)));
        }
        Ok(Snapshot {
            area: self.area,
            root: self.root.to_owned(),
            taken_at,
            files,
        })
    }

    fn check_time(&self, deadline: Instant) -> Result<(), Sentence> {
        if Instant::now() < deadline {
            return Ok(());
        }
        let limit = TIME_LIMIT.as_secs();
        Err(errors::review_off_too_slow(self.root.display(), limit))
    }
}

/// A path from a snapshot's root, with what was there and what is now.
pub type Difference = (String, Option<Content>, Option<Content>);

impl Snapshot {
    /// What was seen of a file, if it surely has not changed since.
    fn unchanged(&self, path: &str, file: &Metadata) -> Option<&Seen> {
        let seen = self.files.get(path)?;
        let had_settled = seen.stamp.changed_at() + SETTLING_SECONDS < self.taken_at;
        (had_settled && seen.stamp == Stamp::of(file)).then_some(seen)
    }

    pub fn hashes(&self) -> impl Iterator<Item = &str> {
        self.files.values().filter_map(|seen| seen.content.hash())
    }

    pub fn differences(&self, later: &Self) -> Vec<Difference> {
        let mut differences = Vec::new();
        for (path, seen) in &self.files {
            let after = later.files.get(path).map(|seen| &seen.content);
            let stays_folder = seen.content.is_folder() && after.is_some_and(Content::is_folder);
            if after != Some(&seen.content) && !stays_folder {
                differences.push((path.clone(), Some(seen.content.clone()), after.cloned()));
            }
        }
        let began_at = self.taken_at - CLOCK_LAG_SECONDS;
        let inodes = HashSet::<u64>::from_iter(self.files.values().map(|seen| seen.stamp.inode()));
        for (path, seen) in &later.files {
            if self.files.contains_key(path) {
                continue;
            }
            // An old file that shows up only now was ignored or elsewhere, unless it was renamed.
            // A rewind must not take it for the turn's own, and delete it.
            let is_new = seen.born_at >= began_at || inodes.contains(&seen.stamp.inode());
            let after = Some(seen.content.clone());
            if is_new {
                differences.push((path.clone(), None, after));
            } else if seen.stamp.changed_at() >= began_at && !seen.content.is_folder() {
                let stamp = String::new();
                differences.push((path.clone(), Some(Content::NotKept { stamp }), after));
            }
        }
        differences.sort_by(|one, other| one.0.cmp(&other.0));
        differences
    }
}

/// What is at a path that should have no link in it. `None` if nothing is, or if the way there now
/// goes through a link.
pub fn look_at(path: &Path) -> io::Result<Option<Metadata>> {
    let folder = path.parent().unwrap_or(path);
    let look = || {
        if fs::canonicalize(folder)? != folder {
            return Ok(None);
        }
        fs::symlink_metadata(path).map(Some)
    };
    match look() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other,
    }
}

/// Keeps a copy of a file. `None` for a socket or a device. It fails only if the copy does.
pub fn content_of(path: &Path, file: &Metadata, objects: &Objects) -> io::Result<Option<Content>> {
    let mode = file.mode() & 0o777;
    let not_kept = || Content::NotKept {
        stamp: format!("{} {}.{}", file.len(), file.mtime(), file.mtime_nsec()),
    };
    let content = if file.is_dir() {
        Content::Folder { mode }
    } else if file.is_symlink() {
        let target = fs::read_link(path).ok();
        let target = target.and_then(|target| target.into_os_string().into_string().ok());
        target.map_or_else(not_kept, |target| Content::Link { target })
    } else if !file.is_file() {
        return Ok(None);
    } else if file.len() <= MAX_FILE_BYTES
        && let Ok(bytes) = fs::read(path)
    {
        let hash = objects.keep(&bytes)?;
        Content::File { hash, mode }
    } else {
        not_kept()
    };
    Ok(Some(content))
}
