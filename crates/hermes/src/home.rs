//! Finds each profile's home.
//!
//! A request resolves a home once, with [`Root::resolve`], and passes the [`Home`] down. Nothing
//! about a home is trusted into the next request, so a symlink that is pointed elsewhere takes
//! effect at once.

use std::{
    fs, io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use stoa_model::{Error, ProfileName, Result};

use crate::errors;

/// The files that mark a folder under `profiles/` as a profile. One of them is enough.
const PROFILE_MARKERS: [&str; 6] = [
    "config.yaml",
    ".env",
    "SOUL.md",
    "profile.yaml",
    "auth.json",
    "state.db",
];

/// The Hermes home: the profile `default`, with the others under `profiles/`.
#[derive(Clone, Debug)]
pub struct Root(PathBuf);

impl Root {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Lists the profiles: `default` first, then by name.
    pub fn profiles(&self) -> Vec<ProfileName> {
        let entries = fs::read_dir(self.0.join("profiles"))
            .into_iter()
            .flatten()
            .flatten();
        let folders = entries.filter(|entry| is_profile(&entry.path()));
        let mut names: Vec<ProfileName> = folders
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .collect();
        names.retain(|name| !name.is_root());
        names.sort();
        names.insert(0, ProfileName::of_root());
        names
    }

    /// Finds a profile's home, following symlinks.
    pub fn resolve(&self, name: &ProfileName) -> Result<Home> {
        let named = if name.is_root() {
            self.0.clone()
        } else {
            self.0.join("profiles").join(name.as_str())
        };
        let cannot_open = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Error::no_profile(name),
            _ => errors::home_unreadable(named.display(), error).in_profile(name),
        };
        let path = fs::canonicalize(&named).map_err(cannot_open)?;
        let metadata = fs::metadata(&path).map_err(cannot_open)?;
        let is_home = metadata.is_dir() && (name.is_root() || is_profile(&named));
        if !is_home {
            return Err(Error::no_profile(name));
        }
        Ok(Home {
            name: name.clone(),
            path,
            identity: identity_of(&metadata),
        })
    }
}

/// Whether a folder is a profile, by Hermes' own rule. The folder alone is not enough: a process
/// that outlives a deleted profile can make it again, for a log or a cache.
fn is_profile(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default();
    let tombstone = folder.with_file_name(".deleted").join(name);
    let has_marker = PROFILE_MARKERS
        .iter()
        .any(|marker| may_exist(&folder.join(marker)));
    has_marker && !tombstone.exists()
}

/// Whether a path exists, or lies in a folder that Stoa may not read.
fn may_exist(path: &Path) -> bool {
    match fs::symlink_metadata(path) {
        Ok(_) => true,
        Err(error) => error.kind() == io::ErrorKind::PermissionDenied,
    }
}

/// A profile's home as it was resolved for one request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    name: ProfileName,
    path: PathBuf,
    identity: String,
}

/// Identifies a folder by its inode and its time of birth, since an inode's number is soon used
/// again. The device's number is left out, since it changes with a reboot.
fn identity_of(folder: &fs::Metadata) -> String {
    let created = folder.created().map(crate::seconds).unwrap_or_default();
    format!("{}-{created}", folder.ino())
}

impl Home {
    pub fn name(&self) -> &ProfileName {
        &self.name
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder's identity. It stays the same when the folder is renamed, and differs for a new
    /// folder of the same name.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    /// The home, and whatever its secrets are links to.
    pub fn private_paths(&self) -> impl Iterator<Item = PathBuf> {
        ["", "config.yaml", ".env", "auth.json", "state.db"]
            .into_iter()
            .filter_map(|name| fs::canonicalize(self.path.join(name)).ok())
    }

    /// The folder of MEMORY.md and USER.md.
    pub fn memory_folder(&self) -> PathBuf {
        self.path.join("memories")
    }

    /// Takes the lock under which Hermes changes a memory file. It is held until it is dropped.
    pub fn lock_memory(&self, file_name: &str) -> io::Result<fs::File> {
        let lock = crate::private::open(&self.memory_folder().join(format!("{file_name}.lock")))?;
        lock.lock()?;
        Ok(lock)
    }

    /// The folder of the profile's own skills.
    pub fn skills_folder(&self) -> PathBuf {
        self.path.join("skills")
    }

    /// Where Hermes' tools leave the pictures and sounds that they make.
    pub fn media_folders(&self) -> [PathBuf; 4] {
        ["cache", "image_cache", "audio_cache", "browser_screenshots"]
            .map(|name| self.path.join(name))
    }

    /// A stamp that changes when a job does, and when a gateway starts or stops.
    pub fn schedule_stamp(&self) -> [Option<Stamp>; 3] {
        ["cron/jobs.json", "gateway.pid", "gateway_state.json"]
            .map(|name| Stamp::of(&self.path.join(name)))
    }

    /// A stamp of the ledger in which Hermes notes each run of a job.
    pub fn job_runs_stamp(&self) -> [Option<Stamp>; 2] {
        ["cron/executions.db", "cron/executions.db-wal"]
            .map(|name| Stamp::of(&self.path.join(name)).filter(|stamp| stamp.length > 0))
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.path.join("state.db")
    }

    /// A stamp of the files that a worker reads at its start.
    pub fn settings_stamp(&self) -> [Option<Stamp>; 2] {
        ["config.yaml", ".env"].map(|name| Stamp::of(&self.path.join(name)))
    }

    /// The device and the inode of `state.db`, which change when the file is replaced.
    pub(crate) fn database_identity(&self) -> Option<(u64, u64)> {
        Stamp::of(&self.database()).map(|stamp| stamp.identity)
    }

    /// A stamp that changes when anything is stored in `state.db`.
    pub fn database_stamp(&self) -> [Option<Stamp>; 2] {
        ["state.db", "state.db-wal"]
            .map(|name| Stamp::of(&self.path.join(name)).filter(|stamp| stamp.length > 0))
    }
}

/// A file's identity, size and time of change, to tell cheaply that it has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// The device and the inode.
    pub(crate) identity: (u64, u64),
    length: u64,
    /// The time of the last change, in seconds and nanoseconds.
    changed: (i64, i64),
}

impl Stamp {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok()?;
        Some(Self {
            identity: (file.dev(), file.ino()),
            length: file.len(),
            changed: (file.mtime(), file.mtime_nsec()),
        })
    }
}

/// Files, present or absent, with their stamps at one moment.
#[derive(Clone, Debug)]
pub(crate) struct Stamped(Vec<(PathBuf, Option<Stamp>)>);

impl Stamped {
    pub fn now(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let mut files = Vec::new();
        for path in paths {
            let stamp = Stamp::of(&path);
            files.push((path, stamp));
        }
        Self(files)
    }

    /// Whether they all exist, and were last changed before `moment`.
    pub fn are_older_than(&self, moment: SystemTime) -> bool {
        let since_epoch = moment.duration_since(UNIX_EPOCH).unwrap_or_default();
        let moment = (
            since_epoch.as_secs().cast_signed(),
            i64::from(since_epoch.subsec_nanos()),
        );
        let is_older = |stamp: Stamp| stamp.changed < moment;
        self.0.iter().all(|(_, stamp)| stamp.is_some_and(is_older))
    }

    pub fn have_changed(&self) -> bool {
        self.0.iter().any(|(path, stamp)| Stamp::of(path) != *stamp)
    }
}
