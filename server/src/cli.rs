//! The commands of the command line. Their doc comments are the text of `--help`.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::{logging::Logging, options::Options, users::UserCommand};

const AFTER_HELP: &str = "\
Examples:
  stoa demo                                   Try it, with no key and none of your data
  stoa                                        Serve ~/.hermes, and print a link to sign in with
  stoa doctor                                 Find out why something does not work
  stoa user invite sam work=chat              Let someone else chat in one profile
  stoa completions bash > ~/.local/share/bash-completion/completions/stoa

Variables that have no flag, since other users can read a command line:
  STOA_PASSWORD                The owner's password. Without one, Stoa prints a one-time \
sign-in link
  STOA_TOKEN                   The owner's token for scripts: `Authorization: Bearer …`, \
or /login?token=…
  STOA_TELEGRAM_TOKEN          A bot's token, which turns the Telegram channel on
  STOA_TELEGRAM_ALLOWED_USERS  The numeric ids of those who may use it, with commas between
  STOA_TELEGRAM_API            The Bot API's origin [default: https://api.telegram.org]";

/// The web interface for Hermes Agent. With no command, it serves.
#[derive(Parser)]
#[command(name = "stoa", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub logging: Logging,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve a throwaway home, with the real agent and a scripted model
    Demo,
    /// Check this install, and say how to mend it
    Doctor {
        /// Run the installed Hermes against a scripted model, in a throwaway home, and say what
        /// works
        #[arg(long)]
        self_test: bool,
    },
    /// Bring conversations over from another program
    #[command(subcommand)]
    Import(Source),
    /// Invite members, change what they may do, and recover an account
    #[command(subcommand)]
    User(UserCommand),
    /// Copy Stoa's own data into a new folder, which works as a --data-dir. Stoa may be running
    Backup { folder: PathBuf },
    /// List every route, page and server function
    Routes,
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Run the demo's model alone, and set up these new Hermes homes to use it
    #[command(hide = true)]
    ScriptedModel { homes: Vec<String> },
    /// Draw the one diagram on the standard input. The server runs this
    #[command(hide = true)]
    DrawDiagram,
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
