//! The chat: a new one at `/p/<profile>`, and a conversation at `/p/<profile>/c/<id>`.

mod announcer;
pub mod api;
mod block;
mod dock;
mod header;
mod message;
mod notice;
mod outline;
mod panel;
mod quote;
mod rows;
mod scroll;
mod thread;
mod tool;
mod transcript;
mod welcome;

use leptos::prelude::*;
use leptos_router::{
    components::Outlet,
    hooks::{use_params_map, use_query_map},
};
pub use panel::Panel;
use stoa_model::{ConversationId, MessageId, ProfileName, Transcript};
pub use thread::Thread;
pub use welcome::{TOUR, TourStop};

use self::{dock::Dock, header::Header, transcript::Log, welcome::NewChat};
use crate::{
    api::Answer,
    composer::Composer,
    frame::{Frame, use_profile},
    lazy::{self, Part},
    ui,
};

type Place = (ProfileName, Option<ConversationId>, Option<MessageId>);

#[component]
pub fn ChatPage() -> impl IntoView {
    let (profile, params, query) = (use_profile(), use_params_map(), use_query_map());
    let place = move || {
        let message = query
            .with(|query| query.get("m")?.parse().ok())
            .filter(|id| *id > 0)
            .map(MessageId);
        Ok((
            profile.get()?,
            params.with(|params| params.get("id")).map(Into::into),
            message,
        ))
    };
    let show = |(profile, id, target): Place, transcript: Option<Transcript>| match transcript {
        Some(transcript) => {
            view! { <Conversation asked_for=id profile transcript target /> }.into_any()
        }
        None => view! { <NewChat profile /> }.into_any(),
    };
    // The child routes show nothing, but the router changes the address only once it has drawn one.
    (ui::loaded(place, read, show, ui::failed_page), Outlet())
}

async fn read((profile, id, from): Place) -> Answer<Option<Transcript>> {
    match id {
        Some(id) => api::read_conversation(profile, id, None, from)
            .await
            .map(Some),
        None => Ok(None),
    }
}

#[component]
fn Conversation(
    profile: ProfileName,
    asked_for: Option<ConversationId>,
    transcript: Transcript,
    target: Option<MessageId>,
) -> impl IntoView {
    let frame = Frame::get();
    // A link may name any of its sessions, but a conversation has one address.
    if asked_for.as_ref() != Some(&transcript.id) {
        let href = frame.chat_href(&profile, &transcript.id)
            + &target.map(|id| format!("?m={}", id.0)).unwrap_or_default();
        Effect::new(move || frame.go_instead(href.clone()));
    }
    let thread = Thread::open(frame, profile, transcript, target);
    view! {
        <div class="with-panel">
            <div class="chat">
                <Header thread />
                <Log thread />
                <div class="foot column">
                    <Dock thread />
                    <Composer draft=thread.draft thread />
                </div>
            </div>
            <Show when=move || {
                thread.panel.with(Option::is_some)
            }>{lazy::show(Part::Panel(Box::new(thread)))}</Show>
        </div>
    }
}
