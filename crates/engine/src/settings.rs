//! One profile's settings.
//!
//! A worker sees that its files have changed, and applies them from its next turn.

use stoa_hermes::Config;
use stoa_i18n::phrase;
use stoa_model::{
    Error, HermesInstall, KnownProvider, ModelChoice, ProfileSettings, ProviderSetup, Result,
    SettingsEdit, SettingsPreview, Topic,
};

use crate::{
    diff::file_diff,
    profile::{LockKey, Profile},
    scope::{Manage, Scope},
};

pub async fn get(scope: &Scope<Manage>) -> Result<ProfileSettings> {
    let mut settings = scope.admin().await?.settings().await?;
    if let Some(forms) = &mut settings.forms
        && forms.window.is_none()
    {
        forms.window = last_window(scope).await?;
    }
    Ok(settings)
}

/// The context length that the newest turn with the profile's model reported.
async fn last_window(profile: &Profile) -> Result<Option<u64>> {
    let config = profile.config().await.ok();
    let model = config.and_then(|config| config.model()).unwrap_or_default();
    profile
        .blocking(move |profile| profile.store().last_window(&model))
        .await
}

/// Shows what an edit would change in each file, and writes nothing.
pub async fn preview(
    scope: &Scope<Manage>,
    edit: &SettingsEdit,
    version: Option<&str>,
) -> Result<SettingsPreview> {
    let (version, changes) = scope.admin().await?.preview(edit, version).await?;
    let files = changes.iter().map(file_diff).collect();
    Ok(SettingsPreview { version, files })
}

/// Saves an edit. With a version, it is refused if the files have changed since.
pub async fn save(scope: &Scope<Manage>, edit: &SettingsEdit, version: Option<&str>) -> Result<()> {
    let _lock = scope.lock(LockKey::Writes).await;
    scope.admin().await?.save(edit, version).await?;
    scope.announce(Topic::Profile);
    let entry = phrase!("Saved the settings");
    scope.audit(entry).await;
    Ok(())
}

/// Every provider that Hermes knows, with what the profile has for each.
pub async fn providers(scope: &Scope<Manage>) -> Result<Vec<KnownProvider>> {
    scope.admin().await?.providers().await
}

/// Tries a provider, and returns the models that it offers.
pub async fn test_provider(scope: &Scope<Manage>, setup: &ProviderSetup) -> Result<Vec<String>> {
    scope.admin().await?.test_provider(setup).await
}

/// The Hermes that all profiles share, and what keeps it from serving this one, if anything.
pub async fn hermes(scope: &Scope<Manage>) -> Result<HermesInstall> {
    let install = scope.engine.examine_hermes().await?.install;
    let problem = scope.admin().await?.unfit().await?;
    Ok(HermesInstall { problem, ..install })
}

/// Refuses work for a model whose key is a variable that is not set. `chosen` is the model that
/// takes the place of the profile's, if any does.
pub(crate) fn require_model_key(
    profile: &Profile,
    config: &Config,
    chosen: Option<&ModelChoice>,
) -> Result<()> {
    let provider = chosen.map(|choice| choice.provider.as_str());
    config.require_model_key(provider, &profile.engine.0.settings.worker_env)
}

/// Says which key of the config is a variable that is not set, if any is.
pub(crate) fn missing_key(profile: &Profile, config: &Config) -> Option<Error> {
    config.missing_key(&profile.engine.0.settings.worker_env)
}
