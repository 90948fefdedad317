//! Scheduled jobs, and the gateway that fires them.

mod runs;

use std::collections::BTreeMap;

pub use runs::history;
pub(crate) use runs::{name_of, run_of, running};
use stoa_hermes::Logged;
use stoa_i18n::phrase;
use stoa_model::{
    Gateway, JobAction, JobChoices, JobDraft, JobOptions, Result, Schedule, Timing, Topic,
};

use crate::{
    activity, caps,
    profile::{LockKey, Profile},
    scope::{Manage, Read, Scope},
    settings,
};

/// The profile's jobs, and whether a gateway is there to fire them.
pub async fn schedule(scope: &Scope<Read>) -> Result<Schedule> {
    let admin = scope.admin().await?;
    let root_admin = scope.engine.admin().await?;
    let (mut jobs, gateway) = tokio::try_join!(admin.jobs(), root_admin.gateway(scope.name()))?;
    let pushed = scope
        .blocking(|profile| profile.store().pushed_jobs())
        .await?;
    let running = scope.memory.running_jobs.lock();
    for job in &mut jobs {
        job.running = running.contains(&job.id);
        let deliver = &mut job.options.deliver;
        if pushed.contains(&job.id) && deliver.as_deref() == Some(JobOptions::HERE) {
            *deliver = Some(JobOptions::PUSH.to_owned());
        }
    }
    Ok(Schedule {
        jobs,
        gateway: gateway.running,
    })
}

/// Says how Hermes understands a schedule.
pub async fn explain(scope: &Scope<Manage>, schedule: &str) -> Result<Timing> {
    scope.admin().await?.explain(schedule).await
}

/// The platforms that a job can deliver to, and Hermes' blueprints.
pub async fn choices(scope: &Scope<Manage>) -> Result<JobChoices> {
    scope.admin().await?.job_choices().await
}

/// The job that a blueprint gives with these values. Nothing is saved.
pub async fn fill_blueprint(
    scope: &Scope<Manage>,
    key: &str,
    values: &BTreeMap<String, String>,
) -> Result<JobDraft> {
    scope.admin().await?.fill_blueprint(key, values).await
}

/// Creates or changes a job, and returns its id.
pub async fn save(scope: &Scope<Manage>, mut job: JobDraft) -> Result<String> {
    // Hermes knows nothing of pushes.
    let is_pushed = job
        .options
        .deliver
        .as_ref()
        .map(|deliver| deliver.trim() == JobOptions::PUSH);
    if is_pushed == Some(true) {
        job.options.deliver = Some(JobOptions::HERE.to_owned());
    }
    let id = scope.admin().await?.save_job(&job).await?;
    let own = id.clone();
    let store = move |profile: &Profile| match is_pushed {
        Some(true) => profile.store().add_pushed_job(&own),
        Some(false) => profile.store().remove_pushed_job(&own),
        None => Ok(()),
    };
    scope.blocking(store).await?;
    scope.announce(Topic::Profile);
    let entry = phrase!("Saved the job {id}", id);
    scope.audit(entry).await;
    Ok(id)
}

/// Applies an action to a job. A run returns when it has ended.
pub async fn act(scope: &Scope<Manage>, id: &str, action: JobAction) -> Result<()> {
    let admin = scope.admin().await?;
    let is_run = action == JobAction::Run;
    if is_run {
        let config = scope.config().await?;
        config.working_dir()?;
        settings::require_model_key(scope, &config, None)?;
        scope.blocking(caps::refuse_at_day_cap).await?;
        if !scope.memory.running_jobs.lock().insert(id.to_owned()) {
            return Err(errors::job_already_running());
        }
        scope.announce(Topic::Profile);
    }
    let entry = match action {
        JobAction::Pause => phrase!("Job {id}: Pause", id),
        JobAction::Resume => phrase!("Job {id}: Resume", id),
        JobAction::Run => phrase!("Job {id}: Run", id),
        JobAction::Delete => phrase!("Job {id}: Delete", id),
    };
    scope.audit(entry).await;
    let result = admin.act_on_job(id, action).await;
    if is_run {
        let listed = scope.blocking(activity::catch_up).await;
        listed.or_log("a job's run is not listed yet");
        scope.memory.running_jobs.lock().remove(id);
    }
    scope.announce(Topic::Profile);
    result
}

pub async fn gateway(scope: &Scope<Read>) -> Result<Gateway> {
    scope.engine.admin().await?.gateway(scope.name()).await
}

/// Starts or stops the profile's gateway.
pub async fn set_gateway(scope: &Scope<Manage>, running: bool) -> Result<()> {
    let _lock = scope.lock(LockKey::Gateway).await;
    let admin = scope.engine.admin().await?;
    let entry = if running {
        phrase!("Started the gateway")
    } else {
        phrase!("Stopped the gateway")
    };
    scope.audit(entry).await;
    let result = admin.set_gateway(scope.name(), running).await;
    scope.announce(Topic::Profile);
    result
}

mod errors {
    stoa_model::errors! {
        Conflict job_already_running() = "That job is running already.";
    }
}
