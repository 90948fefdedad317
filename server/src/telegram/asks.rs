//! Approvals and questions as buttons, which only an allowed user can press.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use frankenstein::{
    methods::AnswerCallbackQueryParams,
    types::{CallbackQuery, InlineKeyboardButton, InlineKeyboardMarkup, MaybeInaccessibleMessage},
};
use serde_json::Value;
use stoa_engine::{conversation, events::ConversationEvent};
use stoa_hermes::Logged;
use stoa_i18n::{Locale, t};
use stoa_markdown::styled::{Piece, Style, Styled};
use stoa_model::{Ask, Place, ProfileName, Question, Result, approval_label};
use tokio::time::{Instant, sleep_until};

use super::{
    Channel, Recipient,
    client::{MESSAGE_UNITS, plain},
    errors,
    failure::{Backoff, Failure},
    incoming::place_of,
    language::worded,
};

/// An approval may expire within a minute.
const LONGEST_RETRY: Duration = Duration::from_secs(5);

/// An ask in one topic: the message that holds its buttons, and what that says. `None` if Telegram
/// refused it.
type Shown = HashMap<(ProfileName, String, Place), Option<(i32, Piece)>>;

fn choices(ask: &Ask) -> &[String] {
    match &ask.question {
        Question::Approval { choices, .. } | Question::Clarify { choices, .. } => choices,
        Question::Sudo | Question::Secret { .. } => &[],
    }
}

fn wording(locale: Locale, ask: &Ask) -> Styled {
    match &ask.question {
        Question::Approval {
            command, reason, ..
        } => plain(&t!(locale, "Run this command? ({reason})", reason)).literal(
            command,
            Some(Style::Block {
                language: String::new(),
            }),
        ),
        Question::Clarify {
            text,
            multiple,
            step,
            ..
        } => {
            let question = match step {
                Some((number, total)) => t!(
                    locale,
                    "Question {number} of {total}: {text}",
                    number,
                    total,
                    text
                ),
                None => text.clone(),
            };
            let hint = match multiple {
                true => {
                    t!(
                        locale,
                        "To choose several, type their numbers, such as 1, 2. You can also type an answer."
                    )
                }
                false => t!(locale, "You can also type an answer."),
            };
            plain(&question).literal(hint, Some(Style::Italic))
        }
        Question::Sudo | Question::Secret { .. } => plain(t!(
            locale,
            "The agent needs a password or a secret. Give it in Stoa's inbox, and not here."
        )),
    }
}

/// What a choice of an approval is called.
fn label_of(locale: Locale, choice: &str) -> &str {
    approval_label(choice).map_or(choice, |label| locale.text(label))
}

/// A button holds 64 bytes, so it names its choice by number.
fn buttons(locale: Locale, ask: &Ask) -> Option<InlineKeyboardMarkup> {
    let row = |(index, choice): (usize, &String)| {
        let label = match (&ask.question, choice.as_str()) {
            (Question::Approval { .. }, choice) => label_of(locale, choice).to_owned(),
            (Question::Clarify { multiple: true, .. }, choice) => {
                format!("{}. {choice}", index + 1)
            }
            (_, choice) => choice.to_owned(),
        };
        vec![
            InlineKeyboardButton::builder()
                .text(label)
                .callback_data(format!("{}:{index}", ask.id))
                .build(),
        ]
    };
    let rows: Vec<_> = choices(ask).iter().enumerate().map(row).collect();
    (!rows.is_empty()).then(|| {
        InlineKeyboardMarkup::builder()
            .inline_keyboard(rows)
            .build()
    })
}

impl Channel {
    /// Gives each open ask buttons in its topics, and takes them away once it is closed.
    pub(super) async fn keep_asks_shown(self) {
        let mut milestones = self.bot.milestones();
        let mut shown = Shown::new();
        // The profiles whose asks are not yet as they should be.
        let mut behind = HashSet::new();
        let mut backoff = Backoff::default();
        let mut retry = Instant::now();
        loop {
            tokio::select! {
                Some(published) = milestones.recv() => {
                    if !matches!(published.event, ConversationEvent::AsksChanged) {
                        continue;
                    }
                    behind.insert(published.profile.clone());
                    backoff = Backoff::default();
                }
                () = sleep_until(retry), if !behind.is_empty() => {}
                else => return,
            }
            for profile in std::mem::take(&mut behind) {
                if !self.show_asks(&profile, &mut shown).await {
                    behind.insert(profile);
                }
            }
            retry = Instant::now() + backoff.next_wait().min(LONGEST_RETRY);
        }
    }

    /// Returns whether there is nothing to try again.
    async fn show_asks(&self, profile: &ProfileName, shown: &mut Shown) -> bool {
        let Ok(scope) = self.bot.scope(profile).await else {
            return true;
        };
        let asks = conversation::asks(&scope);
        let over = |(own, id, _): &(ProfileName, String, Place), _: &mut _| {
            own == profile && asks.iter().all(|(_, ask)| ask.id != *id)
        };
        for ((.., place), buttons) in shown.extract_if(over).collect::<Vec<_>>() {
            if let Some((message, piece)) = buttons {
                let edited = self.client.edit(place, message, &piece).await;
                edited.or_log("a closed ask still has its buttons");
            }
        }
        let mut is_done = true;
        for (conversation, ask) in &asks {
            for place in self.places_of(&scope, conversation).await {
                let name = (profile.clone(), ask.id.clone(), place);
                if shown.contains_key(&name) {
                    continue;
                }
                match self.send_ask(place, ask).await {
                    Ok(buttons) => drop(shown.insert(name, buttons)),
                    // Seeing an ask twice does no harm, and missing it does.
                    Err(failure) if failure.may_pass() => is_done = false,
                    Err(failure) => {
                        shown.insert(name, None);
                        let to = Recipient {
                            place,
                            profile: profile.clone(),
                            conversation: Some(conversation.clone()),
                        };
                        self.note_undelivered(&to, failure.explained()).await;
                    }
                }
            }
        }
        is_done
    }

    /// The buttons come only once the whole command has been shown.
    async fn send_ask(&self, place: Place, ask: &Ask) -> Result<Option<(i32, Piece)>, Failure> {
        let locale = self.locale_in(place).await;
        let mut pieces = wording(locale, ask).pieces(MESSAGE_UNITS);
        let Some(last) = pieces.pop() else {
            return Ok(None);
        };
        for piece in &pieces {
            self.client.send(place, piece, None).await?;
        }
        let message = self.client.send(place, &last, buttons(locale, ask)).await?;
        Ok(Some((message, last)))
    }

    /// Answers the ask that a button belongs to, and tells whoever pressed it what came of that.
    pub(super) async fn press(self, query: CallbackQuery) {
        let locale = self.locale_of(&query.from).await;
        let words = self
            .answer(locale, &query)
            .await
            .unwrap_or_else(|error| worded(locale, &error));
        let params = AnswerCallbackQueryParams::builder()
            .callback_query_id(query.id)
            .text(words.chars().take(200).collect::<String>())
            .build();
        let told = self
            .client
            .call::<Value>("answerCallbackQuery", &params)
            .await;
        told.or_log("a button press was not confirmed");
    }

    async fn answer(&self, locale: Locale, query: &CallbackQuery) -> Result<String> {
        if !self.bot.allows(query.from.id).await? {
            return Ok(t!(locale, "You are not allowed to use this bot.").to_owned());
        }
        let expired = errors::telegram_button_expired;
        let Some(MaybeInaccessibleMessage::Message(message)) = &query.message else {
            return Err(expired());
        };
        let scope = self.bot.scope_for(place_of(message)).await?;
        let data = query.data.as_deref().unwrap_or_default();
        let (id, index) = data.rsplit_once(':').ok_or_else(expired)?;
        let mut asks = conversation::asks(&scope).into_iter();
        let (conversation, ask) = asks.find(|(_, ask)| ask.id == id).ok_or_else(expired)?;
        let index: usize = index.parse().map_err(|_| expired())?;
        let choice = choices(&ask).get(index).ok_or_else(expired)?;
        // A question that takes several reads a number as a position, even if its choices are numbers.
        let answer = match ask.question {
            Question::Clarify { multiple: true, .. } => (index + 1).to_string(),
            _ => choice.clone(),
        };
        conversation::open(&scope, &conversation)
            .await?
            .answer(id, &answer)
            .await?;
        let choice = match ask.question {
            Question::Approval { .. } if locale.translates() => label_of(locale, choice),
            _ => choice.as_str(),
        };
        Ok(t!(locale, "Answered: {choice}", choice))
    }
}
