//! Creates a conversation, and checks what may be chosen for one.

use std::path::Path;

use stoa_hermes::{Config, WorkingDir};
use stoa_model::{Channel, EFFORTS, Options, Result, Topic};

use super::Conversation;
use crate::{
    errors,
    scope::{Chat, Manage, Scope},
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
    let config = scope.config().await?;
    let own_directory = match cwd {
        Some(cwd) if !cwd.trim().is_empty() => Some(chosen_working_dir(scope, &config, cwd)?),
        _ => None,
    };
    let worker = scope.worker().await?;
    let conversation = Conversation::known(scope, worker.create(title, channel).await?);
    if let Some(directory) = &own_directory {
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
    if let Ok(WorkingDir::Local(own)) = config.working_dir()
        && let Ok(WorkingDir::Local(path)) = &chosen
        && let Ok(own) = Path::new(&own).canonicalize()
        && Path::new(path)
            .canonicalize()
            .is_ok_and(|path| path.starts_with(own))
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
