//! The flags and variables that every command shares.

use std::{
    env,
    net::IpAddr,
    num::{NonZeroU16, NonZeroU64},
    path::{Path, PathBuf},
    time::Duration,
};

use axum::http::uri::Authority;
use clap::Args;
use etcetera::{BaseStrategy, base_strategy::choose_native_strategy};
use ipnet::IpNet;
use stoa_engine::{Limits, Settings, accounts::Credentials, channels::TelegramSettings};
use stoa_hermes::{Root, install::Finder};
use stoa_model::Result;

use crate::{errors, http::Network, oidc::Provider};

const PROXY: &str = "Behind a proxy";
const LIMITS: &str = "Workers and limits";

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
    /// A folder of PO files that add languages, or correct those that are built in
    #[arg(long, global = true, env = "STOA_LOCALES", value_name = "DIR")]
    locales: Option<PathBuf>,
    /// The path under which a proxy serves Stoa
    #[arg(
        long,
        global = true,
        env = "STOA_BASE_PATH",
        help_heading = PROXY,
        value_name = "PATH",
        default_value = "/",
        value_parser = base_path
    )]
    pub base_path: String,
    /// Variables of Stoa's environment to pass on to every profile's worker
    #[arg(
        long,
        global = true,
        env = "STOA_WORKER_ENV",
        help_heading = LIMITS,
        value_name = "NAMES",
        value_delimiter = ','
    )]
    worker_env: Vec<String>,
    /// How long a worker may be idle before it is stopped
    #[arg(
        long,
        global = true,
        env = "STOA_WORKER_IDLE",
        help_heading = LIMITS,
        value_name = "SECONDS",
        default_value_t = 600
    )]
    worker_idle: u64,
    /// How long a worker that has grown must be idle before it is replaced
    #[arg(
        long,
        global = true,
        env = "STOA_WORKER_RENEW",
        help_heading = LIMITS,
        value_name = "SECONDS",
        default_value_t = 45
    )]
    worker_renew: u64,
    /// How long a worker may leave a request unread before it is taken to hang, and is killed
    #[arg(
        long,
        global = true,
        env = "STOA_WORKER_PATIENCE",
        help_heading = LIMITS,
        value_name = "SECONDS",
        default_value = "30"
    )]
    worker_patience: NonZeroU64,
    /// The names by which Stoa is reached, besides addresses, localhost and this machine's own name
    #[arg(
        long,
        global = true,
        env = "STOA_ALLOWED_HOSTS",
        help_heading = PROXY,
        value_name = "NAMES",
        value_delimiter = ',',
        value_parser = host_name
    )]
    allowed_hosts: Vec<String>,
    /// The addresses or networks of the proxies whose X-Forwarded headers count
    #[arg(
        long,
        global = true,
        env = "STOA_TRUSTED_PROXIES",
        help_heading = PROXY,
        value_name = "NETWORKS",
        value_delimiter = ',',
        value_parser = network
    )]
    trusted_proxies: Vec<IpNet>,
    /// The origins whose pages may call /v1 from a browser, such as https://chat.example.com
    #[arg(
        long,
        global = true,
        env = "STOA_CORS_ORIGINS",
        value_name = "ORIGINS",
        value_delimiter = ',',
        value_parser = origin
    )]
    cors_origins: Vec<String>,
    /// How many profiles may have a worker at once. Each takes about 150 MB
    #[arg(
        long,
        global = true,
        env = "STOA_MAX_WORKERS",
        help_heading = LIMITS,
        value_name = "COUNT",
        default_value = "16"
    )]
    max_workers: NonZeroU16,
    /// How many turns and background tasks may run at once
    #[arg(
        long,
        global = true,
        env = "STOA_MAX_TURNS",
        help_heading = LIMITS,
        value_name = "COUNT",
        default_value = "100"
    )]
    max_turns: NonZeroU16,
    /// How many tabs may be connected at once
    #[arg(
        long,
        global = true,
        env = "STOA_MAX_SOCKETS",
        help_heading = LIMITS,
        value_name = "COUNT",
        default_value = "2500"
    )]
    max_sockets: NonZeroU16,
    /// How long running turns may go on after SIGTERM or Ctrl+C
    #[arg(
        long,
        global = true,
        env = "STOA_DRAIN",
        help_heading = LIMITS,
        value_name = "SECONDS",
        default_value_t = 20
    )]
    pub drain: u64,
}

impl Options {
    /// The host and the port to listen on.
    pub fn address(&self) -> Result<(String, u16)> {
        let host = self
            .host
            .clone()
            .or_else(|| variable("HERMES_WEBUI_HOST"))
            .unwrap_or_else(|| "127.0.0.1".to_owned());
        let port = match (self.port, variable("HERMES_WEBUI_PORT")) {
            (None, Some(port)) => port
                .trim()
                .parse()
                .map_err(|_| errors::webui_port_not_a_port(&port))?,
            (port, _) => port.unwrap_or(8787),
        };
        Ok((host.trim_matches(['[', ']']).to_owned(), port))
    }

    pub fn locales(&self) -> Result<Option<PathBuf>> {
        self.locales.as_deref().map(absolute).transpose()
    }

    /// The proxies that Stoa trusts, and the names that it answers to.
    pub fn network(&self) -> Result<Network> {
        let machine = rustix::system::uname()
            .nodename()
            .to_string_lossy()
            .to_lowercase();
        let (host, _) = self.address()?;
        let own = [host.to_lowercase(), format!("{machine}.local"), machine];
        Ok(Network {
            proxies: self.trusted_proxies.clone(),
            hosts: [&self.allowed_hosts[..], &own].concat(),
            cors_origins: self
                .cors_origins
                .iter()
                .filter(|origin| !origin.is_empty())
                .flat_map(|origin| origin.parse())
                .collect(),
        })
    }

    /// The settings of a data directory that is already in use. Some commands would only mislead if
    /// they made a new, empty one.
    pub fn settings_in_use(&self) -> Result<Settings> {
        let settings = self.settings()?;
        if !settings.data_dir.join("stoa.db").exists() {
            return Err(errors::data_dir_never_used(settings.data_dir.display()));
        }
        Ok(settings)
    }

    pub fn settings(&self) -> Result<Settings> {
        let platform = || choose_native_strategy().map_err(|_| errors::no_home_directory());
        let root = match &self.hermes_home {
            Some(path) => absolute(path)?,
            None => platform()?.home_dir().join(".hermes"),
        };
        let data_dir = match &self.data_dir {
            Some(path) => absolute(path)?,
            None => platform()?.data_dir().join("stoa"),
        };
        // A bare name is looked up on PATH.
        let python = |path: &Path| {
            if path.components().count() > 1 {
                absolute(path)
            } else {
                Ok(path.to_owned())
            }
        };
        Ok(Settings {
            finder: Finder {
                python: self.hermes_python.as_deref().map(python).transpose()?,
                root: Root::new(root.clone()),
                install_dir: data_dir.clone(),
            },
            root: Root::new(root),
            data_dir,
            installs_hermes: true,
            connector: None,
            worker_env: self
                .worker_env
                .iter()
                .map(|name| name.trim().to_owned())
                .collect(),
            worker_idle: Duration::from_secs(self.worker_idle),
            worker_renew: Duration::from_secs(self.worker_renew),
            worker_timeout: Duration::from_secs(self.worker_patience.get()),
            limits: Limits {
                workers: self.max_workers.get().into(),
                turns: self.max_turns.get().into(),
                sockets: self.max_sockets.get().into(),
            },
            credentials: Credentials {
                token: variable("STOA_TOKEN"),
                client_secret: variable("STOA_OIDC_CLIENT_SECRET"),
                password: variable("STOA_PASSWORD").or_else(|| variable("HERMES_WEBUI_PASSWORD")),
            },
            identity_provider: Provider::from_environment()?.map(|provider| provider.name),
            telegram: TelegramSettings {
                token: variable("STOA_TELEGRAM_TOKEN").map(|token| token.trim().to_owned()),
                allowed: allowed_users()?,
            },
            demo: false,
        })
    }
}

/// The origin of Telegram's Bot API.
pub fn telegram_api() -> String {
    match variable("STOA_TELEGRAM_API") {
        Some(origin) => origin.trim().trim_end_matches('/').to_owned(),
        None => "https://api.telegram.org".to_owned(),
    }
}

/// The one push service that need not be public HTTPS, such as one's own.
pub fn push_origin() -> Option<String> {
    variable("STOA_PUSH_ORIGIN").map(|origin| origin.trim().trim_end_matches('/').to_owned())
}

fn allowed_users() -> Result<Vec<u64>> {
    let listed = variable("STOA_TELEGRAM_ALLOWED_USERS").unwrap_or_default();
    let parse_id = |id: &str| id.parse().map_err(|_| errors::allowed_user_not_numeric(id));
    listed
        .split([',', ' ', ';'])
        .filter(|id| !id.is_empty())
        .map(parse_id)
        .collect()
}

/// An environment variable, unless it is unset or blank.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// Expands `~` and makes the path absolute. Workers run in other directories, and a service file
/// does not expand `~`.
fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(stoa_hermes::expand_home(path))
        .map_err(|error| errors::option_path_unusable(path.display(), error))
}

fn network(text: &str) -> Result<IpNet, String> {
    let parsed = text
        .trim()
        .parse()
        .or_else(|_| text.trim().parse::<IpAddr>().map(IpNet::from));
    parsed.map_err(|_| "use an address or a network, such as 127.0.0.1 or 172.16.0.0/12".to_owned())
}

/// An origin as a browser sends it: in lower case, with no path and no default port.
fn origin(text: &str) -> std::result::Result<String, &'static str> {
    if text.trim().is_empty() {
        return Ok(String::new());
    }
    let url = url::Url::parse(text.trim()).ok();
    let is_bare = |url: &url::Url| {
        let is_one_host = url.host_str().is_some_and(|host| !host.contains('*'));
        is_one_host && url.username().is_empty() && matches!(url.path(), "" | "/")
    };
    let url = url.filter(is_bare);
    let url = url.ok_or("an origin is a scheme and one host, such as https://chat.example.com")?;
    Ok(url[..url::Position::BeforePath].to_owned())
}

fn host_name(text: &str) -> Result<String, String> {
    match text.trim().parse::<Authority>() {
        Ok(name) if !name.host().contains('*') => Ok(name.host().to_lowercase()),
        _ => Err("use a bare name, such as stoa.example.com".to_owned()),
    }
}

/// Parses a base path. The result is empty, or has a slash at the start and none at the end.
fn base_path(path: &str) -> Result<String, String> {
    let segments: Vec<_> = path
        .split('/')
        .filter(|segment| !segment.is_empty())
        .collect();
    let plain = |segment: &&str| {
        !segment.starts_with('.')
            && segment
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.~".contains(c))
    };
    if !segments.iter().all(plain) {
        return Err("use a path of letters, digits, - and _, such as /hermes".to_owned());
    }
    Ok(segments
        .iter()
        .map(|segment| format!("/{segment}"))
        .collect())
}

#[cfg(test)]
mod properties {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            cases: 1000,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_base_path_needs_no_escaping_and_cannot_climb(typed in "[/.a\"<%é~-]{0,10}") {
            if let Ok(base) = base_path(&typed) {
                let url = reqwest::Url::parse(&format!("http://localhost{base}/p")).unwrap();
                prop_assert_eq!(url.path(), format!("{base}/p"));
                prop_assert_eq!(base_path(&base), Ok(base));
            }
        }
    }
}
