//! Scheduled jobs, and the gateway that fires them.

use stoa_model::{Gateway, JobAction, JobDraft, Result, Schedule, Timing, Topic};

use crate::{
    profile::LockKey,
    scope::{Manage, Read, Scope},
    settings,
};

/// The profile's jobs, and whether a gateway is there to fire them.
pub async fn schedule(scope: &Scope<Read>) -> Result<Schedule> {
    let admin = scope.admin().await?;
    let root_admin = scope.engine.admin().await?;
    let (mut jobs, gateway) = tokio::try_join!(admin.jobs(), root_admin.gateway(scope.name()))?;
    let running = scope.memory.running_jobs.lock();
    for job in &mut jobs {
        job.running = running.contains(&job.id);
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

/// Creates or changes a job, and returns its id.
pub async fn save(scope: &Scope<Manage>, job: &JobDraft) -> Result<String> {
    let id = scope.admin().await?.save_job(job).await?;
    scope.announce(Topic::Profile);
    scope.audit(format!("Saved the job {id}")).await;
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
        if !scope.memory.running_jobs.lock().insert(id.to_owned()) {
            return Err(errors::job_already_running());
        }
        scope.announce(Topic::Profile);
    }
    scope.audit(format!("Job {id}: {action:?}")).await;
    let result = admin.act_on_job(id, action).await;
    if is_run {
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
        "Started the gateway"
    } else {
        "Stopped the gateway"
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
