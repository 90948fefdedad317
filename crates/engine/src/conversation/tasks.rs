//! A conversation's subagents and background tasks.

use stoa_hermes::{state::Selection, worker::Session};
use stoa_model::{ConversationId, Notice, Result, Task, TaskDetails};

use super::{Conversation, check_text, client::Client};
use crate::{
    activity::one_line,
    caps, errors,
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

    /// The same, each with its time and its cost.
    pub async fn task_details(&self) -> Result<Vec<TaskDetails>> {
        let tasks = self.tasks().await?;
        let detailed = |this: &Client| {
            Ok(Vec::from_iter(
                tasks.into_iter().map(|task| this.details_of(task)),
            ))
        };
        self.client.blocking(detailed).await
    }
}

impl Client {
    /// The running task that this is the transcript of, and the conversation that it belongs to.
    pub fn as_running_task(&self) -> Option<(ConversationId, String)> {
        self.profile
            .memory
            .conversations
            .all()
            .iter()
            .find_map(|parent| {
                let feed = parent.feed();
                let is_this =
                    |task: &&Task| task.running && task.conversation.as_ref() == Some(self.id());
                let task = feed.activity.tasks.iter().find(is_this)?;
                Some((parent.id.clone(), task.id.clone()))
            })
    }

    /// Blocks.
    pub fn details_of(&self, task: Task) -> TaskDetails {
        let measure = |id: &str| {
            self.profile.state(|db| {
                let lineage = db.summary(id)?.lineage;
                let end = if task.running {
                    stoa_hermes::now()
                } else {
                    lineage.updated_at
                };
                Ok((end - lineage.started_at, db.spend(&lineage)?))
            })
        };
        // A task that has only just begun has no session yet.
        let measured = task
            .conversation
            .as_ref()
            .and_then(|id| measure(id.as_str()).ok());
        let (seconds, spend) = measured.unwrap_or_default();
        let open = self.handle.session.get().filter(|_| task.running);
        TaskDetails {
            steerable: open.is_some_and(|open| open.session.can_steer_task(&task.id)),
            task,
            seconds,
            spend,
        }
    }
}

impl Conversation<Chat> {
    /// Starts a background task, and returns its id.
    pub async fn start_task(&self, text: &str) -> Result<String> {
        check_text(text, &[])?;
        let load = self.scope.engine.load();
        load.refuse_if_stopping()?;
        self.scope.blocking(caps::refuse_at_day_cap).await?;
        let permit = load.admit_turn()?;
        let ready = self.client.ready_session().await?;
        let id = ready.session.start_background(text).await?;
        self.client.handle.post(Mail::Permit(permit));
        Ok(id)
    }

    pub async fn stop_task(&self, id: &str) -> Result<()> {
        self.session_of_task(id)?.stop_task(id).await
    }

    /// Gives a running task a message, which it reads after its next tool call.
    pub async fn steer_task(&self, id: &str, text: &str) -> Result<()> {
        check_text(text, &[])?;
        self.session_of_task(id)?.steer_task(id, text).await?;
        let tasks = self.client.handle.activity().tasks;
        let task = tasks.iter().find(|task| task.id == id);
        let goal = task.map(|task| one_line(&task.goal)).unwrap_or_default();
        self.add_note(Notice::Info, sentences::task_steered(goal, text))
            .await
    }

    fn session_of_task(&self, id: &str) -> Result<Session> {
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
        Ok(open.session)
    }
}

mod sentences {
    stoa_model::sentences! {
        task_steered(goal, text) = "To the task “{goal}”: {text}";
    }
}
