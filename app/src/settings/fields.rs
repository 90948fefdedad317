//! A form's fields, each standing for one value of `config.yaml`. Only those that were changed are saved.

use leptos::{ev::SubmitEvent, prelude::*};
use serde_json::Value;
use stoa_model::{SettingChange, SettingsEdit};

use super::Editing;
use crate::ui;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Prose,
    Whole,
    Fraction,
    Switch,
    Choice(&'static [&'static str]),
}

#[derive(Clone, Copy)]
pub struct Field {
    name: &'static str,
    kind: Kind,
    stored: Memo<String>,
    pub typed: RwSignal<String>,
}

impl Field {
    pub fn new(editing: Editing, name: &'static str, kind: Kind) -> Self {
        let stored = Memo::new(move |_| {
            match (editing.forms(|forms| forms.values.get(name).cloned()), kind) {
                (Some(Value::String(text)), _) => text,
                // YAML 1.1 reads a bare `off` as false.
                (Some(Value::Bool(false)), Kind::Choice(choices)) if choices.contains(&"off") => {
                    "off".to_owned()
                }
                (other, _) => other.map(|value| value.to_string()).unwrap_or_default(),
            }
        });
        let typed = RwSignal::new(stored.get_untracked());
        Effect::watch(
            move || stored.get(),
            move |stored, _, _| typed.set(stored.clone()),
            false,
        );
        Self {
            name,
            kind,
            stored,
            typed,
        }
    }

    fn change(self) -> Option<SettingChange> {
        let typed = Some(self.typed.get()).filter(|typed| *typed != self.stored.get())?;
        let value = match self.kind {
            _ if typed.trim().is_empty() => Value::Null,
            Kind::Whole | Kind::Fraction | Kind::Switch => serde_json::from_str(&format!(
                "{}{typed}",
                if typed.starts_with('.') { "0" } else { "" }
            ))
            .ok()?,
            Kind::Text | Kind::Choice(_) => typed.trim().into(),
            Kind::Prose => typed.into(),
        };
        Some(SettingChange::new(self.name, value))
    }

    pub fn view(self, label: &'static str, hint: &'static str) -> AnyView {
        let typed = self.typed;
        let control = match self.kind {
            Kind::Switch => {
                let on = Signal::derive(move || matches!(typed.get().as_str(), "true" | "on" | "yes"));
                return ui::switch(label, on, move |on| typed.set(on.to_string()));
            }
            Kind::Text => {
                view! { <input placeholder=hint autocomplete="off" spellcheck="false" bind:value=typed /> }.into_any()
            }
            Kind::Prose => view! { <textarea placeholder=hint rows="3" bind:value=typed></textarea> }.into_any(),
            Kind::Whole => view! { <input type="number" min="1" placeholder=hint bind:value=typed /> }.into_any(),
            Kind::Fraction => {
                view! { <input type="number" min="0.01" max="1" step="any" placeholder=hint bind:value=typed /> }
                    .into_any()
            }
            Kind::Choice(choices) => {
                self.select(label, hint, choices.iter().map(|choice| (*choice).to_owned()).collect())
            }
        };
        view! { <label>{label} {control}</label> }.into_any()
    }

    /// A stored value that is none of the choices is offered too.
    pub fn select(self, label: &'static str, unset: &'static str, choices: Vec<String>) -> AnyView {
        let options = move || {
            let stored = Some(self.stored.get())
                .filter(|stored| !stored.is_empty() && !choices.contains(stored));
            let option = |choice: String| {
                let own = choice.clone();
                view! {
                    <option value=choice.clone() prop:selected=move || self.typed.get() == own>
                        {choice.clone()}
                    </option>
                }
            };
            choices
                .iter()
                .cloned()
                .chain(stored)
                .map(option)
                .collect_view()
        };
        view! {
            <select
                aria-label=label
                on:change=move |event| self.typed.set(event_target_value(&event))
            >
                <option value="" prop:selected=move || self.typed.with(String::is_empty)>
                    {unset}
                </option>
                {options}
            </select>
        }
        .into_any()
    }
}

pub fn section(
    editing: Editing,
    title: &'static str,
    fields: Vec<Field>,
    content: AnyView,
) -> AnyView {
    let changes = Signal::derive(move || {
        fields
            .iter()
            .filter_map(|field| field.change())
            .collect::<Vec<_>>()
    });
    let review = move |event: SubmitEvent| {
        event.prevent_default();
        editing.review(SettingsEdit::Values(changes.get_untracked()), None, || ());
    };
    view! {
        <form class="card form" aria-label=title on:submit=review>
            <header>
                <h2>{title}</h2>
            </header>
            {content}
            <Show when=move || changes.with(|changes| !changes.is_empty())>
                <div class="buttons">
                    <button class="button primary">"Review"</button>
                </div>
            </Show>
        </form>
    }
    .into_any()
}
