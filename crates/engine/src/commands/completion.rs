//! Completes the last word in the composer: a command, a subcommand or an `@` path.

use std::{cmp::Reverse, path::Path};

use stoa_hermes::{
    Config, WorkingDir,
    worker::{CommandCatalog, CommandInfo},
};
use stoa_model::{Completion, ConversationId, Result};

use super::{built_in, skills::HUB_SUBCOMMANDS};
use crate::{
    conversation,
    profile::Profile,
    scope::{Chat, Manage, Scope},
    workspace,
};

/// The subcommands of `/skills` and `/memory` that are about staged writes.
const WRITE_SUBCOMMANDS: [&str; 5] = ["pending", "diff", "approve", "reject", "approval"];

/// What the last word of `text` could become. `text` is all that stands before the caret. `cwd`
/// is the directory of a chat that has not begun.
pub async fn complete(
    scope: &Scope<Chat>,
    conversation: Option<&ConversationId>,
    cwd: Option<&str>,
    text: &str,
) -> Result<Vec<Completion>> {
    let word = Completion::last_word(text);
    if word.starts_with('@') {
        return complete_path(scope, conversation, cwd, &unquoted(word)).await;
    }
    let Some(line) = text.strip_prefix('/') else {
        return Ok(Vec::new());
    };
    let catalog = scope.worker().await?.command_catalog().await?;
    let typed = word.trim_start_matches('/').to_lowercase();
    let before_word = &line[..line.len().saturating_sub(word.len())];
    let earlier_words: Vec<_> = before_word.split_whitespace().collect();
    match earlier_words[..] {
        [] => complete_command(scope, &catalog, &typed).await,
        [name] => Ok(complete_subcommand(&catalog, name, &typed)),
        _ => Ok(Vec::new()),
    }
}

/// Every command that begins so, those that the profile has run most often first.
async fn complete_command(
    scope: &Scope<Chat>,
    catalog: &CommandCatalog,
    typed: &str,
) -> Result<Vec<Completion>> {
    let uses = scope
        .blocking(|profile| profile.store().command_uses())
        .await?;
    let mut commands = built_in::offered(scope.name(), catalog);
    commands.retain(|command| command.name.to_lowercase().starts_with(typed));
    commands.sort_by_key(|command| {
        let name = command.name.to_lowercase();
        (name != typed, Reverse(uses.get(&name).copied()))
    });
    let completion = |command: CommandInfo| Completion {
        text: format!("/{}", command.name),
        hint: command.description,
    };
    Ok(commands.into_iter().map(completion).collect())
}

fn complete_subcommand(catalog: &CommandCatalog, name: &str, typed: &str) -> Vec<Completion> {
    let Some(command) = catalog.find(name) else {
        return Vec::new();
    };
    let for_writes = WRITE_SUBCOMMANDS.map(String::from).to_vec();
    let mut subcommands = match command.name.as_str() {
        "skills" => [for_writes, HUB_SUBCOMMANDS.map(String::from).to_vec()].concat(),
        "memory" => for_writes,
        name if built_in::is_terminal_only(name) => Vec::new(),
        _ => command.subcommands.clone(),
    };
    subcommands.sort();
    subcommands.dedup();
    subcommands
        .into_iter()
        .filter(|subcommand| subcommand.starts_with(typed))
        .map(|text| Completion {
            text,
            hint: String::new(),
        })
        .collect()
}

async fn complete_path(
    scope: &Scope<Chat>,
    id: Option<&ConversationId>,
    cwd: Option<&str>,
    word: &str,
) -> Result<Vec<Completion>> {
    workspace::require_shown(scope).await?;
    let config = scope.config().await?;
    let working_dir = match (id.cloned(), cwd) {
        (Some(id), _) => {
            let find = move |profile: &Profile| workspace::directory_of(profile, &id);
            scope.blocking(find).await?
        }
        (None, Some(cwd)) => conversation::chosen_working_dir(scope, &config, cwd)?,
        (None, None) => config.working_dir()?,
    };
    // Hermes would list any folder of this machine.
    let may_manage = scope.require::<Manage>().is_ok();
    if !may_manage && !stays_in_workspace(scope, &config, &working_dir, typed_path(word)) {
        return Ok(Vec::new());
    }
    scope
        .worker()
        .await?
        .complete_path(word, &working_dir)
        .await
}

/// A reference without the quotes around its path.
fn unquoted(word: &str) -> String {
    let first = typed_path(word).chars().next();
    match first.filter(|first| Completion::QUOTES.contains(first)) {
        Some(quote) => word.replacen(quote, "", 2),
        None => word.to_owned(),
    }
}

/// The path in `@path` or `@kind:path`.
fn typed_path(word: &str) -> &str {
    let reference = &word[1..];
    match reference.split_once(':') {
        Some((_, path)) => path.trim(),
        None => reference.trim(),
    }
}

/// Whether the folder that would be listed for this path is inside the profile's workspace.
fn stays_in_workspace(
    scope: &Scope<Chat>,
    config: &Config,
    working_dir: &WorkingDir,
    path: &str,
) -> bool {
    if path.contains(['~', '\\']) || path.contains("..") {
        return false;
    }
    let folder_end = path.rfind('/').map_or(0, |slash| slash + 1);
    let base = Path::new(working_dir.path().unwrap_or_default());
    let folder = base.join(&path[..folder_end]);
    conversation::chosen_working_dir(scope, config, &folder.to_string_lossy()).is_ok()
}
