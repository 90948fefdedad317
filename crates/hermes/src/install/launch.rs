//! The command line that runs one of Stoa's Python modules with Hermes' packages.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
};

use stoa_model::Result;
use tokio::process::Command;

use super::{
    Install, private,
    probe::{self, ProbeError},
};
use crate::errors;

impl Install {
    /// The program and the arguments that run a module. `prepare` gives a command the environment
    /// that the module will run in.
    pub(crate) async fn command_line(
        &self,
        modules: &Path,
        module: &str,
        prepare: impl Fn(&mut Command),
    ) -> Result<Vec<OsString>> {
        match self {
            Self::Python(python) | Self::Private(python) => {
                // Hermes may start over under a newer Python, and keeps this command line only if
                // it is still in it.
                let run = format!(
                    "import runpy, stoa_compat.install; stoa_compat.install.bootstrap(); \
                     runpy.run_module('{module}', run_name='__main__', alter_sys=True)"
                );
                Ok(vec![
                    python.into(),
                    "-c".into(),
                    (search_path(python, Some(modules)) + &run).into(),
                ])
            }
            Self::Launcher(launcher) => {
                let mut command = Command::new(launcher);
                prepare(command.args(["--print-runtime-command", "--module", module]));
                let launcher = launcher.display();
                let answer = probe::run(&mut command)
                    .await
                    .map_err(|error| match error {
                        ProbeError::TimedOut => errors::launcher_timed_out(&launcher),
                        ProbeError::Failed(cause) => errors::launcher_failed(&launcher, cause),
                    })?;
                with_modules(&answer, modules)
                    .ok_or_else(|| errors::launcher_gave_no_command(&launcher))
            }
        }
    }

    /// The home that a launcher has to start under, when it is not this one.
    ///
    /// A launcher looks for Hermes' packages in the home's root, and downloads them all again for a
    /// root that has none, such as a throwaway one. So it starts under the root that it was
    /// installed in, and the module then moves.
    pub(crate) fn package_home(&self, home: &Path) -> Option<PathBuf> {
        let Self::Launcher(launcher) = self else {
            return None;
        };
        let usual = env::home_dir().and_then(|user| user.join(".hermes").canonicalize().ok());
        let own_root = match home.parent() {
            _ if usual.as_ref().is_some_and(|usual| home.starts_with(usual)) => usual.as_deref(),
            Some(parent) if parent.ends_with("profiles") => parent.parent(),
            _ => Some(home),
        };
        let has_packages = |root: &Path| root.join("installs").is_dir();
        if own_root.is_some_and(has_packages) {
            return None;
        }
        // It is `<root>/hermes-agent/.hermes/bin/hermes`, unless the code was installed somewhere
        // else.
        let installed_in = launcher
            .canonicalize()
            .ok()?
            .ancestors()
            .nth(4)
            .map(Path::to_owned);
        installed_in
            .into_iter()
            .chain(usual)
            .find(|root| has_packages(root))
    }

    /// The `hermes` command itself.
    pub(crate) fn own_command(&self) -> Vec<PathBuf> {
        match self {
            Self::Launcher(launcher) => vec![launcher.clone()],
            Self::Python(python) if python.with_file_name("hermes").is_file() => {
                vec![python.with_file_name("hermes")]
            }
            Self::Python(python) | Self::Private(python) => {
                vec![
                    python.clone(),
                    "-P".into(),
                    "-m".into(),
                    "hermes_cli.main".into(),
                ]
            }
        }
    }
}

/// Python code that sets where modules are searched for. It drops the working directory, which
/// would let a `utils.py` in the workspace replace Hermes' own. It adds the checkout that holds the
/// venv, which such a venv may not name itself, as in upstream's Docker image.
fn search_path(python: &Path, modules: Option<&Path>) -> String {
    let checkout = python
        .ancestors()
        .nth(3)
        .filter(|folder| folder.join("tui_gateway").is_dir());
    let folders: Vec<_> = checkout
        .into_iter()
        .chain(modules)
        .map(python_string)
        .collect();
    format!(
        "import sys; sys.path[:] = [{}] + [folder for folder in sys.path if folder]; ",
        folders.join(", ")
    )
}

/// A path as a Python string literal. JSON's strings are Python's too.
fn python_string(path: &Path) -> String {
    serde_json::Value::from(path.to_string_lossy()).to_string()
}

/// Adds Stoa's modules to the command that a launcher gave. That command is `[python, "-I", "-c",
/// code]`, and `-I` makes Python ignore PYTHONPATH.
fn with_modules(answer: &str, modules: &Path) -> Option<Vec<OsString>> {
    let mut words: Vec<String> = serde_json::from_str(answer).ok()?;
    let code = words.iter().position(|word| word == "-c")? + 1;
    let prelude = format!("import sys; sys.path.append({}); ", python_string(modules));
    words.get_mut(code)?.insert_str(0, &prelude);
    Some(words.into_iter().map(Into::into).collect())
}

/// Asks a Python whether it has Hermes, and imports none of it.
pub(super) async fn require_hermes(python: &Path) -> Result<()> {
    let check = search_path(python, None)
        + "from importlib.util import find_spec; print(bool(find_spec('tui_gateway')))";
    let mut command = Command::new(python);
    command.args(["-c", &check]).current_dir("/");
    let python = python.display();
    match probe::run(&mut command).await {
        Ok(answer) if answer == "True" => Ok(()),
        Ok(_) => Err(errors::python_lacks_hermes(python, private::VERSION)),
        Err(ProbeError::TimedOut) => Err(errors::python_timed_out(python)),
        Err(ProbeError::Failed(cause)) => Err(errors::python_failed(python, cause)),
    }
}
