//! Takes what the user typed, on any channel: a message for the agent, or a slash command.

use stoa_model::{Attachment, Delivery, Error, ErrorCode, Result, Submission, Submitted};

use crate::{
    Conversation, Scope, commands, digest,
    store::{Receipt, Send},
};

const MAX_TEXT_BYTES: usize = 4 << 20;
const MAX_KEY_BYTES: usize = 256;

/// A request that must take effect once, however often it is sent.
pub(crate) struct Request {
    pub key: String,
    digest: String,
}

impl Request {
    pub fn new(key: String, what: &[&str]) -> Result<Self> {
        if key.is_empty() || key.len() > MAX_KEY_BYTES {
            return Err(Error::invalid(format!(
                "key must be a unique text of up to {MAX_KEY_BYTES} bytes, such as a UUID."
            )));
        }
        Ok(Self {
            key,
            digest: digest(what),
        })
    }

    pub fn receipt(&self, reply: &Submitted) -> Receipt {
        Receipt {
            key: self.key.clone(),
            digest: self.digest.clone(),
            reply: reply.clone(),
        }
    }
}

pub(crate) fn check_text(text: &str, attachments: &[String]) -> Result<()> {
    if text.trim().is_empty() && attachments.is_empty() {
        return Err(Error::invalid(
            "The message is empty. Type something, or attach a file.",
        ));
    }
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::new(
            ErrorCode::TooLarge,
            "The message is over 4 MB. Attach it as a file.",
        ));
    }
    Ok(())
}

impl Scope {
    pub async fn submit(&self, submission: Submission) -> Result<Submitted> {
        let request = Request::new(
            submission.key.clone(),
            &[
                "submit",
                &submission.text,
                &submission.attachments.join(" "),
            ],
        )?;
        check_text(&submission.text, &submission.attachments)?;
        self.once(&request, Box::pin(self.route(&request, submission)))
            .await
    }

    pub(crate) async fn once(
        &self,
        request: &Request,
        act: impl Future<Output = Result<Submitted>>,
    ) -> Result<Submitted> {
        let _repeats_wait = self.exclusively(format!("key {}", request.key)).await;
        let key = request.key.clone();
        match self
            .blocking(move |scope| scope.store().receipt(&key))
            .await?
        {
            Some(first) if first.digest == request.digest => Ok(first.reply),
            Some(_) => Err(Error::conflict(
                "That key was used for something else. Make a new key for each message.",
            )),
            None => {
                let receipt = request.receipt(&act.await?);
                self.blocking(|scope| scope.store().add_receipt(&receipt).map(|()| receipt.reply))
                    .await
            }
        }
    }

    async fn route(&self, request: &Request, submission: Submission) -> Result<Submitted> {
        let conversation = match &submission.conversation {
            Some(id) => Some(self.open_conversation(id).await?),
            None => None,
        };
        let mut context = Context {
            scope: self,
            request,
            submission: &submission,
            conversation,
        };
        match commands::route(&mut context).await? {
            Some(reply) => Ok(reply),
            None => {
                context
                    .send(submission.text.clone(), submission.delivery, None)
                    .await
            }
        }
    }
}

/// One submission on its way through the router.
pub(crate) struct Context<'a> {
    pub scope: &'a Scope,
    pub request: &'a Request,
    pub submission: &'a Submission,
    pub conversation: Option<Conversation>,
}

impl Context<'_> {
    /// The submission's conversation, which is begun now if it had none.
    pub async fn begun(&mut self) -> Result<&Conversation> {
        let Submission {
            title,
            cwd,
            options,
            channel,
            ..
        } = self.submission;
        let conversation = match self.conversation.take() {
            Some(conversation) => conversation,
            None => {
                self.scope
                    .create_conversation(title.as_deref(), cwd.as_deref(), options, *channel)
                    .await?
            }
        };
        Ok(self.conversation.insert(conversation))
    }

    pub async fn send(
        &mut self,
        text: String,
        delivery: Delivery,
        output: Option<String>,
    ) -> Result<Submitted> {
        let _seat = self.scope.engine.admit_turn(self.conversation.as_ref())?;
        let attachments = self.checked_attachments().await?;
        let (request, instructions) = (self.request, self.submission.instructions.clone());
        let conversation = self.begun().await?;
        let reply = Submitted {
            conversation: Some(conversation.id().clone()),
            output,
            draft: None,
        };
        conversation
            .send(
                Send {
                    key: request.key.clone(),
                    text,
                    attachments,
                    instructions,
                },
                request.receipt(&reply),
                delivery,
            )
            .await?;
        Ok(reply)
    }

    /// Refuses what is sure to fail while the sender still has the text.
    async fn checked_attachments(&self) -> Result<Vec<Attachment>> {
        let Submission {
            attachments,
            cwd,
            options,
            ..
        } = self.submission.clone();
        let id = self
            .conversation
            .as_ref()
            .map(|conversation| conversation.id().clone());
        self.scope
            .blocking(move |scope| {
                let config = stoa_hermes::Config::read(scope.home())?;
                if id.is_none() && config.model().is_none() && options.model.is_none() {
                    return Err(scope.home().error(
                        ErrorCode::Conflict,
                        "no model is set. Open the profile's page to choose one.",
                    ));
                }
                if let Err(error) = config.working_dir() {
                    let stored = |id: &stoa_model::ConversationId| {
                        scope.state(|db| db.stats(&db.summary(id.as_str())?.lineage))
                    };
                    id.as_ref()
                        .map(stored)
                        .transpose()?
                        .map_or(cwd, |facts| facts.cwd)
                        .ok_or(error)?;
                }
                attachments.iter().map(|id| scope.attachment(id)).collect()
            })
            .await
    }
}
