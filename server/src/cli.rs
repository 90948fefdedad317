//! The command line and the environment.

use std::{
    env,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{Args, Parser, Subcommand};
use etcetera::BaseStrategy;
use stoa_engine::{Credentials, Settings, TelegramSettings};
use stoa_hermes::Root;
use stoa_model::{Error, Result};

const SECRETS_HELP: &str = "\
Variables:
  STOA_PASSWORD                The owner's password. Without one, Stoa prints a one-time sign-in link
  STOA_TOKEN                   The owner's token for scripts: `Authorization: Bearer …`, or /login?token=…
  STOA_TELEGRAM_TOKEN          A bot's token, which turns the Telegram channel on
  STOA_TELEGRAM_ALLOWED_USERS  The numeric ids of those who may use it, with commas between
  STOA_TELEGRAM_API            The Bot API's origin [default: https://api.telegram.org]";

/// The web interface for Hermes Agent. With no command, it serves.
#[derive(Parser)]
#[command(name = "stoa", version, after_help = SECRETS_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve a throwaway home, with the real agent and a scripted model
    Demo,
    /// Check this install, and say how to mend it
    Doctor,
    /// Bring conversations over from another program
    #[command(subcommand)]
    Import(Source),
}

#[derive(Subcommand)]
pub enum Source {
    /// Its sessions, titles, pins, archive flags and projects, each into its own profile
    HermesWebui {
        /// Its state directory [default: webui in the Hermes home]
        #[arg(long, env = "HERMES_WEBUI_STATE_DIR", value_name = "DIR")]
        from: Option<PathBuf>,
        /// Say what would be imported, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(Args)]
pub struct Options {
    /// The address to listen on [default: HERMES_WEBUI_HOST, or 127.0.0.1]
    #[arg(long, global = true, env = "STOA_HOST")]
    host: Option<String>,
    /// The port to listen on [default: HERMES_WEBUI_PORT, or 8787]
    #[arg(long, global = true, env = "STOA_PORT")]
    port: Option<u16>,
    /// The profile `default`, with the others under profiles/ [default: ~/.hermes]
    #[arg(long, global = true, env = "HERMES_HOME", value_name = "DIR")]
    hermes_home: Option<PathBuf>,
    /// The Python that has Hermes [default: your own Hermes, or else a private install]
    #[arg(long, global = true, env = "STOA_HERMES_PYTHON", value_name = "FILE")]
    hermes_python: Option<PathBuf>,
    /// Where Stoa keeps its own data [default: the platform's data directory]
    #[arg(long, global = true, env = "STOA_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// The path under which a proxy serves Stoa
    #[arg(long, global = true, env = "STOA_BASE_PATH", value_name = "PATH", default_value = "/", value_parser = base_path)]
    pub base_path: String,
    /// Variables of Stoa's environment to pass on to every profile's worker
    #[arg(long, global = true, env = "STOA_WORKER_ENV", value_name = "NAMES", value_delimiter = ',')]
    worker_env: Vec<String>,
    /// How long a worker may be idle before it is stopped
    #[arg(long, global = true, env = "STOA_WORKER_IDLE", value_name = "SECONDS", default_value_t = 600)]
    worker_idle: u64,
}

impl Options {
    pub fn address(&self) -> Result<(String, u16)> {
        let host =
            self.host.clone().or_else(|| variable("HERMES_WEBUI_HOST")).unwrap_or_else(|| "127.0.0.1".to_owned());
        let port = match (self.port, variable("HERMES_WEBUI_PORT")) {
            (None, Some(port)) => port
                .trim()
                .parse()
                .map_err(|_| Error::invalid(format!("HERMES_WEBUI_PORT is {port}, which is not a port.")))?,
            (port, _) => port.unwrap_or(8787),
        };
        Ok((host.trim_matches(['[', ']']).to_owned(), port))
    }

    pub fn settings(&self) -> Result<Settings> {
        let platform = || {
            let unknown = |_| Error::invalid("This user has no home directory. Pass --hermes-home and --data-dir.");
            etcetera::base_strategy::choose_native_strategy().map_err(unknown)
        };
        let root = self.hermes_home.as_deref().map_or_else(|| Ok(platform()?.home_dir().join(".hermes")), absolute)?;
        let data_dir = self.data_dir.as_deref().map_or_else(|| Ok(platform()?.data_dir().join("stoa")), absolute)?;
        // A bare name is looked up on PATH.
        let python = |path: &Path| if path.components().count() > 1 { absolute(path) } else { Ok(path.to_owned()) };
        Ok(Settings {
            root: Root::new(root),
            install_dir: data_dir.clone(),
            data_dir,
            python: self.hermes_python.as_deref().map(python).transpose()?,
            worker_env: self.worker_env.iter().map(|name| name.trim().to_owned()).collect(),
            worker_idle: Duration::from_secs(self.worker_idle),
            credentials: Credentials {
                token: variable("STOA_TOKEN"),
                password: variable("STOA_PASSWORD").or_else(|| variable("HERMES_WEBUI_PASSWORD")),
            },
            telegram: TelegramSettings {
                token: variable("STOA_TELEGRAM_TOKEN").map(|token| token.trim().to_owned()),
                allowed: allowed_users()?,
            },
            demo: false,
        })
    }
}

pub fn telegram_api() -> String {
    variable("STOA_TELEGRAM_API")
        .map_or("https://api.telegram.org".to_owned(), |origin| origin.trim().trim_end_matches('/').to_owned())
}

fn allowed_users() -> Result<Vec<u64>> {
    let listed = variable("STOA_TELEGRAM_ALLOWED_USERS").unwrap_or_default();
    let id = |id: &str| {
        id.parse().map_err(|_| {
            Error::invalid(format!("STOA_TELEGRAM_ALLOWED_USERS holds {id}, which is not a numeric user id."))
        })
    };
    listed.split([',', ' ', ';']).filter(|id| !id.is_empty()).map(id).collect()
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// Workers run in other directories, and a service file does not expand `~`.
fn absolute(path: &Path) -> Result<PathBuf> {
    let expanded = path.strip_prefix("~").ok().zip(env::home_dir()).map(|(rest, home)| home.join(rest));
    std::path::absolute(expanded.as_deref().unwrap_or(path))
        .map_err(|error| Error::invalid(format!("{} is not a usable path: {error}.", path.display())))
}

/// Empty, or with a slash at the start and none at the end.
fn base_path(path: &str) -> Result<String, String> {
    let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let plain = |segment: &&str| {
        !segment.starts_with('.') && segment.chars().all(|c| c.is_ascii_alphanumeric() || "-_.~".contains(c))
    };
    if !segments.iter().all(plain) {
        return Err("use a path of letters, digits, - and _, such as /hermes".to_owned());
    }
    Ok(segments.iter().map(|segment| format!("/{segment}")).collect())
}
