//! The server functions that offer directories.

use stoa_model::{ProfileName, Projects, Subfolders};

#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::api::{Failure, endpoint};

/// The directories that a conversation could start in.
#[endpoint("list_projects")]
pub async fn list_projects(profile: ProfileName) -> Result<Projects, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::projects::list(&scope).await?)
}

/// The folders in `path`, or those that complete it if it is no folder.
#[endpoint("list_subfolders")]
pub async fn list_subfolders(
    profile: ProfileName,
    #[server(default)] path: String,
) -> Result<Subfolders, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::projects::subfolders(&scope, path).await?)
}
