//! A profile's workspace, reached through a directory handle that no path or link can lead out of.

mod changed;
mod directories;
mod errors;
mod formats;
mod git;
pub mod previews;
mod reading;
mod sharing;
mod writing;

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use cap_std::{ambient_authority, fs::Dir};
pub(crate) use changed::{Work, changed_by};
pub(crate) use directories::{Visibility, directory_of, require_visible};
pub(crate) use git::branch_at;
pub use git::git_status;
pub use reading::{Download, download, file, folder, table};
pub(crate) use reading::{Located, locate};
pub use sharing::hidden_from_members;
pub(crate) use sharing::require_shown;
use stoa_hermes::{Config, WorkingDir};
use stoa_model::Result;
pub use writing::{add, change};

use self::errors::explain;
use crate::{Settings, profile::Profile, scope::Grant};

/// The largest text that is shown or saved.
const MAX_TEXT_BYTES: u64 = 2 << 20;

struct Workspace {
    handle: Dir,
    /// Its path with all links followed.
    root: PathBuf,
    /// Its path as the config names it, which is how the agent knows it.
    named: PathBuf,
    /// The Hermes homes and Stoa's own data that lie inside it, as relative paths.
    private: Vec<PathBuf>,
}

/// Opens the profile's workspace if this person is shown it, and runs work in it off the async
/// threads.
async fn in_workspace<Value: Send + 'static>(
    grant: &Grant,
    work: impl FnOnce(&Workspace) -> Result<Value> + Send + 'static,
) -> Result<Value> {
    let is_owner = grant.person().is_owner();
    grant
        .blocking(move |profile| {
            let workspace = Workspace::of(profile)?;
            if !is_owner {
                sharing::require_shared(profile, &workspace.root)?;
            }
            work(&workspace)
        })
        .await
}

impl Workspace {
    fn of(profile: &Profile) -> Result<Self> {
        let WorkingDir::Local(named) = Config::read(profile.home())?.working_dir()? else {
            return Err(errors::workspace_is_remote().in_profile(profile.name()));
        };
        let root = fs::canonicalize(&named).map_err(|error| explain(&named, &error))?;
        let handle = Dir::open_ambient_dir(&root, ambient_authority())
            .map_err(|error| explain(&named, &error))?;
        let mut private = Vec::new();
        for path in private_paths(profile.engine.settings()) {
            if let Ok(inside) = path.strip_prefix(&root) {
                private.push(inside.to_owned());
            }
        }
        Ok(Self {
            handle,
            root,
            named: named.into(),
            private,
        })
    }

    /// The path as it is written, made relative. It may be absolute, or begin with `~`.
    fn relative(&self, path: &str) -> Result<PathBuf> {
        let expanded = &stoa_hermes::expand_home(Path::new(path));
        let inside = expanded
            .strip_prefix(&self.named)
            .or_else(|_| expanded.strip_prefix(&self.root))
            .unwrap_or(expanded);
        let mut relative = PathBuf::new();
        for part in inside.components() {
            match part {
                Component::Normal(name) => relative.push(name),
                Component::CurDir => {}
                Component::ParentDir if relative.pop() => {}
                _ => return Err(errors::path_outside_workspace(path)),
            }
        }
        Ok(relative)
    }

    /// Where something that exists really is.
    fn target(&self, path: &str) -> Result<PathBuf> {
        self.follow_links(&self.relative(path)?, path)
    }

    /// Where a name is or would be. A link at its end is not followed.
    fn entry(&self, path: &str) -> Result<PathBuf> {
        let relative = self.relative(path)?;
        let name = relative
            .file_name()
            .ok_or_else(errors::path_names_nothing)?;
        let folder = relative.parent().ok_or_else(errors::path_names_nothing)?;
        let entry = self.follow_links(folder, path)?.join(name);
        let holds_private = self
            .private
            .iter()
            .any(|private| private.starts_with(&entry));
        if holds_private || self.is_private(&entry) {
            return Err(errors::private(path));
        }
        Ok(entry)
    }

    /// Resolves a path, and refuses a private one. An error names it as it was `asked` for.
    fn follow_links(&self, relative: &Path, asked: &str) -> Result<PathBuf> {
        let real = self
            .handle
            .canonicalize(dotted(relative))
            .map_err(|error| explain(asked, &error))?;
        let real: PathBuf = real
            .components()
            .filter(|part| *part != Component::CurDir)
            .collect();
        if self.is_private(&real) {
            return Err(errors::private(asked));
        }
        Ok(real)
    }

    fn is_private(&self, real: &Path) -> bool {
        self.private.iter().any(|private| real.starts_with(private))
    }
}

/// Where the Hermes homes and Stoa's own data really are.
pub(crate) fn private_paths(settings: &Settings) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for name in settings.root.profiles() {
        if let Ok(home) = settings.root.resolve(&name) {
            paths.extend(home.private_paths());
        }
    }
    let mut folders = vec![
        settings.data_dir.clone(),
        settings.finder.install_dir.clone(),
        settings.root.path().join("profiles"),
    ];
    // `~/.hermes` may be somebody's home although Stoa serves another.
    if let Some(home) = std::env::home_dir() {
        folders.push(home.join(".hermes"));
    }
    paths.extend(folders.iter().flat_map(fs::canonicalize));
    paths
}

/// The path with `./` before it, since the handle takes the workspace itself only as `.`.
fn dotted(relative: &Path) -> PathBuf {
    Path::new(".").join(relative)
}
