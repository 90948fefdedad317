//! The terminal in the side panel.

use leptos::prelude::*;
use stoa_model::{ConversationId, ProfileName};

pub fn pane(_profile: ProfileName, _id: ConversationId) -> AnyView {
    ().into_any()
}
