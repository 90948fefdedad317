//! The user's turns as a table of contents, and find in the whole conversation.

use leptos::{ev, html, prelude::*};
use stoa_model::OutlineEntry;

use super::{Thread, api};
use crate::{
    browser,
    ui::{self, icons},
};

#[component]
pub fn Outline(thread: Thread) -> impl IntoView {
    let (query, field) = (RwSignal::new(String::new()), NodeRef::<html::Input>::new());
    Effect::new(move |_| {
        field
            .get()
            .filter(|_| !browser::has_touch_keyboard())
            .map(|field| field.focus())
    });
    let found = ui::fetched(move || {
        thread.stored.track();
        api::outline(thread.profile(), thread.id(), query.get())
    });
    let step = move |event: ev::KeyboardEvent| {
        let Some(Ok(found)) = found
            .get_untracked()
            .filter(|_| event.key() == "Enter" && !browser::is_composing(&event))
        else {
            return;
        };
        let current = found
            .iter()
            .position(|landmark| Some(landmark.message) == thread.target.get_untracked());
        let next = current.map_or(0, |index| {
            (index
                + if event.shift_key() {
                    found.len() - 1
                } else {
                    1
                })
                % found.len()
        });
        found
            .get(next)
            .inspect(|landmark| thread.target.set(Some(landmark.message)));
    };
    let item = move |OutlineEntry { message, words }| {
        let go = move |_| {
            thread.target.set(Some(message));
            // There the panel covers the transcript.
            if browser::matches("(max-width: 760px)") {
                thread.panel.set(None);
            }
        };
        view! {
            <li>
                <button
                    class="item"
                    dir="auto"
                    aria-current=move || (thread.target.get() == Some(message)).then_some("true")
                    on:click=go
                >
                    <span>{words}</span>
                </button>
            </li>
        }
    };
    let list = move |found: Vec<OutlineEntry>| match (
        found.len(),
        query.with_untracked(|query| query.trim().is_empty()),
    ) {
        (0, true) => ui::empty(
            icons::LuList,
            "No turns yet",
            "What you say is listed here.",
        ),
        (0, false) => ui::empty(
            icons::LuSearchX,
            "Nothing found",
            "No message of this conversation holds that.",
        ),
        (count, is_outline) => view! {
            <p class="label" role="status">
                {ui::count(count, if is_outline { "turn" } else { "message" })}
            </p>
            <ol class="outline">{found.into_iter().map(item).collect_view()}</ol>
        }
        .into_any(),
    };
    view! {
        <div class="sections">
            <section>
                <input
                    type="search"
                    aria-label="Find in this conversation"
                    placeholder="Find in this conversation"
                    node_ref=field
                    bind:value=query
                    on:keydown=step
                />
                {ui::when_loaded(found, list)}
            </section>
        </div>
    }
}
