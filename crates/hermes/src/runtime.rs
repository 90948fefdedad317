//! Runs Stoa's own Python modules in Hermes, which is found anew each time so that an update is followed.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use parking_lot::Mutex;
use stoa_model::{Error, Result};
use tokio::process::Command;

use crate::{
    Config, Home,
    install::{Finder, Install},
    private,
};

macro_rules! embedded {
    ($($path:literal),* $(,)?) => { [$(($path, include_str!(concat!("../python/", $path)))),*] };
}

const MODULES: &[(&str, &str)] = &embedded![
    "stoa_admin/__init__.py",
    "stoa_admin/env_text.py",
    "stoa_admin/files.py",
    "stoa_admin/gateway.py",
    "stoa_admin/install.py",
    "stoa_admin/jobs.py",
    "stoa_admin/marks.py",
    "stoa_admin/profiles.py",
    "stoa_admin/provider.py",
    "stoa_admin/schedule_words.py",
    "stoa_admin/secrets.py",
    "stoa_admin/settings.py",
    "stoa_admin/yaml_text.py",
    "stoa_bridge/__init__.py",
    "stoa_bridge/attachments.py",
    "stoa_bridge/handshake.py",
    "stoa_bridge/history.py",
    "stoa_bridge/home.py",
    "stoa_bridge/memory.py",
    "stoa_bridge/parent.py",
    "stoa_bridge/preview.py",
    "stoa_bridge/rpc.py",
    "stoa_bridge/sessions.py",
    "stoa_bridge/skills.py",
    "stoa_bridge/tasks.py",
    "stoa_bridge/turns.py",
    "stoa_bridge/writes.py",
    "stoa_compat/__init__.py",
    "stoa_compat/install.py",
    "stoa_compat/live.py",
    "stoa_compat/names.py",
    "stoa_compat/storage.py",
    "stoa_compat/v0_19.py",
    "stoa_once.py",
    "stoa_worker.py",
];

/// What a shell needs. Nothing here is a provider's key.
const INHERITED: &[&str] = &[
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "TERM",
    "TZ",
    "TMPDIR",
    "LANG",
    "LANGUAGE",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "DBUS_SESSION_BUS_ADDRESS",
    "SSH_AUTH_SOCK",
    "DOCKER_HOST",
    "LD_LIBRARY_PATH",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
    "HERMES_DISABLE_LAZY_INSTALLS",
    "AWS_EC2_METADATA_DISABLED",
];
const INHERITED_PREFIXES: [&str; 2] = ["LC_", "XDG_"];

#[derive(Debug)]
pub struct Runtime {
    finder: Finder,
    modules: PathBuf,
    /// Variables of Stoa's own environment that the user has listed for every worker.
    listed: Vec<String>,
    last_found: Mutex<Option<Result<Install>>>,
}

impl Runtime {
    /// Unpacks Stoa's modules into the data directory.
    pub fn new(finder: Finder, data_dir: &Path, listed: Vec<String>) -> io::Result<Self> {
        let modules = data_dir.join("python");
        for package in ["stoa_admin", "stoa_bridge", "stoa_compat"] {
            private::create_folder(&modules.join(package))?;
        }
        for (name, source) in MODULES {
            if fs::read(modules.join(name)).ok().as_deref() != Some(source.as_bytes()) {
                private::write(&modules.join(name), source.as_bytes())?;
            }
        }
        Ok(Self {
            finder,
            modules,
            listed,
            last_found: Mutex::default(),
        })
    }

    /// The Hermes of this moment.
    pub async fn find(&self) -> Result<Install> {
        let gone = || {
            Error::unavailable(
                "No Hermes is installed. Install it, or start Stoa again to have it do so.",
            )
        };
        let found = self
            .finder
            .find()
            .await
            .and_then(|found| found.ok_or_else(gone));
        *self.last_found.lock() = Some(found.clone());
        found
    }

    /// What the last search found, or why that could not be started.
    pub fn last_found(&self) -> Option<Result<Install>> {
        self.last_found.lock().clone()
    }

    pub(crate) fn commands_looked_for(&self) -> Vec<PathBuf> {
        if self.finder.python.is_some() {
            Vec::new()
        } else {
            self.finder.commands()
        }
    }

    /// Runs one of Stoa's modules in a profile, with the allow-listed environment.
    pub(crate) async fn command(
        &self,
        module: &str,
        home: &Home,
        config: Option<&Config>,
    ) -> Result<Command> {
        let allowed = |name: &str| {
            INHERITED.contains(&name)
                || INHERITED_PREFIXES
                    .iter()
                    .any(|prefix| name.starts_with(prefix))
                || self.listed.iter().any(|listed| listed == name)
                || config
                    .into_iter()
                    .flat_map(Config::passed_variables)
                    .any(|passed| passed == name && !name.starts_with("STOA_"))
        };
        let install = self.find().await?;
        let package_home = install.package_home(home.path());
        let prepare = |command: &mut Command| {
            command
                .env_clear()
                .envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(allowed)));
            command
                .env("HERMES_HOME", home.path())
                .env("PYTHONIOENCODING", "utf-8");
            if let Some(package_home) = &package_home {
                command
                    .env("HERMES_HOME", package_home)
                    .env("STOA_HERMES_HOME", home.path());
            }
            command.current_dir(home.path()).kill_on_drop(true);
        };
        let words = install.command_line(&self.modules, module, prepare).await;
        let words =
            words.inspect_err(|error| *self.last_found.lock() = Some(Err(error.clone())))?;
        let mut command = Command::new(&words[0]);
        prepare(command.args(&words[1..]));
        Ok(command)
    }
}
