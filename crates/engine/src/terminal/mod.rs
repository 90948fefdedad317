//! Terminals: a shell for each person in each conversation, which goes on with no page open.
//!
//! The screen is emulated here, and a page is sent the lines that have changed. So a flood of output
//! costs a page no more than a screen does, and a page that comes back has missed nothing.

mod errors;
mod html;
mod lifetime;
mod pty;
mod registry;
mod screen;
mod sentences;
mod shell;
mod viewer;

pub(crate) use registry::Terminals;
use stoa_hermes::WorkingDir;
use stoa_i18n::phrase;
use stoa_model::{ConversationId, Result, RunningTerminal, TerminalSize};
pub use viewer::Viewer;

use self::{pty::Terminal, registry::Key};
use crate::{
    Engine, conversation,
    profile::{LockKey, Profile},
    scope::{Manage, Scope},
    workspace,
};

/// Starts this person's terminal in a conversation, unless it is running already.
pub async fn open(
    scope: &Scope<Manage>,
    id: &ConversationId,
    size: TerminalSize,
) -> Result<RunningTerminal> {
    let key = key_of(scope, id).await?;
    let directory = local_directory(scope, &key.conversation).await?;
    let _opening = scope.lock(LockKey::Terminals).await;
    if let Some(terminal) = scope.memory.terminals.get(&key) {
        return Ok(terminal.describe().await);
    }
    let load = scope.engine.load();
    load.refuse_if_stopping()?;
    let permit = load.admit_terminal().map_err(errors::too_many_terminals)?;
    let config = scope.config().await?;
    let runtime = scope.engine.runtime().await?;
    let variables = runtime.environment_for_programs(&config);
    let start = move || Terminal::start(shell::command(variables), directory, size.clamped());
    let (terminal, shell) = crate::blocking(start).await?;
    scope.memory.terminals.insert(key.clone(), terminal.clone());
    let supervising = lifetime::supervise(scope.clone(), key, terminal.clone(), shell, permit);
    tokio::spawn(supervising);
    let opened = phrase!(
        "Opened a terminal in {directory}",
        directory = terminal.directory
    );
    scope.audit(opened).await;
    Ok(terminal.describe().await)
}

/// This person's terminal in a conversation, if it is running.
pub async fn read(scope: &Scope<Manage>, id: &ConversationId) -> Result<RunningTerminal> {
    let key = key_of(scope, id).await?;
    let terminal = scope.memory.terminals.find(&key)?;
    Ok(terminal.describe().await)
}

/// Joins this person's terminal, to see it and to type in it.
pub async fn view(scope: &Scope<Manage>, id: &ConversationId) -> Result<Viewer> {
    let key = key_of(scope, id).await?;
    Viewer::new(scope, scope.memory.terminals.find(&key)?)
}

/// Ends this person's terminal, with all that it has started.
pub async fn close(scope: &Scope<Manage>, id: &ConversationId) -> Result<()> {
    let key = key_of(scope, id).await?;
    let terminal = scope.memory.terminals.find(&key)?;
    terminal.end(sentences::terminal_closed()).await;
    Ok(())
}

/// Ends every terminal, as Stoa stops.
pub async fn close_all(engine: &Engine) {
    let profiles = engine.live_profiles();
    let ending = profiles.iter().map(|profile| {
        let reason = sentences::terminal_stoa_stopping();
        profile.memory.terminals.end_all(reason)
    });
    futures::future::join_all(ending).await;
}

async fn key_of(scope: &Scope<Manage>, id: &ConversationId) -> Result<Key> {
    let conversation = conversation::open(scope, id).await?;
    Ok(Key {
        conversation: conversation.id().clone(),
        person: scope.person().id,
    })
}

/// The conversation's directory, if the profile's commands run on this machine.
async fn local_directory(profile: &Profile, id: &ConversationId) -> Result<String> {
    let id = id.clone();
    let find = move |profile: &Profile| workspace::directory_of(profile, &id);
    match profile.blocking(find).await? {
        WorkingDir::Local(directory) => Ok(directory),
        WorkingDir::Remote(_) => Err(errors::terminal_not_local().in_profile(profile.name())),
    }
}
