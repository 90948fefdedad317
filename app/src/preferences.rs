//! How this browser shows Stoa. Each choice is an attribute of the document, which `first.js` sets
//! at the start.

use leptos::prelude::*;

use crate::browser::{self, Logged};

pub struct Preference {
    name: &'static str,
    pub label: &'static str,
    /// Each value with its label. The empty one is the default.
    pub choices: &'static [(&'static str, &'static str)],
}

pub const THEME: Preference = Preference {
    name: "theme",
    label: "Theme",
    choices: &[("", "System"), ("light", "Light"), ("dark", "Dark")],
};
pub const SEND: Preference = Preference {
    name: "send",
    label: "Send with",
    choices: &[("", "Enter"), ("chord", "Ctrl+Enter")],
};
pub const ALL: [&Preference; 4] = [
    &THEME,
    &Preference {
        name: "size",
        label: "Text size",
        choices: &[
            ("small", "Small"),
            ("", "Medium"),
            ("large", "Large"),
            ("largest", "Largest"),
        ],
    },
    &Preference {
        name: "motion",
        label: "Motion",
        choices: &[("", "System"), ("reduced", "Reduced")],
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
                {preference.label}
                <select
                    prop:value=chosen
                    on:change=move |event| preference.set(&event_target_value(&event))
                >
                    {preference
                        .choices
                        .iter()
                        .map(|(value, label)| view! { <option value=*value>{*label}</option> })
                        .collect_view()}
                </select>
            </label>
        }
    };
    view! {
        <section class="card form" aria-label="This browser">
            <header>
                <h2>"This browser"</h2>
            </header>
            <div class="side-by-side pairs">{ALL.map(field)}</div>
        </section>
    }
}
