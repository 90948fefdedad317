//! What the sidebar was told to list. It outlasts a reload, and is no other tab's business.

use leptos::prelude::*;
use stoa_model::{ListFilter, ProfileName};

use crate::{
    browser::{self, Logged},
    json,
};

const ACROSS: &str = "sidebar-across";

/// Whether all profiles' chats are listed. A new tab starts as the last one was set.
pub fn across() -> RwSignal<bool> {
    let across = RwSignal::new(false);
    Effect::new(move |restored: Option<()>| {
        if restored.is_none() && browser::stored(ACROSS) == Some(true) {
            across.set(true);
        }
        let on = across.get();
        browser::store(ACROSS, on.then_some(&true));
    });
    across
}

/// The shelf that is listed. A tag or a project belongs to one profile, so each has its own.
pub fn filter(own: Memo<Option<ProfileName>>) -> RwSignal<ListFilter> {
    let filter = RwSignal::new(ListFilter::Chats);
    Effect::new(move |last_name: Option<String>| {
        let name = own.with(|own| {
            let profile = own.as_ref().map_or("", ProfileName::as_str);
            format!("stoa:shelf:{profile}/")
        });
        let storage = window().session_storage().ok().flatten();
        if last_name.as_ref() != Some(&name) {
            let json = storage.as_ref().and_then(|tab| tab.get_item(&name).ok()?);
            let kept = json.and_then(|json| json::parse(&json).ok());
            filter.set(kept.unwrap_or_default());
        }
        let json = serde_json::to_string(&filter.get()).unwrap_or_default();
        if let Some(tab) = storage {
            tab.set_item(&name, &json).or_log("the sidebar's shelf");
        }
        name
    });
    filter
}
