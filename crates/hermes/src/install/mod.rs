//! Finds the user's Hermes and says how to start it.
//!
//! Someone with no Hermes at all gets a private one.

mod find;
mod launch;
pub mod private;
mod probe;

use std::path::{Path, PathBuf};

pub use find::Finder;

/// The versions that the tests run against.
pub const TESTED_VERSIONS: [&str; 3] = ["0.19.0", "0.21.5", "0.22.2"];

/// One installed Hermes.
#[derive(Clone, Debug, PartialEq)]
pub enum Install {
    /// The launcher of a git install, from 0.22 on. It knows the current Python and packages.
    Launcher(PathBuf),
    /// A Python that can import Hermes: that of a checkout's venv, of a pip install or of the
    /// Docker image.
    Python(PathBuf),
    /// The Python of Stoa's own copy.
    Private(PathBuf),
}

impl Install {
    pub fn path(&self) -> &Path {
        match self {
            Self::Launcher(path) | Self::Python(path) | Self::Private(path) => path,
        }
    }
}

/// Whether the tests run against this version. A repackaging of a tested release counts. Commits
/// that came after it do not.
pub fn is_tested(version: &str) -> bool {
    TESTED_VERSIONS.contains(&version.split(".post").next().unwrap_or_default())
}
