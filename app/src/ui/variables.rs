//! The fields for variables that Hermes asks for. What is typed is never stored in the browser.

use std::collections::BTreeMap;

use crate::i18n::t;

use leptos::prelude::*;
use stoa_model::VariableField;

/// `typed` holds the text of each field that has been edited.
pub fn variable_field(field: VariableField, typed: RwSignal<BTreeMap<String, String>>) -> AnyView {
    let VariableField {
        name,
        label,
        about,
        secret,
        required,
        set,
        value,
    } = field;
    let own = name.clone();
    let text = move || {
        typed
            .with(|typed| typed.get(&own).cloned())
            .unwrap_or_else(|| value.clone())
    };
    let is_hidden = set && untrack(&text).is_empty();
    let label = if required {
        label
    } else {
        t!("{label} (optional)", label)
    };
    let hint = if is_hidden {
        t!("Set. Type to replace it").to_owned()
    } else if name.contains('.') {
        // A setting's dotted name says less than its label. A variable's name is what guides use.
        String::new()
    } else {
        name.clone()
    };
    let edit = move |event| {
        typed.update(|typed| {
            typed.insert(name.clone(), event_target_value(&event));
        });
    };
    view! {
        <label>
            {label}
            <input
                type=if secret { "password" } else { "text" }
                autocomplete=if secret { "new-password" } else { "off" }
                dir="ltr"
                spellcheck="false"
                required=required && !is_hidden
                placeholder=hint
                title=about
                prop:value=text
                on:input=edit
            />
        </label>
    }
    .into_any()
}
