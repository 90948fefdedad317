//! Everything that knows Hermes Agent: its homes, its database, its worker and its files.
//!
//! Hermes' JSON and SQL stop here. This crate knows no HTTP, no HTML and nothing of `stoa.db`.

pub mod admin;
mod config;
mod cron;
mod edits;
mod env_file;
mod errors;
mod helper;
pub mod hidden;
mod home;
pub mod import;
pub mod install;
pub mod job_runs;
mod logged;
pub mod logs;
pub mod pending;
pub mod private;
pub mod program;
mod protocol;
mod routes;
mod runtime;
mod secrets;
pub mod state;
mod tool;
mod transport;
pub mod worker;

pub use config::{Config, WorkingDir};
pub use cron::job_names;
pub use home::{Home, Root, Stamp};
pub use logged::Logged;
pub use routes::ConfiguredRoute;
pub use runtime::Runtime;
pub use secrets::Secrets;
pub use tool::{abridge, abridge_call};
pub use transport::orphans;

/// The current time.
pub fn now() -> stoa_model::Timestamp {
    seconds(std::time::SystemTime::now())
}

/// Hermes' name for where a session began, which also picks what the model is told about its
/// surface.
fn source_of(channel: stoa_model::Channel) -> &'static str {
    match channel {
        stoa_model::Channel::Web => "webui",
        stoa_model::Channel::Api => "api_server",
        stoa_model::Channel::Telegram => "telegram",
    }
}

/// A moment, as Hermes stores it.
pub fn seconds(time: std::time::SystemTime) -> stoa_model::Timestamp {
    time.duration_since(std::time::UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs_f64()
}

/// Removes the escape sequences from text that was written for a terminal.
pub fn without_escapes(text: &str) -> String {
    let is_plain = |byte: u8| !byte.is_ascii_control() || matches!(byte, b'\n' | b'\t');
    if text.bytes().all(is_plain) {
        return text.to_owned();
    }
    // The stripper keeps white space, of which only lines and tabs mean something in a page.
    anstream::adapter::strip_str(text)
        .to_string()
        .replace(['\r', '\x0c'], "")
}

/// A string field of Hermes' JSON, which may be absent or null.
fn text_of(value: &serde_json::Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// Replaces a leading `~` with the user's home directory.
pub fn expand_home(path: &std::path::Path) -> std::path::PathBuf {
    if let Ok(rest) = path.strip_prefix("~")
        && let Some(home) = std::env::home_dir()
    {
        return home.join(rest);
    }
    path.to_owned()
}

/// The last line of a process's output that is not blank.
fn last_line(output: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(output);
    text.trim().lines().last().map(str::to_owned)
}
