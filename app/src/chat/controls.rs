//! The composer with the controls that act on its conversation.

use leptos::prelude::*;
use stoa_model::{Delivery, Options};

use super::{Thread, api};
use crate::{
    composer::{Composer, Draft, ModelMenu},
    ui::{self, Dialog, icons},
};

/// The composer of a conversation, or with no `thread` that of a new chat.
#[component]
pub fn ChatComposer(draft: Draft, #[prop(optional)] thread: Option<Thread>) -> impl IntoView {
    let last_said = Box::new(move || thread?.last_said());
    let during_turn = |thread: Thread| {
        view! {
            <ui::Show when=move || thread.running.get()>
                <DuringTurn thread />
            </ui::Show>
        }
    };
    view! {
        <Composer draft last_said>
            <ModelMenu draft save=save_options />
            <DirectoryButton draft />
            <span class="spacer"></span>
            {thread.map(during_turn)}
        </Composer>
    }
}

/// Saves the chosen options, and goes back to the earlier ones if that fails. A new chat has
/// nowhere to save them, and sends them with its first message.
fn save_options(draft: Draft, before: Options) {
    let Some(id) = draft.conversation.get_untracked() else {
        return;
    };
    let saved = api::set_options(draft.profile(), id, draft.options.get_untracked());
    draft
        .frame
        .act(async move { saved.await.inspect_err(|_| draft.options.set(before)) });
}

#[component]
fn DirectoryButton(draft: Draft) -> impl IntoView {
    let name = move || draft.cwd.get().map(|cwd| ui::file_name(&cwd).to_owned());
    view! {
        {ui::icon_button(icons::LuFolder, "Working directory", move || ask_for_directory(draft))}
        <span class="muted small cut">{name}</span>
    }
}

fn ask_for_directory(draft: Draft) {
    let save = move |path: String| async move {
        match draft.conversation.get_untracked() {
            Some(id) => {
                api::set_cwd(draft.profile(), id, path).await?;
            }
            None if path.trim().is_empty() => draft.cwd.set(None),
            None => draft.cwd.set(Some(path)),
        }
        Ok(())
    };
    let conversation = draft.conversation.get_untracked();
    let status = conversation.map(|id| api::status(draft.profile(), id));
    let profile_cwd = || untrack(|| draft.frame.card(&draft.profile()))?.cwd;
    let new_chat_cwd = draft.cwd.get_untracked().or_else(profile_cwd);
    draft.frame.act(async move {
        let current = match status {
            Some(status) => status.await?.cwd,
            None => new_chat_cwd.unwrap_or_default(),
        };
        if !draft.cwd.is_disposed() {
            Dialog::new("Working directory", "Use it", save)
                .text("For this conversation alone.")
                .field("Path", current)
                .open(draft.frame);
        }
        Ok(())
    });
}

/// The buttons that steer, interrupt or stop a running turn.
#[component]
fn DuringTurn(thread: Thread) -> impl IntoView {
    let draft = thread.draft;
    let send_button = move |label: &'static str, hint: &'static str, delivery| {
        view! {
            <button
                type="button"
                class="button quiet"
                title=hint
                on:click=move |_| draft.send(delivery)
            >
                {label}
            </button>
        }
    };
    let stop = move || thread.frame.act(api::stop(thread.profile(), thread.id()));
    let is_ready = move || draft.is_ready();
    // Hermes takes only text as a steer.
    let steer = move || {
        let hint = "The agent reads it after its next tool call";
        (!draft.has_attachments()).then(|| send_button("Steer", hint, Delivery::Steer))
    };
    view! {
        <ui::Show when=is_ready>
            {steer}
            {send_button(
                "Interrupt",
                "End this turn, and begin one with this",
                Delivery::Interrupt,
            )}
        </ui::Show>
        {ui::icon_button_with_class(
            "icon-button stop",
            icons::LuSquare,
            "Stop".to_owned(),
            Box::new(stop),
        )}
    }
}
