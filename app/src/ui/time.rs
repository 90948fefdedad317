//! A date and time as an element of the page.

use leptos::prelude::*;
use stoa_model::Timestamp;

use crate::frame::Frame;

/// Shows a time such as `Yesterday, 23:59`, and keeps it current as the days pass.
pub fn moment(frame: Frame, at: Timestamp) -> AnyView {
    view! { <time>{move || frame.clock.get().moment(at)}</time> }.into_any()
}
