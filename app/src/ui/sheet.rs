//! Lets Back close what covers a phone's screen, as it would in an app.

use leptos::{ev, prelude::*};

use crate::browser::{self, Logged};

/// How many sheets the present entry of the history stands for.
fn depth() -> f64 {
    let state = window().history().and_then(|history| history.state());
    state.ok().and_then(|state| state.as_f64()).unwrap_or(0.0)
}

/// Gives the calling component an entry in the history, at the same address, for as long as it is
/// shown on a narrow screen.
pub fn close_on_back(close: impl Fn() + Copy + 'static) {
    Effect::new(move || {
        if !browser::matches("(max-width: 760px)") {
            return;
        }
        let own = depth() + 1.0;
        window()
            .history()
            .and_then(|history| history.push_state(&own.into(), ""))
            .or_log("an entry of the history");
        let listener = window_event_listener(ev::popstate, move |_| {
            if depth() < own {
                close();
            }
        });
        on_cleanup(move || {
            listener.remove();
            // It was closed by its button, and not by Back or by a link.
            if depth() == own {
                let left = window().history().and_then(|history| history.back());
                left.or_log("the removal of an entry of the history");
            }
        });
    });
}
