//! The servers in Hermes' own catalogue.

use std::collections::BTreeMap;

use leptos::{ev::SubmitEvent, prelude::*};
use stoa_model::{CatalogServer, SettingsEdit};

use crate::{
    i18n::{rich, t, verbatim},
    settings::{Editing, api},
    ui,
};

pub fn list(editing: Editing) -> AnyView {
    let servers = move || {
        let catalog = ui::fetched(move || api::list_mcp_catalog(editing.profile.get_value()));
        ui::when_loaded(catalog, move |servers: Vec<CatalogServer>| {
            if servers.is_empty() {
                return view! { <p class="muted small">{t!("This Hermes came with no catalogue.")}</p> }
                    .into_any();
            }
            let entries = servers.into_iter().map(|server| entry(editing, server));
            view! { <div class="bounded">{entries.collect_view()}</div> }.into_any()
        })
    };
    ui::folding(t!("Choose from Hermes' catalogue").into_any(), servers)
}

fn entry(editing: Editing, server: CatalogServer) -> AnyView {
    let heading = view! {
        <strong>{server.name.clone()}</strong>
        <span class="muted small cut">{server.about.clone()}</span>
    };
    ui::folding(heading.into_any(), move || form(editing, server.clone()))
}

fn form(editing: Editing, server: CatalogServer) -> AnyView {
    let CatalogServer {
        name,
        about,
        target,
        needs_build,
        fields,
    } = server;
    if needs_build {
        let profile = editing.profile.get_value();
        let (program, action) = (verbatim("hermes -p"), verbatim("mcp install"));
        let command = format!("{program} {profile} {action} {name}");
        let advice = rich!(
            "It has to be built first. In a terminal, run {command}",
            command = view! { <code>{command}</code> },
        );
        return view! { <p class="muted small">{advice}</p> }.into_any();
    }
    let typed = RwSignal::new(BTreeMap::new());
    let label = t!("Add {name}", name);
    let add = move |event: SubmitEvent| {
        event.prevent_default();
        let edit = SettingsEdit::CatalogServer {
            name: name.clone(),
            values: typed.get_untracked(),
        };
        editing.review(edit, None, move || typed.set(BTreeMap::new()));
    };
    view! {
        <form class="form" on:submit=add>
            <p class="muted small">{about} " " <code>{target}</code></p>
            {fields.into_iter().map(|field| ui::variable_field(field, typed)).collect_view()}
            <div class="buttons">
                <button class="button">{label}</button>
            </div>
        </form>
    }
    .into_any()
}
