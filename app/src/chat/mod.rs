//! The chat: a new one at `/p/<profile>`, and a conversation at `/p/<profile>/c/<id>`.

mod announcer;
pub mod api;
mod artefacts;
mod block;
mod card;
mod changes;
mod controls;
mod dock;
mod editor;
mod environment;
mod files;
mod footer;
mod goal;
mod hand_off;
mod header;
mod highlight;
mod marks;
mod message;
mod notice;
mod outline;
mod panel;
mod plan;
mod processes;
mod queue;
mod quote;
mod rewind;
mod rows;
mod runs;
mod scroll;
mod staged;
mod target;
mod tasks;
mod thread;
mod tool;
mod transcript;
mod uncommitted;
mod welcome;

pub use editor::MessageEditor;
pub use goal::banner as goal_banner;
pub use hand_off::other_end_link;
use leptos::prelude::*;
use leptos_router::{components::Outlet, hooks::use_params_map};
pub use panel::Panel;
pub use plan::plan;
pub use processes::running_line;
pub use queue::queued_lines;
pub use staged::StagedWrites;
use stoa_model::{ConversationId, Message, MessageId, ProfileName, Transcript};
pub use tasks::{own_line as own_task, running_lines as running_tasks};
pub use thread::Thread;
pub use tool::step_in_words;
pub use welcome::{TOUR, TourStop};

use self::{controls::ChatComposer, dock::Dock, header::Header, transcript::Log, welcome::NewChat};
use crate::{
    api::Answer,
    composer::{Draft, SaveOptions, VoiceTask},
    frame::{Frame, use_profile, use_query},
    ui,
};

/// A piece of the chat that is seldom shown, so its code is fetched only when it is needed.
#[derive(Clone)]
pub enum LazyPart {
    DirectoryPicker(Box<Draft>),
    FirstRun(ProfileName),
    Goal(Box<Thread>),
    /// The other end of the hand-off with this link.
    HandOffEnd(Box<Thread>, String),
    /// The message to edit, and whether it is still being edited.
    MessageEditor(Box<(Thread, Message)>, RwSignal<bool>),
    ModelChoices(Box<Draft>, SaveOptions),
    /// The line of the task whose transcript this is.
    OwnTask(Box<Thread>),
    Panel(Box<Thread>),
    Plan(Box<Thread>),
    Queue(Box<Thread>),
    RunningProcesses(Box<Thread>),
    RunningTasks(Box<Thread>),
    StagedWrites(Box<Thread>),
    /// A new chat has no thread.
    Voice(Box<(Draft, Option<Thread>)>, VoiceTask),
}

/// Shows a [`LazyPart`]. The router passes it in, since the loader depends on every page.
type ShowLazy = fn(LazyPart) -> AnyView;

/// Shows a part while `when` holds. A chat hydrates without the second file, so the server renders
/// nothing of it.
fn once_hydrated(show_lazy: ShowLazy, part: LazyPart, when: Signal<bool>) -> AnyView {
    let is_hydrated = RwSignal::new(false);
    Effect::new(move || is_hydrated.set(true));
    view! {
        <ui::Show when=move || is_hydrated.get() && when.get()>{show_lazy(part.clone())}</ui::Show>
    }
    .into_any()
}

/// What the address names: a profile, a conversation in it, and a message to scroll to.
type Address = (ProfileName, Option<ConversationId>, Option<MessageId>);

#[component]
pub fn ChatPage(show_lazy: ShowLazy) -> impl IntoView {
    let profile = use_profile();
    let params = use_params_map();
    let query = use_query();
    let address = move || {
        let message = query
            .with(|query| query.get("m").parse().ok())
            .filter(|id| *id > 0)
            .map(MessageId);
        let profile = profile.get()?;
        let id = params.with(|params| params.get("id")).map(Into::into);
        Ok((profile, id, message))
    };
    let show =
        move |(profile, id, target): Address, transcript: Option<Transcript>| match transcript {
            Some(transcript) => {
                view! { <Conversation asked_for=id profile transcript target show_lazy /> }
                    .into_any()
            }
            None => view! { <NewChat profile show_lazy /> }.into_any(),
        };
    // The child routes show nothing, but the router ends a navigation only once it has drawn one.
    (ui::loaded(address, read, show, ui::failed_page), Outlet())
}

async fn read((profile, id, from): Address) -> Answer<Option<Transcript>> {
    let Some(id) = id else { return Ok(None) };
    Ok(Some(api::read_conversation(profile, id, None, from).await?))
}

#[component]
fn Conversation(
    profile: ProfileName,
    asked_for: Option<ConversationId>,
    transcript: Transcript,
    target: Option<MessageId>,
    show_lazy: ShowLazy,
) -> impl IntoView {
    let frame = Frame::get();
    let query = use_query().get_untracked();
    // A link may name any of its sessions, but a conversation has one address.
    if asked_for.as_ref() != Some(&transcript.id) {
        let href = query.after(&frame.chat_href(&profile, &transcript.id));
        Effect::new(move || frame.go_instead(href.clone()));
    }
    let thread = Thread::open(frame, profile, transcript, target);
    thread.sought.set_value(query.get("mark"));
    let environment = environment::load(thread.draft, Some(thread));
    panel::reopen_after_reload(thread);
    let has_panel = move || thread.panel.with(Option::is_some);
    view! {
        <div class="with-panel">
            <div class="chat">
                <Header thread />
                <Log thread show_lazy />
                <div class="foot column">
                    <Dock thread show_lazy />
                    <ChatComposer draft=thread.draft environment thread show_lazy />
                </div>
            </div>
            <ui::Show when=has_panel>{show_lazy(LazyPart::Panel(Box::new(thread)))}</ui::Show>
        </div>
    }
}
