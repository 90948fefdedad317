//! All that is uncommitted, with staging, discarding and committing.

use leptos::prelude::*;

use super::Thread;

pub fn pane(_thread: Thread) -> AnyView {
    ().into_any()
}
