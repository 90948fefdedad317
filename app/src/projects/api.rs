//! The server functions that offer directories.

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{ProfileName, Projects, Subfolders};

use crate::api::Failure;
#[cfg(feature = "ssr")]
use crate::api::scope;

#[server(endpoint = "list_projects", input = Json)]
pub async fn list_projects(profile: ProfileName) -> Result<Projects, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::projects::list(&scope).await?)
}

/// The folders in `path`, or those that complete it if it is no folder.
#[server(endpoint = "list_subfolders", input = Json)]
pub async fn list_subfolders(
    profile: ProfileName,
    #[server(default)] path: String,
) -> Result<Subfolders, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::projects::subfolders(&scope, path).await?)
}
