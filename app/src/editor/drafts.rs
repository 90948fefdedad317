//! Keeps unsaved text in the browser, by person, profile and thing.
//!
//! Each tab has its own copy in session storage, so two tabs never take each other's text away. A
//! second copy in local storage outlives the tab, unless the text may hold a secret or is large.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use stoa_model::ProfileName;
use web_sys::Storage;

use super::Thing;
use crate::{
    browser::{self, Logged},
    json,
};

/// Local storage has about 5 MB in all, and unsent messages need their room.
const MAX_LASTING_BYTES: usize = 400_000;
/// How the names begin under which forms keep their fields.
const FORM_DRAFTS: [&str; 3] = ["setting:", "job:", "provider:"];

thread_local! {
    /// Fires when a draft begins or ends.
    static CHANGED: ArcTrigger = ArcTrigger::new();
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Draft {
    /// The stored text that the editing began from, if there was one.
    pub base: Option<String>,
    pub text: String,
}

/// Where one thing's draft is kept.
#[derive(Clone)]
pub struct Slot {
    key: String,
    may_last: bool,
}

/// How long the browser keeps a draft.
#[derive(Clone, Copy, PartialEq)]
pub enum KeptUntil {
    SignOut,
    TabCloses,
    /// The browser has no storage, or no room in it.
    PageIsLeft,
}

fn key_start() -> String {
    format!("{}edit:", browser::prefix())
}

fn tab_storage() -> Option<Storage> {
    window().session_storage().ok().flatten()
}

fn storages() -> impl Iterator<Item = Storage> {
    tab_storage().into_iter().chain(browser::storage())
}

fn keys_in(storage: &Storage, start: &str) -> Vec<String> {
    let indexes = 0..storage.length().unwrap_or_default();
    let keys = indexes.filter_map(|index| storage.key(index).ok().flatten());
    keys.filter(|key| key.starts_with(start)).collect()
}

impl Slot {
    pub fn new(profile: &ProfileName, thing: &Thing) -> Self {
        let name = serde_json::to_string(thing).unwrap_or_default();
        Self {
            key: format!("{}{profile}/{name}", key_start()),
            may_last: !thing.may_hold_secrets(),
        }
    }

    /// This tab's draft, or else the last one that any tab wrote.
    pub fn read(&self) -> Option<Draft> {
        let json = storages().find_map(|storage| self.json_in(&storage))?;
        json::parse(&json).ok()
    }

    pub fn write(&self, draft: &Draft) -> KeptUntil {
        let json = serde_json::to_string(draft).unwrap_or_default();
        if !self.remove_own() {
            CHANGED.with(ArcTrigger::notify);
        }
        let put = |storage: Option<Storage>| {
            storage.is_some_and(|storage| storage.set_item(&self.key, &json).is_ok())
        };
        if !put(tab_storage()) {
            return KeptUntil::PageIsLeft;
        }
        // Another tab's draft stays, as that tab may be closed.
        let lasting = browser::storage().and_then(|storage| self.json_in(&storage));
        let is_free = lasting.is_none_or(|other| other == json);
        if is_free && self.may_last && json.len() <= MAX_LASTING_BYTES && put(browser::storage()) {
            return KeptUntil::SignOut;
        }
        KeptUntil::TabCloses
    }

    /// Ends this tab's draft. Another tab's stays.
    pub(super) fn clear(&self) {
        if self.remove_own() {
            CHANGED.with(ArcTrigger::notify);
        }
    }

    /// Takes away the draft that [`Self::read`] gives, whichever tab wrote it.
    pub fn take(&self) -> Option<Draft> {
        let draft = self.read()?;
        self.write(&draft);
        self.clear();
        Some(draft)
    }

    /// Removes this tab's draft from both storages, and says whether it had one.
    fn remove_own(&self) -> bool {
        let Some(own) = tab_storage().and_then(|storage| self.json_in(&storage)) else {
            return false;
        };
        for storage in storages() {
            if self.json_in(&storage).as_ref() == Some(&own) {
                let removed = storage.remove_item(&self.key);
                removed.or_log("the removal of a draft");
            }
        }
        true
    }

    fn json_in(&self, storage: &Storage) -> Option<String> {
        storage.get_item(&self.key).ok().flatten()
    }
}

/// The things of a profile that have a draft. It is empty on the server.
pub fn drafts(profile: ProfileName) -> Memo<Vec<Thing>> {
    let things = RwSignal::new(Vec::new());
    Effect::new(move || {
        CHANGED.with(ArcTrigger::track);
        let start = format!("{}{profile}/", key_start());
        let mut keys: Vec<_> = storages()
            .flat_map(|storage| keys_in(&storage, &start))
            .collect();
        keys.sort();
        keys.dedup();
        let thing = |key: &String| json::parse(&key[start.len()..]).ok();
        things.set(keys.iter().filter_map(thing).collect());
    });
    Memo::new(move |_| things.get())
}

/// Removes all of the signed-in person's drafts, for when they sign out.
pub fn forget_drafts() {
    for storage in storages() {
        for key in keys_in(&storage, &key_start()) {
            storage.remove_item(&key).or_log("the removal of a draft");
        }
    }
    for name in FORM_DRAFTS.into_iter().flat_map(browser::stored_names) {
        browser::store(&name, None::<&String>);
    }
}
