//! Runs Stoa's own Python modules in Hermes.
//!
//! Hermes is found anew each time, so that an update is followed.

use std::{
    env,
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
};

use parking_lot::Mutex;
use stoa_model::Result;
use tokio::process::Command;

use crate::{
    Config, Home,
    admin::Readers,
    errors,
    helper::{HelperKind, HelperLimits},
    install::{Finder, Install},
    private,
};

macro_rules! embedded {
    ($($path:literal),* $(,)?) => {
        [$(($path, include_str!(concat!("../python/", $path)))),*]
    };
}

/// The path and the source of each of Stoa's Python modules.
const MODULES: &[(&str, &str)] = &embedded![
    "stoa_admin/__init__.py",
    "stoa_admin/accounts.py",
    "stoa_admin/archive.py",
    "stoa_admin/archive_export.py",
    "stoa_admin/archive_import.py",
    "stoa_admin/calls.py",
    "stoa_admin/destinations.py",
    "stoa_admin/edits.py",
    "stoa_admin/env_text.py",
    "stoa_admin/errors.py",
    "stoa_admin/extensions.py",
    "stoa_admin/files.py",
    "stoa_admin/freshness.py",
    "stoa_admin/gateway.py",
    "stoa_admin/install.py",
    "stoa_admin/job_options.py",
    "stoa_admin/job_store.py",
    "stoa_admin/jobs.py",
    "stoa_admin/marks.py",
    "stoa_admin/mcp_drafts.py",
    "stoa_admin/mcp_servers.py",
    "stoa_admin/moves.py",
    "stoa_admin/platforms.py",
    "stoa_admin/preview.py",
    "stoa_admin/preview_files.py",
    "stoa_admin/preview_home.py",
    "stoa_admin/preview_skills.py",
    "stoa_admin/profiles.py",
    "stoa_admin/provider.py",
    "stoa_admin/provider_catalog.py",
    "stoa_admin/publishing.py",
    "stoa_admin/schedule_words.py",
    "stoa_admin/secret_rules.py",
    "stoa_admin/secret_search.py",
    "stoa_admin/secrets.py",
    "stoa_admin/settings.py",
    "stoa_admin/sign_in.py",
    "stoa_admin/skill_folders.py",
    "stoa_admin/skill_list.py",
    "stoa_admin/speech.py",
    "stoa_admin/variables.py",
    "stoa_admin/yaml_list.py",
    "stoa_admin/yaml_text.py",
    "stoa_bridge/__init__.py",
    "stoa_bridge/attachments.py",
    "stoa_bridge/footprint.py",
    "stoa_bridge/goals.py",
    "stoa_bridge/handshake.py",
    "stoa_bridge/history.py",
    "stoa_bridge/home.py",
    "stoa_bridge/imports.py",
    "stoa_bridge/mcp.py",
    "stoa_bridge/memory.py",
    "stoa_bridge/models.py",
    "stoa_bridge/parent.py",
    "stoa_bridge/processes.py",
    "stoa_bridge/rpc.py",
    "stoa_bridge/sessions.py",
    "stoa_bridge/skill_history.py",
    "stoa_bridge/skill_names.py",
    "stoa_bridge/skill_offers.py",
    "stoa_bridge/skill_sources.py",
    "stoa_bridge/skill_switches.py",
    "stoa_bridge/skill_trash.py",
    "stoa_bridge/skills.py",
    "stoa_bridge/speech.py",
    "stoa_bridge/tasks.py",
    "stoa_bridge/turns.py",
    "stoa_bridge/writes.py",
    "stoa_compat/__init__.py",
    "stoa_compat/commands.py",
    "stoa_compat/goals.py",
    "stoa_compat/install.py",
    "stoa_compat/live.py",
    "stoa_compat/names.py",
    "stoa_compat/preload.py",
    "stoa_compat/storage.py",
    "stoa_compat/v0_19.py",
    "stoa_once.py",
    "stoa_reader.py",
    "stoa_worker.py",
];

/// The variables that Hermes inherits from Stoa: what a shell needs, and no provider's key.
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

/// Finds Hermes, and builds the commands that run Stoa's modules in it.
#[derive(Debug)]
pub struct Runtime {
    finder: Finder,
    modules: PathBuf,
    /// Variables of Stoa's own environment that the user has listed for every worker.
    listed: Vec<String>,
    last_found: Mutex<Option<Result<Install>>>,
    pub(crate) helpers: HelperLimits,
    pub(crate) readers: Readers,
}

impl Runtime {
    /// Unpacks Stoa's modules into the data directory.
    pub fn new(finder: Finder, data_dir: &Path, listed: Vec<String>) -> io::Result<Self> {
        let modules = data_dir.join("python");
        for package in ["stoa_admin", "stoa_bridge", "stoa_compat"] {
            private::create_folder(&modules.join(package))?;
        }
        for (name, source) in MODULES {
            let path = modules.join(name);
            let is_current = fs::read(&path).is_ok_and(|stored| stored == source.as_bytes());
            if !is_current {
                private::write(&path, source.as_bytes())?;
            }
        }
        Ok(Self {
            finder,
            modules,
            listed,
            last_found: Mutex::default(),
            helpers: HelperLimits::new(),
            readers: Readers::default(),
        })
    }

    /// Finds the Hermes that is installed now.
    pub async fn find(&self) -> Result<Install> {
        let search = Box::pin(self.finder.find());
        let found = self.helpers.run(HelperKind::Probe, search).await?;
        let found = found.and_then(|found| found.ok_or_else(errors::hermes_not_installed));
        *self.last_found.lock() = Some(found.clone());
        found
    }

    /// What the last search found, or why that could not be started.
    pub fn last_found(&self) -> Option<Result<Install>> {
        self.last_found.lock().clone()
    }

    /// The paths at which a `hermes` command would be found if it were installed.
    pub(crate) fn commands_looked_for(&self) -> Vec<PathBuf> {
        if self.finder.python.is_some() {
            Vec::new()
        } else {
            self.finder.commands()
        }
    }

    /// Builds the command that runs one of Stoa's modules in a profile, with the allow-listed
    /// environment.
    pub(crate) async fn command(
        &self,
        module: &str,
        home: &Home,
        config: Option<&Config>,
    ) -> Result<Command> {
        let install = self.find().await?;
        let package_home = install.package_home(home.path());
        let prepare = |command: &mut Command| {
            command.env_clear().envs(self.inherited(config));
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
        let probe = Box::pin(install.command_line(&self.modules, module, prepare));
        let words = self.helpers.run(HelperKind::Probe, probe).await?;
        let words =
            words.inspect_err(|error| *self.last_found.lock() = Some(Err(error.clone())))?;
        let mut command = Command::new(&words[0]);
        prepare(command.args(&words[1..]));
        Ok(command)
    }

    /// The environment of a program that runs for a profile beside its worker: a shell, or git.
    pub fn environment_for_programs(&self, config: &Config) -> Vec<(OsString, OsString)> {
        let mut variables = self.inherited(Some(config));
        // Stoa's own settings hold its secrets, and stay out even if they are listed for workers.
        variables.retain(|(name, _)| !name.to_string_lossy().starts_with("STOA_"));
        variables.push(("HERMES_HOME".into(), config.home.path().into()));
        variables
    }

    /// The variables of Stoa's own environment that a profile's processes get.
    fn inherited(&self, config: Option<&Config>) -> Vec<(OsString, OsString)> {
        let is_allowed = |(name, _): &(OsString, OsString)| {
            name.to_str()
                .is_some_and(|name| self.is_allowed(name, config))
        };
        env::vars_os().filter(is_allowed).collect()
    }

    /// Whether a variable of Stoa's own environment is passed on to Hermes.
    fn is_allowed(&self, name: &str, config: Option<&Config>) -> bool {
        let is_inherited = INHERITED.contains(&name)
            || INHERITED_PREFIXES
                .iter()
                .any(|prefix| name.starts_with(prefix));
        if is_inherited || self.listed.iter().any(|listed| listed == name) {
            return true;
        }
        if name.starts_with("STOA_") {
            return false;
        }
        config.is_some_and(|config| config.passed_variables().any(|passed| passed == name))
    }
}
