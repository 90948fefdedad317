//! The files of a profile's workspace, or of one conversation's directory.
//!
//! They are reached through a directory handle that no path or link can lead out of.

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
pub(crate) use errors::explain;
pub(crate) use git::branch_at;
pub use git::git_status;
pub(crate) use reading::download_with_path;
pub use reading::{Download, download, file, folder, table};
pub(crate) use reading::{Located, locate};
pub use sharing::hidden_from_members;
pub(crate) use sharing::require_shown;
use stoa_hermes::{Config, WorkingDir};
use stoa_model::{ConversationId, Error, Result};
pub use writing::{add, change};

use crate::{Settings, blocking, profile::Profile, scope::Grant};

/// The largest text that is shown or saved.
pub(crate) const MAX_TEXT_BYTES: u64 = 2 << 20;

pub(crate) struct Workspace {
    pub handle: Dir,
    /// Its path with all links followed.
    pub root: PathBuf,
    /// Its path as the config names it, which is how the agent knows it.
    named: PathBuf,
    /// The Hermes homes and Stoa's own data that lie inside it, as relative paths.
    private: Vec<PathBuf>,
}

/// Runs work off the async threads in a conversation's directory, or with none in the profile's.
pub(crate) async fn in_workspace<Value: Send + 'static>(
    grant: &Grant,
    conversation: Option<ConversationId>,
    work: impl FnOnce(&Workspace) -> Result<Value> + Send + 'static,
) -> Result<Value> {
    let grant = grant.clone();
    blocking(move || work(&Workspace::open(&grant, conversation.as_ref())?)).await
}

/// The refusal of files that are on another machine, or in a container.
pub(crate) fn is_remote(profile: &Profile) -> Error {
    errors::workspace_is_remote().in_profile(profile.name())
}

impl Workspace {
    /// Opens a conversation's directory, or the profile's, if this person is shown it. Blocks.
    pub fn open(grant: &Grant, conversation: Option<&ConversationId>) -> Result<Self> {
        if let Some(id) = conversation {
            let workspace = Self::at(grant, directory_of(grant, id)?)?;
            Visibility::of(grant)?.require(&workspace.root)?;
            return Ok(workspace);
        }
        let workspace = Self::of(grant)?;
        if !grant.person().is_owner() {
            sharing::require_shared(grant, &workspace.root)?;
        }
        Ok(workspace)
    }

    fn of(profile: &Profile) -> Result<Self> {
        Self::at(profile, Config::read(profile.home())?.working_dir()?)
    }

    fn at(profile: &Profile, directory: WorkingDir) -> Result<Self> {
        let WorkingDir::Local(named) = directory else {
            return Err(is_remote(profile));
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

    pub fn is_private(&self, real: &Path) -> bool {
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
