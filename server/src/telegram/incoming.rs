//! A message from Telegram: who sent it, where it goes, and whether it can wait.

use frankenstein::types::{ChatType, Message, User};
use stoa_engine::{
    Chat, channels,
    conversation::{self, Conversation},
};
use stoa_hermes::Logged;
use stoa_i18n::t;
use stoa_model::{Ask, Place, Question, Result, SeenPlace};
use tokio::task::JoinSet;

use super::{
    Channel,
    content::{self, file_of},
    errors,
    language::worded,
};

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
        let is_edit = message.edit_date.is_some();
        if !self.bot.allows(sender.id).await? {
            if !is_edit && let Some(words) = self.meet_stranger(message, sender, &text).await? {
                tasks.spawn(self.clone().say(place, words));
            }
            return Ok(Triage::Done);
        }
        self.bot.see(seen(message)).await?;
        if let Some(locale) = self.note_language(place, sender).await {
            tasks.spawn(self.clone().set_menu(locale, Some(place.chat_id)));
        }
        if !self.edits.is_news(message) {
            return Ok(Triage::Done);
        }
        // If the route or the conversation is broken, handling the message says so.
        let Ok(Some((conversation, question))) = self.waiting_in(place).await else {
            return Ok(Triage::Queue);
        };
        if let Some(ask) = question.as_ref().filter(|_| !is_edit) {
            self.answers
                .note_arrival(place, &ask.id, message.message_id);
        }
        let channel = self.clone();
        let is_command = content::is_command(message);
        let is_typed = !text.trim().is_empty() && !is_command && file_of(message).is_none();
        match question {
            // It may be the secret, which must not become a message to the model.
            Some(ask) if is_typed && !matches!(ask.question, Question::Clarify { .. }) => {
                self.edits.withhold(message);
                let locale = self.locale_of(sender).await;
                let words = worded(locale, &errors::telegram_secret_refused());
                tasks.spawn(channel.say(place, words));
                return Ok(Triage::Done);
            }
            // The queue may be waiting for that very compression.
            _ if is_command && command_of(&text) == "/stop" && conversation.is_compressing() => {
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
    pub(super) async fn waiting_in(
        &self,
        place: Place,
    ) -> Result<Option<(Conversation<Chat>, Option<Ask>)>> {
        let scope = self.bot.scope_for(place).await?;
        let Some(conversation) = channels::bound(&scope, &place.binding()).await? else {
            return Ok(None);
        };
        let question = conversation::asks(&scope).into_iter().find(|(id, ask)| {
            id == conversation.id() && !matches!(ask.question, Question::Approval { .. })
        });
        Ok(Some((conversation, question.map(|(_, ask)| ask))))
    }

    async fn say(self, place: Place, words: String) {
        self.client.tell(place, &words).await;
    }

    /// The text of a message that is for this bot.
    pub(super) fn own_text(&self, message: &Message) -> String {
        self.text_of(message).unwrap_or_default()
    }

    /// A message's text, without the bot that a command may name. `None` when that is another bot.
    fn text_of(&self, message: &Message) -> Option<String> {
        let text = content::typed(message);
        let first = command_of(text);
        let names_bot = content::is_command(message) && first.to_lowercase().ends_with("bot");
        let Some((command, bot)) = first.split_once('@').filter(|_| names_bot) else {
            return Some(text.to_owned());
        };
        let is_own = self.me.username.as_ref()?.eq_ignore_ascii_case(bot);
        is_own.then(|| format!("{command}{}", &text[first.len()..]))
    }

    /// Pairs a stranger who has the code, and returns what to tell them. In a group, the bot says
    /// nothing to those who may not use it.
    async fn meet_stranger(
        &self,
        message: &Message,
        sender: &User,
        text: &str,
    ) -> Result<Option<String>> {
        let (user, locale) = (sender.id, self.locale_of(sender).await);
        if let Some(code) = text.strip_prefix("/pair ").or(text.strip_prefix("/start "))
            && self.bot.pair(user, code).await?
        {
            return Ok(Some(
                t!(locale, "Paired. Say something, and Hermes will answer.").to_owned(),
            ));
        }
        if message.chat.type_field != ChatType::Private {
            return Ok(None);
        }
        Ok(Some(t!(
            locale,
            "You are not allowed to use this bot. Your id is {user}. If it is yours, make a \
             pairing code in Stoa, and send /pair with it.",
            user
        )))
    }
}

/// The first word, which is a command if it begins with a slash.
pub fn command_of(text: &str) -> &str {
    text.split(char::is_whitespace).next().unwrap_or_default()
}
