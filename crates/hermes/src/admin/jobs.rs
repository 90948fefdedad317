//! Scheduled jobs.

use std::collections::BTreeMap;

use serde_json::json;
use stoa_model::{JobAction, JobChoices, JobDraft, Result, ScheduledJob, Timing};

use super::Admin;
use crate::helper::HelperKind;

impl Admin<'_> {
    pub async fn jobs(&self) -> Result<Vec<ScheduledJob>> {
        let files = ["cron/jobs.json", "config.yaml", ".env"];
        self.read("jobs.list_all", json!({}), &files).await
    }

    /// Says in words when a schedule would run.
    pub async fn explain(&self, schedule: &str) -> Result<Timing> {
        self.call("jobs.explain", json!({"schedule": schedule}))
            .await
    }

    /// Creates or updates a job, and returns its id.
    pub async fn save_job(&self, job: &JobDraft) -> Result<String> {
        self.call("jobs.save", json!(job)).await
    }

    pub async fn job_choices(&self) -> Result<JobChoices> {
        self.call("job_options.choices", json!({})).await
    }

    /// The job that a blueprint gives with these values. Nothing is saved.
    pub async fn fill_blueprint(
        &self,
        key: &str,
        values: &BTreeMap<String, String>,
    ) -> Result<JobDraft> {
        let request = json!({"key": key, "values": values});
        self.call("job_options.fill_blueprint", request).await
    }

    /// Pauses, resumes, deletes or runs a job. A run returns when it has ended.
    pub async fn act_on_job(&self, id: &str, action: JobAction) -> Result<()> {
        let request = json!({"id": id, "action": action});
        if action == JobAction::Run {
            return self.call_as(HelperKind::Job, "jobs.run", request).await;
        }
        self.call("jobs.act", request).await
    }
}
