//! The command line that runs one of Stoa's Python modules with Hermes' packages.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use stoa_model::{Error, Result};
use tokio::process::Command;

use super::{Install, private};

/// A launcher first mends an update that was cut short.
const ANSWER_LIMIT: Duration = Duration::from_secs(120);

impl Install {
    /// `prepare` gives a command the environment that the module will run in.
    pub(crate) async fn command_line(
        &self,
        modules: &Path,
        module: &str,
        prepare: impl Fn(&mut Command),
    ) -> Result<Vec<OsString>> {
        match self {
            Self::Python(python) | Self::Private(python) => {
                // Hermes may start over under a newer Python, and keeps this command line only if it is still in it.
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
                let mut ask = Command::new(launcher);
                prepare(ask.args(["--print-runtime-command", "--module", module]));
                let answer = output_of(&mut ask)
                    .await
                    .map_err(|cause| broken_launcher(launcher, &cause))?;
                with_modules(&answer, modules)
                    .ok_or_else(|| broken_launcher(launcher, "its answer is not a command"))
            }
        }
    }

    /// The home that a launcher has to start under, when it is not this one.
    ///
    /// A launcher looks for Hermes' packages in the home's root, and downloads them all again for a root that has none,
    /// such as a throwaway one. So it starts under the root that it was installed in, and the module then moves.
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
        // It is `<root>/hermes-agent/.hermes/bin/hermes`, unless the code was installed somewhere else.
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

/// Python that replaces the first place to search, which would let a `utils.py` in the workspace replace Hermes' own.
/// A venv inside a checkout, as in upstream's Docker image, may not name that checkout itself.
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

/// JSON's strings are Python's too.
fn python_string(path: &Path) -> String {
    serde_json::Value::from(path.to_string_lossy()).to_string()
}

/// The launcher answers `[python, "-I", "-c", code]`, and `-I` makes Python ignore PYTHONPATH.
fn with_modules(answer: &str, modules: &Path) -> Option<Vec<OsString>> {
    let mut words: Vec<String> = serde_json::from_str(answer.lines().last()?).ok()?;
    let code = words.iter().position(|word| word == "-c")? + 1;
    words.get_mut(code)?.insert_str(
        0,
        &format!("import sys; sys.path.append({}); ", python_string(modules)),
    );
    Some(words.into_iter().map(Into::into).collect())
}

fn broken_launcher(launcher: &Path, cause: &str) -> Error {
    let launcher = launcher.display();
    Error::unavailable(format!(
        "Hermes' launcher {launcher} does not work: {cause}. Check it with `hermes doctor`."
    ))
}

/// Asks a Python whether it has Hermes, and imports none of it.
pub(super) async fn require_hermes(python: &Path) -> Result<()> {
    let check = search_path(python, None)
        + "from importlib.util import find_spec; print(bool(find_spec('tui_gateway')))";
    let shown = python.display();
    let answer = output_of(Command::new(python).args(["-c", &check]).current_dir("/"))
        .await
        .map_err(|cause| {
            Error::unavailable(format!(
                "Cannot run {shown}: {cause}. Point --hermes-python at the Python that has Hermes."
            ))
        })?;
    if answer.lines().last() == Some("True") {
        return Ok(());
    }
    Err(Error::unavailable(format!(
        "{shown} does not have Hermes. Leave out --hermes-python to have Stoa find your own, or install {}.",
        private::VERSION
    )))
}

/// What it printed, or else why it failed.
async fn output_of(command: &mut Command) -> Result<String, String> {
    let running = command.stdin(Stdio::null()).kill_on_drop(true).output();
    let output = tokio::time::timeout(ANSWER_LIMIT, running)
        .await
        .map_err(|_| "it did not answer".to_owned())?;
    let output = output.map_err(|error| error.to_string())?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(complaint
            .trim()
            .lines()
            .last()
            .map_or_else(|| output.status.to_string(), str::to_owned));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
