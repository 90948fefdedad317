//! The models that Hermes tries, in order, when the profile's own fails.

use leptos::{ev::SubmitEvent, prelude::*};
use serde_json::{Value, json};
use stoa_model::{SettingChange, SettingsEdit};

use super::{
    Editing,
    model_fields::{Offers, if_known},
};
use crate::{
    i18n::{t, verbatim},
    ui::{self, icons},
};

fn chain(editing: Editing) -> Vec<Value> {
    editing.forms(|forms| forms.fallbacks.clone())
}

/// Reviews a change to the chain. Hermes' older setting for it is merged into the newer one.
fn review(
    editing: Editing,
    change: impl FnOnce(&mut Vec<Value>),
    saved: impl Fn() + Clone + Send + Sync + 'static,
) {
    let mut chain = untrack(|| chain(editing));
    change(&mut chain);
    let changes = vec![
        SettingChange::new("fallback_providers", (!chain.is_empty()).then_some(chain)),
        SettingChange::new("fallback_model", Value::Null),
    ];
    // The whole list is written, so it must be the one that is still stored.
    let version = editing
        .settings
        .with_untracked(|settings| settings.version.clone());
    editing.review(SettingsEdit::Values(changes), Some(version), saved);
}

pub fn section(editing: Editing, offers: Offers) -> AnyView {
    let kept = |field| ui::KeptField::new(&editing.profile.get_value(), field).text(String::new());
    let provider = kept("fallback/provider");
    let model = kept("fallback/model");
    let add = move |event: SubmitEvent| {
        event.prevent_default();
        let entry = json!({"provider": provider.get_untracked().trim(), "model": model.get_untracked().trim()});
        let clear = move || {
            provider.set(String::new());
            model.set(String::new());
        };
        let is_same = |other: &Value| {
            ["provider", "model"]
                .iter()
                .all(|name| other[name] == entry[name])
        };
        if untrack(|| chain(editing)).iter().any(is_same) {
            return editing.frame.tell(t!("That model is in the list already."));
        }
        let named = provider.get_untracked().trim().to_owned();
        if_known(editing, named, move || {
            review(editing, |chain| chain.push(entry), clear)
        });
    };
    let entries = Memo::new(move |_| chain(editing));
    let lines = move || {
        let entries = entries.get();
        entries
            .iter()
            .enumerate()
            .map(|(index, entry)| line(editing, index, entry))
            .collect_view()
    };
    let labels = (t!("Provider of the fallback"), t!("Name of the fallback"));
    view! {
        <form
            class="card form"
            aria-label=t!("Fallback models")
            data-section=verbatim("Fallback models")
            on:submit=add
        >
            <header>
                <h2>{t!("Fallback models")}</h2>
                <span class="aside">{t!("Tried in this order when the model fails")}</span>
            </header>
            <ol class="lines">{lines}</ol>
            <div class="buttons">
                {offers.fields("fallback", labels, provider, model)}
                <button class="button">{t!("Add")}</button>
            </div>
        </form>
    }
    .into_any()
}

fn line(editing: Editing, index: usize, entry: &Value) -> AnyView {
    let text = |name: &str| entry[name].as_str().unwrap_or_default().to_owned();
    let model = text("model");
    let raise = move || review(editing, |chain| chain.swap(index - 1, index), || ());
    let remove = move || review(editing, |chain| drop(chain.remove(index)), || ());
    view! {
        <li>
            <span class="cut">{model.clone()}</span>
            <span class="muted small cut">{text("provider")} " " {text("base_url")}</span>
            <span class="spacer"></span>
            {(index > 0)
                .then(|| ui::icon_button(
                    icons::LuArrowUp,
                    t!("Try {model} earlier", model),
                    raise,
                ))}
            {ui::icon_button(icons::LuTrash2, t!("Remove {model}", model), remove)}
        </li>
    }
    .into_any()
}
