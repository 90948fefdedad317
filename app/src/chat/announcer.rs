//! Reads a reply to a screen reader once, when it is finished. The transcript itself is silent, or
//! each token would be.

use leptos::prelude::*;
use stoa_model::{Message, MessageId, Role};
use wasm_bindgen::JsCast;

use super::Thread;
use crate::browser;

/// Has the browser speak a text, if it can. The page then needs no second copy of the text.
fn notify(text: &str) -> Option<()> {
    let notify: js_sys::Function = js_sys::Reflect::get(&document(), &"ariaNotify".into())
        .ok()?
        .dyn_into()
        .ok()?;
    notify.call1(&document(), &text.into()).ok().map(drop)
}

/// A stored reply or notice. A live one has not finished.
#[derive(Clone, Copy, PartialEq)]
struct Finished {
    id: MessageId,
    /// The id that its row first had.
    key: MessageId,
}

impl Finished {
    fn newest(thread: Thread) -> Option<Self> {
        let is_finished = |message: &Message| {
            !message.id.is_live() && matches!(message.role, Role::Assistant | Role::Notice)
        };
        thread.rows.with_untracked(|rows| {
            let row = rows
                .iter()
                .rfind(|row| row.message.with_untracked(is_finished))?;
            Some(Self {
                id: row.id(),
                key: row.key,
            })
        })
    }

    /// Whether it was streamed to this page, or is one of Stoa's own notes.
    fn is_news(self) -> bool {
        self.key.is_live() || self.id.note().is_some()
    }
}

/// Reads a message out, through the live region if the browser cannot do it by itself.
fn announce(id: MessageId, live_region: RwSignal<String>) {
    let selector = format!("#m{} > :is(.prose, .card, .info, .output)", id.0);
    let text = browser::elements(&selector)
        .first()
        .and_then(|reply| reply.text_content())
        .unwrap_or_default();
    if notify(&text).is_none() {
        live_region.set(text);
    }
}

#[component]
pub fn Announcer(thread: Thread) -> impl IntoView {
    let spoken = RwSignal::new(String::new());
    // The first run has no previous result, and only notes what is already there.
    let speak = move |_: &(), _: Option<&()>, previous: Option<Option<Finished>>| {
        let newest = Finished::newest(thread);
        if let Some(previous) = previous
            && previous != newest
            && let Some(finished) = newest
            && finished.is_news()
        {
            request_animation_frame(move || announce(finished.id, spoken));
        }
        newest
    };
    Effect::watch(move || thread.stored.track(), speak, true);
    let text = move || {
        let text = spoken.get();
        if text.is_empty() { None } else { Some(text) }
    };
    view! {
        <p class="unseen" aria-live="polite" aria-atomic="true">
            {text}
        </p>
    }
}
