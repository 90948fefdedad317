//! Scheduled jobs, and the gateway that fires them.

use stoa_model::{Error, Gateway, JobAction, JobDraft, Result, Schedule, Timing, Topic};

use crate::Scope;

impl Scope {
    pub async fn schedule(&self) -> Result<Schedule> {
        let (own, root) = (self.admin().await?, self.engine.admin().await?);
        let (mut jobs, gateway) = tokio::try_join!(own.jobs(), root.gateway(self.name()))?;
        let running = self.profile.running_jobs.lock();
        jobs.iter_mut()
            .for_each(|job| job.running = running.contains(&job.id));
        Ok(Schedule {
            jobs,
            gateway: gateway.running,
        })
    }

    pub async fn explain_schedule(&self, schedule: &str) -> Result<Timing> {
        self.admin().await?.explain(schedule).await
    }

    /// Returns the job's id.
    pub async fn save_job(&self, job: &JobDraft) -> Result<String> {
        let id = self.admin().await?.save_job(job).await?;
        self.announce(Topic::Profile);
        self.audit(format!("Saved the job {id}")).await;
        Ok(id)
    }

    /// A run returns when it has ended.
    pub async fn act_on_job(&self, id: &str, action: JobAction) -> Result<()> {
        let (admin, runs) = (self.admin().await?, action == JobAction::Run);
        if runs {
            self.config().await?.working_dir()?;
            if !self.profile.running_jobs.lock().insert(id.to_owned()) {
                return Err(Error::conflict("That job is running already."));
            }
            self.announce(Topic::Profile);
        }
        self.audit(format!("Job {id}: {action:?}")).await;
        let result = admin.act_on_job(id, action).await;
        if runs {
            self.profile.running_jobs.lock().remove(id);
        }
        self.announce(Topic::Profile);
        result
    }

    pub async fn gateway(&self) -> Result<Gateway> {
        self.engine.admin().await?.gateway(self.name()).await
    }

    pub async fn set_gateway(&self, running: bool) -> Result<()> {
        let (_one_at_a_time, admin) = (
            self.exclusively("gateway".to_owned()).await,
            self.engine.admin().await?,
        );
        self.audit(if running {
            "Started the gateway"
        } else {
            "Stopped the gateway"
        })
        .await;
        let result = admin.set_gateway(self.name(), running).await;
        self.announce(Topic::Profile);
        result
    }
}
