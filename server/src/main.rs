//! The `stoa` binary.

mod cli;
mod demo;
mod doctor;
mod export;
mod http;
mod import;
mod openai;
mod serve;
mod telegram;

use std::process::ExitCode;

use clap::Parser;
use stoa_model::Result;

use crate::cli::{Cli, Command, Source};

#[tokio::main]
async fn main() -> ExitCode {
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).init();
    match run(Cli::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("stoa: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn run(Cli { command, options }: Cli) -> Result<()> {
    match command {
        None => serve::run(&options).await,
        Some(Command::Demo) => demo::run(&options).await,
        Some(Command::Doctor) => doctor::run(&options).await,
        Some(Command::Import(Source::HermesWebui { from, dry_run })) => {
            let run = if dry_run { stoa_engine::Run::Dry } else { stoa_engine::Run::Real };
            import::hermes_webui(&options, from, run).await
        }
    }
}
