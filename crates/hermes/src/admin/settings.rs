//! `config.yaml`, `.env`, and the test of a provider.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use stoa_model::{
    KnownProvider, ProfileSettings, ProviderKind, ProviderSetup, Result, SettingsEdit,
};

use super::Admin;
use crate::{Config, errors, worker::FileChange};

impl Admin<'_> {
    pub async fn settings(&self) -> Result<ProfileSettings> {
        let files = [
            "config.yaml",
            ".env",
            ".stoa-previous",
            "context_length_cache.yaml",
            "plugins",
        ];
        self.read("settings.read", json!({}), &files).await
    }

    /// The texts without the secrets of these homes, what Hermes takes for a key, and addresses at
    /// `host`. A name stands in place of each of these folders and of any user's home.
    pub async fn publishable(
        &self,
        texts: &[String],
        homes: &[std::path::PathBuf],
        host: &str,
        folders: &[(&Path, &str)],
    ) -> Result<Vec<String>> {
        let request = json!({"texts": texts, "homes": homes, "host": host, "folders": folders});
        self.call("publishing.hide", request).await
    }

    pub async fn providers(&self) -> Result<Vec<KnownProvider>> {
        self.call("provider_catalog.list_all", json!({})).await
    }

    /// Previews an edit. Returns the version that it is against, and each file before and after,
    /// with no secret in it.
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
        let request = request(edit, version, self.config.as_ref())?;
        let Reply { version, changes } = self.call("settings.preview", request).await?;
        Ok((version, changes))
    }

    pub async fn save(&self, edit: &SettingsEdit, version: Option<&str>) -> Result<()> {
        let request = request(edit, version, self.config.as_ref())?;
        self.call("settings.save", request).await
    }

    /// Tests a provider, and returns the models that it offers.
    pub async fn test_provider(&self, setup: &ProviderSetup) -> Result<Vec<String>> {
        let request = provider(setup, self.config.as_ref())?;
        self.call("provider.test", request).await
    }
}

/// Checks an edit, and builds the request that previews or saves it.
fn request(edit: &SettingsEdit, version: Option<&str>, config: Option<&Config>) -> Result<Value> {
    let edit = match edit {
        SettingsEdit::Provider(setup) if setup.model.trim().is_empty() => {
            return Err(errors::provider_model_missing());
        }
        SettingsEdit::Provider(setup) => json!({"provider": provider(setup, config)?}),
        SettingsEdit::Values(changes)
        | SettingsEdit::Several {
            values: changes, ..
        } if changes.iter().any(|change| change.path.is_empty()) => {
            return Err(errors::setting_path_missing());
        }
        other => json!(other),
    };
    Ok(json!({"edit": edit, "version": version}))
}

/// How Hermes reaches a provider.
struct Endpoint<'a> {
    base_url: &'a str,
    /// The variable of `.env` that holds the key.
    key_variable: &'static str,
}

fn endpoint(setup: &ProviderSetup) -> Endpoint<'_> {
    match setup.kind {
        ProviderKind::Openrouter => Endpoint {
            base_url: "https://openrouter.ai/api/v1",
            key_variable: "OPENROUTER_API_KEY",
        },
        ProviderKind::Anthropic => Endpoint {
            base_url: "https://api.anthropic.com/v1",
            key_variable: "ANTHROPIC_API_KEY",
        },
        ProviderKind::Openai => Endpoint {
            base_url: "https://api.openai.com/v1",
            key_variable: "OPENAI_API_KEY",
        },
        // The helper finds the variable of one from Hermes' list.
        ProviderKind::Custom | ProviderKind::Known => Endpoint {
            base_url: setup.base_url.trim().trim_end_matches('/'),
            key_variable: "CUSTOM_PROVIDER_API_KEY",
        },
    }
}

/// Checks a provider's address and key, and describes the provider to the helper.
fn provider(setup: &ProviderSetup, config: Option<&Config>) -> Result<Value> {
    let endpoint = endpoint(setup);
    let is_known = setup.kind == ProviderKind::Known;
    let is_http = ["http://", "https://"]
        .iter()
        .any(|start| endpoint.base_url.starts_with(start));
    if !is_known && !is_http {
        return Err(errors::provider_url_not_http());
    }
    let key = setup.key.trim();
    let stored_key = config.and_then(|config| config.variable(endpoint.key_variable));
    // The others may be signed in to, or need no key. The helper knows.
    if key.is_empty() && stored_key.is_none() && setup.kind == ProviderKind::Openai {
        return Err(errors::provider_key_missing());
    }
    if !key.chars().all(|c| c.is_ascii_graphic()) {
        return Err(errors::provider_key_malformed());
    }
    Ok(json!({
        "provider": setup.hermes_name(),
        "from_catalog": is_known,
        "base_url": endpoint.base_url,
        "key": key,
        "key_variable": endpoint.key_variable,
        "model": setup.model.trim(),
    }))
}
