//! A small field's text, which this tab keeps through another page and a reload.

use leptos::prelude::*;
use stoa_model::ProfileName;
use web_sys::Storage;

use crate::browser::{self, Logged};

/// Where one field's text is kept. It goes when the tab is closed, or the person signs out.
#[derive(Clone)]
pub struct KeptField(String);

fn storage() -> Option<Storage> {
    window().session_storage().ok().flatten()
}

impl KeptField {
    pub fn new(profile: &ProfileName, name: &str) -> Self {
        Self(format!("{}edit:{profile}/{name}", browser::prefix()))
    }

    /// The field's text. It is `first` until something else has been typed.
    pub fn text(&self, first: String) -> RwSignal<String> {
        let text = RwSignal::new(first.clone());
        let this = self.clone();
        Effect::new(move |earlier: Option<()>| {
            if earlier.is_none()
                && let Some(kept) = this.read()
            {
                text.set(kept);
            }
            let typed = text.get();
            if typed == first {
                this.forget();
            } else if let Some(storage) = storage() {
                storage.set_item(&this.0, &typed).or_log("a draft");
            }
        });
        text
    }

    pub fn read(&self) -> Option<String> {
        storage()?.get_item(&self.0).ok()?
    }

    pub fn forget(&self) {
        if let Some(storage) = storage() {
            let removed = storage.remove_item(&self.0);
            removed.or_log("the removal of a draft");
        }
    }
}
