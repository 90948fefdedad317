//! The command line, and the server that it starts.

mod cli;
mod demo;
mod diagrams;
mod doctor;
mod errors;
mod export;
mod http;
mod import;
mod locales;
mod lock;
mod logging;
mod oidc;
mod openai;
mod options;
mod outbound;
mod push;
mod self_test;
mod serve;
mod telegram;
mod users;

use std::{path::Path, process::ExitCode};

use clap::{CommandFactory, Parser};
use stoa_engine::{Engine, transfer::Run};
use stoa_model::Result;
use tracing::level_filters::LevelFilter;

use crate::{
    cli::{Cli, Command, Source},
    options::Options,
};

/// The stack size of each thread. Rendering a page takes a stack frame for each level of its view.
/// Only the part that is used takes memory.
const STACK_BYTES: usize = 64 << 20;

/// Runs the command on the command line, and prints its error if it fails.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    // It sets its limits before it starts any thread.
    if let Some(Command::DrawDiagram) = cli.command {
        return stoa_diagram::run_child();
    }
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()
        .expect("the system can start threads");
    match runtime.block_on(run(cli)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("stoa: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn run(cli: Cli) -> Result<()> {
    let Cli {
        command,
        options,
        logging,
    } = cli;
    let default_level = match command {
        Some(Command::Doctor { .. }) => LevelFilter::WARN,
        _ => LevelFilter::INFO,
    };
    logging.start(default_level);
    match command {
        None => serve::run(&options).await,
        Some(Command::DrawDiagram) => unreachable!("it runs without a runtime"),
        Some(Command::Demo) => demo::run(&options).await,
        Some(Command::ScriptedModel { homes }) => demo::model::run(&homes).await,
        Some(Command::Doctor { self_test: false }) => doctor::run(&options).await,
        Some(Command::Doctor { self_test: true }) => self_test::run(&options).await,
        Some(Command::User(command)) => users::run(&options, command).await,
        Some(Command::Backup { folder }) => back_up(&options, &folder).await,
        Some(Command::Completions { shell }) => {
            clap_complete::generate(shell, &mut Cli::command(), "stoa", &mut std::io::stdout());
            Ok(())
        }
        Some(Command::Routes) => {
            println!("{}", http::all_paths().join("\n"));
            Ok(())
        }
        Some(Command::Import(Source::HermesWebui { from, dry_run })) => {
            let run = if dry_run { Run::Dry } else { Run::Real };
            import::hermes_webui(&options, from, run).await
        }
    }
}

async fn back_up(options: &Options, folder: &Path) -> Result<()> {
    let engine = Engine::open(options.settings_in_use()?)?;
    let owner = engine.local_caller().as_owner()?;
    stoa_engine::backup::create(&owner, folder).await?;
    println!(
        "Copied to {}. Conversations are in the Hermes home, which needs a backup of its own.",
        folder.display()
    );
    Ok(())
}
