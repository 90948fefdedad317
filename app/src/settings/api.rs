//! The server functions that look after profiles and their settings.

use stoa_model::{
    CatalogServer, Extensions, HermesInstall, McpStatus, McpTest, ProfileDetails, ProfileName,
    ProfilePart, ProfileSettings, SettingsEdit, SettingsPreview,
};

use crate::api::{Failure, endpoint};
#[cfg(feature = "ssr")]
use crate::api::{caller, scope};

/// The profiles, with their details.
#[endpoint("describe_profiles")]
pub async fn describe_profiles() -> Result<Vec<ProfileDetails>, Failure> {
    Ok(stoa_engine::profiles::details(&caller()?).await?)
}

/// Blank, or with these parts of the profile `from`. Returns the name as Hermes stored it.
#[endpoint("create_profile")]
pub async fn create_profile(
    name: String,
    from: Option<ProfileName>,
    #[server(default)] parts: Vec<ProfilePart>,
) -> Result<ProfileName, Failure> {
    Ok(stoa_engine::profiles::create(&caller()?.as_owner()?, &name, from.as_ref(), &parts).await?)
}

/// Renames a profile, and returns the name as Hermes stored it.
#[endpoint("rename_profile")]
pub async fn rename_profile(profile: ProfileName, name: String) -> Result<ProfileName, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::profiles::rename(&scope, &name).await?)
}

/// `confirmation` is the name again.
#[endpoint("delete_profile")]
pub async fn delete_profile(profile: ProfileName, confirmation: String) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::profiles::delete(&scope, &confirmation).await?)
}

/// A profile's settings, with their secrets hidden.
#[endpoint("read_settings")]
pub async fn read_settings(profile: ProfileName) -> Result<ProfileSettings, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::settings::get(&scope).await?)
}

/// The install of Hermes that serves a profile.
#[endpoint("read_hermes")]
pub async fn read_hermes(profile: ProfileName) -> Result<HermesInstall, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::settings::hermes(&scope).await?)
}

/// What an edit would change in the settings. Nothing is saved.
#[endpoint("preview_settings")]
pub async fn preview_settings(
    profile: ProfileName,
    edit: SettingsEdit,
    version: Option<String>,
) -> Result<SettingsPreview, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::settings::preview(&scope, &edit, version.as_deref()).await?)
}

/// What a restore would change in the files as they are now, with no secret in it.
#[endpoint("preview_restore")]
pub async fn preview_restore(profile: ProfileName) -> Result<SettingsPreview, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::settings::preview(&scope, &SettingsEdit::Restore, None).await?)
}

/// With a version, it is refused if another program has written since.
#[endpoint("save_settings")]
pub async fn save_settings(
    profile: ProfileName,
    edit: SettingsEdit,
    version: Option<String>,
) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::settings::save(&scope, &edit, version.as_deref()).await?)
}

/// Connects to a server apart from the agent, and lists its tools.
#[endpoint("test_mcp_server")]
pub async fn test_mcp_server(profile: ProfileName, name: String) -> Result<McpTest, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::tools::test_mcp_server(&scope, &name).await?)
}

/// How the agent's own connections stand.
#[endpoint("read_mcp_states")]
pub async fn read_mcp_states(profile: ProfileName) -> Result<Vec<McpStatus>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::tools::mcp_states(&scope).await?)
}

/// Connects to a profile's MCP servers anew, once none of its work is running.
#[endpoint("reconnect_mcp_servers")]
pub async fn reconnect_mcp_servers(profile: ProfileName) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    stoa_engine::tools::reconnect(&scope).await;
    Ok(())
}

/// The MCP servers in Hermes' catalogue.
#[endpoint("list_mcp_catalog")]
pub async fn list_mcp_catalog(profile: ProfileName) -> Result<Vec<CatalogServer>, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::tools::mcp_catalog(&scope).await?)
}

/// The plugins, and the keys that toolsets lack.
#[endpoint("read_extensions")]
pub async fn read_extensions(profile: ProfileName) -> Result<Extensions, Failure> {
    let scope = scope(&profile).await?;
    Ok(stoa_engine::tools::extensions(&scope).await?)
}
