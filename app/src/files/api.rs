//! The server functions of the workspace. A path is relative to it, or absolute and inside it.

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{FileAction, Folder, GitStatus, ProfileName, WorkspaceFile};

use crate::api::Failure;
#[cfg(feature = "ssr")]
use crate::api::scope;

#[server(endpoint = "list_folder", input = Json)]
pub async fn list_folder(
    profile: ProfileName,
    #[server(default)] path: String,
) -> Result<Folder, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::workspace::folder(&scope, path).await?)
}

#[server(endpoint = "read_file", input = Json)]
pub async fn read_file(profile: ProfileName, path: String) -> Result<WorkspaceFile, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::workspace::file(&scope, path).await?)
}

#[server(endpoint = "change_file", input = Json)]
pub async fn change_file(
    profile: ProfileName,
    path: String,
    action: FileAction,
) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::workspace::change(&scope, path, action).await?)
}

/// Null outside a repository.
#[server(endpoint = "git_status", input = Json, name = ReadGitStatus)]
pub async fn git_status(profile: ProfileName) -> Result<Option<GitStatus>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::workspace::git_status(&scope).await?)
}
