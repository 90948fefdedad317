//! What the agent can use: Hermes' toolsets, and MCP servers.

use leptos::{ev::SubmitEvent, prelude::*};
use serde_json::{Value, json};
use stoa_model::{SettingChange, SettingsEdit, Switchable};

use super::Editing;
use crate::ui::{self, icons};

pub fn toolsets(editing: Editing) -> AnyView {
    let all = Memo::new(move |_| editing.forms(|forms| forms.toolsets.clone()));
    // The ids of the toolsets whose checkbox differs from what is saved.
    let flipped = RwSignal::new(Vec::<String>::new());
    let is_on =
        move |toolset: &Switchable| toolset.on != flipped.with(|ids| ids.contains(&toolset.id));
    let chosen = move || {
        all.get()
            .into_iter()
            .filter(is_on)
            .map(|toolset| toolset.id)
            .collect::<Vec<_>>()
    };
    let review = move |event: SubmitEvent| {
        event.prevent_default();
        let change = SettingChange::new("platform_toolsets.cli", untrack(chosen));
        let clear = move || flipped.set(Vec::new());
        editing.review(SettingsEdit::Values(vec![change]), None, clear);
    };
    let has_changes = move || flipped.with(|ids| !ids.is_empty());
    let problem = move || {
        let message = "Keep one on: Hermes takes an empty list to mean all.";
        chosen().is_empty().then(|| message.to_owned())
    };
    let checkbox = move |toolset: Memo<Switchable>| {
        let Switchable {
            id, label, about, ..
        } = toolset.get_untracked();
        let flip = move |_| flipped.update(|ids| ui::toggle(ids, id.clone()));
        view! {
            <label class="check" title=about>
                <input type="checkbox" prop:checked=move || toolset.with(is_on) on:change=flip />
                {label}
            </label>
        }
        .into_any()
    };
    view! {
        <form class="card form" aria-label="Toolsets" on:submit=review>
            <header>
                <h2>"Toolsets"</h2>
                <span class="aside">"Here and in Hermes' terminal"</span>
            </header>
            <div class="checks">
                {ui::keyed(move || all.get(), |toolset| toolset.id.clone(), checkbox)}
            </div>
            <ui::Show when=has_changes>
                {ui::problem(Signal::derive(problem))} <div class="buttons">
                    <button class="button primary" disabled=move || chosen().is_empty()>
                        "Review"
                    </button>
                </div>
            </ui::Show>
        </form>
    }
    .into_any()
}

/// An edit of the value at `path` under `mcp_servers`. The path comes in parts, since a server's
/// name may hold a dot.
fn change_server(path: &[&str], value: Value) -> SettingsEdit {
    let path = ["mcp_servers"]
        .iter()
        .chain(path)
        .map(|part| (*part).to_owned())
        .collect();
    SettingsEdit::Values(vec![SettingChange { path, value }])
}

/// Splits a command line at white space, except within double quotes.
fn split_words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for (index, part) in line.split('"').enumerate() {
        let is_quoted = index % 2 == 1;
        if is_quoted {
            words.push(part);
        } else {
            words.extend(part.split_whitespace());
        }
    }
    words
}

/// The config of the server that a typed URL or command line stands for.
fn server_config(target: &str) -> Value {
    let words = split_words(target);
    match words[..] {
        [url] if url.starts_with("http://") || url.starts_with("https://") => json!({"url": url}),
        _ => json!({"command": words.first(), "args": words.get(1..)}),
    }
}

pub fn servers(editing: Editing) -> AnyView {
    let servers = Memo::new(move |_| editing.forms(|forms| forms.servers.clone()));
    let kept = |field| ui::KeptField::new(&editing.profile.get_value(), field).text(String::new());
    let name = kept("server/name");
    let target = kept("server/target");
    let taken =
        move || servers.with(|servers| servers.iter().any(|server| server.id == name.get().trim()));
    let add = move |event: SubmitEvent| {
        event.prevent_default();
        let config = server_config(&target.get_untracked());
        let edit = change_server(&[name.get_untracked().trim()], config);
        let clear = move || {
            name.set(String::new());
            target.set(String::new());
        };
        editing.review(edit, None, clear);
    };
    let problem = move || taken().then(|| "There is a server of that name.".to_owned());
    let line = move |server| server_line(editing, server);
    view! {
        <form class="card form" aria-label="MCP servers" on:submit=add>
            <header>
                <h2>"MCP servers"</h2>
                <span class="aside">"Headers and variables go in the YAML below"</span>
            </header>
            <ul class="lines">
                {ui::keyed(move || servers.get(), |server| server.id.clone(), line)}
            </ul>
            <div class="buttons">
                <input aria-label="Server name" placeholder="Name" required bind:value=name />
                <input
                    aria-label="Command or URL"
                    placeholder="Command or URL"
                    required
                    bind:value=target
                />
                <button class="button" disabled=taken>
                    "Add"
                </button>
            </div>
            {ui::problem(Signal::derive(problem))}
        </form>
    }
    .into_any()
}

fn server_line(editing: Editing, server: Memo<Switchable>) -> AnyView {
    let id = move || server.get_untracked().id;
    let enable = move |on: bool| {
        let edit = change_server(&[&id(), "enabled"], on.into());
        editing.review(edit, None, || ());
    };
    let remove = move || editing.review(change_server(&[&id()], Value::Null), None, || ());
    view! {
        <li>
            {ui::switch(id(), Signal::derive(move || server.get().on), enable)}
            <code class="muted cut">{move || server.get().about}</code> <span class="spacer"></span>
            {ui::icon_button(icons::LuTrash2, format!("Remove {}", id()), remove)}
        </li>
    }
    .into_any()
}
