//! Looks for Hermes in each layout that it is installed in.

use std::{
    env, fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use stoa_model::Result;

use super::{Install, launch, private};
use crate::{Root, errors, state};

/// The flag by which a launcher is known. It is looked for in the script, since the `hermes` of an
/// older layout would take it for a mistake, slowly.
const LAUNCHER_FLAG: &str = "--print-runtime-command";
const MAX_SCRIPT_BYTES: u64 = 64 << 10;
const MAX_WRAPPERS: usize = 4;
/// Where root's installer and upstream's Docker image put the command.
const SYSTEM_COMMANDS: [&str; 2] = ["/usr/local/bin/hermes", "/opt/hermes/bin/hermes"];

/// Where to look for Hermes.
#[derive(Clone, Debug)]
pub struct Finder {
    /// The Python given as `--hermes-python`. When it is set, nothing else is tried.
    pub python: Option<PathBuf>,
    pub root: Root,
    /// Where the private Hermes is, or would be.
    pub install_dir: PathBuf,
}

impl Finder {
    /// Finds Hermes. `None` when there is none at all, so that the private one may be installed.
    pub async fn find(&self) -> Result<Option<Install>> {
        if let Some(python) = &self.python {
            launch::require_hermes(python).await?;
            return Ok(Some(Install::Python(python.clone())));
        }
        let mut commands = self.commands();
        commands.retain(|command| command.is_file());
        for candidate in self.candidates(&commands) {
            let is_launcher = matches!(candidate, Install::Launcher(_));
            if is_launcher || launch::require_hermes(candidate.path()).await.is_ok() {
                return Ok(Some(candidate));
            }
        }
        if let Some(command) = commands.first() {
            return Err(errors::no_hermes_behind_command(command.display()));
        }
        let this = self.clone();
        tokio::task::spawn_blocking(move || this.refuse_newer_homes())
            .await
            .map_err(errors::hermes_search_failed)??;
        Ok(private::installed(&self.install_dir).map(Install::Private))
    }

    /// The launchers and the Pythons that may have Hermes, in the order in which to try them.
    fn candidates(&self, commands: &[PathBuf]) -> Vec<Install> {
        let mut candidates = Vec::new();
        for command in commands {
            candidates.extend(installs_behind(command, MAX_WRAPPERS));
        }
        for checkout in self.checkouts() {
            candidates.push(Install::Python(checkout.join("venv/bin/python")));
            candidates.push(Install::Python(checkout.join(".venv/bin/python")));
        }
        candidates.extend(on_path("python3").map(Install::Python));
        candidates.retain(|candidate| candidate.path().exists());
        candidates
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

    /// Where a git checkout of Hermes may be.
    fn checkouts(&self) -> impl Iterator<Item = PathBuf> {
        let usual = env::home_dir().map(|home| home.join(".hermes"));
        [self.root.path().to_owned()]
            .into_iter()
            .chain(usual)
            .map(|root| root.join("hermes-agent"))
    }

    /// Fails if a Hermes newer than the private one has written to any home.
    fn refuse_newer_homes(&self) -> Result<()> {
        for name in self.root.profiles() {
            if let Ok(home) = self.root.resolve(&name)
                && state::schema_version(&home) > Some(private::SCHEMA_VERSION)
            {
                return Err(errors::home_needs_newer_hermes(
                    home.database().display(),
                    private::VERSION,
                ));
            }
        }
        Ok(())
    }
}

pub(super) fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
}

/// What a `hermes` command may lead to. It is a launcher, a Python script, or a shell script that
/// runs another.
fn installs_behind(command: &Path, wrappers_left: usize) -> Vec<Install> {
    let Ok(script) = read_script(command) else {
        return Vec::new();
    };
    if script.contains(LAUNCHER_FLAG) {
        return vec![Install::Launcher(command.to_owned())];
    }
    let mut found = Vec::new();
    for path in paths_in(&script) {
        match path.file_name().and_then(|name| name.to_str()) {
            Some("hermes") if wrappers_left > 0 => {
                found.extend(installs_behind(&path, wrappers_left - 1))
            }
            Some(name) if name.starts_with("python") => found.push(Install::Python(path)),
            _ => {}
        }
    }
    found.push(Install::Python(command.with_file_name("python")));
    if let Ok(target) = fs::canonicalize(command) {
        found.push(Install::Python(target.with_file_name("python")));
    }
    found
}

/// Reads the start of a command, which may be a large binary.
fn read_script(command: &Path) -> io::Result<String> {
    let mut start = Vec::new();
    fs::File::open(command)?
        .take(MAX_SCRIPT_BYTES)
        .read_to_end(&mut start)?;
    Ok(String::from_utf8_lossy(&start).into_owned())
}

/// The absolute paths among a script's words, its first line and its assignments.
fn paths_in(script: &str) -> Vec<PathBuf> {
    let words = script
        .trim_start_matches("#!")
        .lines()
        .filter_map(shlex::split)
        .flatten();
    let paths = words.map(|word| match word.split_once("=/") {
        Some((_, path)) => PathBuf::from(format!("/{path}")),
        None => PathBuf::from(word),
    });
    paths.filter(|path| path.is_absolute()).collect()
}
