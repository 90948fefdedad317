//! `config.yaml`, `.env`, and the test of a provider.

use serde::Deserialize;
use serde_json::{Value, json};
use stoa_model::{Error, ProfileSettings, ProviderKind, ProviderSetup, Result, SettingsEdit};

use super::Admin;
use crate::worker::FileChange;

impl Admin<'_> {
    pub async fn settings(&self) -> Result<ProfileSettings> {
        self.ask("settings.read", json!({})).await
    }

    /// Returns the version that it is against, and each file before and after, with no secret in it.
    pub async fn preview(
        &self,
        edit: &SettingsEdit,
        version: Option<&str>,
    ) -> Result<(String, Vec<FileChange>)> {
        #[derive(Deserialize)]
        struct Reply {
            version: String,
            changes: Vec<FileChange>,
        }
        let Reply { version, changes } = self
            .ask("settings.preview", request(edit, version)?)
            .await?;
        Ok((version, changes))
    }

    pub async fn save(&self, edit: &SettingsEdit, version: Option<&str>) -> Result<()> {
        self.ask("settings.save", request(edit, version)?).await
    }

    /// Returns the models that the provider offers.
    pub async fn test_provider(&self, setup: &ProviderSetup) -> Result<Vec<String>> {
        self.ask("provider.test", provider(setup)?).await
    }
}

fn request(edit: &SettingsEdit, version: Option<&str>) -> Result<Value> {
    let edit = match edit {
        SettingsEdit::Provider(setup) if setup.model.trim().is_empty() => {
            return Err(Error::invalid(
                "Choose a model. Test lists the ones that the provider offers.",
            ));
        }
        SettingsEdit::Provider(setup) => json!({"provider": provider(setup)?}),
        SettingsEdit::Values(changes) if changes.iter().any(|change| change.path.is_empty()) => {
            return Err(Error::invalid(
                "Each change needs the path of a setting, such as [\"terminal\", \"cwd\"].",
            ));
        }
        other => json!(other),
    };
    Ok(json!({"edit": edit, "version": version}))
}

fn provider(setup: &ProviderSetup) -> Result<Value> {
    let (provider, base_url, key_variable) = match setup.kind {
        ProviderKind::Openrouter => (
            "openrouter",
            "https://openrouter.ai/api/v1",
            "OPENROUTER_API_KEY",
        ),
        ProviderKind::Anthropic => (
            "anthropic",
            "https://api.anthropic.com/v1",
            "ANTHROPIC_API_KEY",
        ),
        ProviderKind::Openai => ("openai-api", "https://api.openai.com/v1", "OPENAI_API_KEY"),
        ProviderKind::Custom => (
            "custom",
            setup.base_url.trim().trim_end_matches('/'),
            "CUSTOM_PROVIDER_API_KEY",
        ),
    };
    let key = setup.key.trim();
    if !["http://", "https://"]
        .iter()
        .any(|scheme| base_url.starts_with(scheme))
    {
        return Err(Error::invalid(
            "The address must start with http:// or https://, as in http://localhost:11434/v1.",
        ));
    }
    if key.is_empty() && setup.kind != ProviderKind::Custom {
        return Err(Error::invalid("This provider needs an API key."));
    }
    if !key.chars().all(|c| c.is_ascii_graphic()) {
        return Err(Error::invalid(
            "The key holds a space or an unusual character. Copy it again.",
        ));
    }
    Ok(
        json!({"provider": provider, "base_url": base_url, "key": key, "key_variable": key_variable, "model": setup.model.trim()}),
    )
}
