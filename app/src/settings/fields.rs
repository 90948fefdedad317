//! A form's fields, each standing for one value of `config.yaml`. Only those that were changed are
//! saved.

use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};
use serde_json::Value;
use stoa_model::{SettingChange, SettingsEdit};

use super::{Editing, typed::kept_text};
use crate::{
    editor::{self, Edit, Thing},
    i18n::{self, Text, t},
    json, ui,
};

/// The kind of value that a field holds, which decides its control and how its text is saved.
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
    /// The value's dotted path in `config.yaml`.
    name: &'static str,
    kind: Kind,
    /// The saved value, as text.
    pub stored: Memo<String>,
    /// What the control holds now.
    pub typed: RwSignal<String>,
    /// The editing of prose, which keeps a draft and meets conflicts.
    edit: Option<Edit>,
}

/// A value of `config.yaml` as the text that its control shows.
fn text_of(value: Option<Value>, kind: Kind) -> String {
    let offers_off = matches!(kind, Kind::Choice(choices) if choices.contains(&"off"));
    match value {
        None => String::new(),
        Some(Value::String(text)) => text,
        // YAML 1.1 reads a bare `off` as false.
        Some(Value::Bool(false)) if offers_off => "off".to_owned(),
        Some(other) => other.to_string(),
    }
}

/// The value that a control's text stands for, if it is valid. Blank text stands for null.
fn value_of(text: String, kind: Kind) -> Option<Value> {
    if text.trim().is_empty() {
        return Some(Value::Null);
    }
    match kind {
        Kind::Whole | Kind::Fraction | Kind::Switch => {
            // A number field accepts ".5", which JSON does not.
            let zero = if text.starts_with('.') { "0" } else { "" };
            json::parse(&format!("{zero}{text}")).ok()
        }
        Kind::Text | Kind::Choice(_) => Some(text.trim().into()),
        Kind::Prose => Some(text.into()),
    }
}

/// What a choice is called. The names of programs and personalities stay as they are.
fn choice_name<'a>(setting: &str, choice: &'a str) -> &'a str {
    match (setting, choice) {
        ("agent.reasoning_effort", effort) => crate::composer::effort_name(effort),
        ("approvals.mode", "manual") => t!("manual" as approval_mode),
        ("approvals.mode", "smart") => t!("smart" as approval_mode),
        ("approvals.mode", "off") => t!("off" as approval_mode),
        ("terminal.backend", "local") => t!("local" as terminal),
        _ => choice,
    }
}

impl Field {
    pub fn new(editing: Editing, name: &'static str, kind: Kind) -> Self {
        let stored = Memo::new(move |_| {
            let value = editing.forms(|forms| forms.values.get(name).cloned());
            text_of(value, kind)
        });
        let edit = (kind == Kind::Prose).then(|| {
            let thing = Thing::Setting(name.to_owned());
            Edit::new(editing.profile.get_value(), thing, move || {
                Some(stored.get())
            })
        });
        let typed = match edit {
            Some(edit) => edit.text,
            None => kept_text(&editing.profile.get_value(), name, stored),
        };
        Self {
            name,
            kind,
            stored,
            typed,
            edit,
        }
    }

    /// The change to save, if the field was edited and is valid.
    fn change(self) -> Option<SettingChange> {
        let typed = self.typed.get();
        if typed == self.stored.get() {
            return None;
        }
        let value = value_of(typed, self.kind)?;
        Some(SettingChange::new(self.name, value))
    }

    /// Shows the saved value again.
    fn revert(self) {
        self.typed.set(self.stored.get_untracked());
    }

    pub fn view(self, label: &'static str, hint: &'static str) -> AnyView {
        let typed = self.typed;
        let control = match self.kind {
            Kind::Switch => {
                let is_on = move || matches!(typed.get().as_str(), "true" | "on" | "yes");
                let on = Signal::derive(is_on);
                return ui::switch(label, on, move |on| typed.set(on.to_string()));
            }
            Kind::Text => text_input(typed, hint),
            Kind::Prose => {
                view! { <textarea dir="auto" placeholder=hint rows="3" bind:value=typed></textarea> }
                    .into_any()
            }
            Kind::Whole => {
                view! { <input type="number" min="1" placeholder=hint bind:value=typed /> }
                    .into_any()
            }
            Kind::Fraction => fraction_input(typed, hint),
            Kind::Choice(choices) => {
                let choices = choices.iter().map(|choice| (*choice).to_owned()).collect();
                self.select(label, hint, choices)
            }
        };
        view! { <label>{label} {control}</label> }.into_any()
    }

    /// A drop-down list of the choices. A stored value that is none of them is offered too.
    pub fn select(self, label: &'static str, unset: &'static str, choices: Vec<String>) -> AnyView {
        let options = move || {
            let stored = self.stored.get();
            let mut offered = choices.clone();
            if !stored.is_empty() && !choices.contains(&stored) {
                offered.push(stored);
            }
            let option = |choice: String| {
                let own = choice.clone();
                view! {
                    <option value=choice.clone() prop:selected=move || self.typed.get() == own>
                        {choice_name(self.name, &choice).to_owned()}
                    </option>
                }
            };
            offered.into_iter().map(option).collect_view()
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

fn text_input(typed: RwSignal<String>, hint: &'static str) -> AnyView {
    view! {
        <input dir="ltr" placeholder=hint autocomplete="off" spellcheck="false" bind:value=typed />
    }
    .into_any()
}

fn fraction_input(typed: RwSignal<String>, hint: &'static str) -> AnyView {
    view! { <input type="number" min="0.01" max="1" step="any" placeholder=hint bind:value=typed /> }
        .into_any()
}

/// Reviews the changed fields. Once they are saved, each shows its value as it was stored, unless
/// more has been typed into it.
fn review(editing: Editing, fields: Vec<Field>) {
    let mut edits = fields.iter().filter_map(|field| field.edit);
    if edits.any(Edit::is_in_conflict) {
        return editing
            .frame
            .tell(t!("Merge the two versions first, or choose one."));
    }
    let changes = fields.iter().filter_map(|field| field.change()).collect();
    let sent: Vec<_> = fields.iter().map(|field| field.typed.get()).collect();
    let saved = move || {
        let sent: Vec<_> = fields.iter().copied().zip(sent.clone()).collect();
        spawn_local(async move {
            editing.reread().await;
            for (field, text) in sent {
                if field.typed.try_get_untracked() == Some(text) {
                    field.revert();
                }
            }
        });
    };
    editing.review(SettingsEdit::Values(changes), None, saved);
}

/// A form around `content`, with a Review button once any of its fields has changed.
pub fn section(editing: Editing, title: Text, fields: Vec<Field>, content: AnyView) -> AnyView {
    let edits = fields.iter().filter_map(|field| field.edit);
    let notices = edits.map(editor::notices).collect_view();
    let fields = StoredValue::new(fields);
    let has_changes = move || {
        let fields = fields.get_value();
        fields.iter().any(|field| field.change().is_some())
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        untrack(|| review(editing, fields.get_value()));
    };
    let revert = move || {
        for field in fields.get_value() {
            field.revert();
        }
    };
    view! {
        <form
            class="card form"
            aria-label=i18n::text(title)
            data-section=title.english()
            on:submit=submit
        >
            <header>
                <h2>{i18n::text(title)}</h2>
            </header>
            {content}
            {notices}

            <ui::Show when=has_changes>
                <div class="buttons">
                    <button class="button primary">{t!("Review" as verb)}</button>
                    {ui::button("button", t!("Revert"), revert)}
                    <span class="aside">{t!("Not saved yet")}</span>
                </div>
            </ui::Show>
        </form>
    }
    .into_any()
}
