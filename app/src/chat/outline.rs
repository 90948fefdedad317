//! The user's turns as a table of contents, and find in the whole conversation.

use leptos::{ev, html, prelude::*};
use stoa_model::OutlineEntry;

use super::{Thread, api};
use crate::{
    browser,
    i18n::t,
    ui::{self, icons},
};

#[component]
pub fn Outline(thread: Thread) -> impl IntoView {
    let query = RwSignal::new(String::new());
    let field = NodeRef::<html::Input>::new();
    Effect::new(move || {
        if let Some(field) = field.get()
            && !browser::has_touch_keyboard()
        {
            browser::focus(&field);
        }
    });
    let found = ui::fetched(move || {
        thread.stored.track();
        api::outline(thread.profile(), thread.id(), query.get())
    });
    let go_to = move |message| {
        thread.sought.set_value(query.get_untracked());
        thread.show_message(message);
    };
    // Enter goes to the next match, and Shift+Enter to the previous one.
    let step = move |event: ev::KeyboardEvent| {
        if event.key() != "Enter" || browser::is_composing(&event) {
            return;
        }
        let Some(Ok(found)) = found.get_untracked() else {
            return;
        };
        let target = thread.target.get_untracked();
        let current = found.iter().position(|entry| Some(entry.message) == target);
        let next = match current {
            None => 0,
            Some(index) if event.shift_key() => (index + found.len() - 1) % found.len(),
            Some(index) => (index + 1) % found.len(),
        };
        if let Some(entry) = found.get(next) {
            go_to(entry.message);
        }
    };
    let item = move |OutlineEntry { message, words }| {
        view! {
            <li>
                <button
                    class="item"
                    dir="auto"
                    aria-current=move || (thread.target.get() == Some(message)).then_some("true")
                    on:click=move |_| go_to(message)
                >
                    <span>{words}</span>
                </button>
            </li>
        }
    };
    let list = move |found: Vec<OutlineEntry>| {
        let is_outline = query.with_untracked(|query| query.trim().is_empty());
        if found.is_empty() && is_outline {
            return ui::empty(
                icons::LuList,
                t!("No turns yet"),
                t!("What you say is listed here."),
            );
        }
        if found.is_empty() {
            return ui::empty(
                icons::LuSearchX,
                t!("Nothing found"),
                t!("No message of this conversation holds that."),
            );
        }
        let count = if is_outline {
            t!("{count} turn" | "{count} turns", count = found.len())
        } else {
            t!("{count} message" | "{count} messages", count = found.len())
        };
        view! {
            <p class="label" role="status">
                {count}
            </p>
            <ol class="outline">{found.into_iter().map(item).collect_view()}</ol>
        }
        .into_any()
    };
    view! {
        <div class="sections">
            <section>
                <input
                    type="search"
                    aria-label=t!("Find in this conversation")
                    placeholder=t!("Find in this conversation")
                    node_ref=field
                    bind:value=query
                    on:keydown=step
                />
                {ui::when_loaded(found, list)}
            </section>
        </div>
    }
}
