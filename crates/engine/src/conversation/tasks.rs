//! A conversation's subagents and background tasks.

use stoa_hermes::state::Selection;
use stoa_model::{Result, Task};

use super::{Conversation, check_text};
use crate::{
    errors,
    live::Mail,
    scope::{Chat, Level},
};

const LISTED_TASKS: usize = 200;

impl<L: Level> Conversation<L> {
    /// The live tasks, and then the stored ones.
    pub async fn tasks(&self) -> Result<Vec<Task>> {
        let stored = self.client.read(|db, summary| {
            db.list(
                &Selection::Subagents(summary.lineage.id()),
                None,
                LISTED_TASKS,
            )
        });
        let stored = stored.await?;
        let mut tasks = self.client.handle.activity().tasks;
        for (_, child) in stored.rows {
            let id = child.lineage.id();
            if tasks
                .iter()
                .all(|task| task.conversation.as_ref() != Some(&id))
            {
                tasks.push(Task {
                    id: id.to_string(),
                    goal: child.title,
                    conversation: Some(id),
                    running: false,
                    progress: String::new(),
                });
            }
        }
        Ok(tasks)
    }
}

impl Conversation<Chat> {
    /// Starts a background task, and returns its id.
    pub async fn start_task(&self, text: &str) -> Result<String> {
        check_text(text, &[])?;
        let load = self.scope.engine.load();
        load.refuse_if_stopping()?;
        let permit = load.admit_turn()?;
        let ready = self.client.ready_session().await?;
        let id = ready.session.start_background(text).await?;
        self.client.handle.post(Mail::Permit(permit));
        Ok(id)
    }

    pub async fn stop_task(&self, id: &str) -> Result<()> {
        let tasks = self.client.handle.activity().tasks;
        if !tasks.iter().any(|task| task.id == id && task.running) {
            return Err(errors::no_task());
        }
        let open = self
            .client
            .handle
            .session
            .get()
            .ok_or_else(errors::no_task)?;
        open.session.stop_task(id).await
    }
}
