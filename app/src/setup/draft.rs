//! What has been typed into the provider form, as the browser keeps it until it is saved.

use serde::{Deserialize, Serialize};
use stoa_model::{ProfileName, ProviderKind};

use super::{choices::Choice, presets::PRESETS};
use crate::browser;

/// The form's fields without the key, which is never stored in the browser.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct ProviderDraft {
    /// The index of the chosen preset.
    pub(super) preset: usize,
    /// The id of the provider that is chosen from Hermes' list instead, if one is.
    #[serde(default)]
    pub(super) known: String,
    pub(super) base_url: String,
    pub(super) model: String,
}

fn name(profile: &ProfileName) -> String {
    format!("provider:{profile}/")
}

impl ProviderDraft {
    /// The fields for what a config names.
    pub fn of_config(provider: &str, base_url: String, model: String) -> Self {
        // A preset with no address of its own stands for any.
        let preset = PRESETS.iter().position(|preset| {
            let fits_address = preset.base_url.is_empty() || preset.base_url == base_url;
            preset.kind.hermes_name() == Some(provider) && fits_address
        });
        let has_address = preset.is_none_or(|index| PRESETS[index].kind == ProviderKind::Custom);
        let is_known = preset.is_none() && provider != "auto";
        Self {
            preset: preset.unwrap_or_default(),
            known: if is_known {
                provider.to_owned()
            } else {
                String::new()
            },
            base_url: if has_address { base_url } else { String::new() },
            model,
        }
    }

    pub(super) fn choice(&self) -> Choice {
        if self.known.is_empty() {
            Choice::Preset(self.preset)
        } else {
            Choice::Known(self.known.clone())
        }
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
