//! The models for Hermes' side tasks, such as titles, summaries and reading pictures.

use leptos::{ev::SubmitEvent, prelude::*};
use serde_json::Value;
use stoa_model::{AuxiliaryModel, SettingChange, SettingsEdit};

use super::{
    Editing,
    model_fields::{Offers, if_known},
};
use crate::{
    i18n::{t, verbatim},
    ui::{self, icons},
};

/// Sets a task's provider and model, or with `None` leaves both to Hermes. An address and a key
/// that were for another provider go.
fn edit(task: &AuxiliaryModel, choice: Option<(String, String)>) -> SettingsEdit {
    let change = |name: &str, value: Value| {
        SettingChange::new(&format!("auxiliary.{}.{name}", task.task), value)
    };
    let (provider, model) = choice.unzip();
    let keeps_provider = provider.as_ref() == Some(&task.provider);
    let mut changes = vec![
        change("provider", provider.into()),
        change("model", model.into()),
    ];
    if !keeps_provider {
        changes.extend(["base_url", "api_key"].map(|name| change(name, Value::Null)));
    }
    SettingsEdit::Values(changes)
}

/// A task that Stoa does not know is shown by Hermes' name for it.
fn label(task: &str) -> String {
    let known = match task {
        "approval" => t!("Approval" as side_task),
        "background_review" => t!("Background review" as side_task),
        "compression" => t!("Compression" as side_task),
        "curator" => t!("Curator" as side_task),
        "session_search" => t!("Session search" as side_task),
        "skills_hub" => t!("Skills hub" as side_task),
        "title_generation" => t!("Title generation" as side_task),
        "vision" => t!("Vision" as side_task),
        "web_extract" => t!("Web extract" as side_task),
        _ => {
            let name = task
                .replace("mcp", "MCP")
                .replace("tts", "TTS")
                .replace("moa", "MoA");
            return ui::capitalised(&name);
        }
    };
    known.to_owned()
}

pub fn section(editing: Editing, offers: Offers) -> AnyView {
    let tasks = Memo::new(move |_| editing.forms(|forms| forms.auxiliary.clone()));
    let kept = |field, first: &str| {
        ui::KeptField::new(&editing.profile.get_value(), field).text(first.to_owned())
    };
    let task = kept("auxiliary/task", "vision");
    let provider = kept("auxiliary/provider", "");
    let model = kept("auxiliary/model", "");
    let set = move |event: SubmitEvent| {
        event.prevent_default();
        let choice = (
            provider.get_untracked().trim().to_owned(),
            model.get_untracked().trim().to_owned(),
        );
        let clear = move || {
            provider.set(String::new());
            model.set(String::new());
        };
        let tasks = tasks.get_untracked();
        if let Some(task) = tasks.iter().find(|each| each.task == task.get_untracked()) {
            let (named, edit) = (choice.0.clone(), edit(task, Some(choice)));
            if_known(editing, named, move || editing.review(edit, None, clear));
        }
    };
    let lines = move || {
        let is_chosen = |task: &AuxiliaryModel| task.provider != "auto" || !task.model.is_empty();
        tasks
            .get()
            .into_iter()
            .filter(is_chosen)
            .map(|task| line(editing, task))
            .collect_view()
    };
    let options = move || {
        let option = |each: AuxiliaryModel| (each.task.clone(), label(&each.task));
        tasks.get().into_iter().map(option).collect()
    };
    let labels = (t!("Provider of the helper"), t!("Name of the helper"));
    view! {
        <form
            class="card form"
            aria-label=t!("Auxiliary models")
            data-section=verbatim("Auxiliary models")
            on:submit=set
        >
            <header>
                <h2>{t!("Auxiliary models")}</h2>
                <span class="aside">
                    {t!("For side tasks. Hermes chooses for those not listed")}
                </span>
            </header>
            <ul class="lines">{lines}</ul>
            {ui::select(t!("Side task"), options, task.into(), move |chosen| task.set(chosen))}
            <div class="buttons">
                {offers.fields("helper", labels, provider, model)}
                <button class="button">{t!("Set" as verb)}</button>
            </div>
        </form>
    }
    .into_any()
}

fn line(editing: Editing, task: AuxiliaryModel) -> AnyView {
    let name = label(&task.task);
    let removal = edit(&task, None);
    let remove = move || editing.review(removal.clone(), None, || ());
    view! {
        <li>
            <span class="cut">{name.clone()}</span>
            <span class="muted small cut">{task.model} " " {task.provider}</span>
            <span class="spacer"></span>
            {ui::icon_button(icons::LuTrash2, t!("Leave {name} to Hermes", name), remove)}
        </li>
    }
    .into_any()
}
