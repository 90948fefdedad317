//! The server functions that start, read and end a terminal. Its keys and its screen go by a socket.

use stoa_model::{ConversationId, ProfileName, RunningTerminal, TerminalSize};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::api::{Failure, endpoint};

/// Starts the caller's terminal in a conversation, unless it is running already.
#[endpoint("open_terminal")]
pub async fn open_terminal(
    profile: ProfileName,
    id: ConversationId,
    size: Option<TerminalSize>,
) -> Result<RunningTerminal, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::terminal::open(&scope, &id, size.unwrap_or_default()).await?)
}

/// The terminal that runs for a conversation.
#[endpoint("read_terminal")]
pub async fn read_terminal(
    profile: ProfileName,
    id: ConversationId,
) -> Result<RunningTerminal, Failure> {
    Ok(stoa_engine::terminal::read(&scope(&profile).await?, &id).await?)
}

/// Ends a conversation's terminal.
#[endpoint("close_terminal")]
pub async fn close_terminal(profile: ProfileName, id: ConversationId) -> Result<(), Failure> {
    Ok(stoa_engine::terminal::close(&scope(&profile).await?, &id).await?)
}
