//! Stoa's own copy of the last Hermes on PyPI, for someone who has none.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use stoa_i18n::phrase;
use stoa_model::Result;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{ChildStdout, Command},
    time::timeout,
};

use super::{find::on_path, launch, probe};
use crate::{errors, last_line};

pub const VERSION: &str = "0.19.0";
/// The schema version of the `state.db` that this Hermes writes.
pub(super) const SCHEMA_VERSION: i64 = 22;
const PYTHONS: [&str; 4] = ["python3.13", "python3.12", "python3.11", "python3"];
/// The file that marks an install as finished. It is written last, and holds what was installed.
const MARKER: &str = "complete";
/// How long one step of the install may take.
const STEP_TIMEOUT: Duration = Duration::from_secs(30 * 60);

fn folder(install_dir: &Path) -> PathBuf {
    install_dir.join(format!("hermes-{VERSION}"))
}

/// What pip installs. Without the extra, Hermes ignores MCP servers in silence.
fn requirement() -> String {
    format!("hermes-agent[mcp]=={VERSION}")
}

/// The Python of the private Hermes, once an install has finished.
pub(super) fn installed(install_dir: &Path) -> Option<PathBuf> {
    let folder = folder(install_dir);
    let python = folder.join("bin/python");
    if !folder.join(MARKER).exists() || !python.exists() {
        return None;
    }
    Some(python)
}

/// Whether the install has all that it needs. One from an earlier Stoa lacks the extra.
pub fn is_whole(install_dir: &Path) -> bool {
    fs::read_to_string(folder(install_dir).join(MARKER))
        .is_ok_and(|installed| installed == requirement())
}

/// Finds a Python that Hermes can be installed with.
pub async fn suitable_python() -> Result<PathBuf> {
    let check = "import sys, ensurepip; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))";
    for python in PYTHONS.into_iter().filter_map(on_path) {
        let mut command = Command::new(&python);
        if probe::run(command.args(["-c", check])).await.is_ok() {
            return Ok(python);
        }
    }
    Err(errors::no_suitable_python())
}

/// Installs Hermes, or adds what an earlier install lacks. One that was cut short starts over.
pub async fn install(install_dir: &Path, progress: impl Fn(String)) -> Result<()> {
    let folder = folder(install_dir);
    let python = folder.join("bin/python");
    progress(phrase!(
        "Installing hermes-agent {version} in {path}",
        version = VERSION,
        path = folder.display()
    ));
    if installed(install_dir).is_none() {
        let mut venv = Command::new(suitable_python().await?);
        venv.args(["-m", "venv", "--clear"]).arg(&folder);
        run(&mut venv, &progress).await?;
    }
    let mut pip = Command::new(&python);
    pip.args(["-m", "pip", "install", "--disable-pip-version-check"])
        .args(["--progress-bar", "off"])
        .arg(requirement());
    run(&mut pip, &progress).await?;
    launch::require_hermes(&python).await?;
    fs::write(folder.join(MARKER), requirement()).map_err(errors::hermes_install_failed)
}

/// Runs one step of the install.
async fn run(command: &mut Command, progress: &impl Fn(String)) -> Result<()> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    let mut child = command.spawn().map_err(errors::hermes_install_failed)?;
    let stdout = child.stdout.take().expect("stdout is piped");
    let step = async { tokio::join!(child.wait_with_output(), report_progress(stdout, progress)) };
    let Ok((output, ())) = timeout(STEP_TIMEOUT, step).await else {
        return Err(errors::hermes_install_timed_out(
            STEP_TIMEOUT.as_secs() / 60,
        ));
    };
    let output = output.map_err(errors::hermes_install_failed)?;
    if output.status.success() {
        return Ok(());
    }
    match last_line(&output.stderr) {
        Some(cause) => Err(errors::hermes_install_failed(cause)),
        None => Err(errors::hermes_install_failed_silently()),
    }
}

/// Passes on the lines in which pip says what it is working on, without their details.
async fn report_progress(stdout: ChildStdout, progress: &impl Fn(String)) {
    let mut lines = BufReader::new(stdout).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        if line.starts_with("Collecting") || line.starts_with("Installing") {
            let step = line.split([':', '(']).next().unwrap_or_default();
            progress(step.trim().to_owned());
        }
    }
}
