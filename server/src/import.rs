//! `stoa import hermes-webui`: imports its sessions, and prints a line for each.

use std::path::PathBuf;

use stoa_engine::{
    Engine,
    transfer::{Run, WebuiOutcome, WebuiProgress},
};
use stoa_model::Result;

use crate::options::Options;

pub async fn hermes_webui(options: &Options, from: Option<PathBuf>, run: Run) -> Result<()> {
    let settings = options.settings()?;
    let from = from.unwrap_or_else(|| settings.root.path().join("webui"));
    let engine = Engine::open(settings)?;
    let verb = if run == Run::Dry {
        "would be imported"
    } else {
        "imported"
    };
    let mut imported = 0;
    let mut present = 0;
    let mut skipped = 0;
    let report = |progress: WebuiProgress| {
        let WebuiProgress {
            done,
            total,
            file,
            outcome,
        } = progress;
        let (count, what) = match outcome {
            WebuiOutcome::Imported(profile) => (&mut imported, format!("{verb} into {profile}")),
            WebuiOutcome::Present(profile) => (&mut present, format!("already in {profile}")),
            WebuiOutcome::Skipped(cause) => (&mut skipped, format!("skipped: {cause}")),
        };
        *count += 1;
        let name = file.strip_prefix(&from).unwrap_or(&file);
        println!("[{done}/{total}] {}: {what}", name.display());
    };
    let owner = engine.local_caller().as_owner()?;
    let finished = stoa_engine::transfer::import_webui(&owner, &from, run, report).await;
    engine.shut_down().await;
    finished?;
    println!("{imported} {verb}, {present} already there, {skipped} skipped.");
    Ok(())
}
