//! The server functions that start, read and end a terminal. Its keys and its screen go by a socket.

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{ConversationId, ProfileName, RunningTerminal, TerminalSize};

use crate::api::Failure;
#[cfg(feature = "ssr")]
use crate::api::scope;

/// Starts the caller's terminal in a conversation, unless it is running already.
#[server(endpoint = "open_terminal", input = Json)]
pub async fn open_terminal(
    profile: ProfileName,
    id: ConversationId,
    size: Option<TerminalSize>,
) -> Result<RunningTerminal, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::terminal::open(&scope, &id, size.unwrap_or_default()).await?)
}

#[server(endpoint = "read_terminal", input = Json)]
pub async fn read_terminal(
    profile: ProfileName,
    id: ConversationId,
) -> Result<RunningTerminal, Failure> {
    Ok(stoa_engine::terminal::read(&scope(&profile).await?, &id).await?)
}

#[server(endpoint = "close_terminal", input = Json)]
pub async fn close_terminal(profile: ProfileName, id: ConversationId) -> Result<(), Failure> {
    Ok(stoa_engine::terminal::close(&scope(&profile).await?, &id).await?)
}
