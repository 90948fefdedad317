//! The two files themselves: the keys in `.env`, which are never read back, and `config.yaml` as text.

use leptos::{ev::SubmitEvent, prelude::*};
use stoa_model::{Key, SettingsEdit};

use super::Editing;
use crate::ui::{self, icons};

pub fn keys(editing: Editing) -> AnyView {
    let [name, value] = std::array::from_fn(|_| RwSignal::new(String::new()));
    let keys = move || editing.settings.with(|settings| settings.keys.clone());
    let set = move |event: SubmitEvent| {
        event.prevent_default();
        let [key, secret] = [name, value].map(|field| field.get_untracked().trim().to_owned());
        let clear = move || {
            [name, value]
                .into_iter()
                .for_each(|field| field.set(String::new()))
        };
        editing.review(
            SettingsEdit::Key {
                name: key,
                value: Some(secret),
            },
            None,
            clear,
        );
    };
    let line = move |Key { name, set }| {
        let label = format!("Remove {name}");
        let removal = SettingsEdit::Key {
            name: name.clone(),
            value: None,
        };
        view! {
            <li>
                <code>{name}</code>
                <span class="aside" class:good=set>
                    {if set { "Set" } else { "Unset" }}
                </span>
                {set
                    .then(|| ui::icon_button(
                        icons::LuTrash2,
                        label,
                        move || editing.review(removal.clone(), None, || ()),
                    ))}
            </li>
        }
    };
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
                {move || {
                    keys()
                        .into_iter()
                        .map(|key| view! { <option value=key.name></option> })
                        .collect_view()
                }}
            </datalist>
        </form>
    }
    .into_any()
}

pub fn yaml(editing: Editing) -> AnyView {
    // The text as it has been edited, with the version that the editing began from.
    let edited = RwSignal::new(None::<(String, String)>);
    let text = move || {
        edited
            .get()
            .map_or_else(|| editing.settings.get().text, |(text, _)| text)
    };
    let on_input = move |event| {
        let began_at = edited.get_untracked().map_or_else(
            || editing.settings.get_untracked().version,
            |(_, version)| version,
        );
        edited.set(Some((event_target_value(&event), began_at)));
    };
    let review = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some((text, version)) = edited.get_untracked() {
            editing.review(SettingsEdit::Text(text), Some(version), move || {
                edited.set(None)
            });
        }
    };
    let overtaken = move || {
        edited
            .get()
            .is_some_and(|(_, version)| version != editing.settings.get().version)
    };
    view! {
        <form class="card form" aria-label="config.yaml" on:submit=review>
            <header>
                <h2>"config.yaml"</h2>
                <span class="aside">"Each hidden-value stands for a secret, and keeps it"</span>
            </header>
            {ui::source_editor("YAML", Signal::derive(text), on_input)}
            <Show when=overtaken>
                <p class="warning">
                    "The settings have changed since you began. Copy what you need, and discard this."
                </p>
            </Show>
            <Show when=move || edited.with(Option::is_some)>
                <div class="buttons">
                    <button class="button primary">"Review"</button>
                    {ui::button("button", "Discard", move || edited.set(None))}
                </div>
            </Show>
        </form>
    }
    .into_any()
}
