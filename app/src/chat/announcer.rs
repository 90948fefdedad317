//! Reads a reply to a screen reader once, when it is finished. The transcript itself is silent, or each token would be.

use leptos::prelude::*;
use stoa_model::Role;
use wasm_bindgen::JsCast;

use super::{Thread, rows::Row};

/// Where the browser can speak by itself, the page needs no second copy of the text.
fn notify(text: &str) -> Option<()> {
    let notify: js_sys::Function = js_sys::Reflect::get(&document(), &"ariaNotify".into())
        .ok()?
        .dyn_into()
        .ok()?;
    notify.call1(&document(), &text.into()).ok().map(drop)
}

#[component]
pub fn Announcer(thread: Thread) -> impl IntoView {
    let spoken = RwSignal::new(String::new());
    // The last reply or notice that is stored. A live one has not finished.
    let newest = move || {
        let stored = |row: &Row| {
            row.message.with_untracked(|said| {
                !said.id.is_live() && matches!(said.role, Role::Assistant | Role::Notice)
            })
        };
        thread.rows.with_untracked(|rows| {
            rows.iter()
                .rfind(|row| stored(row))
                .map(|row| (row.id(), row.key))
        })
    };
    let speak = move |_: &(), _: Option<&()>, told: Option<Option<_>>| {
        let fresh = newest().filter(|(id, key)| {
            Some(Some((*id, *key))) != told && (key.is_live() || id.note().is_some())
        });
        if let Some((id, _)) = fresh.filter(|_| told.is_some()) {
            request_animation_frame(move || {
                let selector = format!("#m{} > :is(.prose, .card, .info, .output)", id.0);
                let text = crate::browser::elements(&selector)
                    .first()
                    .and_then(|reply| reply.text_content())
                    .unwrap_or_default();
                notify(&text).unwrap_or_else(|| spoken.set(text));
            });
        }
        newest()
    };
    Effect::watch(move || thread.stored.track(), speak, true);
    view! {
        <p class="unseen" aria-live="polite" aria-atomic="true">
            {move || Some(spoken.get()).filter(|text| !text.is_empty())}
        </p>
    }
}
