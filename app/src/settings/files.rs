//! The two files themselves: the keys in `.env`, which are never read back, and `config.yaml` as
//! text.

use leptos::{ev::SubmitEvent, prelude::*};
use stoa_model::{Key, SettingsEdit};

use super::{Editing, api};
use crate::{
    editor::{Edit, Editor, Thing},
    i18n::{t, verbatim},
    ui::{self, icons},
};

pub fn keys(editing: Editing) -> AnyView {
    let name = editing.key_name;
    let value = RwSignal::new(String::new());
    let keys = move || editing.settings.with(|settings| settings.keys.clone());
    let set = move |event: SubmitEvent| {
        event.prevent_default();
        let edit = SettingsEdit::Key {
            name: name.get_untracked().trim().to_owned(),
            value: Some(value.get_untracked().trim().to_owned()),
        };
        let clear = move || {
            name.set(String::new());
            value.set(String::new());
        };
        editing.review(edit, None, clear);
    };
    let line = move |key| key_line(editing, key);
    let suggestion = |key: Key| view! { <option value=key.name></option> };
    view! {
        <form class="card form" aria-label=t!("Keys") data-section=verbatim("Keys") on:submit=set>
            <header>
                <h2>{t!("Keys")}</h2>
                <span class="aside">{t!("In this profile's .env. Never shown again")}</span>
            </header>
            <ul class="lines">{move || keys().into_iter().map(line).collect_view()}</ul>
            <div class="buttons">
                <input
                    aria-label=t!("Key name")
                    placeholder=t!("Name" as noun)
                    list="key-names"
                    dir="ltr"
                    autocomplete="off"
                    required
                    bind:value=name
                />
                <input
                    class="key-value"
                    aria-label=t!("Key value")
                    placeholder=t!("Value")
                    type="password"
                    dir="ltr"
                    autocomplete="new-password"
                    required
                    bind:value=value
                />
                <button class="button">{t!("Set" as verb)}</button>
            </div>
            <datalist id="key-names">
                {move || keys().into_iter().map(suggestion).collect_view()}
            </datalist>
        </form>
    }
    .into_any()
}

fn key_line(editing: Editing, key: Key) -> impl IntoView {
    let label = t!("Remove {name}", name = key.name);
    let removal = SettingsEdit::Key {
        name: key.name.clone(),
        value: None,
    };
    let remove = move || editing.review(removal.clone(), None, || ());
    let state = match (key.set, key.needed) {
        (true, _) => t!("Set" as state),
        (false, true) => t!("Needed" as state),
        (false, false) => t!("Unset" as state),
    };
    view! {
        <li>
            <code>{key.name}</code>
            <span class="aside" class:good=key.set class:bad=key.needed>
                {state}
            </span>
            {key.set.then(|| ui::icon_button(icons::LuTrash2, label, remove))}
        </li>
    }
}

pub fn yaml(editing: Editing) -> AnyView {
    let stored = move || Some(editing.settings.with(|settings| settings.text.clone()));
    let edit = Edit::new(editing.profile.get_value(), Thing::Config, stored);
    // The text whose diff the dialog shows.
    let reviewed = StoredValue::new(String::new());
    let saved = move || {
        // If the page has been left, the next visit finds that the draft is stored.
        let Some(text) = reviewed.try_get_value() else {
            return;
        };
        let reading = api::read_settings(editing.profile.get_value());
        edit.save(text.clone(), async move {
            editing.frame.refresh(editing.settings, reading.await);
            Ok(text)
        });
    };
    let save = Callback::new(move |text: String| {
        reviewed.set_value(text.clone());
        let version = editing.settings.get_untracked().version;
        editing.review(SettingsEdit::Text(text), Some(version), saved);
    });
    view! {
        <Editor edit label=verbatim("YAML") card="config.yaml" verb=t!("Review" as verb) save>
            <header>
                <h2>"config.yaml"</h2>
                <span class="aside">
                    {t!("Each hidden-value stands for a secret, and keeps it")}
                </span>
            </header>
        </Editor>
    }
    .into_any()
}
