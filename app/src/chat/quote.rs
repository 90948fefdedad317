//! Quotes what is selected in the transcript into the composer.

use leptos::{ev, prelude::*};

use super::Thread;
use crate::{
    browser,
    i18n::t,
    ui::{self, icons},
};

/// The selected text, if the selection starts in the transcript.
fn selected() -> Option<String> {
    let selection = window().get_selection().ok()??;
    selection
        .anchor_node()?
        .parent_element()?
        .closest("[role=log]")
        .ok()??;
    let text = String::from(selection.to_string());
    if text.trim().is_empty() {
        return None;
    }
    Some(text)
}

#[component]
pub fn QuoteButton(thread: Thread) -> impl IntoView {
    let text = RwSignal::new(None::<String>);
    Effect::new(move || browser::on_document("selectionchange", move || text.set(selected())));
    let quote = move |_| {
        if let Some(text) = text.try_update(Option::take).flatten() {
            thread.draft.quote(&text);
        }
    };
    view! {
        <button
            class="button quote needs-chat"
            hidden=move || text.with(Option::is_none)
            on:mousedown=|event: ev::MouseEvent| event.prevent_default()
            on:click=quote
        >
            {ui::icon(icons::LuQuote)}
            {t!("Quote" as verb)}
        </button>
    }
}
