//! The messages and the files that can be ticked for a hand-off.

use leptos::prelude::*;
use stoa_model::{Attachment, HandOff, Message, Role};

use crate::{
    chat::{Thread, artefacts},
    i18n::t,
    ui,
};

const SHOWN_CHARS: usize = 200;

/// The stored messages that the page has loaded, in which the user or the agent spoke.
fn spoken(thread: Thread) -> Vec<Message> {
    let is_spoken = |message: &Message| {
        let has_content = !message.text.trim().is_empty() || !message.attachments.is_empty();
        message.id.0 > 0 && matches!(message.role, Role::User | Role::Assistant) && has_content
    };
    let rows = thread.rows.get();
    rows.iter()
        .map(|row| row.message.get())
        .filter(is_spoken)
        .collect()
}

pub fn messages(thread: Thread, chosen: RwSignal<HandOff>) -> AnyView {
    let choice = move |Message { id, role, text, .. }| {
        let speaker = if role == Role::User {
            t!("User")
        } else {
            t!("Agent")
        };
        let start: String = text.chars().take(SHOWN_CHARS).collect();
        let label = view! {
            <strong>{speaker} " "</strong>
            <span class="cut" dir="auto">
                {start}
            </span>
        };
        let is_on = Signal::derive(move || chosen.with(|chosen| chosen.messages.contains(&id)));
        ui::checkbox(label, is_on, move || {
            chosen.update(|chosen| ui::toggle(&mut chosen.messages, id))
        })
    };
    view! {
        <fieldset>
            <legend>{t!("Messages")}</legend>
            <div class="ticks">
                <ui::For
                    each=move || spoken(thread).into_iter().rev()
                    key=|message| message.id.0
                    children=choice
                />
            </div>
            <p class="muted small" hidden=move || thread.earlier.get().is_none()>
                {t!("The newest come first. Scroll the conversation up to list earlier ones.")}
            </p>
        </fieldset>
    }
    .into_any()
}

pub fn files(thread: Thread, chosen: RwSignal<HandOff>) -> AnyView {
    let made = ui::fetched(move || artefacts::list_artefacts(thread.profile(), thread.id()));
    let named = RwSignal::new(Vec::<String>::new());
    let paths = move || {
        let made = made.get().and_then(Result::ok).unwrap_or_default();
        let within = made.into_iter().filter(|artefact| artefact.bytes.is_some());
        let mut paths =
            Vec::from_iter(within.map(|artefact| artefacts::absolute(thread, &artefact.path)));
        let others = named.get().into_iter().filter(|path| !paths.contains(path));
        paths.extend(Vec::from_iter(others));
        paths
    };
    let attachments = move || {
        spoken(thread)
            .into_iter()
            .flat_map(|message| message.attachments)
    };
    let tick = move |name: String, value: String, list: fn(&mut HandOff) -> &mut Vec<String>| {
        let own = value.clone();
        let is_on = Signal::derive(move || list(&mut chosen.get()).contains(&own));
        let toggle = move || chosen.update(|chosen| ui::toggle(list(chosen), value.clone()));
        ui::checkbox(view! { <span class="cut">{name}</span> }, is_on, toggle)
    };
    let file =
        move |path: String| tick(ui::file_name(&path).to_owned(), path, |own| &mut own.files);
    let upload = move |Attachment { id, name, .. }| tick(name, id, |own| &mut own.attachments);
    let typed = RwSignal::new(String::new());
    let add = move || {
        let path = typed.get_untracked().trim().to_owned();
        typed.set(String::new());
        if !path.is_empty() && !untrack(paths).contains(&path) {
            named.write().push(path.clone());
            chosen.write().files.push(path);
        }
    };
    // Enter here must not send the hand-off.
    let on_key = move |event: leptos::ev::KeyboardEvent| {
        if event.key() == "Enter" {
            event.prevent_default();
            add();
        }
    };
    view! {
        <fieldset class="form">
            <legend>{t!("Files")}</legend>
            <div class="ticks">
                <ui::For each=paths key=String::clone children=file />
                <ui::For each=attachments key=|attachment| attachment.id.clone() children=upload />
            </div>
            <div class="buttons">
                <input
                    aria-label=t!("Path of another file")
                    placeholder=t!("Path of another file")
                    dir="ltr"
                    bind:value=typed
                    on:keydown=on_key
                />
                {ui::button("button", t!("Add"), add)}
            </div>
        </fieldset>
    }
    .into_any()
}
