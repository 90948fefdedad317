//! What a directory held at one moment, and how that differs from another.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs::Metadata,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use stoa_model::Timestamp;

use super::record::{Area, Content, Entry};

/// A file that changed this shortly before a snapshot could change again with the same stamp, on a
/// file system whose clock is coarse.
const SETTLING_SECONDS: f64 = 2.0;
/// How far the clock that stamps files may lag behind the system's.
const CLOCK_LAG_SECONDS: f64 = 0.02;

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub area: Area,
    pub root: PathBuf,
    pub taken_at: Timestamp,
    /// By the path from `root`.
    pub files: BTreeMap<String, Seen>,
    /// The paths that were there, and were left out with all that is in them.
    pub ignored: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Seen {
    stamp: Stamp,
    born_at: Timestamp,
    content: Content,
}

impl Seen {
    pub fn new(file: &Metadata, content: Content) -> Self {
        let born_at = file.created().or(file.modified());
        Self {
            stamp: Stamp::of(file),
            born_at: born_at.map(stoa_hermes::seconds).unwrap_or_default(),
            content,
        }
    }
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

impl Snapshot {
    /// What was seen of a file, if it surely has not changed since.
    pub fn unchanged(&self, path: &str, file: &Metadata) -> Option<&Seen> {
        let seen = self.files.get(path)?;
        let had_settled = seen.stamp.changed_at() + SETTLING_SECONDS < self.taken_at;
        (had_settled && seen.stamp == Stamp::of(file)).then_some(seen)
    }

    pub fn hashes(&self) -> impl Iterator<Item = &str> {
        self.files.values().filter_map(|seen| seen.content.hash())
    }

    pub fn covers(&self, path: &Path) -> bool {
        let relative = path.strip_prefix(&self.root).ok().and_then(Path::to_str);
        relative.is_some_and(|relative| self.files.contains_key(relative))
    }

    /// Each path that differs in a later snapshot, in order, with no lines counted.
    pub fn differences(&self, later: &Self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (path, seen) in &self.files {
            let after = later.files.get(path).map(|seen| &seen.content);
            let stays_folder = seen.content.is_folder() && after.is_some_and(Content::is_folder);
            if after != Some(&seen.content) && !stays_folder {
                entries.push(self.entry(path, Some(&seen.content), after));
            }
        }
        let inodes = HashSet::from_iter(self.files.values().map(|seen| seen.stamp.inode()));
        for (path, seen) in &later.files {
            if !self.files.contains_key(path) {
                entries.extend(self.arrival(path, seen, &inodes));
            }
        }
        entries.sort_by(|one, other| one.path.cmp(&other.path));
        entries
    }

    /// The entry for a path that only the later snapshot has. Not each of those is the turn's own
    /// work, which a rewind may delete.
    fn arrival(&self, path: &str, seen: &Seen, inodes: &HashSet<u64>) -> Option<Entry> {
        let began_at = self.taken_at - CLOCK_LAG_SECONDS;
        let after = Some(&seen.content);
        let mut above = Path::new(path).ancestors().filter_map(Path::to_str);
        if above.any(|folder| self.ignored.contains(folder)) {
            let has_changed = seen.stamp.changed_at() >= began_at && !seen.content.is_folder();
            let stamp = String::new();
            return has_changed.then(|| self.entry(path, Some(&Content::NotKept { stamp }), after));
        }
        let is_renamed = inodes.contains(&seen.stamp.inode());
        Some(Entry {
            moved_in: seen.born_at < began_at && !is_renamed,
            ..self.entry(path, None, after)
        })
    }

    fn entry(&self, path: &str, before: Option<&Content>, after: Option<&Content>) -> Entry {
        Entry {
            area: self.area,
            path: match self.area {
                Area::Files => self.root.join(path).display().to_string(),
                Area::Memory | Area::Skills => path.to_owned(),
            },
            before: before.cloned(),
            after: after.cloned(),
            added: 0,
            removed: 0,
            moved_in: false,
        }
    }
}
