//! What has been typed into the provider form, as the browser keeps it until it is saved.

use serde::{Deserialize, Serialize};
use stoa_model::ProfileName;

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
    pub fn stored(profile: &ProfileName) -> Option<Self> {
        browser::stored(&name(profile)).filter(|draft: &Self| draft.preset < PRESETS.len())
    }

    /// Stores it, unless nothing has been chosen or typed.
    pub(super) fn store(&self, profile: &ProfileName) {
        browser::store(&name(profile), (*self != Self::default()).then_some(self));
    }

    pub fn forget(profile: &ProfileName) {
        Self::default().store(profile);
    }
}
