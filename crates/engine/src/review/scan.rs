//! Takes a snapshot of a directory.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, Metadata},
    io::{self, ErrorKind},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use ignore::WalkBuilder;
use stoa_model::{Sentence, Timestamp};

use super::{
    errors,
    objects::Objects,
    record::{Area, Content},
    snapshot::{Seen, Snapshot},
};

const MAX_ENTRIES: usize = 25_000;
const MAX_TOTAL_MB: u64 = 256;
const MAX_FILE_BYTES: u64 = 10 << 20;
pub const TIME_LIMIT: Duration = Duration::from_secs(30);
/// These are left out wherever they are, with or without an ignore file.
const NEVER_READ: [&str; 6] = [
    ".git",
    ".hg",
    ".svn",
    "node_modules",
    "__pycache__",
    ".venv",
];

/// One reading of a directory.
pub struct Scan<'a> {
    pub area: Area,
    pub root: &'a Path,
    /// The paths that are never read.
    pub private: &'a [PathBuf],
    pub objects: &'a Objects,
    pub deadline: Instant,
    /// Counts the bytes that were read.
    pub bytes_read: u64,
}

impl Scan<'_> {
    /// The snapshot that a turn begins with. It reads only the files that differ from `index`.
    pub fn first(&mut self, index: Option<&Snapshot>) -> Result<Snapshot, Sentence> {
        let taken_at = stoa_hermes::now();
        let found = self.walk()?;
        let ignored = self.ignored_beside(&found);
        let snapshot = self.read(found, index, taken_at)?;
        Ok(Snapshot {
            ignored,
            ..snapshot
        })
    }

    /// The snapshot that it ends with. A file that the turn has told git to ignore is still there.
    pub fn second(&mut self, first: &Snapshot) -> Result<Snapshot, Sentence> {
        let taken_at = stoa_hermes::now();
        let mut found = self.walk()?;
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
        let mut second = self.read(found, Some(first), taken_at)?;
        second.files.extend(unreadable);
        Ok(second)
    }

    /// Lists what is not ignored, and gives up at a limit before anything has been copied.
    fn walk(&self) -> Result<BTreeMap<String, Metadata>, Sentence> {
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
                return Err(errors::review_off_too_many(
                    self.root.display(),
                    MAX_ENTRIES,
                ));
            }
            if bytes > MAX_TOTAL_MB << 20 {
                return Err(errors::review_off_too_large(
                    self.root.display(),
                    MAX_TOTAL_MB,
                ));
            }
            self.check_time()?;
        }
        Ok(found)
    }

    /// What the folders that were walked hold beside what was found in them.
    fn ignored_beside(&self, found: &BTreeMap<String, Metadata>) -> BTreeSet<String> {
        let folders = found.iter().filter(|(_, file)| file.is_dir());
        let mut ignored = BTreeSet::new();
        for folder in folders.map(|(path, _)| path.as_str()).chain([""]) {
            for entry in fs::read_dir(self.root.join(folder))
                .into_iter()
                .flatten()
                .flatten()
            {
                let path = Path::new(folder).join(entry.file_name());
                let path = path.to_str().filter(|path| !found.contains_key(*path));
                ignored.extend(path.map(str::to_owned));
            }
        }
        ignored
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
    ) -> Result<Snapshot, Sentence> {
        let mut files = BTreeMap::new();
        for (path, file) in found {
            if let Some(seen) = earlier.and_then(|earlier| earlier.unchanged(&path, &file)) {
                files.insert(path, seen.clone());
                continue;
            }
            self.check_time()?;
            self.bytes_read += file.len().min(MAX_FILE_BYTES);
            let content = content_of(&self.root.join(&path), &file, self.objects)
                .map_err(|error| errors::review_off_failed(self.root.display(), error))?;
            let seen = content.map(|content| Seen::new(&file, content));
            files.extend(seen.map(|seen| (path, seen)));
        }
        Ok(Snapshot {
            area: self.area,
            root: self.root.to_owned(),
            taken_at,
            files,
            ignored: BTreeSet::new(),
        })
    }

    fn check_time(&self) -> Result<(), Sentence> {
        if Instant::now() < self.deadline {
            return Ok(());
        }
        let limit = TIME_LIMIT.as_secs();
        Err(errors::review_off_too_slow(self.root.display(), limit))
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
