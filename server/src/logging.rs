//! Where the log goes, and in what form.

use std::io::stderr;

use clap::{Args, ValueEnum};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

#[derive(Args)]
#[command(next_help_heading = "Logging")]
pub struct Logging {
    /// How to write the log, which goes to standard error
    #[arg(
        long,
        global = true,
        env = "STOA_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "text"
    )]
    log_format: Format,
    /// off, error, warn, info, or debug for a line for each request [default: info, and warn for
    /// doctor]
    #[arg(long, global = true, env = "STOA_LOG_LEVEL", value_name = "LEVEL")]
    log_level: Option<LevelFilter>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Logging {
    /// Starts the log, at `default_level` unless a level was given.
    pub fn start(&self, default_level: LevelFilter) {
        let level = self.log_level.unwrap_or(default_level);
        // A library's chatter may hold a header, or an address with a token in it.
        let filter = Targets::new()
            .with_target("stoa", level)
            .with_default(level.min(LevelFilter::WARN));
        // A log that cannot be written, as on a full disk, must not panic the task that was
        // logging.
        let lines = fmt::layer()
            .with_writer(stderr)
            .with_target(false)
            .log_internal_errors(false);
        let lines = match self.log_format {
            Format::Text => lines.boxed(),
            Format::Json => lines.json().flatten_event(true).boxed(),
        };
        tracing_subscriber::registry()
            .with(lines)
            .with(filter)
            .init();
    }
}
