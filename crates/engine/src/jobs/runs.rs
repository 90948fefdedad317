//! A job's runs: Hermes' ledger says how each went, and its conversation what came of it.

use stoa_hermes::{
    Config, Secrets, job_names,
    job_runs::{self, Execution},
    state::Selection,
};
use stoa_i18n::phrase;
use stoa_model::{JobRun, Result, RunningWork, WorkKind, WorkOutcome};

use crate::{
    activity::start_of_reply,
    profile::Profile,
    scope::{Read, Scope},
};

const LISTED_RUNS: u32 = 20;
const ERROR_CHARS: usize = 2000;
/// The ledger's times are read to the millisecond.
const ROUNDING_SECONDS: f64 = 0.001;

/// A job's latest runs, the newest first.
pub async fn history(scope: &Scope<Read>, job: String) -> Result<Vec<JobRun>> {
    scope
        .blocking(move |profile| history_of(profile, job))
        .await
}

fn history_of(profile: &Profile, job: String) -> Result<Vec<JobRun>> {
    let mut runs = Vec::new();
    for execution in job_runs::of_job(profile.home(), &job, LISTED_RUNS)? {
        runs.push(run_of(profile, &execution)?);
    }
    // The ledger keeps fewer runs than state.db, and does not go along in an export.
    profile.state(|db| {
        for (_, summary) in db
            .list(&Selection::Job(job), None, LISTED_RUNS as usize)?
            .rows
        {
            let lineage = summary.lineage;
            let conversation = Some(lineage.id());
            if runs.iter().any(|run| run.conversation == conversation) {
                continue;
            }
            let reply = db.last_ending(&lineage)?.and_then(|ending| ending.reply);
            runs.push(JobRun {
                at: lineage.updated_at,
                outcome: Some(match reply {
                    Some(_) => WorkOutcome::Finished,
                    None => WorkOutcome::Interrupted,
                }),
                result: result_of(reply),
                conversation,
                spend: Some(db.spend(&lineage)?),
            });
        }
        Ok(())
    })?;
    runs.sort_by(|a, b| b.at.total_cmp(&a.at));
    runs.truncate(LISTED_RUNS as usize);
    Ok(runs)
}

/// A run with its result, which is empty if it had nothing to report. Blocks.
pub(crate) fn run_of(profile: &Profile, execution: &Execution) -> Result<JobRun> {
    let from = execution.started_at - ROUNDING_SECONDS;
    let until = execution.ended_at.unwrap_or_else(stoa_hermes::now) + ROUNDING_SECONDS;
    let mut run = JobRun {
        at: execution.ended_at.unwrap_or(execution.started_at),
        outcome: execution.outcome,
        result: String::new(),
        conversation: None,
        spend: None,
    };
    let reply = profile.state(|db| {
        let Some(lineage) = db.run_of_job(&execution.job, from, until) else {
            return Ok(execution.script_output(profile.home()));
        };
        run.conversation = Some(lineage.id());
        run.spend = Some(db.spend(&lineage)?);
        db.reply_at(&lineage, until)
    })?;
    run.result = match &execution.error {
        // A provider may quote the key that it refuses.
        Some(error) => match Config::read(profile.home()) {
            Ok(config) => Secrets::of(&config)
                .hide(error)
                .chars()
                .take(ERROR_CHARS)
                .collect(),
            Err(unreadable) => unreadable.message,
        },
        None => result_of(reply),
    };
    Ok(run)
}

/// The start of a reply as plain text. It is empty if the job had nothing to report.
fn result_of(reply: Option<String>) -> String {
    let reply = reply.filter(|reply| !job_runs::is_silent(reply));
    start_of_reply(&reply.unwrap_or_default()).text
}

/// The job's name, or its id once it has been deleted. Blocks.
pub(crate) fn name_of(profile: &Profile, execution: &Execution) -> String {
    let name = job_names(profile.home()).remove(&execution.job);
    name.unwrap_or_else(|| format!("Job {}", execution.job))
}

/// The runs that are going on, whoever fired them. Blocks.
pub(crate) fn running(profile: &Profile) -> Result<Vec<RunningWork>> {
    let mut work = Vec::new();
    for execution in job_runs::going_on(profile.home())? {
        let run = run_of(profile, &execution)?;
        work.push(RunningWork {
            profile: profile.name().clone(),
            conversation: run.conversation,
            kind: WorkKind::Job,
            title: name_of(profile, &execution),
            id: Some(execution.id),
            step: phrase!("Run by Hermes' scheduler, so it cannot be stopped here"),
            seconds: stoa_hermes::now() - execution.started_at,
            spend: run.spend.unwrap_or_default(),
        });
    }
    Ok(work)
}
