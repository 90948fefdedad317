//! A line at the edge of the page that says how an action went.

use std::time::Duration;

use leptos::prelude::*;

use super::{button, icon_button, icons};
use crate::i18n::t;
use crate::{
    frame::{Frame, Toast},
    socket,
};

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
            button("button", t!("Undo"), move || {
                dismiss();
                undo();
            })
        });
        view! {
            <div class="toast" class:is-problem=is_problem>
                <span class="literal">{text}</span>
                {undo}
                {icon_button(icons::LuX, t!("Dismiss"), dismiss)}
            </div>
        }
    };
    view! {
        <div class="toasts" role="status">
            <super::Show when=move || frame.connected.get() == Some(false)>
                <div class="toast offline">
                    {t!("Reconnecting. Turns go on meanwhile.")}
                    <a rel="external" href=move || frame.href(&frame.path.get())>
                        {t!("Reload")}
                    </a>
                </div>
            </super::Show>
            {outdated(frame)}
            {move || frame.toast.get().map(toast)}
        </div>
    }
}

/// Says that a refresh has failed, unless the tab is reconnecting and says that.
fn outdated(frame: Frame) -> AnyView {
    let cause = Memo::new(move |_| {
        let cause = frame.outdated.with(|all| Some(all.first()?.cause.clone()));
        cause.filter(|_| frame.connected.get() == Some(true))
    });
    let try_again = move || {
        if frame.outdated.with_untracked(|all| !all.is_empty()) {
            frame.outdated.set(Vec::new());
            socket::refresh_page();
        }
    };
    // What failed may have left with its page.
    Effect::new(move || {
        frame.path.with(|_| ());
        try_again();
    });
    let notice = move |cause: String| {
        view! {
            <div class="toast is-problem">
                <span class="literal">{t!("This page may be out of date. {cause}", cause)}</span>
                {button("button", t!("Refresh"), try_again)}
            </div>
        }
    };
    (move || cause.get().map(notice)).into_any()
}
