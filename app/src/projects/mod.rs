//! Choosing the directory that a conversation works in.

use leptos::prelude::*;

use crate::composer::Draft;

pub fn picker(_draft: Draft) -> AnyView {
    ().into_any()
}
