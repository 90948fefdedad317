//! Where the user writes.

mod attachments;
mod completion;
mod draft;
mod options;
mod outbox;

pub use completion::complete;
pub use draft::Draft;
use leptos::{ev, prelude::*, server_fn::codec::Json, task::spawn_local};
pub use outbox::Outbox;
use stoa_model::{Delivery, ProfileName};

use self::{
    attachments::{AttachButton, Attached},
    completion::{Completer, Completions},
    options::{DirectoryButton, ModelMenu},
    outbox::Waiting,
};
#[cfg(feature = "ssr")]
use crate::api::{Access, scope};
use crate::{
    api::Failure,
    browser,
    chat::{Thread, api},
    preferences,
    setup::InstallProgress,
    ui::{self, icons},
};

/// In characters. A longer one becomes an attachment.
const LONGEST_PASTE: usize = 8000;

/// Starts the profile's worker ahead of a first message.
#[server(endpoint = "warm", input = Json)]
async fn warm(profile: ProfileName) -> Result<(), Failure> {
    Ok(scope(&profile, Access::Chat).await?.warm().await?)
}

#[component]
pub fn Composer(draft: Draft, #[prop(optional)] thread: Option<Thread>) -> impl IntoView {
    let (frame, completer, dragged_over) =
        (draft.frame, Completer::new(draft), RwSignal::new(false));
    let may_chat = Memo::new(move |_| frame.access(&draft.profile()) >= ui::Access::Chat);
    Effect::new(move || {
        // Whatever is wrong is reported when a message is sent.
        if let Some(warmed) = may_chat.get().then(|| warm(draft.profile())) {
            spawn_local(async move { drop(warmed.await) });
        }
    });
    let on_key = move |event: ev::KeyboardEvent| {
        if browser::is_composing(&event) || completer.handles(&event) {
            return;
        }
        let chord = event.ctrl_key() || event.meta_key();
        let enter_sends = !browser::has_touch_keyboard() && preferences::SEND.get().is_empty();
        match event.key().as_str() {
            "Enter" if !event.shift_key() && (chord || enter_sends) => draft.send(Delivery::Queue),
            "ArrowUp" if draft.text.with_untracked(String::is_empty) => {
                draft.write(|_| thread.and_then(Thread::last_said).unwrap_or_default())
            }
            _ => return,
        }
        event.prevent_default();
    };
    let on_paste = move |event: ev::ClipboardEvent| {
        let Some(pasted) = event.clipboard_data() else {
            return;
        };
        let long_text = pasted
            .get_data("text/plain")
            .ok()
            .filter(|text| text.chars().count() > LONGEST_PASTE);
        let files = match long_text.and_then(|text| browser::text_file("pasted.txt", &text)) {
            Some(file) => vec![file],
            None => browser::files(pasted.files()),
        };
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
            "You may read this profile, but not chat in it."
        </p>
        <form class="composer needs-chat" class:dragged-over=dragged_over on:submit=on_submit>
            <Completions completer />
            <Attached draft />
            <textarea
                aria-label="Message"
                placeholder=format!("Message {}", draft.profile())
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
                <ModelMenu draft />
                <DirectoryButton draft />
                <span class="spacer"></span>
                {thread
                    .map(|thread| {
                        view! {
                            <Show when=move || thread.running.get()>
                                <DuringTurn thread />
                            </Show>
                        }
                    })}
                <button
                    class="send"
                    aria-label="Send"
                    title="Send"
                    disabled=move || !draft.is_ready()
                >
                    {ui::icon(icons::LuArrowUp)}
                </button>
            </div>
        </form>
    }
}

#[component]
fn DuringTurn(thread: Thread) -> impl IntoView {
    let draft = thread.draft;
    let other_way = move |label: &'static str, hint: &'static str, delivery| {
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
    view! {
        <Show when=move || {
            draft.is_ready()
        }>
            {other_way("Steer", "The agent reads it after its next tool call", Delivery::Steer)}
            {other_way("Interrupt", "End this turn, and begin one with this", Delivery::Interrupt)}
        </Show>
        {ui::icon_button(
            icons::LuSquare,
            "Stop",
            move || thread.frame.act(api::stop(thread.profile(), thread.id())),
        )}
    }
}
