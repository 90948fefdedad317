//! Has the agent built while a message is being written.

use leptos::{prelude::*, task::spawn_local};
use stoa_model::{ConversationId, ProfileName};

use super::Draft;
#[cfg(feature = "ssr")]
use crate::api::scope;
use crate::api::{Failure, endpoint};

/// Starts the profile's worker, and has it build an agent for a new conversation in `cwd`. With
/// `typing`, it opens `conversation` too. Nothing is stored.
#[endpoint("warm")]
async fn warm(
    profile: ProfileName,
    conversation: Option<ConversationId>,
    cwd: Option<String>,
    typing: Option<bool>,
) -> Result<(), Failure> {
    let scope = scope(&profile).await?;
    let upcoming = stoa_engine::warming::Upcoming {
        conversation,
        cwd,
        is_typed: typing == Some(true),
    };
    Ok(stoa_engine::warming::warm(&scope, upcoming).await?)
}

/// Once when the composer appears, and again when a message is begun or its directory changes.
pub fn warm_ahead(draft: Draft, may_chat: Memo<bool>) {
    let is_typing = Memo::new(move |_| draft.text.with(|text| !text.is_empty()));
    Effect::new(move |has_warmed: Option<bool>| {
        let (typing, cwd) = (is_typing.get(), draft.cwd.get());
        if !may_chat.get() {
            return false;
        }
        if typing || has_warmed != Some(true) {
            let conversation = draft.conversation.get_untracked();
            let warmed = warm(draft.profile(), conversation, cwd, Some(typing));
            spawn_local(async move {
                // Whatever is wrong is reported when a message is sent.
                warmed.await.ok();
            });
        }
        true
    });
}
