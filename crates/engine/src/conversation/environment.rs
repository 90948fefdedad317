//! What the composer says of where a message will run.

use stoa_hermes::{Config, WorkingDir};
use stoa_model::{ApprovalMode, Environment, Result};

use super::{Conversation, client::Client};
use crate::{
    blocking,
    profile::Profile,
    projects,
    scope::{Chat, Scope},
    workspace,
};

/// The environment of a chat that has not begun, in `cwd` or else in the profile's directory.
pub async fn new_environment(scope: &Scope<Chat>, cwd: Option<String>) -> Result<Environment> {
    let grant = scope.grant().clone();
    let recent = blocking(move || projects::recent_directories(&grant)).await?;
    Ok(Environment {
        recent,
        ..environment_at(scope, cwd).await?
    })
}

impl Conversation<Chat> {
    pub async fn environment(&self) -> Result<Environment> {
        let read = |client: &Client| client.state(|db, summary| db.stats(&summary.lineage));
        let stats = self.client.blocking(read).await?;
        let mut environment = environment_at(&self.scope, stats.cwd).await?;
        if stats.yolo || self.worker_has_yolo().await {
            environment.approvals = ApprovalMode::Off;
        }
        Ok(environment)
    }

    /// Switches `/yolo`, and returns whether it is now on.
    pub(crate) async fn toggle_yolo(&self) -> Result<bool> {
        let is_on = self.session().await?.toggle_yolo().await?;
        let memory = &self.scope.memory;
        let worker = memory.supervisor.worker_pid().await;
        match worker.filter(|_| is_on) {
            Some(worker) => memory.yolo.lock().insert(self.id().clone(), worker),
            None => memory.yolo.lock().remove(self.id()),
        };
        Ok(is_on)
    }

    async fn worker_has_yolo(&self) -> bool {
        let memory = &self.scope.memory;
        let switched_on_in = memory.yolo.lock().get(self.id()).copied();
        switched_on_in.is_some() && switched_on_in == memory.supervisor.worker_pid().await
    }
}

async fn environment_at(scope: &Scope<Chat>, cwd: Option<String>) -> Result<Environment> {
    let find = move |profile: &Profile| {
        let config = Config::read(profile.home())?;
        // A directory that is not there is reported when a message is sent.
        let directory = match &cwd {
            Some(cwd) => config.working_dir_at(cwd).ok(),
            None => config.working_dir().ok(),
        };
        let directory = directory.unwrap_or(WorkingDir::Remote(cwd));
        Ok((directory, config.approval_mode()))
    };
    let (directory, approvals) = scope.blocking(find).await?;
    let branch = match &directory {
        WorkingDir::Local(path) => workspace::branch_at(scope, path.clone()).await,
        WorkingDir::Remote(_) => None,
    };
    Ok(Environment {
        cwd: directory.path().unwrap_or_default().to_owned(),
        branch,
        approvals,
        recent: Vec::new(),
    })
}
