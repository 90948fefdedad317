//! A profile's workspace, reached through a directory handle that no path or link can lead out of.

mod changed;
mod git;
mod reading;
mod writing;

use std::{
    io,
    path::{Component, Path, PathBuf},
};

use cap_std::{ambient_authority, fs::Dir};
pub(crate) use changed::Work;
pub use reading::Download;
use stoa_hermes::{Config, WorkingDir};
use stoa_model::{Error, ErrorCode, Result};

use crate::Scope;

struct Workspace {
    handle: Dir,
    /// With its links followed.
    root: PathBuf,
    /// As the config names it, which is how the agent knows it.
    named: PathBuf,
    /// The Hermes homes and Stoa's own data, where they lie inside it. Relative to it.
    private: Vec<PathBuf>,
}

impl Scope {
    async fn in_workspace<Value: Send + 'static>(
        &self,
        work: impl FnOnce(&Workspace) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        self.blocking(|scope| work(&scope.open_workspace()?)).await
    }

    fn open_workspace(&self) -> Result<Workspace> {
        let WorkingDir::Local(named) = Config::read(self.home())?.working_dir()? else {
            return Err(self.home().error(
                ErrorCode::Conflict,
                "its files are on a remote back end, which Stoa cannot browse.",
            ));
        };
        let root = std::fs::canonicalize(&named).map_err(|error| explain(&named, &error))?;
        let handle = Dir::open_ambient_dir(&root, ambient_authority())
            .map_err(|error| explain(&named, &error))?;
        let crate::Settings {
            root: hermes,
            data_dir,
            finder,
            ..
        } = &self.engine.0.settings;
        let homes: Vec<_> = hermes
            .profiles()
            .iter()
            .filter_map(|name| hermes.resolve(name).ok())
            .collect();
        let own = [
            data_dir,
            &finder.install_dir,
            &hermes.path().join("profiles"),
        ]
        .map(std::fs::canonicalize)
        .into_iter()
        .flatten();
        // `~/.hermes` may be somebody's home although Stoa serves another.
        let usual = std::env::home_dir().and_then(|home| home.join(".hermes").canonicalize().ok());
        let private = homes
            .iter()
            .flat_map(|home| home.private_paths())
            .chain(own)
            .chain(usual);
        let private = private
            .filter_map(|path| Some(path.strip_prefix(&root).ok()?.to_owned()))
            .collect();
        Ok(Workspace {
            handle,
            root,
            named: named.into(),
            private,
        })
    }
}

impl Workspace {
    /// The path as it is written, made relative. It may be absolute, or begin with `~`.
    fn relative(&self, path: &str) -> Result<PathBuf> {
        let whole = &stoa_hermes::expand_home(Path::new(path));
        let inside = whole
            .strip_prefix(&self.named)
            .or_else(|_| whole.strip_prefix(&self.root))
            .unwrap_or(whole);
        let mut relative = PathBuf::new();
        for part in inside.components() {
            match part {
                Component::Normal(name) => relative.push(name),
                Component::CurDir => {}
                Component::ParentDir if relative.pop() => {}
                _ => return Err(outside(path)),
            }
        }
        Ok(relative)
    }

    /// Where something that exists really is.
    fn target(&self, path: &str) -> Result<PathBuf> {
        self.followed(&self.relative(path)?, path)
    }

    /// Where a name is or would be. A link at its end is not followed.
    fn entry(&self, path: &str) -> Result<PathBuf> {
        let relative = self.relative(path)?;
        let (folder, name) = relative
            .parent()
            .zip(relative.file_name())
            .ok_or_else(|| Error::invalid("Name a file or a folder."))?;
        let entry = self.followed(folder, path)?.join(name);
        let holds_private = self
            .private
            .iter()
            .any(|private| private.starts_with(&entry));
        if holds_private || self.is_private(&entry) {
            Err(private(path))
        } else {
            Ok(entry)
        }
    }

    fn followed(&self, relative: &Path, asked: &str) -> Result<PathBuf> {
        let real = self
            .handle
            .canonicalize(here(relative))
            .map_err(|error| explain(asked, &error))?;
        let real: PathBuf = real
            .components()
            .filter(|part| *part != Component::CurDir)
            .collect();
        if self.is_private(&real) {
            Err(private(asked))
        } else {
            Ok(real)
        }
    }

    fn is_private(&self, real: &Path) -> bool {
        self.private.iter().any(|private| real.starts_with(private))
    }
}

/// The handle takes the workspace itself as `.`.
fn here(relative: &Path) -> PathBuf {
    Path::new(".").join(relative)
}

fn outside(path: &str) -> Error {
    Error::new(
        ErrorCode::Forbidden,
        format!("{path} leads out of this profile's workspace."),
    )
}

fn private(path: &str) -> Error {
    let path = if path.is_empty() {
        "The workspace"
    } else {
        path
    };
    Error::new(
        ErrorCode::Forbidden,
        format!("{path} holds a Hermes home or Stoa's own data, which this page leaves alone."),
    )
}

fn explain(path: &str, error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
            Error::not_found(format!("There is no {path} in the workspace."))
        }
        io::ErrorKind::AlreadyExists => {
            Error::conflict(format!("{path} exists already. Choose another name."))
        }
        io::ErrorKind::PermissionDenied if error.raw_os_error().is_none() => outside(path),
        io::ErrorKind::PermissionDenied => Error::new(
            ErrorCode::Forbidden,
            format!("Stoa's user may not use {path}."),
        ),
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidFilename => {
            Error::invalid(format!("{path} is not a usable name: {error}."))
        }
        _ => Error::unavailable(format!("{path}: {error}.")),
    }
}
