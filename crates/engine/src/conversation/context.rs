//! One submission, on its way from the composer to the outbox.

use stoa_hermes::Config;
use stoa_model::{Attachment, Channel, ConversationId, Delivery, Result, Submission, Submitted};
use tokio::sync::OwnedSemaphorePermit;

use super::{Conversation, send};
use crate::{
    caps, errors,
    idempotency::Keyed,
    machine::OutboxEntry,
    profile::Profile,
    scope::{Chat, Scope},
    uploads,
};

const MAX_TEXT_BYTES: usize = 4 << 20;

pub(crate) struct Context<'a> {
    pub scope: &'a Scope<Chat>,
    pub request: &'a Keyed,
    pub submission: &'a Submission,
    pub conversation: Option<Conversation<Chat>>,
    /// Whether a message has been sent, which takes the submission's attachments with it.
    pub has_sent: bool,
}

/// A message that has passed every check, and is not yet in the outbox.
pub(crate) struct Accepted {
    entry: OutboxEntry,
    permit: Option<OwnedSemaphorePermit>,
}

pub(crate) fn check_text(text: &str, attachments: &[String]) -> Result<()> {
    if text.trim().is_empty() && attachments.is_empty() {
        return Err(errors::empty_message());
    }
    if text.len() > MAX_TEXT_BYTES {
        return Err(errors::message_too_large());
    }
    Ok(())
}

impl Context<'_> {
    /// The submission's conversation, which is created now if it had none.
    pub async fn get_or_create(&mut self) -> Result<&Conversation<Chat>> {
        let conversation = match self.conversation.take() {
            Some(conversation) => conversation,
            None => Conversation::begin(self.scope, self.submission).await?,
        };
        Ok(self.conversation.insert(conversation))
    }

    /// Returns once the message is in the outbox. `output` is what a command says about it.
    pub async fn send(
        &mut self,
        text: String,
        delivery: Delivery,
        output: Option<String>,
    ) -> Result<Submitted> {
        let accepted = self.accept(text).await?;
        self.enqueue(accepted, delivery, output).await
    }

    /// The first half of [`Self::send`], which refuses what it must, and changes nothing.
    pub async fn accept(&mut self, text: String) -> Result<Accepted> {
        // A turn here would run beside the task, in the same session.
        let own = self.conversation.as_ref();
        if own.is_some_and(|own| own.client.as_running_task().is_some()) {
            return Err(errors::task_has_conversation());
        }
        // A program or a chat app would wait for its reply until the next day.
        if self.submission.channel != Channel::Web {
            self.scope.blocking(caps::refuse_at_day_cap).await?;
        }
        let permit = send::admit(self.scope, self.conversation.as_ref())?;
        self.has_sent = true;
        // The text can be megabytes, and is not checked here.
        let submission = Submission {
            attachments: self.submission.attachments.clone(),
            cwd: self.submission.cwd.clone(),
            options: self.submission.options.clone(),
            ..Submission::default()
        };
        let id = self
            .conversation
            .as_ref()
            .map(|conversation| conversation.id().clone());
        let check = move |profile: &Profile| check_and_attach(profile, id, &submission);
        let entry = OutboxEntry {
            key: self.request.key.clone(),
            text,
            attachments: self.scope.blocking(check).await?,
            instructions: self.submission.instructions.clone(),
        };
        Ok(Accepted { entry, permit })
    }

    pub async fn enqueue(
        &mut self,
        Accepted { entry, permit }: Accepted,
        delivery: Delivery,
        output: Option<String>,
    ) -> Result<Submitted> {
        let request = self.request;
        let conversation = self.get_or_create().await?;
        conversation
            .send(entry, request, delivery, output, permit)
            .await
    }
}

/// Refuses what is sure to fail while the sender still has the text, and finds the attachments.
fn check_and_attach(
    profile: &Profile,
    id: Option<ConversationId>,
    submission: &Submission,
) -> Result<Vec<Attachment>> {
    let config = Config::read(profile.home())?;
    if id.is_none() && config.model().is_none() && submission.options.model.is_none() {
        return Err(errors::no_model().in_profile(profile.name()));
    }
    let mut chosen = submission.options.model.clone();
    if let (None, Some(id)) = (&chosen, &id) {
        let options = profile.store().meta(id)?.options;
        chosen = options.and_then(|options| options.model);
    }
    crate::settings::require_model_key(profile, &config, chosen.as_ref())?;
    if let Err(error) = config.working_dir() {
        let own_directory = match id {
            Some(id) => {
                profile
                    .state(|db| db.stats(&db.summary(id.as_str())?.lineage))?
                    .cwd
            }
            None => submission.cwd.clone(),
        };
        if own_directory.is_none() {
            return Err(error);
        }
    }
    submission
        .attachments
        .iter()
        .map(|id| uploads::find(profile, id))
        .collect()
}
