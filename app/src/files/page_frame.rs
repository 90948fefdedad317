//! A page that the agent wrote, or a PDF, in a frame. It loads again when one of its files changes.

use leptos::prelude::*;
use stoa_model::{ConversationId, Preview, PreviewSource, ProfileName};

use super::api;
use crate::{frame::Frame, i18n::t, ui};

/// What a page may do. Without `allow-same-origin` its origin is opaque.
const SANDBOX: &str = "allow-scripts allow-forms";

#[component]
pub fn PageFrame(
    profile: ProfileName,
    /// The conversation whose directory a file is in. With none, it is in the workspace.
    #[prop(optional_no_strip)]
    conversation: Option<ConversationId>,
    source: Signal<PreviewSource>,
    /// Fires when a file may have changed.
    #[prop(optional)]
    changed: Trigger,
    /// A browser's PDF viewer does not start in a sandbox.
    #[prop(optional)]
    is_pdf: bool,
) -> impl IntoView {
    let frame = Frame::get();
    let shown = StoredValue::new(None::<String>);
    let opened = ui::fetched(move || {
        changed.track();
        let host = location().host().unwrap_or_default();
        api::open_preview(
            profile.clone(),
            conversation.clone(),
            source.get(),
            host,
            shown.get_value(),
        )
    });
    let show = move |Preview { token, path }| {
        shown.set_value(Some(token));
        let href = frame.href(&path);
        // A frame whose address changed would add to the tab's history, so each is a new one.
        ui::anew(move || {
            let sandbox = (!is_pdf).then_some(SANDBOX);
            view! { <iframe sandbox=sandbox title=t!("Preview" as noun) src=href.clone()></iframe> }
                .into_any()
        })
    };
    let restart = move || {
        shown.set_value(None);
        changed.notify();
    };
    let note = view! {
        <footer>
            <span>{t!("Sandboxed, with no network and no storage")}</span>
            {ui::button("button quiet", t!("Start over"), restart)}
        </footer>
    };
    view! { <div class="page-frame">{ui::when_loaded(opened, show)} {(!is_pdf).then_some(note)}</div> }
}
