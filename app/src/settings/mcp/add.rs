//! The form that adds a server by its command, its URL, or JSON from another program's settings.

use leptos::{ev::SubmitEvent, prelude::*};
use stoa_model::{McpDraft, SettingsEdit};

use crate::{
    i18n::{t, verbatim},
    settings::{Editing, api},
    ui,
};

pub fn form(editing: Editing) -> AnyView {
    let name = ui::KeptField::new(&editing.profile.get_value(), "server/name").text(String::new());
    // These may hold a key, so the browser does not keep them.
    let source = RwSignal::new(String::new());
    let extras = RwSignal::new(String::new());
    let oauth = RwSignal::new(false);
    let problem = RwSignal::new(None);
    let is_url = Memo::new(move |_| source.with(|source| source.trim_start().starts_with("http")));
    let is_json = move || source.with(|source| source.contains('{') && source.contains("\":"));
    let add = move |event: SubmitEvent| {
        event.prevent_default();
        let mut draft = McpDraft {
            name: name.get_untracked(),
            source: source.get_untracked(),
            ..McpDraft::default()
        };
        if is_url.get_untracked() {
            draft.headers = extras.get_untracked();
            draft.oauth = oauth.get_untracked();
        } else if !untrack(is_json) {
            draft.variables = extras.get_untracked();
        }
        let clear = move || {
            for field in [name, source, extras] {
                field.set(String::new());
            }
            oauth.set(false);
        };
        let edit = SettingsEdit::McpServer(draft);
        let checking = api::preview_settings(editing.profile.get_value(), edit.clone(), None);
        problem.set(None);
        editing.frame.act(async move {
            match checking.await {
                Ok(preview) if !problem.is_disposed() => editing.confirm(edit, preview, clear),
                Ok(_) => {}
                Err(failure) => problem.set(Some(failure.message.clone())),
            }
            Ok(())
        });
    };
    let extras_label = move || {
        if is_url.get() {
            t!("Headers, one a line")
        } else {
            t!("Variables, one a line")
        }
    };
    let extras_hint = move || {
        if is_url.get() {
            verbatim("Authorization: Bearer …")
        } else {
            "API_KEY=…"
        }
    };
    let has_extras = move || !source.with(String::is_empty) && !is_json();
    view! {
        <form class="form" aria-label=t!("Add a server") on:submit=add>
            <label>
                {t!("Command, URL or JSON")}
                <textarea
                    rows="2"
                    dir="ltr"
                    spellcheck="false"
                    autocapitalize="off"
                    placeholder=verbatim("npx -y some-mcp-server")
                    required
                    bind:value=source
                ></textarea>
            </label>
            <label hidden=move || {
                !has_extras()
            }>
                {extras_label}
                <textarea
                    rows="2"
                    dir="ltr"
                    spellcheck="false"
                    autocapitalize="off"
                    placeholder=extras_hint
                    bind:value=extras
                ></textarea>
            </label>
            <label class="check" hidden=move || !is_url.get()>
                <input type="checkbox" bind:checked=oauth />
                {t!("Sign in with OAuth")}
            </label>
            {ui::problem(problem)}
            <div class="buttons">
                <input
                    aria-label=t!("Server name")
                    placeholder=move || {
                        if is_json() {
                            t!("Name, if the JSON has none")
                        } else {
                            t!("Name" as noun)
                        }
                    }
                    required=move || !is_json()
                    bind:value=name
                />
                <button class="button">{t!("Add")}</button>
            </div>
        </form>
    }
    .into_any()
}
