//! The task that watches over one terminal, and ends it when its time has come.

use std::{sync::Arc, time::Duration};

use stoa_i18n::phrase;
use stoa_model::{Error, ErrorCode, Sentence, Topic};
use tokio::{
    sync::OwnedSemaphorePermit,
    time::{sleep, timeout},
};

use super::{
    errors, local_directory,
    pty::{Terminal, reason_in},
    registry::Key,
    sentences,
    shell::Shell,
};
use crate::scope::{Manage, Scope};

/// The time between two looks for what nothing announces, such as a sign-in that has run out.
const CHECK_INTERVAL: Duration = Duration::from_secs(20);
/// The time between two looks at whether a command has ended.
const COMMAND_POLL: Duration = Duration::from_millis(300);
/// How long a shell may wait at its prompt with no page showing it.
const IDLE_LIFETIME: Duration = Duration::from_secs(3600);
/// The same, while it runs a program.
const BUSY_LIFETIME: Duration = Duration::from_secs(24 * 3600);

/// Runs for as long as the terminal does. `scope` is that of whoever opened it.
pub async fn supervise(
    scope: Scope<Manage>,
    key: Key,
    terminal: Arc<Terminal>,
    mut shell: Shell,
    permit: OwnedSemaphorePermit,
) {
    let reason = tokio::select! {
        reason = reason_in(&terminal.ending) => reason,
        reason = shell.exit() => reason,
        reason = until_unwanted(&scope, &key, &terminal) => reason,
        never = announce_commands(&scope, &terminal) => never,
    };
    terminal.ask_to_end(reason.clone());
    shell.end().await;
    let directory = &terminal.directory;
    let closed = phrase!(
        "Closed a terminal in {directory}. {reason}",
        directory,
        reason = reason.text
    );
    scope.audit(closed).await;
    scope.memory.terminals.remove(&key);
    drop(permit);
    terminal.ended.send_replace(Some(reason));
}

/// Has open pages read the files and the branch again after each command. It never returns.
async fn announce_commands(scope: &Scope<Manage>, terminal: &Terminal) -> Sentence {
    loop {
        terminal.entered.notified().await;
        sleep(COMMAND_POLL).await;
        while terminal.is_running_a_program() {
            sleep(COMMAND_POLL).await;
        }
        scope.announce(Topic::Files);
    }
}

async fn until_unwanted(scope: &Scope<Manage>, key: &Key, terminal: &Terminal) -> Sentence {
    let mut access_changes = scope.engine.0.accounts.changed.subscribe();
    loop {
        if let Some(reason) = reason_to_end(scope, key, terminal).await {
            return reason;
        }
        // Either way, it is time to look again.
        timeout(CHECK_INTERVAL, access_changes.changed()).await.ok();
    }
}

/// A passing failure, such as a config that is half edited, is no reason.
async fn reason_to_end(scope: &Scope<Manage>, key: &Key, terminal: &Terminal) -> Option<Sentence> {
    if scope.memory.supervisor.is_retired() {
        return Some(sentences::terminal_profile_retired());
    }
    let access = scope.check_again::<Manage>().await;
    if access.is_err_and(|error| is_refusal(&error)) {
        return Some(sentences::terminal_access_lost());
    }
    if let Err(error) = local_directory(scope, &key.conversation).await {
        if error.code == ErrorCode::NotFound {
            return Some(sentences::terminal_conversation_deleted());
        }
        if error.reason == errors::terminal_not_local().reason {
            return Some(error.into());
        }
    }
    let lifetime = if terminal.is_running_a_program() {
        BUSY_LIFETIME
    } else {
        IDLE_LIFETIME
    };
    (terminal.unviewed_for() > lifetime).then(sentences::terminal_idle)
}

fn is_refusal(error: &Error) -> bool {
    matches!(
        error.code,
        ErrorCode::Unauthorized | ErrorCode::Forbidden | ErrorCode::NotFound
    )
}
