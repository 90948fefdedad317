//! Where the user writes.

mod attachments;
mod completion;
mod draft;
mod models;
mod options;
mod outbox;
mod warming;

pub use completion::complete;
pub use draft::{CommandOutput, Draft, VoiceTask};
use leptos::{ev, prelude::*};
pub use models::{ModelChoices, list_models};
pub use options::{ModelMenu, SaveOptions, effort_name};
pub use outbox::Outbox;
use stoa_model::Delivery;

use self::{
    attachments::{AttachButton, Attached},
    completion::{Completer, Completions},
    outbox::Waiting,
};
use crate::{
    browser,
    i18n::t,
    preferences,
    setup::InstallProgress,
    ui::{self, icons},
};

/// The most characters that are pasted as text. More become an attachment.
const LONGEST_PASTE: usize = 8000;

/// The form in which a message is written and sent.
#[component]
pub fn Composer(
    draft: Draft,
    /// Gives the user's last message, which the Up key recalls.
    last_said: Box<dyn Fn() -> Option<String>>,
    /// The controls between the Attach button and the Send button.
    children: Children,
) -> impl IntoView {
    let (frame, completer, dragged_over) =
        (draft.frame, Completer::new(draft), RwSignal::new(false));
    let may_chat = Memo::new(move |_| frame.access(&draft.profile()) >= ui::Access::Chat);
    warming::warm_ahead(draft, may_chat);
    let on_key = move |event: ev::KeyboardEvent| {
        if browser::is_composing(&event) || completer.handles(&event) {
            return;
        }
        let chord = event.ctrl_key() || event.meta_key();
        let enter_sends = !browser::has_touch_keyboard() && preferences::SEND.get().is_empty();
        match event.key().as_str() {
            "Enter" if !event.shift_key() && (chord || enter_sends) => draft.send(Delivery::Queue),
            "ArrowUp" if draft.text.with_untracked(String::is_empty) => {
                draft.write(|_| last_said().unwrap_or_default())
            }
            _ => return,
        }
        event.prevent_default();
    };
    let on_paste = move |event: ev::ClipboardEvent| {
        let Some(pasted) = event.clipboard_data() else {
            return;
        };
        let text = pasted.get_data("text/plain").unwrap_or_default();
        if text.chars().count() > LONGEST_PASTE
            && let Some(file) = browser::text_file("pasted.txt", &text)
        {
            event.prevent_default();
            return draft.upload(file, text);
        }
        let files = browser::files(pasted.files());
        if !files.is_empty() {
            event.prevent_default();
            draft.attach(files);
        }
    };
    draft.accept_drops(dragged_over);
    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        draft.send(Delivery::Queue);
    };
    let problem = Signal::derive(move || {
        draft
            .failure
            .get()
            .or_else(|| frame.card(&draft.profile())?.problem)
    });
    view! {
        <div class="dock">
            <InstallProgress />
            <Waiting draft />
            {ui::problem(problem)}
        </div>
        <p class="docked muted" hidden=may_chat>
            {ui::icon(icons::LuEye)}
            {t!("You may read this profile, but not chat in it.")}
        </p>
        <form class="composer needs-chat" class:dragged-over=dragged_over on:submit=on_submit>
            <Completions completer />
            <Attached draft />
            <textarea
                aria-label=t!("Message" as noun)
                placeholder=t!("Message {profile}", profile = draft.profile())
                rows="1"
                dir="auto"
                node_ref=draft.field
                on:input=move |event| {
                    draft.text.set(event_target_value(&event));
                    completer.update();
                }
                on:keydown=on_key
                on:paste=on_paste
            ></textarea>
            <div class="tools">
                <AttachButton draft />
                {children()}
                <button
                    class="send"
                    aria-label=t!("Send")
                    title=t!("Send")
                    disabled=move || !draft.is_ready()
                >
                    {ui::icon(icons::LuArrowUp)}
                </button>
            </div>
        </form>
    }
}
