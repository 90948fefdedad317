//! A line at the edge of the page that says how an action went.

use std::time::Duration;

use leptos::prelude::*;

use super::{button, icon_button, icons};
use crate::frame::{Frame, Toast};

const SHOWN_FOR: Duration = Duration::from_secs(8);

/// Shows the current toast, and says so while the socket is reconnecting.
#[component]
pub fn Toasts() -> impl IntoView {
    let frame = Frame::get();
    let dismiss = move || frame.toast.set(None);
    Effect::new(move |timer: Option<Option<TimeoutHandle>>| {
        if let Some(timer) = timer.flatten() {
            timer.clear();
        }
        let expires = frame
            .toast
            .with(|toast| toast.as_ref().is_some_and(|toast| !toast.is_problem));
        if !expires {
            return None;
        }
        set_timeout_with_handle(dismiss, SHOWN_FOR).ok()
    });
    let toast = move |toast: Toast| {
        let Toast {
            text,
            is_problem,
            undo,
        } = toast;
        let undo = undo.map(|undo| {
            button("button", "Undo", move || {
                dismiss();
                undo();
            })
        });
        view! {
            <div class="toast" class:is-problem=is_problem>
                <span class="literal">{text}</span>
                {undo}
                {icon_button(icons::LuX, "Dismiss", dismiss)}
            </div>
        }
    };
    view! {
        <div class="toasts" role="status">
            <Show when=move || frame.connected.get() == Some(false)>
                <div class="toast offline">
                    "Reconnecting. Turns go on meanwhile."
                    <a rel="external" href=move || frame.href(&frame.path.get())>
                        "Reload"
                    </a>
                </div>
            </Show>
            {move || frame.toast.get().map(toast)}
        </div>
    }
}
