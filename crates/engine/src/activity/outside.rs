//! Notices what other programs have finished: Hermes' gateway, its terminal, and its scheduler.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use stoa_hermes::{Home, Logged, Root, Stamp, job_runs};
use stoa_model::{
    ConversationId, ErrorCode, ProfileName, PushTopic, Result, Sentence, Timestamp, WorkKind,
    WorkOutcome,
};

use super::{record, start_of_reply};
use crate::{
    Engine, blocking, caps, jobs,
    profile::Profile,
    scope::Read,
    store::{NewItem, Watermark},
};

const TICK: Duration = Duration::from_secs(2);
const RETRY_AFTER: Duration = Duration::from_secs(30);
/// Longer than a run that Stoa starts may take.
const LONGEST_RUN_SECONDS: f64 = 7.0 * 3600.0;
/// How long before it is stored a row may be dated. An older one was imported.
const LAG_SECONDS: f64 = 600.0;

/// What tells, without opening a file, that a profile has something new.
type Stamps = (Home, [[Option<Stamp>; 2]; 2]);

pub(crate) async fn watch(engine: Engine) {
    let mut seen = HashMap::new();
    let mut retry_at = HashMap::new();
    // What a worker stores as Stoa stops it would be taken for another program's.
    while !engine.load().is_stopping() {
        let root = engine.settings().root.clone();
        let stamps = blocking(move || Ok(stamps(&root))).await;
        let stamps = stamps.or_log("homes were not checked").unwrap_or_default();
        for (name, current) in &stamps {
            let is_due_again = retry_at.get(name).is_some_and(|at| *at <= Instant::now());
            if seen.get(name) == Some(current) && !is_due_again {
                continue;
            }
            match look_at(&engine, name)
                .await
                .or_log("what other programs did is not listed yet")
            {
                Some(()) => retry_at.remove(name),
                None => retry_at.insert(name.clone(), Instant::now() + RETRY_AFTER),
            };
        }
        seen = stamps;
        tokio::time::sleep(TICK).await;
    }
}

async fn look_at(engine: &Engine, name: &ProfileName) -> Result<()> {
    let scope = engine.local_caller().scope::<Read>(name).await?;
    scope.blocking(catch_up).await
}

fn stamps(root: &Root) -> HashMap<ProfileName, Stamps> {
    let mut stamps = HashMap::new();
    for name in root.profiles() {
        if let Ok(home) = root.resolve(&name) {
            let files = [home.database_stamp(), home.job_runs_stamp()];
            stamps.insert(name, (home, files));
        }
    }
    stamps
}

/// Lists all that has ended since the last look. The first look lists nothing. Blocks.
pub(crate) fn catch_up(profile: &Profile) -> Result<()> {
    let now = stoa_hermes::now();
    let before = profile.store().watermark()?;
    let after_row = before.map_or(i64::MAX, |mark| mark.row);
    let (row, written) = profile.state(|db| Ok((db.high_water(), db.written_after(after_row))))?;
    let mut mark = Watermark {
        row,
        at: now,
        run_at: now,
    };
    let Some(before) = before else {
        return profile.store().set_watermark(mark);
    };
    for id in &written {
        match record_turn(profile, id, before) {
            Err(deleted) if deleted.code == ErrorCode::NotFound => {}
            recorded => recorded?,
        }
    }
    let listed = record_runs(profile, before.run_at);
    mark.run_at = listed.clone().unwrap_or(before.run_at);
    profile.store().set_watermark(mark)?;
    listed.map(drop)
}

fn record_turn(profile: &Profile, id: &ConversationId, before: Watermark) -> Result<()> {
    let (summary, ending) = profile.state(|db| {
        let summary = db.summary(id.as_str())?;
        let ending = db.last_ending(&summary.lineage)?;
        Ok((summary, ending))
    })?;
    // The rows of a branch are older than it is.
    let earliest = summary.lineage.started_at.max(before.at - LAG_SECONDS);
    let ending = ending.filter(|ending| ending.row > before.row && ending.at >= earliest);
    let handle = profile.memory.conversations.get(id);
    let is_own = handle.is_some_and(|handle| handle.activity().running());
    // A turn's cost is booked as it ends, so that all of it is on its item.
    if is_own || ending.is_none() && summary.lineage.last_row > before.row {
        return Ok(());
    }
    let at = ending
        .as_ref()
        .map_or_else(stoa_hermes::now, |ending| ending.at);
    let spend = caps::book_at(profile, id, at)?;
    let Some(ending) = ending else {
        return Ok(());
    };
    let is_new = profile.store().account_through(id, ending.row)?;
    let is_run_of_job = summary.job.is_some();
    if !is_new || is_run_of_job {
        return Ok(());
    }
    let (outcome, said) = match ending.reply {
        Some(reply) => (WorkOutcome::Finished, start_of_reply(&reply)),
        None => (WorkOutcome::Failed, sentences::failed_elsewhere()),
    };
    let item = NewItem {
        at: ending.at,
        spend: (!spend.is_nothing()).then_some(spend),
        topic: Some(PushTopic::Elsewhere),
        ..NewItem::new(id, WorkKind::Turn, outcome, said)
    };
    record(profile, item)
}

/// Lists the runs that ended after this time, and returns when the last of them did.
fn record_runs(profile: &Profile, after: Timestamp) -> Result<Timestamp> {
    let mut last = after;
    let mut executions = job_runs::ended_after(profile.home(), after)?;
    executions.extend(job_runs::abandoned_since(
        profile.home(),
        after - LONGEST_RUN_SECONDS,
    )?);
    for execution in executions {
        let run = jobs::run_of(profile, &execution)?;
        last = execution.ended_at.unwrap_or(last);
        if let Some(id) = &run.conversation {
            caps::book_at(profile, id, run.at)?;
        }
        let is_pushed = profile.store().pushed_jobs()?.contains(&execution.job);
        let (outcome, summary, topic) = match run.outcome {
            None => continue,
            Some(outcome @ WorkOutcome::Interrupted) => (
                outcome,
                sentences::run_abandoned(),
                Some(PushTopic::Problems),
            ),
            Some(WorkOutcome::Finished) if run.result.is_empty() => continue,
            Some(outcome @ WorkOutcome::Finished) => (
                outcome,
                Sentence::verbatim(run.result),
                is_pushed.then_some(PushTopic::Jobs),
            ),
            Some(outcome) => (
                outcome,
                Sentence::verbatim(run.result),
                Some(PushTopic::Problems),
            ),
        };
        let item = NewItem {
            conversation: run.conversation,
            origin: Some(format!("run:{}", execution.id)),
            at: run.at,
            title: jobs::name_of(profile, &execution),
            spend: run.spend,
            topic,
            ..NewItem::without_conversation(WorkKind::Job, outcome, summary)
        };
        record(profile, item)?;
    }
    Ok(last)
}

mod sentences {
    stoa_model::sentences! {
        run_abandoned() = "The process that ran it ended before it did.";
        failed_elsewhere() = "It failed in another of Hermes' programs. The profile's logs say why.";
    }
}
