//! Sending a message, and what a person can do to a turn that is going on.

use std::sync::Arc;

use stoa_hermes::{state::as_drafted, worker::ApprovalChoice};
use stoa_i18n::phrase;
use stoa_model::{
    Activity, Ask, Delivery, ErrorCode, MessageId, Phase, Question, Result, Sentence, Submitted,
    TakenBack,
};
use tokio::sync::OwnedSemaphorePermit;

use super::{
    Conversation,
    client::{Client, explain},
};
use crate::{
    errors,
    idempotency::Keyed,
    live::Request,
    machine::{Input, OutboxEntry, Placement, Refusal},
    profile::Profile,
    scope::{Chat, Manage},
};

/// Takes a slot under `--max-turns`, unless the conversation is running and so has one.
pub(super) fn admit(
    profile: &Profile,
    conversation: Option<&Conversation<Chat>>,
) -> Result<Option<OwnedSemaphorePermit>> {
    let load = profile.engine.load();
    load.refuse_if_stopping()?;
    if conversation.is_some_and(|own| own.client.handle.feed().activity.running()) {
        return Ok(None);
    }
    load.admit_turn().map(Some)
}

impl Conversation<Chat> {
    pub(super) async fn send(
        &self,
        entry: OutboxEntry,
        request: &Keyed,
        delivery: Delivery,
        output: Option<String>,
        mut permit: Option<OwnedSemaphorePermit>,
    ) -> Result<Submitted> {
        let entry = Arc::new(entry);
        let placement = match delivery {
            Delivery::Queue => Placement::Queue,
            Delivery::Interrupt => Placement::Interrupt,
            Delivery::Steer => Placement::Steer {
                after_row: self.client.summary().await?.lineage.last_row,
            },
        };
        let mut client = self.client.clone();
        loop {
            let reply = Submitted {
                conversation: Some(client.id().clone()),
                output: output.clone(),
                ..Submitted::default()
            };
            let submit = Request {
                receipt: Some(request.receipt(&reply)),
                permit: permit.take(),
                ..Input::Submit(entry.clone(), placement).into()
            };
            match client.try_request(submit).await? {
                Ok(()) => return Ok(reply),
                // It was closed a moment ago.
                Err(Refusal::Closed(next)) => client = Client::of(&self.scope, next),
                Err(refusal) => return Err(explain(refusal)),
            }
        }
    }

    /// Stops the turn or the compression that is going on. Queued messages follow as usual.
    pub async fn stop(&self) -> Result<()> {
        self.client.request(Input::Stop).await
    }

    pub(crate) fn activity(&self) -> Activity {
        self.client.handle.activity()
    }

    /// Whether a later turn has been stored, or has begun.
    pub(crate) async fn has_gone_on_after(&self, message: MessageId) -> Result<bool> {
        let has_later = self
            .client
            .read(move |db, summary| db.has_turn_after(&summary.lineage, message.0));
        Ok(self.activity().running() || has_later.await?)
    }

    pub fn is_compressing(&self) -> bool {
        self.client.handle.feed().activity.phase == Phase::Compressing
    }

    /// Takes a queued message back.
    ///
    /// One that has been taken back is a conflict, unless the first answer may have been lost: the
    /// request says that it is a repeat, or Stoa has been restarted since.
    pub async fn withdraw(&self, key: &str, is_repeat: bool) -> Result<TakenBack> {
        let wanted = key.to_owned();
        let stored = self
            .client
            .blocking(move |this| this.profile.store().entry_text(this.id(), &wanted));
        let stored = stored.await?.ok_or_else(errors::not_queued)?;
        let message = TakenBack {
            text: as_drafted(&stored.text),
            attachments: stored.attachments,
        };
        if let Some(withdrawn_at) = stored.withdrawn_at
            && (is_repeat || withdrawn_at < self.scope.engine.0.started_at)
            && message != TakenBack::default()
        {
            return Ok(message);
        }
        let key = key.to_owned();
        self.client.request(Input::Withdraw { key }).await?;
        Ok(message)
    }

    /// Answers an approval or a question. The answer may be a secret, so it goes straight to the
    /// worker, and is neither stored nor logged.
    pub async fn answer(&self, ask: &str, answer: &str) -> Result<()> {
        let asks = self.client.handle.activity().asks;
        let ask = asks
            .into_iter()
            .find(|open| open.id == ask)
            .ok_or_else(errors::ask_closed)?;
        let open = self
            .client
            .handle
            .session
            .get()
            .ok_or_else(errors::ask_closed)?;
        self.check_answer(&ask, answer)?;
        self.client
            .request(Input::TakeAsk { id: ask.id.clone() })
            .await?;
        match open.session.answer(&ask, answer).await {
            Err(error) if error.code == ErrorCode::Conflict => return Err(errors::ask_closed()),
            answered => answered?,
        }
        if let Question::Approval { reason, .. } = ask.question {
            let id = self.id();
            let what = match answer {
                "once" => phrase!("Allow once: {reason}, in {id}", reason, id),
                "session" => phrase!("Allow in this conversation: {reason}, in {id}", reason, id),
                "always" => phrase!("Always allow: {reason}, in {id}", reason, id),
                "deny" => phrase!("Deny: {reason}, in {id}", reason, id),
                other => format!("{other}: {reason}, in {id}"),
            };
            self.scope.audit(what).await;
        }
        Ok(())
    }

    fn check_answer(&self, ask: &Ask, answer: &str) -> Result<()> {
        let changes_settings = match &ask.question {
            Question::Approval { choices, .. }
                if !choices.iter().any(|choice| choice == answer) =>
            {
                return Err(errors::not_a_choice(choices.join(", ")));
            }
            Question::Approval { .. } => ApprovalChoice::parse(answer).outlasts_conversation(),
            Question::Secret { .. } => !answer.is_empty(),
            Question::Clarify { .. } | Question::Sudo => false,
        };
        if changes_settings {
            self.scope.require::<Manage>()?;
        }
        Ok(())
    }

    /// Adds something to the end of the transcript that the model never sees.
    pub(crate) async fn add_note(
        &self,
        notice: stoa_model::Notice,
        sentence: Sentence,
    ) -> Result<()> {
        self.client.add_note(notice, sentence).await
    }
}
