//! The server functions that look after profiles and their settings.

use leptos::{prelude::*, server_fn::codec::Json};
use stoa_model::{
    HermesInstall, ProfileDetails, ProfileName, ProfilePart, ProfileSettings, SettingsEdit,
    SettingsPreview,
};

use crate::api::Failure;
#[cfg(feature = "ssr")]
use crate::api::{Access, caller, scope};

#[server(endpoint = "describe_profiles", input = Json)]
pub async fn describe_profiles() -> Result<Vec<ProfileDetails>, Failure> {
    Ok(caller()?.profile_details().await?)
}

/// Blank, or with these parts of the profile `from`. Returns the name as Hermes stored it.
#[server(endpoint = "create_profile", input = Json)]
pub async fn create_profile(
    name: String,
    from: Option<ProfileName>,
    #[server(default)] parts: Vec<ProfilePart>,
) -> Result<ProfileName, Failure> {
    Ok(caller()?
        .as_owner()?
        .create_profile(&name, from.as_ref(), &parts)
        .await?)
}

#[server(endpoint = "rename_profile", input = Json)]
pub async fn rename_profile(profile: ProfileName, name: String) -> Result<ProfileName, Failure> {
    Ok(scope(&profile, Access::Own)
        .await?
        .rename_profile(&name)
        .await?)
}

/// `confirmation` is the name again.
#[server(endpoint = "delete_profile", input = Json)]
pub async fn delete_profile(profile: ProfileName, confirmation: String) -> Result<(), Failure> {
    Ok(scope(&profile, Access::Own)
        .await?
        .delete_profile(&confirmation)
        .await?)
}

#[server(endpoint = "read_settings", input = Json)]
pub async fn read_settings(profile: ProfileName) -> Result<ProfileSettings, Failure> {
    Ok(scope(&profile, Access::Manage).await?.settings().await?)
}

#[server(endpoint = "read_hermes", input = Json)]
pub async fn read_hermes(profile: ProfileName) -> Result<HermesInstall, Failure> {
    Ok(scope(&profile, Access::Manage).await?.hermes().await?)
}

#[server(endpoint = "preview_settings", input = Json)]
pub async fn preview_settings(
    profile: ProfileName,
    edit: SettingsEdit,
    version: Option<String>,
) -> Result<SettingsPreview, Failure> {
    Ok(scope(&profile, Access::Manage)
        .await?
        .preview_settings(&edit, version.as_deref())
        .await?)
}

/// With a version, it is refused if another program has written since.
#[server(endpoint = "save_settings", input = Json)]
pub async fn save_settings(
    profile: ProfileName,
    edit: SettingsEdit,
    version: Option<String>,
) -> Result<(), Failure> {
    Ok(scope(&profile, Access::Manage)
        .await?
        .save_settings(&edit, version.as_deref())
        .await?)
}
