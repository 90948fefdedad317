//! The server functions of the workspace. A path is relative to it, or absolute and inside it.

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{FileAction, Folder, GitStatus, ProfileName, WorkspaceFile};

use crate::api::Failure;
#[cfg(feature = "ssr")]
use crate::api::{Access, scope};

#[server(endpoint = "list_folder", input = Json)]
pub async fn list_folder(
    profile: ProfileName,
    #[server(default)] path: String,
) -> Result<Folder, Failure> {
    Ok(scope(&profile, Access::Read).await?.folder(path).await?)
}

#[server(endpoint = "read_file", input = Json)]
pub async fn read_file(profile: ProfileName, path: String) -> Result<WorkspaceFile, Failure> {
    Ok(scope(&profile, Access::Read).await?.file(path).await?)
}

#[server(endpoint = "change_file", input = Json)]
pub async fn change_file(
    profile: ProfileName,
    path: String,
    action: FileAction,
) -> Result<(), Failure> {
    Ok(scope(&profile, Access::Chat)
        .await?
        .change_file(path, action)
        .await?)
}

/// Null outside a repository.
#[server(endpoint = "git_status", input = Json, name = ReadGitStatus)]
pub async fn git_status(profile: ProfileName) -> Result<Option<GitStatus>, Failure> {
    Ok(scope(&profile, Access::Read).await?.git_status().await?)
}
