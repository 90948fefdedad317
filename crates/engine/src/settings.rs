//! One profile's settings. A worker sees that its files have changed, and applies them from its next turn.

use stoa_hermes::admin::Admin;
use stoa_model::{ProfileSettings, ProviderSetup, Result, SettingsEdit, SettingsPreview, Topic};

use crate::{Scope, writes::file_diff};

impl Scope {
    pub(crate) async fn admin(&self) -> Result<Admin<'_>> {
        Ok(Admin::new(
            self.engine.runtime().await?,
            self.home().clone(),
            self.config().await.ok(),
        ))
    }

    pub async fn settings(&self) -> Result<ProfileSettings> {
        let mut settings = self.admin().await?.settings().await?;
        if let Some(forms) = settings
            .forms
            .as_mut()
            .filter(|forms| forms.window.is_none())
        {
            let model = self
                .config()
                .await
                .ok()
                .and_then(|config| config.model())
                .unwrap_or_default();
            forms.window = self
                .blocking(move |scope| scope.store().last_window(&model))
                .await?;
        }
        Ok(settings)
    }

    pub async fn preview_settings(
        &self,
        edit: &SettingsEdit,
        version: Option<&str>,
    ) -> Result<SettingsPreview> {
        let (version, changes) = self.admin().await?.preview(edit, version).await?;
        Ok(SettingsPreview {
            version,
            files: changes.iter().map(file_diff).collect(),
        })
    }

    /// With a version, it is refused if the files have changed since.
    pub async fn save_settings(&self, edit: &SettingsEdit, version: Option<&str>) -> Result<()> {
        let _one_writer = self.exclusively("writes".to_owned()).await;
        self.admin().await?.save(edit, version).await?;
        self.announce(Topic::Profile);
        self.audit("Saved the settings").await;
        Ok(())
    }

    /// Returns the models that the provider offers.
    pub async fn test_provider(&self, setup: &ProviderSetup) -> Result<Vec<String>> {
        self.admin().await?.test_provider(setup).await
    }
}
