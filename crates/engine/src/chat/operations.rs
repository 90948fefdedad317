//! What can be asked of a conversation, and set on it, outside its turns.

use std::path::Path;

use stoa_hermes::{Config, WorkingDir, state::Selection, worker::Session};
use stoa_model::{
    Access, Channel, ContextBreakdown, ConversationId, EFFORTS, Error, Event, MessageId, Notice,
    Options, Result, Status, Task, Topic,
};

use super::Conversation;
use crate::Scope;

const LISTED_TASKS: usize = 200;

impl Scope {
    /// An empty conversation, stored by Hermes.
    pub async fn create_conversation(
        &self,
        title: Option<&str>,
        cwd: Option<&str>,
        options: &Options,
        channel: Channel,
    ) -> Result<Conversation> {
        check_options(options)?;
        let config = self.config().await?;
        let own = cwd
            .filter(|cwd| !cwd.trim().is_empty())
            .map(|cwd| self.chosen_working_dir(&config, cwd))
            .transpose()?;
        let worker = self.worker().await?;
        let conversation = self.known_conversation(worker.create(title, channel).await?);
        if let Some(own) = &own {
            worker.move_session(conversation.id().as_str(), own).await?;
        }
        if *options != Options::default() {
            conversation.store_options(options.clone()).await?;
        }
        self.announce(Topic::Conversations);
        Ok(conversation)
    }

    /// Hermes reads files from a conversation's directory into the prompt, so only a manager may leave the profile's.
    pub(crate) fn chosen_working_dir(&self, config: &Config, path: &str) -> Result<WorkingDir> {
        let chosen = config.working_dir_at(path.trim());
        let inside = |own: &str, chosen: &str| {
            Path::new(chosen)
                .canonicalize()
                .ok()
                .zip(Path::new(own).canonicalize().ok())
                .is_some_and(|(chosen, own)| chosen.starts_with(own))
        };
        match (self.require(Access::Manage), config.working_dir(), &chosen) {
            (Ok(()), ..) => chosen,
            (_, Ok(WorkingDir::Local(own)), Ok(WorkingDir::Local(path))) if inside(&own, path) => {
                chosen
            }
            _ => Err(Error::forbidden(
                "Choose a folder that is inside this profile's workspace. Any other needs the right to manage.",
            )),
        }
    }
}

fn check_options(options: &Options) -> Result<()> {
    if options
        .effort
        .as_deref()
        .is_some_and(|effort| !EFFORTS.contains(&effort))
    {
        return Err(Error::invalid(format!(
            "The reasoning effort is one of: {}.",
            EFFORTS.join(", ")
        )));
    }
    if options
        .model
        .as_ref()
        .is_some_and(|choice| choice.provider.trim().is_empty() || choice.model.trim().is_empty())
    {
        return Err(Error::invalid("Name both the provider and the model."));
    }
    Ok(())
}

impl Conversation {
    /// Returns the title as Hermes stored it.
    pub async fn rename(&self, title: &str) -> Result<String> {
        if title.trim().is_empty() {
            return Err(Error::invalid("A title cannot be empty."));
        }
        self.scope
            .worker()
            .await?
            .rename(self.summary().await?.lineage.tip(), title)
            .await?;
        self.publish().await;
        Ok(self.summary().await?.title)
    }

    /// A new conversation that holds the history through `message`, or all that is finished of it.
    pub async fn branch(
        &self,
        message: Option<MessageId>,
        title: Option<&str>,
    ) -> Result<ConversationId> {
        let ceiling = self.feed().floor().unwrap_or(i64::MAX);
        let plan = self
            .read(move |db, summary| db.branch_plan(&summary, message, ceiling))
            .await?;
        let branch = self
            .scope
            .known_conversation(self.scope.worker().await?.branch(&plan, title).await?);
        branch.store_options(self.options().await?).await?;
        self.scope.announce(Topic::Conversations);
        Ok(branch.id().clone())
    }

    /// Its branches stay, and its subagents go with it.
    pub async fn delete(&self) -> Result<()> {
        let _hold = self.hold()?;
        if self.feed().has_running_tasks() {
            return Err(Error::conflict(
                "A task of this conversation is still running. Stop it first.",
            ));
        }
        self.close_session().await;
        self.scope
            .worker()
            .await?
            .delete(&self.summary().await?.lineage.sessions())
            .await?;
        self.blocking(|this| {
            let attachments = this.scope.store().attachments(this.id(), &(0..=i64::MAX))?;
            attachments
                .values()
                .flatten()
                .for_each(|attachment| this.scope.remove_upload(attachment));
            this.scope.store().forget(this.id())
        })
        .await?;
        self.scope
            .audit(format!("Deleted the conversation {}", self.id()))
            .await;
        self.feed().publish(Event::Deleted);
        self.announce_waiting();
        Ok(())
    }

    pub async fn status(&self) -> Result<Status> {
        let running = self.feed().activity.running();
        self.blocking(move |this| {
            let (facts, summary) =
                this.state(|db, summary| Ok((db.stats(&summary.lineage)?, summary)))?;
            let config = Config::read(this.scope.home()).ok();
            let profile_cwd = config
                .as_ref()
                .and_then(|config| Some(config.working_dir().ok()?.path()?.to_owned()));
            let options = this
                .scope
                .store()
                .meta(this.id())?
                .options
                .unwrap_or(facts.options);
            Ok(Status {
                id: this.id().clone(),
                source: summary.lineage.source.to_string(),
                created_at: summary.lineage.started_at,
                updated_at: summary.lineage.updated_at,
                sessions: summary.lineage.sessions(),
                title: summary.title,
                model: options
                    .model
                    .map(|choice| choice.model)
                    .or_else(|| config?.model())
                    .unwrap_or(facts.model),
                cwd: facts.cwd.or(profile_cwd).unwrap_or_default(),
                home: this.scope.home().path().display().to_string(),
                input_tokens: facts.input_tokens,
                output_tokens: facts.output_tokens,
                running,
            })
        })
        .await
    }

    pub async fn context(&self) -> Result<ContextBreakdown> {
        self.ready().await?.session.context().await
    }

    pub(crate) async fn options(&self) -> Result<Options> {
        self.blocking(|this| match this.scope.store().meta(this.id())?.options {
            Some(options) => Ok(options),
            None => this.state(|db, summary| Ok(db.stats(&summary.lineage)?.options)),
        })
        .await
    }

    /// They apply from the next turn.
    pub async fn set_options(&self, options: Options) -> Result<()> {
        check_options(&options)?;
        let before = self.options().await?;
        self.store_options(options.clone()).await?;
        if before.model == options.model {
            self.publish().await;
            return Ok(());
        }
        let text = match options.model {
            Some(choice) => format!("Switched to {} from {}.", choice.model, choice.provider),
            None => "Switched to the profile's model.".to_owned(),
        };
        self.add_note(Notice::Info, text).await.map(drop)
    }

    async fn store_options(&self, options: Options) -> Result<()> {
        self.blocking(move |this| this.scope.store().set_options(this.id(), &options))
            .await
    }

    /// Returns the directory, with `~` and a relative path resolved.
    pub async fn set_cwd(&self, path: &str) -> Result<String> {
        let _hold = self.hold()?;
        let working_dir = self
            .scope
            .chosen_working_dir(&self.scope.config().await?, path)?;
        let path = working_dir.path().unwrap_or_default().to_owned();
        self.scope
            .worker()
            .await?
            .move_session(self.summary().await?.lineage.tip(), &working_dir)
            .await?;
        self.add_note(Notice::Info, format!("Working in {path}."))
            .await?;
        Ok(path)
    }

    /// Returns the task's id.
    pub async fn start_task(&self, text: &str) -> Result<String> {
        crate::submit::check_text(text, &[])?;
        let _seat = self.scope.engine.admit_turn(None)?;
        self.ready().await?.session.start_background(text).await
    }

    pub async fn stop_task(&self, task: &str) -> Result<()> {
        let session = Some(self.feed()).filter(|feed| {
            feed.activity
                .tasks
                .iter()
                .any(|own| own.id == task && own.running)
        });
        let session = session.and_then(|feed| feed.session.clone());
        session
            .ok_or_else(|| Error::not_found("This conversation has no such task running."))?
            .stop_task(task)
            .await
    }

    /// Its subagents and background tasks: the live ones, and then the stored ones.
    pub async fn tasks(&self) -> Result<Vec<Task>> {
        let stored = self
            .read(|db, summary| {
                db.list(
                    &Selection::Subagents(summary.lineage.id()),
                    None,
                    LISTED_TASKS,
                )
            })
            .await?;
        let mut tasks = self.feed().activity.tasks.clone();
        for (_, child) in stored.rows {
            let conversation = Some(child.lineage.id());
            if tasks.iter().all(|task| task.conversation != conversation) {
                tasks.push(Task {
                    id: child.lineage.id().to_string(),
                    goal: child.title,
                    conversation,
                    running: false,
                    progress: String::new(),
                });
            }
        }
        Ok(tasks)
    }

    /// Clears its unread mark, and its finished work from the inbox.
    pub async fn mark_read(&self) -> Result<()> {
        let changed = self.blocking(|this| {
            let (store, last_row) = (
                this.scope.store(),
                this.state(|_, summary| Ok(summary.lineage.last_row))?,
            );
            let reports: Vec<_> = store
                .reports()?
                .into_iter()
                .filter(|(id, _)| id == this.id())
                .collect();
            reports
                .iter()
                .try_for_each(|(_, report)| store.remove_report(report.id))?;
            let unread = store.meta(this.id())?.read_up_to != last_row;
            store.mark_read(this.id(), last_row)?;
            Ok((unread, !reports.is_empty()))
        });
        match changed.await? {
            (_, true) => self.announce_waiting(),
            (true, _) => self.scope.announce(Topic::Conversations),
            _ => {}
        }
        // Hermes' own apps show a conversation as unread only once it has been opened in one of them.
        let summary = self.summary().await?;
        if summary
            .marks
            .read_at
            .is_some_and(|at| at < summary.lineage.updated_at)
            && let Err(error) = async { self.scope.admin().await?.set_read(self.id()).await }.await
        {
            tracing::warn!(profile = %self.scope.name(), "Hermes was not told that a conversation was read: {error}");
        }
        Ok(())
    }

    /// For a slash command, which may run during a turn.
    pub(crate) async fn session(&self) -> Result<Session> {
        Ok(self.ready().await?.session)
    }
}
