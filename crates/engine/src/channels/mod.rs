//! What the API and Telegram need beyond the web: names that stand for conversations, and a reply to wait for.
//!
//! Both go through [`Scope::submit`], so commands, directories and recovery cannot differ between channels.

mod api;
mod bot;
mod routes;
mod telegram;

pub use bot::Bot;
use stoa_model::{ConversationId, ErrorCode, Result, Submission, Submitted};
pub use telegram::TelegramSettings;
pub(crate) use telegram::TelegramState;

use crate::{Conversation, Scope};

impl Scope {
    /// What the first request with this key was answered.
    pub async fn submitted(&self, key: &str) -> Result<Option<Submitted>> {
        let key = key.to_owned();
        self.blocking(move |scope| Ok(scope.store().receipt(&key)?.map(|receipt| receipt.reply)))
            .await
    }

    /// `None` also when it has been deleted since.
    pub async fn bound(&self, binding: &str) -> Result<Option<Conversation>> {
        let binding = binding.to_owned();
        match self
            .blocking(move |scope| scope.store().bound(&binding))
            .await?
        {
            Some(id) => self.conversation_if_any(&id).await,
            None => Ok(None),
        }
    }

    /// Every binding whose name starts so.
    pub async fn bindings(&self, start: &'static str) -> Result<Vec<(String, ConversationId)>> {
        self.blocking(move |scope| scope.store().bindings(start))
            .await
    }

    async fn conversation_if_any(&self, id: &ConversationId) -> Result<Option<Conversation>> {
        match self.conversation(id).await {
            Err(error) if error.code == ErrorCode::NotFound => Ok(None),
            found => found.map(Some),
        }
    }

    /// To the bound conversation, or else to the submission's own or a new one. The binding follows it, as through `/new`.
    pub async fn submit_bound(&self, binding: String, submission: Submission) -> Result<Submitted> {
        let _in_order = self.exclusively(binding.clone()).await;
        let before = self
            .bound(&binding)
            .await?
            .map(|conversation| conversation.id().clone());
        let reply = match self.submitted(&submission.key).await? {
            Some(reply) if before.is_some() => return Ok(reply),
            Some(reply) => reply,
            None => {
                self.submit(Submission {
                    conversation: before.clone().or(submission.conversation.clone()),
                    ..submission
                })
                .await?
            }
        };
        if let Some(id) = reply
            .conversation
            .clone()
            .filter(|id| Some(id) != before.as_ref())
        {
            self.blocking(move |scope| scope.store().bind(&binding, &id))
                .await?;
        }
        Ok(reply)
    }
}
