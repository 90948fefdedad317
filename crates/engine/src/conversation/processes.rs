//! The commands that a conversation's agent has left running in the background.

use std::sync::Arc;

use stoa_hermes::worker::Worker;
use stoa_model::{BackgroundProcess, Result};

use super::Conversation;
use crate::scope::{Chat, Level};

impl<L: Level> Conversation<L> {
    /// Its processes, oldest first. Only a worker has any, so none is started to ask.
    pub async fn processes(&self) -> Result<Vec<BackgroundProcess>> {
        let Some(worker) = self.running_worker().await else {
            return Ok(Vec::new());
        };
        worker.processes(self.process_owners().await?).await
    }

    async fn running_worker(&self) -> Option<Arc<Worker>> {
        self.client.profile.memory.supervisor.running().await
    }

    /// The sessions whose processes are this conversation's: its own, and those of its tasks.
    async fn process_owners(&self) -> Result<Vec<String>> {
        let mut owners = self.client.summary().await?.lineage.sessions();
        for task in self.tasks().await? {
            owners.extend(task.conversation.map(|id| id.to_string()));
        }
        Ok(owners)
    }
}

impl Conversation<Chat> {
    /// Ends one of its processes, with all that this has started. One that has ended is left as it is.
    pub async fn stop_process(&self, process: &str) -> Result<()> {
        let worker = self.running_worker().await;
        let worker = worker.ok_or_else(errors::no_process)?;
        let owners = self.process_owners().await?;
        if !worker.stop_process(owners, process).await? {
            return Err(errors::no_process());
        }
        Ok(())
    }
}

mod errors {
    stoa_model::errors! {
        NotFound no_process() = "This conversation has no such background process.";
    }
}
