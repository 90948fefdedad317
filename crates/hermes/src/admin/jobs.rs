//! Scheduled jobs.

use serde_json::json;
use stoa_model::{JobAction, JobDraft, Result, ScheduledJob, Timing};

use super::Admin;

impl Admin<'_> {
    pub async fn jobs(&self) -> Result<Vec<ScheduledJob>> {
        self.ask("jobs.list_all", json!({})).await
    }

    pub async fn explain(&self, schedule: &str) -> Result<Timing> {
        self.ask("jobs.explain", json!({"schedule": schedule}))
            .await
    }

    /// Returns the job's id.
    pub async fn save_job(&self, job: &JobDraft) -> Result<String> {
        self.ask("jobs.save", json!(job)).await
    }

    /// A run returns when it has ended.
    pub async fn act_on_job(&self, id: &str, action: JobAction) -> Result<()> {
        self.ask(
            if action == JobAction::Run {
                "jobs.run"
            } else {
                "jobs.act"
            },
            json!({"id": id, "action": action}),
        )
        .await
    }
}
