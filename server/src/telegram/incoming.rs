//! A message from Telegram: who sent it, where it goes, and what it carries.

use frankenstein::types::{ChatType, Message};
use stoa_engine::{
    Chat, Scope,
    channels::{self, OwedReply},
    conversation::{self, Conversation, Follower},
    uploads,
};
use stoa_hermes::Logged;
use stoa_model::{Ask, Place, Question, Result, SeenPlace, Submission};
use tokio::task::JoinSet;

use super::{Channel, client::plain, errors};

/// What is left to do with a message that has just come.
#[derive(PartialEq)]
pub enum Triage {
    Done,
    Queue,
}

/// Where a message was written. A reply outside a topic carries a thread id too, which is no place.
pub fn place_of(message: &Message) -> Place {
    Place {
        chat_id: message.chat.id,
        thread_id: message
            .message_thread_id
            .filter(|_| message.is_topic_message == Some(true)),
    }
}

fn seen(message: &Message) -> SeenPlace {
    let chat = &message.chat;
    let place = place_of(message);
    let opening = message
        .reply_to_message
        .as_deref()
        .into_iter()
        .chain([message])
        .find_map(|each| each.forum_topic_created.as_ref());
    let names = [
        chat.title.as_ref().or(chat.first_name.as_ref()),
        opening.map(|topic| &topic.name),
    ];
    let title = names
        .into_iter()
        .flatten()
        .cloned()
        .collect::<Vec<_>>()
        .join(" / ");
    SeenPlace {
        place,
        title,
        has_topics: chat.is_forum == Some(true) || place.thread_id.is_some(),
    }
}

impl Channel {
    /// Deals with a message at once if it must not wait, or must not be stored. This runs in the
    /// poll loop, so whatever may be slow goes to `tasks`.
    pub(super) async fn triage(
        &self,
        message: &Message,
        tasks: &mut JoinSet<()>,
    ) -> Result<Triage> {
        let sender = message.from.as_ref().filter(|user| !user.is_bot);
        let (Some(sender), Some(text)) = (sender, self.text_of(message)) else {
            return Ok(Triage::Done);
        };
        let place = place_of(message);
        if !self.bot.allows(sender.id).await? {
            if let Some(words) = self.meet_stranger(message, sender.id, &text).await? {
                tasks.spawn(self.clone().say(place, words));
            }
            return Ok(Triage::Done);
        }
        self.bot.see(seen(message)).await?;
        // If the route or the conversation is broken, handling the message says so.
        let Ok(Some((conversation, question))) = self.waiting_in(place).await else {
            return Ok(Triage::Queue);
        };
        let channel = self.clone();
        let is_typed_answer =
            !text.trim().is_empty() && !text.starts_with('/') && file_of(message).is_none();
        match question {
            Some(ask) if is_typed_answer => {
                tasks.spawn(async move {
                    let answered = match ask.question {
                        Question::Clarify { .. } => conversation.answer(&ask.id, &text).await,
                        // It may be the secret, which must not become a message to the model.
                        _ => Err(errors::telegram_secret_refused()),
                    };
                    if let Err(error) = answered {
                        channel.say(place, error.message).await;
                    }
                });
                return Ok(Triage::Done);
            }
            // The queue may be waiting for that very compression.
            _ if command_of(&text) == "/stop" && conversation.is_compressing() => {
                tasks.spawn(async move {
                    conversation
                        .stop()
                        .await
                        .or_log("a compression was not stopped");
                });
                return Ok(Triage::Done);
            }
            _ => {}
        }
        Ok(Triage::Queue)
    }

    /// The conversation that a place is bound to, with the question that it has open.
    async fn waiting_in(&self, place: Place) -> Result<Option<(Conversation<Chat>, Option<Ask>)>> {
        let scope = self.bot.scope_for(place).await?;
        let Some(conversation) = channels::bound(&scope, &place.binding()).await? else {
            return Ok(None);
        };
        let question = conversation::asks(&scope).into_iter().find(|(id, ask)| {
            id == conversation.id() && !matches!(ask.question, Question::Approval { .. })
        });
        Ok(Some((conversation, question.map(|(_, ask)| ask))))
    }

    /// Handles a message from its chat's queue, and returns the reply that is now owed, if one is.
    pub(super) async fn handle(
        &self,
        message: &Message,
        key: String,
    ) -> Option<(OwedReply, Follower)> {
        match self.submit(message, key).await {
            Ok(owed) => owed,
            Err(error) => {
                self.clone().say(place_of(message), error.message).await;
                None
            }
        }
    }

    async fn say(self, place: Place, words: String) {
        self.client.tell(place, plain(&words)).await;
    }

    /// A message's text, without the bot that a command may name. `None` when that is another bot.
    fn text_of(&self, message: &Message) -> Option<String> {
        let text = message
            .text
            .clone()
            .or(message.caption.clone())
            .unwrap_or_default();
        let first = text.split(char::is_whitespace).next().unwrap_or_default();
        match first
            .split_once('@')
            .filter(|_| first.starts_with('/') && first.to_lowercase().ends_with("bot"))
        {
            Some((command, bot)) => self
                .me
                .username
                .as_ref()?
                .eq_ignore_ascii_case(bot)
                .then(|| format!("{command}{}", &text[first.len()..])),
            None => Some(text),
        }
    }

    /// Pairs a stranger who has the code, and returns what to tell them. In a group, the bot says
    /// nothing to those who may not use it.
    async fn meet_stranger(
        &self,
        message: &Message,
        user: u64,
        text: &str,
    ) -> Result<Option<String>> {
        if let Some(code) = text.strip_prefix("/pair ").or(text.strip_prefix("/start "))
            && self.bot.pair(user, code).await?
        {
            return Ok(Some(
                "Paired. Say something, and Hermes will answer.".to_owned(),
            ));
        }
        if message.chat.type_field != ChatType::Private {
            return Ok(None);
        }
        Ok(Some(format!(
            "You are not allowed to use this bot. Your id is {user}. If it is yours, make a \
             pairing code in Stoa, and send /pair with it."
        )))
    }

    async fn submit(
        &self,
        message: &Message,
        key: String,
    ) -> Result<Option<(OwedReply, Follower)>> {
        let place = place_of(message);
        let scope = self.bot.scope_for(place).await?;
        let text = self.text_of(message).unwrap_or_default();
        if matches!(command_of(&text), "/start" | "/pair") {
            let profile = scope.name();
            let words =
                format!("The profile {profile} answers here. /new begins a new conversation.");
            self.clone().say(place, words).await;
            return Ok(None);
        }
        let attachments = self.attachments(&scope, message).await?;
        if text.trim().is_empty() && attachments.is_empty() {
            if holds_other_media(message) {
                return Err(errors::telegram_kind_not_taken());
            }
            return Ok(None);
        }
        let follower = conversation::follow(&scope, &key);
        let submission = Submission {
            text,
            key: key.clone(),
            attachments,
            channel: stoa_model::Channel::Telegram,
            ..Submission::default()
        };
        channels::submit_bound(&scope, place.binding(), submission).await?;
        let owed = OwedReply {
            key,
            profile: scope.name().to_string(),
            place,
            messages: Vec::new(),
        };
        Ok(Some((owed, follower)))
    }

    /// Fetches a message's file, and returns the id of its upload.
    async fn attachments(&self, scope: &Scope<Chat>, message: &Message) -> Result<Vec<String>> {
        let Some((file, name)) = file_of(message) else {
            return Ok(Vec::new());
        };
        let bytes = self.client.download(file).await;
        let bytes = bytes.map_err(|failure| errors::telegram_file_not_fetched(failure.message))?;
        Ok(vec![uploads::add(scope, name, bytes).await?.id])
    }
}

/// The first word, which is a command if it begins with a slash.
fn command_of(text: &str) -> &str {
    text.split(char::is_whitespace).next().unwrap_or_default()
}

/// The id and the name of a message's largest photo, or else of its document.
fn file_of(message: &Message) -> Option<(&String, &str)> {
    if let Some(largest) = message.photo.iter().flatten().max_by_key(|size| size.width) {
        return Some((&largest.file_id, "photo.jpg"));
    }
    let document = message.document.as_ref()?;
    Some((
        &document.file_id,
        document.file_name.as_deref().unwrap_or_default(),
    ))
}

fn holds_other_media(message: &Message) -> bool {
    message.voice.is_some()
        || message.audio.is_some()
        || message.video.is_some()
        || message.video_note.is_some()
        || message.sticker.is_some()
}
