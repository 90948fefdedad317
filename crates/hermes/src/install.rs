//! Finds the user's Hermes, or installs one.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Stdio,
};

use stoa_model::{Error, Result};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};

use crate::Root;

pub const PINNED_VERSION: &str = "0.19.0";
const PYTHONS: [&str; 4] = ["python3.13", "python3.12", "python3.11", "python3"];

#[derive(Clone, Debug)]
pub struct Installed {
    pub python: PathBuf,
    pub version: String,
}

/// Asks a Python whether it has Hermes.
pub async fn probe(python: &Path) -> Result<Installed> {
    let check = "import importlib.metadata as m, tui_gateway; print(m.version('hermes-agent'))";
    let shown = python.display();
    let output = Command::new(python).args(["-c", check]).current_dir("/").output().await.map_err(|error| {
        Error::unavailable(format!("Cannot run {shown}: {error}. Point --hermes-python at the Python that has Hermes."))
    })?;
    if !output.status.success() {
        return Err(Error::unavailable(format!(
            "{shown} does not have Hermes. Run `{shown} -m pip install hermes-agent=={PINNED_VERSION}`, \
             or leave out --hermes-python to have Stoa install it."
        )));
    }
    Ok(Installed { python: python.to_owned(), version: String::from_utf8_lossy(&output.stdout).trim().to_owned() })
}

/// The user's own Hermes if there is one, and otherwise the one that Stoa installed earlier.
pub async fn find(root: &Root, data_dir: &Path) -> Option<Installed> {
    let checkouts = ["venv", ".venv"].map(|venv| root.path().join("hermes-agent").join(venv).join("bin/python"));
    let private = Some(private_python(data_dir)).filter(|_| private_folder(data_dir).join("complete").exists());
    let candidates = on_path("hermes").into_iter().flat_map(|command| pythons_behind(&command));
    for python in candidates.chain(checkouts).chain(on_path("python3")).chain(private) {
        if python.exists()
            && let Ok(installed) = probe(&python).await
        {
            return Some(installed);
        }
    }
    None
}

fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// The `hermes` command is a Python script, or a shell script that runs one.
fn pythons_behind(command: &Path) -> Vec<PathBuf> {
    let script = fs::read_to_string(command).unwrap_or_default();
    let named = script.split([' ', '\n', '"', '\'', '!']).filter(|word| word.starts_with('/')).map(PathBuf::from);
    let python_of = |path: PathBuf| match path.file_name()?.to_str()? {
        "hermes" => Some(path.with_file_name("python")),
        name => name.starts_with("python").then_some(path),
    };
    named.chain(fs::canonicalize(command)).filter_map(python_of).collect()
}

fn private_folder(data_dir: &Path) -> PathBuf {
    data_dir.join(format!("hermes-{PINNED_VERSION}"))
}

fn private_python(data_dir: &Path) -> PathBuf {
    private_folder(data_dir).join("bin/python")
}

/// A Python that Hermes can be installed with.
pub async fn suitable_python() -> Result<PathBuf> {
    let check = "import sys, ensurepip; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))";
    for python in PYTHONS.into_iter().filter_map(on_path) {
        if Command::new(&python).args(["-c", check]).output().await.is_ok_and(|output| output.status.success()) {
            return Ok(python);
        }
    }
    Err(Error::unavailable(
        "Hermes needs Python 3.11, 3.12 or 3.13 with its venv module, and none is on PATH. \
         Install one (on Debian: apt install python3 python3-venv), then start Stoa again.",
    ))
}

/// Installs the pinned Hermes in the data directory. An install that was cut short starts afresh.
pub async fn install(data_dir: &Path, progress: impl Fn(String)) -> Result<Installed> {
    let (folder, python) = (private_folder(data_dir), private_python(data_dir));
    progress(format!("Installing hermes-agent {PINNED_VERSION} in {}", folder.display()));
    run(Command::new(suitable_python().await?).args(["-m", "venv", "--clear"]).arg(&folder), &progress).await?;
    let pip = ["-m", "pip", "install", "--disable-pip-version-check", "--progress-bar", "off"];
    run(Command::new(&python).args(pip).arg(format!("hermes-agent=={PINNED_VERSION}")), &progress).await?;
    let installed = probe(&python).await?;
    fs::write(folder.join("complete"), "").map_err(|error| failed(&error))?;
    Ok(installed)
}

async fn run(command: &mut Command, progress: &impl Fn(String)) -> Result<()> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn().map_err(|error| failed(&error))?;
    let mut lines = BufReader::new(child.stdout.take().expect("stdout is piped")).lines();
    let report = async {
        while let Ok(Some(line)) = lines.next_line().await {
            if line.starts_with("Collecting") || line.starts_with("Installing") {
                progress(line.split([':', '(']).next().unwrap_or_default().trim().to_owned());
            }
        }
    };
    let output = tokio::join!(child.wait_with_output(), report).0.map_err(|error| failed(&error))?;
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
