//! Stoa's own copy of the last Hermes on PyPI, for someone who has none.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Stdio,
};

use stoa_model::{Error, Result};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};

use super::{find::on_path, launch};

pub const VERSION: &str = "0.19.0";
/// Of the `state.db` that it writes.
pub(super) const SCHEMA_VERSION: i64 = 22;
const PYTHONS: [&str; 4] = ["python3.13", "python3.12", "python3.11", "python3"];
/// Written last. It holds what was installed.
const MARKER: &str = "complete";

fn folder(install_dir: &Path) -> PathBuf {
    install_dir.join(format!("hermes-{VERSION}"))
}

/// Without the extra, Hermes ignores MCP servers in silence.
fn requirement() -> String {
    format!("hermes-agent[mcp]=={VERSION}")
}

/// Its Python, once an install has finished.
pub(super) fn installed(install_dir: &Path) -> Option<PathBuf> {
    let python = folder(install_dir).join("bin/python");
    (folder(install_dir).join(MARKER).exists() && python.exists()).then_some(python)
}

/// False for one that an earlier Stoa installed without the extra.
pub fn is_whole(install_dir: &Path) -> bool {
    fs::read_to_string(folder(install_dir).join(MARKER))
        .is_ok_and(|installed| installed == requirement())
}

/// A Python that Hermes can be installed with.
pub async fn suitable_python() -> Result<PathBuf> {
    let check = "import sys, ensurepip; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))";
    for python in PYTHONS.into_iter().filter_map(on_path) {
        if Command::new(&python)
            .args(["-c", check])
            .output()
            .await
            .is_ok_and(|output| output.status.success())
        {
            return Ok(python);
        }
    }
    Err(Error::unavailable(
        "Hermes needs Python 3.11, 3.12 or 3.13 with its venv module, and none is on PATH. \
         Install one (on Debian: apt install python3 python3-venv), then start Stoa again.",
    ))
}

/// Installs it, or adds what an earlier install lacks. One that was cut short starts afresh.
pub async fn install(install_dir: &Path, progress: impl Fn(String)) -> Result<()> {
    let folder = folder(install_dir);
    let python = folder.join("bin/python");
    progress(format!(
        "Installing hermes-agent {VERSION} in {}",
        folder.display()
    ));
    if installed(install_dir).is_none() {
        run(
            Command::new(suitable_python().await?)
                .args(["-m", "venv", "--clear"])
                .arg(&folder),
            &progress,
        )
        .await?;
    }
    let pip = [
        "-m",
        "pip",
        "install",
        "--disable-pip-version-check",
        "--progress-bar",
        "off",
    ];
    run(
        Command::new(&python).args(pip).arg(requirement()),
        &progress,
    )
    .await?;
    launch::require_hermes(&python).await?;
    fs::write(folder.join(MARKER), requirement()).map_err(|error| failed(&error))
}

async fn run(command: &mut Command, progress: &impl Fn(String)) -> Result<()> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    let mut child = command.spawn().map_err(|error| failed(&error))?;
    let mut lines = BufReader::new(child.stdout.take().expect("stdout is piped")).lines();
    let report = async {
        while let Ok(Some(line)) = lines.next_line().await {
            if line.starts_with("Collecting") || line.starts_with("Installing") {
                progress(
                    line.split([':', '('])
                        .next()
                        .unwrap_or_default()
                        .trim()
                        .to_owned(),
                );
            }
        }
    };
    let output = tokio::join!(child.wait_with_output(), report)
        .0
        .map_err(|error| failed(&error))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    output
        .status
        .success()
        .then_some(())
        .ok_or_else(|| failed(&complaint.trim().lines().last().unwrap_or("no reason given")))
}

fn failed(cause: &dyn std::fmt::Display) -> Error {
    Error::unavailable(format!(
        "Installing Hermes failed: {cause}. Check the network and the disk, then start Stoa again."
    ))
}
