//! Follows the turn of one message on the event stream, for a channel that owes its sender a reply.

use stoa_hermes::state::Detail;
use stoa_model::{
    Ask, ConversationId, Delta, Event, Footer, Message, MessageId, Notice, Result, Role, Timestamp,
    ToolCall, Window,
};
use tokio::sync::watch;

use super::{client::Client, transcript::PAGE_ROWS};
use crate::{
    errors,
    events::{ConversationEvent, Filter, Listener},
    machine::Outcome,
    profile::Profile,
    scope::{Chat, Scope},
    store::SendStatus,
};

#[derive(Clone, Debug)]
pub enum Progress {
    /// More of the reply. A blank line parts the texts around a tool call.
    Text(String),
    Reasoning(String),
    Tool {
        id: String,
        call: ToolCall,
    },
    /// The approvals and questions that are open now.
    Asks(Vec<Ask>),
    /// It comes last.
    Over(Box<Answer>),
}

/// What a message or a command came to.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub conversation: Option<ConversationId>,
    /// Each thing that the agent said, or a command's output.
    pub texts: Vec<String>,
    /// Why the turn did not come to its end.
    pub failure: Option<String>,
    /// It overflowed, and a clean conversation has taken its place.
    pub was_reset: bool,
    /// A person stopped it, or took its message back.
    pub was_stopped: bool,
    /// Its last reply ends at the model's limit of tokens.
    pub was_cut: bool,
    pub footer: Option<Footer>,
    /// The turn's last stored message.
    pub last_message: Option<MessageId>,
    /// When that was stored.
    pub at: Option<Timestamp>,
}

pub struct Follower {
    scope: Scope<Chat>,
    key: String,
    events: Listener,
    access_changes: watch::Receiver<()>,
    /// Set until a check has run to its end, which a cancelled one has not.
    must_check_access: bool,
    /// The outcome may be stored: at the first look, and once the turn has ended.
    may_be_over: bool,
    /// The message that the last text was part of.
    last_reply: Option<MessageId>,
}

/// Call it before submitting, to miss nothing. Called later, or after a restart, it still gets the
/// answer.
pub fn follow(scope: &Scope<Chat>, key: &str) -> Follower {
    let filter = Filter::Turn {
        profile: scope.name().clone(),
        key: key.to_owned(),
    };
    Follower {
        scope: scope.clone(),
        key: key.to_owned(),
        events: scope.engine.events().listen(filter),
        access_changes: scope.engine.0.accounts.changed.subscribe(),
        must_check_access: false,
        may_be_over: true,
        last_reply: None,
    }
}

impl Follower {
    /// Waits for the end of the turn.
    pub async fn answer(&mut self) -> Result<Answer> {
        loop {
            if let Progress::Over(answer) = self.next().await? {
                return Ok(*answer);
            }
        }
    }

    /// The next step of the turn. It can be cancelled without loss.
    pub async fn next(&mut self) -> Result<Progress> {
        loop {
            if self.must_check_access {
                self.scope.check_again::<Chat>().await?;
                self.must_check_access = false;
            }
            if self.may_be_over && self.events.is_empty() {
                let key = self.key.clone();
                match self
                    .scope
                    .blocking(move |profile| answer(profile, &key))
                    .await?
                {
                    Some(answer) if self.events.is_empty() => {
                        return Ok(Progress::Over(answer.into()));
                    }
                    Some(_) => {}
                    None => self.may_be_over = false,
                }
            }
            tokio::select! {
                biased;
                _ = self.access_changes.changed() => self.must_check_access = true,
                Some(published) = self.events.recv() => {
                    if let Some(progress) = self.progress(&published.event) {
                        return Ok(progress);
                    }
                }
            }
        }
    }

    fn progress(&mut self, event: &ConversationEvent) -> Option<Progress> {
        match event {
            ConversationEvent::Page(event) => match &**event {
                Event::Delta {
                    id,
                    delta: Delta::Text { text, .. },
                } if !text.is_empty() => {
                    let is_next_reply =
                        self.last_reply.replace(*id).is_some_and(|last| last != *id);
                    let gap = if is_next_reply { "\n\n" } else { "" };
                    Some(Progress::Text(format!("{gap}{text}")))
                }
                Event::Delta {
                    delta: Delta::Reasoning { text },
                    ..
                } => Some(Progress::Reasoning(text.clone())),
                Event::Activity(activity) => Some(Progress::Asks(activity.asks.clone())),
                _ => None,
            },
            ConversationEvent::Tool { id, call } => Some(Progress::Tool {
                id: id.clone(),
                call: call.clone(),
            }),
            ConversationEvent::TurnEnded(_) => {
                self.may_be_over = true;
                None
            }
            ConversationEvent::AsksChanged | ConversationEvent::Unprompted(_) => None,
        }
    }
}

/// What is stored of a key's request. `None` while its entry is open. Blocks.
fn answer(profile: &Profile, key: &str) -> Result<Option<Answer>> {
    let status = profile
        .store()
        .send_status(key)?
        .ok_or_else(errors::deleted_before_answer)?;
    let SendStatus {
        receipt,
        is_closed,
        conversation,
        row,
        outcome,
    } = status;
    if !is_closed {
        return Ok(None);
    }
    let cause = outcome.as_ref().and_then(Outcome::cause);
    let mut answer = Answer {
        conversation: conversation.clone(),
        failure: cause.map(|cause| cause.text.clone()),
        was_reset: matches!(outcome, Some(Outcome::Overflowed(_))),
        was_stopped: matches!(outcome, Some(Outcome::Stopped | Outcome::Withdrawn)),
        ..Answer::default()
    };
    if let Some((id, row)) = conversation.zip(row) {
        answer.last_message = Some(MessageId(row));
        for message in Client::of(profile, id).turn_after(MessageId(row))? {
            answer.add(message, outcome.is_none());
        }
        let last = answer.last_message.map_or(row, |message| message.0);
        answer.was_cut = profile.state(|db| db.was_cut(last))?;
    } else if answer.failure.is_none() {
        match (outcome, receipt.output) {
            (_, Some(output)) => answer.texts.push(output),
            (Some(Outcome::Finished | Outcome::Steered), None) => {}
            (Some(Outcome::Stopped), None) => {
                answer.failure = Some(sentences::stopped_before_answer().text)
            }
            (_, None) => answer.failure = Some(sentences::message_withdrawn().text),
        }
    }
    Ok(Some(answer))
}

impl Answer {
    /// A turn from before outcomes were stored has only its notices to say how it ended.
    fn add(&mut self, message: Message, has_no_outcome: bool) {
        if message.id.row().is_some() && message.notice.is_none() {
            self.last_message = Some(message.id);
            self.at = Some(message.at);
        }
        match message.notice {
            None if message.role == Role::Assistant && !message.text.trim().is_empty() => {
                self.texts.push(message.text.trim().to_owned());
            }
            Some(notice @ (Notice::Failure { .. } | Notice::Closed { .. })) if has_no_outcome => {
                self.failure = Some(message.text);
                self.was_reset = matches!(notice, Notice::Closed { .. });
            }
            _ => {}
        }
        if message.footer.is_some() {
            self.footer = message.footer;
        }
    }
}

impl Client {
    /// What follows one of the user's messages, up to the next. Blocks.
    fn turn_after(&self, said: MessageId) -> Result<Vec<Message>> {
        let mut turn = Vec::new();
        let mut from = Some(said);
        while let Some(start) = from {
            let page = self
                .unrendered(Window::From(start), None, PAGE_ROWS, Detail::Abridged)?
                .transcript;
            for message in page
                .messages
                .into_iter()
                .filter(|message| message.id != said)
            {
                if message.role == Role::User && message.notice.is_none() {
                    return Ok(turn);
                }
                turn.push(message);
            }
            from = page.later;
        }
        Ok(turn)
    }
}

mod sentences {
    stoa_model::sentences! {
        stopped_before_answer() = "Stopped before the agent got this message.";
        message_withdrawn() = "The message was taken back.";
    }
}
