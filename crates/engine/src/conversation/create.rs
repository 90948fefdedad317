//! Creates a conversation, and checks what may be chosen for one.

use stoa_hermes::{Config, WorkingDir, worker::Spare};
use stoa_model::{Channel, EFFORTS, Notice, Options, Result, Submission, Topic};

use super::Conversation;
use crate::{
    errors,
    git::Worktree,
    projects,
    scope::{Chat, Manage, Scope},
    supervisor::Lease,
};

/// An empty conversation, stored by Hermes.
pub async fn create(
    scope: &Scope<Chat>,
    title: Option<&str>,
    cwd: Option<&str>,
    options: &Options,
    channel: Channel,
) -> Result<Conversation<Chat>> {
    check_options(options)?;
    let own_directory = own_directory(scope, &scope.config().await?, cwd)?;
    create_at(scope, title, own_directory.as_ref(), options, channel).await
}

impl Conversation<Chat> {
    /// An empty conversation, as its first submission asks for it.
    pub async fn begin(scope: &Scope<Chat>, first: &Submission) -> Result<Self> {
        if first.worktree {
            return Self::create_in_worktree(scope, first).await;
        }
        let title = first.title.as_deref();
        let cwd = first.cwd.as_deref();
        create(scope, title, cwd, &first.options, first.channel).await
    }

    /// An empty conversation in a new git worktree of the repository that `cwd` is in. The worktree
    /// is named after the title, or else after the first message.
    async fn create_in_worktree(scope: &Scope<Chat>, first: &Submission) -> Result<Self> {
        check_options(&first.options)?;
        let config = scope.config().await?;
        let from = match own_directory(scope, &config, first.cwd.as_deref())? {
            Some(own) => own,
            None => config.working_dir()?,
        };
        // With a worker at hand, little can still fail once the worktree is there.
        let _worker = scope.worker().await?;
        let title = first.title.as_deref();
        let worktree = Worktree::create(scope, from, title.unwrap_or(&first.text)).await?;
        let directory = Some(&worktree.directory);
        let created = create_at(scope, title, directory, &first.options, first.channel).await;
        let Ok(conversation) = created else {
            worktree.abandon(scope).await;
            return created;
        };
        let place = sentences::working_in_worktree(&worktree.path, &worktree.branch);
        conversation.add_note(Notice::Info, place).await?;
        Ok(conversation)
    }
}

async fn create_at(
    scope: &Scope<Chat>,
    title: Option<&str>,
    own_directory: Option<&WorkingDir>,
    options: &Options,
    channel: Channel,
) -> Result<Conversation<Chat>> {
    let worker = scope.worker().await?;
    // A title and a model are among what an agent is built with.
    let is_plain = channel == Channel::Web && options.model.is_none() && title.is_none();
    let spare = match own_directory {
        _ if !is_plain => None,
        Some(own) => worker.held.spare.take(own),
        None => {
            let profiles_own = scope.config().await.and_then(|config| config.working_dir());
            profiles_own.ok().and_then(|at| worker.held.spare.take(&at))
        }
    };
    let conversation = match spare {
        Some(spare) => adopt(scope, &worker, spare).await?,
        None => Conversation::known(scope, worker.create(title, channel).await?),
    };
    if let Some(directory) = own_directory {
        worker
            .move_session(conversation.id().as_str(), directory)
            .await?;
    }
    if *options != Options::default() {
        conversation.store_options(options.clone()).await?;
    }
    scope.announce(Topic::Conversations);
    Ok(conversation)
}

/// Stores a spare, and makes it the open session of the conversation that it becomes.
async fn adopt(scope: &Scope<Chat>, worker: &Lease, spare: Spare) -> Result<Conversation<Chat>> {
    match spare.store().await {
        Ok(id) => {
            let conversation = Conversation::known(scope, id);
            conversation.client.adopt(spare, worker).await;
            Ok(conversation)
        }
        Err(error) => {
            spare.session.close().await;
            Err(error)
        }
    }
}

fn own_directory(
    scope: &Scope<Chat>,
    config: &Config,
    cwd: Option<&str>,
) -> Result<Option<WorkingDir>> {
    match cwd {
        Some(cwd) if !cwd.trim().is_empty() => chosen_working_dir(scope, config, cwd).map(Some),
        _ => Ok(None),
    }
}

/// A directory that this person may work in. Hermes reads files from it into the prompt, so only a
/// manager may leave the profile's own.
pub(crate) fn chosen_working_dir(
    scope: &Scope<Chat>,
    config: &Config,
    path: &str,
) -> Result<WorkingDir> {
    let chosen = config.working_dir_at(path.trim());
    if scope.require::<Manage>().is_ok() {
        return chosen;
    }
    if let Ok(directory) = &chosen
        && projects::is_in_workspace(config, directory)
    {
        return chosen;
    }
    Err(errors::folder_outside_workspace())
}

pub(super) fn check_options(options: &Options) -> Result<()> {
    if let Some(effort) = &options.effort
        && !EFFORTS.contains(&effort.as_str())
    {
        return Err(errors::unknown_effort(EFFORTS.join(", ")));
    }
    if let Some(choice) = &options.model
        && (choice.provider.trim().is_empty() || choice.model.trim().is_empty())
    {
        return Err(errors::incomplete_model());
    }
    Ok(())
}

mod sentences {
    stoa_model::sentences! {
        working_in_worktree(path, branch) = "Working in the worktree {path}, on the new branch \
            {branch}. Both stay when this conversation is deleted.";
    }
}

/// Where a path that was chosen for a new conversation leads. A blank one stays blank.
pub async fn check_directory(scope: &Scope<Chat>, path: &str) -> Result<String> {
    if path.trim().is_empty() {
        return Ok(String::new());
    }
    let directory = chosen_working_dir(scope, &scope.config().await?, path)?;
    Ok(directory.path().unwrap_or_default().to_owned())
}
