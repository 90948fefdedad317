//! Keeps what is typed into a setting's field, until it is saved or reverted.

use leptos::prelude::*;
use stoa_model::ProfileName;

use crate::browser;

/// A control's text. It follows the saved value until it is edited, and from then on the browser
/// keeps it, through a refresh of the data, another page and a reload.
pub fn kept_text(profile: &ProfileName, setting: &str, stored: Memo<String>) -> RwSignal<String> {
    let name = format!("setting:{profile}/{setting}");
    let first = stored.get_untracked();
    let typed = RwSignal::new(first.clone());
    Effect::new(move |earlier: Option<String>| {
        let saved = stored.get();
        let shown = typed.get();
        let mut text = shown.clone();
        if shown == *earlier.as_ref().unwrap_or(&first) {
            text = saved.clone();
        }
        if earlier.is_none() {
            text = browser::stored(&name).unwrap_or(text);
        }
        browser::store(&name, (text != saved).then_some(&text));
        if text != shown {
            typed.set(text);
        }
        saved
    });
    typed
}
