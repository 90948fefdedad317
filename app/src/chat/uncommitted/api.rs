//! The server functions of git. A path is relative to the conversation's directory.

use stoa_model::{Committed, ConversationId, Patch, ProfileName, Uncommitted};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::api::{Failure, endpoint};

/// Null outside a repository.
#[endpoint("read_uncommitted")]
pub async fn read_uncommitted(
    profile: ProfileName,
    id: ConversationId,
) -> Result<Option<Uncommitted>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::git::uncommitted(&scope, id).await?)
}

/// The uncommitted changes to one file.
#[endpoint("read_uncommitted_patch")]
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
#[endpoint("stage_files")]
pub async fn stage_files(
    profile: ProfileName,
    id: ConversationId,
    paths: Option<Vec<String>>,
) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::git::stage(&scope, id, paths).await?)
}

/// With no `paths`, all that is staged in the directory.
#[endpoint("unstage_files")]
pub async fn unstage_files(
    profile: ProfileName,
    id: ConversationId,
    paths: Option<Vec<String>>,
) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::git::unstage(&scope, id, paths).await?)
}

/// `version` is that of the unstaged file in `read_uncommitted`.
#[endpoint("discard_file")]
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
#[endpoint("commit_changes")]
pub async fn commit_changes(
    profile: ProfileName,
    id: ConversationId,
    message: String,
    version: String,
) -> Result<Committed, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::git::commit(&scope, id, message, version).await?)
}

/// Has the model suggest a commit message.
#[endpoint("write_commit_message")]
pub async fn write_commit_message(
    profile: ProfileName,
    id: ConversationId,
) -> Result<String, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::git::write_message(&scope, id).await?)
}
