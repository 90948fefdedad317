//! What can be asked of a conversation, and set on it, outside its turns.

use stoa_hermes::{
    Config, Logged,
    worker::{BranchPlan, Session},
};
use stoa_i18n::phrase;
use stoa_model::{
    ContextBreakdown, ConversationId, MessageId, Notice, Options, Result, Status, Topic,
};

use super::{Conversation, chosen_working_dir, client::Client, create::check_options};
use crate::{
    errors,
    live::Mail,
    machine::Operation,
    review,
    scope::{Chat, Level},
    uploads,
};

impl<L: Level> Conversation<L> {
    pub async fn status(&self) -> Result<Status> {
        self.client.blocking(status).await
    }
}

impl Conversation<Chat> {
    /// Sets the title, and returns it as Hermes stored it.
    pub async fn rename(&self, title: &str) -> Result<String> {
        if title.trim().is_empty() {
            return Err(errors::empty_title());
        }
        let worker = self.scope.worker().await?;
        worker
            .rename(self.client.summary().await?.lineage.tip(), title)
            .await?;
        self.client.refresh().await;
        Ok(self.client.summary().await?.title)
    }

    /// A new conversation that holds the history through `message`, or all that is finished of it.
    pub async fn branch(
        &self,
        message: Option<MessageId>,
        title: Option<&str>,
    ) -> Result<ConversationId> {
        let ceiling = self.client.handle.feed().floor.unwrap_or(i64::MAX);
        let plan = self
            .client
            .read(move |db, summary| db.branch_plan(&summary, message, ceiling))
            .await?;
        let id = self.scope.worker().await?.branch(&plan, title).await?;
        let branch = Self::known(&self.scope, id.clone());
        branch.store_options(self.options().await?).await?;
        let branch_id = id.clone();
        let copy = move |origin: &Client| copy_attachments(origin, &plan, &branch_id);
        self.client.blocking(copy).await?;
        self.scope.announce(Topic::Conversations);
        Ok(id)
    }

    /// Deletes it with its subagents. Its branches stay.
    pub async fn delete(&self) -> Result<()> {
        let client = &self.client;
        let delete = async {
            if client
                .handle
                .activity()
                .tasks
                .iter()
                .any(|task| task.running)
            {
                return Err(errors::task_running());
            }
            let _closed = client.handle.session.keep_closed().await;
            let worker = self.scope.worker().await?;
            let sessions = client.summary().await?.lineage.sessions();
            crate::usage::keep(&self.scope, sessions.clone()).await?;
            worker.delete(&sessions).await?;
            client.blocking(forget).await?;
            let entry = phrase!("Deleted the conversation {id}", id = self.id());
            self.scope.audit(entry).await;
            client.handle.post(Mail::Deleted);
            self.scope.announce(Topic::Profile);
            self.scope.announce(Topic::Conversations);
            Ok(())
        };
        client.exclusively(Operation::Delete, delete).await
    }

    /// What fills the model's context.
    pub async fn context(&self) -> Result<ContextBreakdown> {
        self.client.ready_session().await?.session.context().await
    }

    pub(crate) async fn options(&self) -> Result<Options> {
        match self.client.meta().await?.options {
            Some(options) => Ok(options),
            None => {
                self.client
                    .read(|db, summary| Ok(db.stats(&summary.lineage)?.options))
                    .await
            }
        }
    }

    /// Sets the model and the effort, which apply from the next turn.
    pub async fn set_options(&self, options: Options) -> Result<()> {
        check_options(&options)?;
        let before = self.options().await?;
        self.store_options(options.clone()).await?;
        if before.model == options.model {
            self.client.refresh().await;
            return Ok(());
        }
        let switched = match options.model {
            Some(choice) => sentences::switched_model(choice.model, choice.provider),
            None => sentences::switched_to_profile_model(),
        };
        self.client.add_note(Notice::Info, switched).await
    }

    pub(super) async fn store_options(&self, options: Options) -> Result<()> {
        self.client
            .blocking(move |this| this.profile.store().set_options(this.id(), &options))
            .await
    }

    /// Sets the working directory, and returns it with `~` and a relative path resolved.
    pub async fn set_cwd(&self, path: &str) -> Result<String> {
        let change = async {
            let directory = chosen_working_dir(&self.scope, &self.scope.config().await?, path)?;
            let worker = self.scope.worker().await?;
            worker
                .move_session(self.client.summary().await?.lineage.tip(), &directory)
                .await?;
            let path = directory.path().unwrap_or_default();
            self.client
                .add_note(Notice::Info, sentences::now_working_in(path))
                .await?;
            Ok(path.to_owned())
        };
        self.client.exclusively(Operation::Move, change).await
    }

    /// Clears its unread mark, and its finished work from the inbox.
    pub async fn mark_read(&self) -> Result<()> {
        self.client.blocking(mark_read).await?;
        // Hermes' own apps show a conversation as unread only once one of them has opened it.
        let summary = self.client.summary().await?;
        if summary
            .marks
            .read_at
            .is_some_and(|at| at < summary.lineage.updated_at)
        {
            let told = async { self.scope.admin().await?.set_read(self.id()).await };
            told.await
                .or_log("Hermes was not told that a conversation was read");
        }
        Ok(())
    }

    /// The session, for a slash command. That may run during a turn.
    pub(crate) async fn session(&self) -> Result<Session> {
        Ok(self.client.ready_session().await?.session)
    }
}

fn status(client: &Client) -> Result<Status> {
    let running = client.handle.feed().activity.running();
    let (stats, summary) =
        client.state(|db, summary| Ok((db.stats(&summary.lineage)?, summary)))?;
    // A broken config leaves out only what comes from it.
    let config = Config::read(client.profile.home()).ok();
    let profile_model = config.as_ref().and_then(Config::model);
    let profile_directory = config.and_then(|config| config.working_dir().ok());
    let profile_cwd = profile_directory.and_then(|directory| directory.path().map(str::to_owned));
    let options = client
        .profile
        .store()
        .meta(client.id())?
        .options
        .unwrap_or(stats.options);
    Ok(Status {
        id: client.id().clone(),
        source: summary.lineage.source.to_string(),
        created_at: summary.lineage.started_at,
        updated_at: summary.lineage.updated_at,
        sessions: summary.lineage.sessions(),
        title: summary.title,
        model: options
            .model
            .map(|choice| choice.model)
            .or(profile_model)
            .unwrap_or(stats.model),
        cwd: stats.cwd.or(profile_cwd).unwrap_or_default(),
        home: client.profile.home().path().display().to_string(),
        input_tokens: stats.input_tokens,
        output_tokens: stats.output_tokens,
        running,
    })
}

/// Gives each message of a new branch the attachments of the one that it is a copy of.
fn copy_attachments(origin: &Client, plan: &BranchPlan, branch: &ConversationId) -> Result<()> {
    let store = origin.profile.store();
    let mut attached = store.attachments(origin.id(), &(0..=i64::MAX))?;
    if attached.is_empty() {
        return Ok(());
    }
    let pairs = origin
        .profile
        .state(|db| db.copied_user_rows(plan, &db.summary(branch.as_str())?.lineage))?;
    let by_row: Vec<_> = pairs
        .into_iter()
        .filter_map(|(original, copy)| Some((copy, attached.remove(&original)?)))
        .collect();
    store.add_attachments(branch, &by_row)
}

/// Removes all that Stoa keeps of a conversation.
fn forget(client: &Client) -> Result<()> {
    let store = client.profile.store();
    for attachment in store.own_uploads(client.id())? {
        uploads::remove(&client.profile, &attachment);
    }
    store.forget(client.id())?;
    review::prune(&client.profile).or_log("a deleted conversation's snapshots stay for now");
    Ok(())
}

fn mark_read(client: &Client) -> Result<()> {
    let store = client.profile.store();
    let last_row = client.state(|_, summary| Ok(summary.lineage.last_row))?;
    let mut reports = store.reports()?;
    reports.retain(|(conversation, _)| conversation == client.id());
    for (_, report) in &reports {
        store.remove_report(report.id)?;
    }
    let was_unread = store.meta(client.id())?.read_up_to != last_row;
    if was_unread {
        store.mark_read(client.id(), last_row)?;
    }
    if !reports.is_empty() {
        client.profile.announce(Topic::Profile);
    }
    if was_unread || !reports.is_empty() {
        client.profile.announce(Topic::Conversations);
    }
    Ok(())
}

mod sentences {
    stoa_model::sentences! {
        switched_model(model, provider) = "Switched to {model} from {provider}.";
        switched_to_profile_model() = "Switched to the profile's model.";
        now_working_in(path) = "Working in {path}.";
    }
}
