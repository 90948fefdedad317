//! How this browser shows Stoa. Each choice is an attribute of the document, which `first.js` sets
//! at the start.

use leptos::prelude::*;

use crate::{
    browser::{self, Logged},
    i18n::{self, Text, msg, t},
};

pub struct Preference {
    name: &'static str,
    pub label: Text,
    /// Each value with its label. The empty one is the default.
    pub choices: &'static [(&'static str, Text)],
}

pub const THEME: Preference = Preference {
    name: "theme",
    label: msg!("Theme"),
    choices: &[
        ("", msg!("System")),
        ("light", msg!("Light" as theme)),
        ("dark", msg!("Dark")),
    ],
};
pub const SEND: Preference = Preference {
    name: "send",
    label: msg!("Send with"),
    choices: &[("", msg!("Enter" as key)), ("chord", msg!("Ctrl+Enter"))],
};
pub const ALL: [&Preference; 4] = [
    &THEME,
    &Preference {
        name: "size",
        label: msg!("Text size"),
        choices: &[
            ("small", msg!("Small")),
            ("", msg!("Medium")),
            ("large", msg!("Large")),
            ("largest", msg!("Largest")),
        ],
    },
    &Preference {
        name: "motion",
        label: msg!("Motion"),
        choices: &[("", msg!("System")), ("reduced", msg!("Reduced"))],
    },
    &SEND,
];

impl Preference {
    pub fn get(&self) -> String {
        document()
            .document_element()
            .and_then(|root| root.get_attribute(&format!("data-{}", self.name)))
            .unwrap_or_default()
    }

    pub fn set(&self, value: &str) {
        if let Some(root) = document().document_element() {
            root.set_attribute(&format!("data-{}", self.name), value)
                .or_log("a preference");
        }
        if let Some(storage) = browser::storage() {
            storage
                .set_item(&format!("stoa-{}", self.name), value)
                .or_log("a preference");
        }
    }
}

#[component]
pub fn Preferences() -> impl IntoView {
    let field = |preference: &'static Preference| {
        let chosen = RwSignal::new(String::new());
        Effect::new(move || chosen.set(preference.get()));
        view! {
            <label>
                {i18n::text(preference.label)}
                <select
                    prop:value=chosen
                    on:change=move |event| preference.set(&event_target_value(&event))
                >
                    {preference
                        .choices
                        .iter()
                        .map(|(value, label)| {
                            view! { <option value=*value>{i18n::text(*label)}</option> }
                        })
                        .collect_view()}
                </select>
            </label>
        }
    };
    view! {
        <section class="card form" aria-label=t!("This browser")>
            <header>
                <h2>{t!("This browser")}</h2>
            </header>
            <div class="side-by-side pairs">{ALL.map(field)}</div>
        </section>
    }
}
