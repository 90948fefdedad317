//! The two files themselves: the keys in `.env`, which are never read back, and `config.yaml` as
//! text.

use leptos::{ev::SubmitEvent, prelude::*};
use stoa_model::{Key, SettingsEdit};

use super::Editing;
use crate::ui::{self, icons};

pub fn keys(editing: Editing) -> AnyView {
    let name = RwSignal::new(String::new());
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
        <form class="card form" aria-label="Keys" on:submit=set>
            <header>
                <h2>"Keys"</h2>
                <span class="aside">"In this profile's .env. Never shown again"</span>
            </header>
            <ul class="lines">{move || keys().into_iter().map(line).collect_view()}</ul>
            <div class="buttons">
                <input
                    aria-label="Key name"
                    placeholder="Name"
                    list="key-names"
                    autocomplete="off"
                    required
                    bind:value=name
                />
                <input
                    aria-label="Key value"
                    placeholder="Value"
                    type="password"
                    autocomplete="new-password"
                    required
                    bind:value=value
                />
                <button class="button">"Set"</button>
            </div>
            <datalist id="key-names">
                {move || keys().into_iter().map(suggestion).collect_view()}
            </datalist>
        </form>
    }
    .into_any()
}

fn key_line(editing: Editing, key: Key) -> impl IntoView {
    let label = format!("Remove {}", key.name);
    let removal = SettingsEdit::Key {
        name: key.name.clone(),
        value: None,
    };
    let remove = move || editing.review(removal.clone(), None, || ());
    view! {
        <li>
            <code>{key.name}</code>
            <span class="aside" class:good=key.set>
                {if key.set { "Set" } else { "Unset" }}
            </span>
            {key.set.then(|| ui::icon_button(icons::LuTrash2, label, remove))}
        </li>
    }
}

/// The text of `config.yaml` as it has been edited.
#[derive(Clone)]
struct Draft {
    text: String,
    /// The version that the editing began from.
    version: String,
}

pub fn yaml(editing: Editing) -> AnyView {
    let edited = RwSignal::new(None::<Draft>);
    let text = move || match edited.get() {
        Some(draft) => draft.text,
        None => editing.settings.get().text,
    };
    let on_input = move |event| {
        let text = event_target_value(&event);
        let version = match edited.get_untracked() {
            Some(draft) => draft.version,
            None => editing.settings.get_untracked().version,
        };
        edited.set(Some(Draft { text, version }));
    };
    let discard = move || edited.set(None);
    let review = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some(draft) = edited.get_untracked() {
            editing.review(SettingsEdit::Text(draft.text), Some(draft.version), discard);
        }
    };
    let is_stale = move || {
        edited
            .get()
            .is_some_and(|draft| draft.version != editing.settings.get().version)
    };
    view! {
        <form class="card form" aria-label="config.yaml" on:submit=review>
            <header>
                <h2>"config.yaml"</h2>
                <span class="aside">"Each hidden-value stands for a secret, and keeps it"</span>
            </header>
            {ui::source_editor("YAML", Signal::derive(text), on_input)}
            <Show when=is_stale>
                <p class="warning">
                    "The settings have changed since you began. Copy what you need, and discard \
                     this."
                </p>
            </Show>
            <Show when=move || edited.with(Option::is_some)>
                <div class="buttons">
                    <button class="button primary">"Review"</button>
                    {ui::button("button", "Discard", discard)}
                </div>
            </Show>
        </form>
    }
    .into_any()
}
