//! The server functions of git. A path is relative to the conversation's directory.

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{Committed, ConversationId, Patch, ProfileName, Uncommitted};

use crate::api::Failure;
#[cfg(feature = "ssr")]
use crate::api::scope;

/// Null outside a repository.
#[server(endpoint = "read_uncommitted", input = Json)]
pub async fn read_uncommitted(
    profile: ProfileName,
    id: ConversationId,
) -> Result<Option<Uncommitted>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::git::uncommitted(&scope, id).await?)
}

#[server(endpoint = "read_uncommitted_patch", input = Json)]
pub async fn read_uncommitted_patch(
    profile: ProfileName,
    id: ConversationId,
    path: String,
    #[server(default)] staged: bool,
) -> Result<Patch, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::git::patch(&scope, id, path, staged).await?)
}

/// With no `paths`, all of the directory's changes.
#[server(endpoint = "stage_files", input = Json)]
pub async fn stage_files(
    profile: ProfileName,
    id: ConversationId,
    paths: Option<Vec<String>>,
) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::git::stage(&scope, id, paths).await?)
}

/// With no `paths`, all that is staged in the directory.
#[server(endpoint = "unstage_files", input = Json)]
pub async fn unstage_files(
    profile: ProfileName,
    id: ConversationId,
    paths: Option<Vec<String>>,
) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::git::unstage(&scope, id, paths).await?)
}

/// `version` is that of the unstaged file in `read_uncommitted`.
#[server(endpoint = "discard_file", input = Json)]
pub async fn discard_file(
    profile: ProfileName,
    id: ConversationId,
    path: String,
    version: String,
) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::git::discard(&scope, id, path, version).await?)
}

/// `version` is that of the whole answer of `read_uncommitted`.
#[server(endpoint = "commit_changes", input = Json)]
pub async fn commit_changes(
    profile: ProfileName,
    id: ConversationId,
    message: String,
    version: String,
) -> Result<Committed, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::git::commit(&scope, id, message, version).await?)
}

#[server(endpoint = "write_commit_message", input = Json)]
pub async fn write_commit_message(
    profile: ProfileName,
    id: ConversationId,
) -> Result<String, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::git::write_message(&scope, id).await?)
}
