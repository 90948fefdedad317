//! What has been typed into the provider form, as the browser keeps it until it is saved.

use serde::{Deserialize, Serialize};
use stoa_model::{ProfileName, ProviderKind};

use super::presets::PRESETS;
use crate::browser;

/// The form's fields without the key, which is never stored in the browser.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct ProviderDraft {
    /// The index of the chosen preset.
    pub(super) preset: usize,
    pub(super) base_url: String,
    pub(super) model: String,
}

fn name(profile: &ProfileName) -> String {
    format!("provider:{profile}/")
}

impl ProviderDraft {
    /// The fields for what a config names, if the form offers its provider.
    pub fn of_config(provider: &str, base_url: String, model: String) -> Option<Self> {
        // A preset with no address of its own stands for any.
        let preset = PRESETS.iter().position(|preset| {
            let fits_address = preset.base_url.is_empty() || preset.base_url == base_url;
            preset.kind.hermes_name() == provider && fits_address
        })?;
        let is_custom = PRESETS[preset].kind == ProviderKind::Custom;
        Some(Self {
            preset,
            base_url: if is_custom { base_url } else { String::new() },
            model,
        })
    }

    pub fn stored(profile: &ProfileName) -> Option<Self> {
        browser::stored(&name(profile)).filter(|draft: &Self| draft.preset < PRESETS.len())
    }

    /// Stores it, unless it is still what the form began with.
    pub(super) fn store(&self, profile: &ProfileName, initial: &Self) {
        browser::store(&name(profile), (self != initial).then_some(self));
    }

    pub fn forget(profile: &ProfileName) {
        browser::store(&name(profile), None::<&Self>);
    }
}
