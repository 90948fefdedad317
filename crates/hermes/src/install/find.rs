//! Looks for Hermes in each layout that it is installed in.

use std::{
    env, fs,
    io::Read,
    path::{Path, PathBuf},
};

use stoa_model::{Error, Result};

use super::{Install, launch, private};
use crate::{Root, state};

/// A launcher has this flag. The `hermes` of an older layout would take it for a mistake, slowly.
const LAUNCHER_FLAG: &str = "--print-runtime-command";
const LONGEST_SCRIPT: u64 = 64 << 10;
const MOST_WRAPPERS: usize = 4;
/// Where root's installer and upstream's Docker image put the command.
const SYSTEM_COMMANDS: [&str; 2] = ["/usr/local/bin/hermes", "/opt/hermes/bin/hermes"];

#[derive(Clone, Debug)]
pub struct Finder {
    /// From `--hermes-python`, which ends the search.
    pub python: Option<PathBuf>,
    pub root: Root,
    /// Where the private Hermes is, or would be.
    pub install_dir: PathBuf,
}

impl Finder {
    /// `None` when there is no Hermes at all, so that the private one may be installed.
    pub async fn find(&self) -> Result<Option<Install>> {
        if let Some(python) = &self.python {
            return launch::require_hermes(python)
                .await
                .map(|()| Some(Install::Python(python.clone())));
        }
        let commands: Vec<_> = self
            .commands()
            .into_iter()
            .filter(|command| command.is_file())
            .collect();
        let behind_commands = commands
            .iter()
            .flat_map(|command| behind(command, MOST_WRAPPERS));
        let venvs = self
            .checkouts()
            .flat_map(|checkout| ["venv", ".venv"].map(|venv| checkout.join(venv)));
        let pythons = venvs
            .map(|venv| venv.join("bin/python"))
            .chain(on_path("python3"))
            .map(Install::Python);
        let candidates: Vec<_> = behind_commands
            .chain(pythons)
            .filter(|found| found.path().exists())
            .collect();
        for candidate in candidates {
            if matches!(candidate, Install::Launcher(_))
                || launch::require_hermes(candidate.path()).await.is_ok()
            {
                return Ok(Some(candidate));
            }
        }
        if let Some(command) = commands.first() {
            return Err(Error::unavailable(format!(
                "{} is there, but Stoa cannot find a Hermes behind it, and installs none beside it. \
                 Check that `hermes --version` works, or pass the Python that has Hermes as --hermes-python.",
                command.display()
            )));
        }
        let this = self.clone();
        let checked = tokio::task::spawn_blocking(move || this.refuse_newer_homes()).await;
        checked.map_err(|error| {
            Error::unavailable(format!("The search for Hermes failed: {error}."))
        })??;
        Ok(private::installed(&self.install_dir).map(Install::Private))
    }

    /// Where a `hermes` command may be, in order. A service's PATH often lacks `~/.local/bin`.
    pub fn commands(&self) -> Vec<PathBuf> {
        let users = env::home_dir().map(|home| home.join(".local/bin/hermes"));
        let in_checkouts = self
            .checkouts()
            .map(|checkout| checkout.join(".hermes/bin/hermes"));
        on_path("hermes")
            .into_iter()
            .chain(users)
            .chain(in_checkouts)
            .chain(SYSTEM_COMMANDS.map(Into::into))
            .collect()
    }

    fn checkouts(&self) -> impl Iterator<Item = PathBuf> {
        let usual = env::home_dir().map(|home| home.join(".hermes"));
        [self.root.path().to_owned()]
            .into_iter()
            .chain(usual)
            .map(|root| root.join("hermes-agent"))
    }

    fn refuse_newer_homes(&self) -> Result<()> {
        let homes = self
            .root
            .profiles()
            .into_iter()
            .filter_map(|name| self.root.resolve(&name).ok());
        let mut newer =
            homes.filter(|home| state::schema_version(home) > Some(private::SCHEMA_VERSION));
        let Some(home) = newer.next() else {
            return Ok(());
        };
        Err(Error::unavailable(format!(
            "{} was written by a newer Hermes than the {} that Stoa can install, and Stoa cannot find that Hermes. \
             Put its `hermes` command on PATH, or pass its Python as --hermes-python.",
            home.database().display(),
            private::VERSION
        )))
    }
}

pub(super) fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
}

/// What a `hermes` command may lead to. It is a launcher, a Python script, or a shell script that runs another.
fn behind(command: &Path, wrappers_left: usize) -> Vec<Install> {
    let mut start = Vec::new();
    if fs::File::open(command)
        .and_then(|file| file.take(LONGEST_SCRIPT).read_to_end(&mut start))
        .is_err()
    {
        return Vec::new();
    }
    let script = String::from_utf8_lossy(&start);
    if script.contains(LAUNCHER_FLAG) {
        return vec![Install::Launcher(command.to_owned())];
    }
    let mut found = Vec::new();
    for path in paths_in(&script) {
        match path.file_name().and_then(|name| name.to_str()) {
            Some("hermes") if wrappers_left > 0 => found.extend(behind(&path, wrappers_left - 1)),
            Some(name) if name.starts_with("python") => found.push(Install::Python(path)),
            _ => {}
        }
    }
    let beside = [Ok(command.to_owned()), fs::canonicalize(command)]
        .into_iter()
        .flatten();
    found.extend(beside.map(|command| Install::Python(command.with_file_name("python"))));
    found
}

/// The absolute paths among a script's words, its first line and its assignments.
fn paths_in(script: &str) -> Vec<PathBuf> {
    let words = script
        .trim_start_matches("#!")
        .lines()
        .filter_map(shlex::split)
        .flatten();
    let paths = words.map(|word| {
        PathBuf::from(
            word.split_once("=/")
                .map_or(word.clone(), |(_, path)| format!("/{path}")),
        )
    });
    paths.filter(|path| path.is_absolute()).collect()
}
