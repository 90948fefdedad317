//! A message from Telegram: who sent it, where it goes, and what it carries.

use frankenstein::types::{ChatType, Message};
use stoa_engine::{Following, OwedReply, Scope};
use stoa_model::{Error, Place, Question, Result, SeenPlace, Submission};

use super::{Channel, client::plain};

/// A reply outside a topic carries a thread id too.
pub fn place_of(message: &Message) -> Place {
    Place {
        chat_id: message.chat.id,
        thread_id: message
            .message_thread_id
            .filter(|_| message.is_topic_message == Some(true)),
    }
}

fn seen(message: &Message) -> SeenPlace {
    let (chat, place) = (&message.chat, place_of(message));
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
    /// Returns the reply that is now owed, if one is.
    pub(super) async fn receive(
        &self,
        message: Message,
        key: String,
    ) -> Result<Option<(OwedReply, Following)>> {
        if let Some(new) = message.migrate_to_chat_id {
            return self
                .bot
                .move_chat(message.chat.id, new)
                .await
                .map(|()| None);
        }
        let (place, sender) = (
            place_of(&message),
            message.from.as_ref().filter(|user| !user.is_bot),
        );
        let (Some(sender), Some(text)) = (sender, self.text_of(&message)) else {
            return Ok(None);
        };
        if !self.bot.allows(sender.id).await? {
            return self
                .meet_stranger(&message, sender.id, &text)
                .await
                .map(|()| None);
        }
        self.bot.see(seen(&message)).await?;
        let accepted = async {
            self.accept(&self.bot.scope_for(place).await?, &message, text, key)
                .await
        };
        match accepted.await {
            Err(error) => {
                self.client.tell(place, plain(&error.message)).await;
                Ok(None)
            }
            accepted => accepted,
        }
    }

    /// In a group a command may name its bot. `None` when that is another.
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

    /// In a group the bot says nothing to those who may not use it.
    async fn meet_stranger(&self, message: &Message, user: u64, text: &str) -> Result<()> {
        let code = text.strip_prefix("/pair ").or(text.strip_prefix("/start "));
        let words = match code {
            Some(code) if self.bot.pair(user, code).await? => {
                "Paired. Say something, and Hermes will answer.".to_owned()
            }
            _ if message.chat.type_field != ChatType::Private => return Ok(()),
            _ => format!(
                "You are not allowed to use this bot. Your id is {user}. If it is yours, make a pairing code in Stoa, and send /pair with it."
            ),
        };
        self.client.tell(place_of(message), plain(&words)).await;
        Ok(())
    }

    async fn accept(
        &self,
        scope: &Scope,
        message: &Message,
        text: String,
        key: String,
    ) -> Result<Option<(OwedReply, Following)>> {
        let (place, attachments) = (place_of(message), self.attachments(scope, message).await?);
        if text.starts_with("/start") || text.starts_with("/pair") {
            self.client
                .tell(
                    place,
                    plain(&format!(
                        "The profile {} answers here. /new begins a new conversation.",
                        scope.name()
                    )),
                )
                .await;
            return Ok(None);
        }
        if text.trim().is_empty() && attachments.is_empty() {
            let unread = message.voice.is_some()
                || message.audio.is_some()
                || message.video.is_some()
                || message.video_note.is_some()
                || message.sticker.is_some();
            return if unread {
                Err(Error::invalid("Stoa takes text, photos and documents."))
            } else {
                Ok(None)
            };
        }
        if let Some(conversation) = scope
            .bound(&place.binding())
            .await?
            .filter(|_| !text.starts_with('/') && attachments.is_empty())
            && let Some((_, ask)) = scope.asks().into_iter().find(|(id, ask)| {
                id == conversation.id() && !matches!(ask.question, Question::Approval { .. })
            })
        {
            return match ask.question {
                Question::Clarify { .. } => {
                    conversation.answer(&ask.id, &text).await.map(|()| None)
                }
                // It may be the secret, which must not become a message to the model.
                _ => Err(Error::invalid(
                    "The agent is waiting for a secret, which only Stoa's inbox takes. That message was not passed on.",
                )),
            };
        }
        let following = scope.follow(&key);
        let submission = Submission {
            text,
            key: key.clone(),
            attachments,
            channel: stoa_model::Channel::Telegram,
            ..Submission::default()
        };
        scope.submit_bound(place.binding(), submission).await?;
        Ok(Some((
            OwedReply {
                key,
                profile: scope.name().to_string(),
                place,
                messages: Vec::new(),
            },
            following,
        )))
    }

    async fn attachments(&self, scope: &Scope, message: &Message) -> Result<Vec<String>> {
        let photo = message
            .photo
            .iter()
            .flatten()
            .max_by_key(|size| size.width)
            .map(|largest| (&largest.file_id, "photo.jpg"));
        let document = message
            .document
            .as_ref()
            .map(|file| (&file.file_id, file.file_name.as_deref().unwrap_or_default()));
        let Some((file, name)) = photo.or(document) else {
            return Ok(Vec::new());
        };
        let bytes = self.client.download(file).await.map_err(|failure| {
            Error::unavailable(format!(
                "The file could not be fetched: {}",
                failure.message
            ))
        })?;
        Ok(vec![scope.upload(name, bytes).await?.id])
    }
}
