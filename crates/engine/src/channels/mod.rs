//! What the API and Telegram need beyond the web, such as bindings: names for conversations.
//!
//! Both go through [`submit()`], so commands, directories and recovery cannot differ between
//! channels.

pub mod api;
mod bot;
mod errors;
pub mod routes;
pub mod telegram;

pub use bot::Bot;
use stoa_model::{ConversationId, ErrorCode, Result, Submission, Submitted};
pub use telegram::TelegramSettings;
pub(crate) use telegram::TelegramState;

pub use crate::store::{Incoming, OwedReply};
use crate::{
    conversation::{self, Conversation},
    profile::LockKey,
    scope::{Chat, Scope},
    submit::submit,
};

/// The reply that the first request with this key got.
pub async fn submitted(scope: &Scope<Chat>, key: &str) -> Result<Option<Submitted>> {
    let key = key.to_owned();
    let receipt = scope
        .blocking(move |profile| profile.store().receipt(&key))
        .await?;
    Ok(receipt.map(|receipt| receipt.reply))
}

/// The conversation that a binding names. `None` also when it has been deleted since.
pub async fn bound(scope: &Scope<Chat>, binding: &str) -> Result<Option<Conversation<Chat>>> {
    let binding = binding.to_owned();
    match scope
        .blocking(move |profile| profile.store().bound(&binding))
        .await?
    {
        Some(id) => open_if_exists(scope, &id).await,
        None => Ok(None),
    }
}

/// Every binding whose name has this prefix.
pub async fn bindings(
    scope: &Scope<Chat>,
    prefix: &'static str,
) -> Result<Vec<(String, ConversationId)>> {
    scope
        .blocking(move |profile| profile.store().bindings(prefix))
        .await
}

/// Submits to the bound conversation, or else to the submission's own or a new one.
///
/// The binding then follows the reply, so that `/new` moves it.
pub async fn submit_bound(
    scope: &Scope<Chat>,
    binding: String,
    mut submission: Submission,
) -> Result<Submitted> {
    let _lock = scope.lock(LockKey::Binding(binding.clone())).await;
    let before = bound(scope, &binding)
        .await?
        .map(|conversation| conversation.id().clone());
    let reply = match submitted(scope, &submission.key).await? {
        Some(reply) if before.is_some() => return Ok(reply),
        Some(reply) => reply,
        None => {
            if before.is_some() {
                submission.conversation = before.clone();
            }
            submit(scope, submission).await?
        }
    };
    if reply.conversation != before
        && let Some(id) = reply.conversation.clone()
    {
        scope
            .blocking(move |profile| profile.store().bind(&binding, &id))
            .await?;
    }
    Ok(reply)
}

async fn open_if_exists(
    scope: &Scope<Chat>,
    id: &ConversationId,
) -> Result<Option<Conversation<Chat>>> {
    match conversation::open(scope, id).await {
        Ok(conversation) => Ok(Some(conversation)),
        Err(error) if error.code == ErrorCode::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}
