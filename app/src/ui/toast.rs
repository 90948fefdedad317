//! A line at the edge of the page that says how an action went.

use std::time::Duration;

use leptos::prelude::*;

use super::{button, icon_button, icons};
use crate::{browser, frame::Frame};

const SHOWN_FOR: Duration = Duration::from_secs(8);

#[derive(Clone)]
pub struct Toast {
    text: String,
    /// A problem stays until it is dismissed.
    is_problem: bool,
    undo: Option<std::sync::Arc<dyn Fn() + Send + Sync>>,
}

impl Toast {
    pub fn problem(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            is_problem: true,
            undo: None,
        }
    }
}

impl Frame {
    pub fn tell(self, text: impl Into<String>) {
        self.toast.set(Some(Toast {
            text: text.into(),
            is_problem: false,
            undo: None,
        }));
    }

    pub fn offer_undo(self, text: String, undo: impl Fn() + Send + Sync + 'static) {
        self.toast.set(Some(Toast {
            text,
            is_problem: false,
            undo: Some(std::sync::Arc::new(undo)),
        }));
    }

    pub fn copy(self, text: String) {
        self.act(async move { browser::copy(text).await.map(|()| self.tell("Copied.")) });
    }
}

#[component]
pub fn Toasts() -> impl IntoView {
    let frame = Frame::get();
    let dismiss = move || frame.toast.set(None);
    Effect::new(move |timer: Option<Option<TimeoutHandle>>| {
        timer.flatten().inspect(|timer| timer.clear());
        let passing = frame
            .toast
            .with(|toast| toast.as_ref().is_some_and(|toast| !toast.is_problem));
        passing
            .then(|| set_timeout_with_handle(dismiss, SHOWN_FOR).ok())
            .flatten()
    });
    let toast = move |Toast {
                          text,
                          is_problem,
                          undo,
                      }| {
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
