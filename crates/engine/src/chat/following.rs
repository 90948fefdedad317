//! Follows the turn of one send, for a channel that owes its sender a reply.

use std::time::Duration;

use stoa_model::{
    Access, ConversationId, Error, Footer, Message, MessageId, Notice, Result, Role, ToolCall,
    Window,
};
use tokio::sync::{mpsc, watch};

use super::{Conversation, feed::Turn};
use crate::Scope;

/// A send can also end with no turn, as when it is withdrawn, and then nobody says so.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub enum Progress {
    /// A blank line parts the texts around a tool call.
    Text(String),
    Reasoning(String),
    Tool {
        id: String,
        call: ToolCall,
    },
    /// The last of them.
    Over(Box<Answer>),
}

#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub conversation: Option<ConversationId>,
    /// Each thing that the agent said, or a command's output.
    pub texts: Vec<String>,
    /// Why the turn did not come to its end.
    pub failure: Option<String>,
    /// It overflowed, and a clean conversation has taken its place.
    pub was_reset: bool,
    pub footer: Option<Footer>,
}

/// `None` only wakes the follower.
pub type Follower = (String, mpsc::UnboundedSender<Option<Progress>>);

pub struct Following {
    scope: Scope,
    key: String,
    progress: mpsc::UnboundedReceiver<Option<Progress>>,
    looked: bool,
    access_changes: watch::Receiver<()>,
}

impl Scope {
    /// Call it before submitting, to miss nothing. Called later, after a restart too, it still gets the answer.
    pub fn follow(&self, key: &str) -> Following {
        let ((sender, progress), mut followers) =
            (mpsc::unbounded_channel(), self.profile.followers.lock());
        followers.retain(|(_, follower)| !follower.is_closed());
        followers.push((key.to_owned(), sender));
        Following {
            scope: self.clone(),
            key: key.to_owned(),
            progress,
            looked: false,
            access_changes: self.engine.0.accounts.changed.subscribe(),
        }
    }

    pub(super) fn tell_followers(&self, key: &str, progress: Option<Progress>) {
        self.profile
            .followers
            .lock()
            .iter()
            .filter(|(own, _)| own == key)
            .for_each(|(_, follower)| drop(follower.send(progress.clone())));
    }
}

impl Following {
    /// It can be cancelled without loss.
    pub async fn next(&mut self) -> Result<Progress> {
        loop {
            if self.access_changes.has_changed().unwrap_or_default() {
                let mut checked = self.access_changes.clone();
                checked.mark_unchanged();
                self.scope.check_again(Access::Chat).await?;
                self.access_changes = checked;
            }
            let wait = if self.looked {
                LOOK_INTERVAL
            } else {
                Duration::ZERO
            };
            if let Ok(Some(Some(progress))) = tokio::time::timeout(wait, self.progress.recv()).await
            {
                return Ok(progress);
            }
            let answer = self.answer().await?;
            self.looked = true;
            if let Some(answer) = answer.filter(|_| self.progress.is_empty()) {
                return Ok(Progress::Over(answer.into()));
            }
        }
    }

    async fn answer(&self) -> Result<Option<Answer>> {
        let key = self.key.clone();
        let found = self
            .scope
            .blocking(move |scope| Ok(scope.store().receipt(&key)?.zip(scope.store().fate(&key)?)))
            .await?;
        let (receipt, fate) = found.ok_or_else(|| {
            Error::not_found("The conversation was deleted before it was answered.")
        })?;
        let conversation = fate
            .conversation
            .clone()
            .map(|id| self.scope.known_conversation(id));
        let is_own = |turn: &Turn| turn.send.as_ref().is_some_and(|send| send.key == self.key);
        if !fate.done
            || conversation
                .as_ref()
                .is_some_and(|conversation| conversation.feed().turn.as_ref().is_some_and(is_own))
        {
            return Ok(None);
        }
        let answer = Answer {
            conversation: fate.conversation,
            ..Answer::default()
        };
        Ok(Some(match (conversation, fate.row, receipt.reply.output) {
            (Some(conversation), Some(row), _) => conversation
                .turn_from(MessageId(row))
                .await?
                .into_iter()
                .fold(answer, Answer::with),
            (_, _, Some(output)) => Answer {
                texts: vec![output],
                ..answer
            },
            (conversation, ..) => {
                let newest = futures::future::OptionFuture::from(
                    conversation
                        .as_ref()
                        .map(|own| own.transcript(Window::Newest)),
                )
                .await;
                let mut notices = newest
                    .transpose()?
                    .into_iter()
                    .flat_map(|newest| newest.messages);
                let unsent = notices.rfind(|message| {
                    matches!(
                        message.notice,
                        Some(Notice::Failure { unsent: Some(_) } | Notice::Closed { .. })
                    )
                });
                unsent.into_iter().fold(
                    Answer {
                        failure: Some("The message was taken back.".to_owned()),
                        ..answer
                    },
                    Answer::with,
                )
            }
        }))
    }
}

impl Answer {
    fn with(mut self, message: Message) -> Self {
        match message.notice {
            Some(Notice::Failure { .. }) => self.failure = Some(message.text),
            Some(Notice::Closed { .. }) => {
                (self.failure, self.was_reset) = (Some(message.text), true)
            }
            None if message.role == Role::Assistant && !message.text.trim().is_empty() => {
                self.texts.push(message.text.trim().to_owned())
            }
            _ => {}
        }
        Self {
            footer: message.footer.or(self.footer),
            ..self
        }
    }
}

impl Conversation {
    /// What follows one of the user's messages, up to the next.
    async fn turn_from(&self, said: MessageId) -> Result<Vec<Message>> {
        let (mut from, mut turn) = (Some(said), Vec::new());
        while let Some(start) = from {
            let page = self.transcript(Window::From(start)).await?;
            for message in page
                .messages
                .into_iter()
                .filter(|message| message.id != said)
            {
                if message.id.is_live() || message.role == Role::User && message.notice.is_none() {
                    return Ok(turn);
                }
                turn.push(message);
            }
            from = page.later;
        }
        Ok(turn)
    }

    /// Passes on what has just come to the end of the conversation with nobody waiting for it, such as a task's result.
    pub(super) async fn announce_unprompted(&self) {
        let is_news = |message: &Message| {
            message.role == Role::Assistant || matches!(message.notice, Some(Notice::Report { .. }))
        };
        let newest = self
            .transcript(Window::Newest)
            .await
            .into_iter()
            .flat_map(|newest| newest.messages)
            .last();
        if let Some(news) = newest.filter(is_news) {
            drop(self.scope.engine.0.unprompted.send((
                self.scope.name().clone(),
                self.id().clone(),
                news.text,
            )));
        }
    }

    /// Before the feed takes it in.
    pub(super) fn tell_progress(&self, progress: Progress) {
        let feed = self.feed();
        let Some((turn, send)) = feed
            .turn
            .as_ref()
            .and_then(|turn| Some((turn, turn.send.as_ref()?)))
        else {
            return;
        };
        let has_said =
            |message: &Message| message.role == Role::Assistant && !message.text.is_empty();
        let progress = match progress {
            Progress::Text(text)
                if !turn
                    .messages
                    .iter()
                    .rfind(|message| message.role != Role::Notice)
                    .is_some_and(has_said) =>
            {
                let gap = if turn.messages.iter().any(has_said) && !text.trim().is_empty() {
                    "\n\n"
                } else {
                    ""
                };
                Progress::Text(format!("{gap}{}", text.trim_start()))
            }
            other => other,
        };
        self.scope.tell_followers(&send.key, Some(progress));
    }
}
