//! The background processes that the agent has started.

use leptos::prelude::*;

use super::Thread;

pub fn section(_thread: Thread) -> AnyView {
    ().into_any()
}
