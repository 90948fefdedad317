//! Finds each profile's home.
//!
//! A request resolves a home once, with [`Root::resolve`], and passes the [`Home`] down. Nothing about a home is
//! trusted into the next request, so a symlink that is pointed elsewhere takes effect at once.

use std::{
    fs, io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use stoa_model::{Error, ErrorCode, ProfileName, Result};

/// A folder under `profiles/` is a profile only if it has one of these.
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

    /// `default` first, then by name.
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

    pub fn resolve(&self, name: &ProfileName) -> Result<Home> {
        let named = if name.is_root() {
            self.0.clone()
        } else {
            self.0.join("profiles").join(name.as_str())
        };
        let unknown = || Error::no_profile(name);
        let resolved = fs::canonicalize(&named).and_then(|path| Ok((fs::metadata(&path)?, path)));
        match resolved {
            Ok((metadata, path)) if metadata.is_dir() && (name.is_root() || is_profile(&named)) => {
                Ok(Home {
                    name: name.clone(),
                    path,
                    identity: identity_of(&metadata),
                })
            }
            Ok(_) => Err(unknown()),
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                Err(unknown())
            }
            Err(error) => Err(Error::unavailable(format!(
                "Profile {name}: cannot open {}: {error}.",
                named.display()
            ))),
        }
    }
}

/// Hermes' own rule. A process that outlives a deleted profile can make its folder again, for a log or a cache.
fn is_profile(folder: &Path) -> bool {
    let exists = |path: PathBuf| {
        !fs::symlink_metadata(path)
            .is_err_and(|error| error.kind() != io::ErrorKind::PermissionDenied)
    };
    let tombstone = folder
        .with_file_name(".deleted")
        .join(folder.file_name().unwrap_or_default());
    PROFILE_MARKERS
        .iter()
        .any(|marker| exists(folder.join(marker)))
        && !tombstone.exists()
}

/// A profile's home as it was resolved for one request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    name: ProfileName,
    path: PathBuf,
    identity: String,
}

/// An inode's number is soon used again, so its time of birth goes with it. A device's number changes with a reboot.
fn identity_of(folder: &fs::Metadata) -> String {
    format!(
        "{}-{}",
        folder.ino(),
        folder.created().map(crate::seconds).unwrap_or_default()
    )
}

impl Home {
    pub fn name(&self) -> &ProfileName {
        &self.name
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// It stays the same when the folder is renamed, and differs for a new folder of the same name.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    /// The home, and whatever its secrets are links to.
    pub fn private_paths(&self) -> impl Iterator<Item = PathBuf> {
        ["", "config.yaml", ".env", "auth.json", "state.db"]
            .into_iter()
            .filter_map(|name| fs::canonicalize(self.path.join(name)).ok())
    }

    /// Where Hermes' tools leave the pictures and sounds that they make.
    pub fn media_folders(&self) -> [PathBuf; 4] {
        ["cache", "image_cache", "audio_cache", "browser_screenshots"]
            .map(|name| self.path.join(name))
    }

    /// Changes when a job does, and when a gateway starts or stops.
    pub fn schedule_stamp(&self) -> [Option<Stamp>; 3] {
        ["cron/jobs.json", "gateway.pid", "gateway_state.json"]
            .map(|name| Stamp::of(&self.path.join(name)))
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.path.join("state.db")
    }

    /// Changes when the files that a worker reads at its start do.
    pub fn settings_stamp(&self) -> [Option<Stamp>; 2] {
        ["config.yaml", ".env"].map(|name| Stamp::of(&self.path.join(name)))
    }

    /// Changes when the file is replaced.
    pub(crate) fn database_identity(&self) -> Option<(u64, u64)> {
        Stamp::of(&self.database()).map(|stamp| stamp.identity)
    }

    /// Changes when anything is stored.
    pub fn database_stamp(&self) -> [Option<Stamp>; 2] {
        ["state.db", "state.db-wal"]
            .map(|name| Stamp::of(&self.path.join(name)).filter(|stamp| stamp.length > 0))
    }

    pub fn error(&self, code: ErrorCode, message: impl std::fmt::Display) -> Error {
        Error::new(code, message.to_string()).in_profile(&self.name)
    }
}

/// What a file looks like from outside, to tell cheaply that it has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub(crate) identity: (u64, u64),
    length: u64,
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

/// Files, present or absent, as they looked at one moment.
#[derive(Clone, Debug)]
pub(crate) struct Stamped(Vec<(PathBuf, Option<Stamp>)>);

impl Stamped {
    pub fn now(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(
            paths
                .into_iter()
                .map(|path| (path.clone(), Stamp::of(&path)))
                .collect(),
        )
    }

    pub fn have_changed(&self) -> bool {
        self.0.iter().any(|(path, stamp)| Stamp::of(path) != *stamp)
    }
}
