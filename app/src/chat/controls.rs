//! The composer with the controls that act on its conversation.

use leptos::prelude::*;
use stoa_model::{Delivery, Options};

use super::{
    LazyPart, ShowLazy, Thread, api,
    environment::{EnvironmentBar, Loaded, worktree_choice},
};
use crate::{
    composer::{Composer, Draft, ModelMenu, VoiceTask},
    i18n::t,
    ui::{self, icons},
};

/// The composer of a conversation, or with no `thread` that of a new chat.
#[component]
pub fn ChatComposer(
    draft: Draft,
    environment: Loaded,
    show_lazy: ShowLazy,
    #[prop(optional)] thread: Option<Thread>,
) -> impl IntoView {
    let last_said = Box::new(move || thread?.last_said());
    let during_turn = |thread: Thread| {
        view! {
            <ui::Show when=move || thread.running.get()>
                <DuringTurn thread />
            </ui::Show>
        }
    };
    let voice_bar = move || {
        let task = draft.voice.get()?;
        Some(untrack(|| {
            show_lazy(LazyPart::Voice(Box::new((draft, thread)), task))
        }))
    };
    let voice_button = move |glyph, label: &'static str, task: VoiceTask| {
        ui::icon_button(glyph, label, move || draft.toggle_voice(task.clone()))
    };
    view! {
        {voice_bar}
        <Composer draft last_said>
            <ModelMenu draft>
                {show_lazy(LazyPart::ModelChoices(Box::new(draft), save_options))}
            </ModelMenu>
            <span class="spacer"></span>
            {thread.map(during_turn)}
            {thread.is_none().then(|| worktree_choice(draft, environment))}
            {voice_button(icons::LuMic, t!("Dictate"), VoiceTask::Dictate)}
            {voice_button(icons::LuAudioLines, t!("Talk hands-free"), VoiceTask::Talk)}
        </Composer>
        <EnvironmentBar draft environment thread show_lazy />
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
        let hint = t!("The agent reads it after its next tool call");
        (!draft.has_attachments()).then(|| send_button(t!("Steer" as verb), hint, Delivery::Steer))
    };
    view! {
        <ui::Show when=is_ready>
            <span class="deliveries">
                {steer}
                {send_button(
                    t!("Interrupt" as verb),
                    t!("End this turn, and begin one with this"),
                    Delivery::Interrupt,
                )}
            </span>
        </ui::Show>
        {ui::icon_button_with_class(
            "icon-button stop",
            icons::LuSquare,
            t!("Stop").to_owned(),
            Box::new(stop),
        )}
    }
}
