//! The Telegram channel: long polling, as a thin adapter over the conversation service.

mod answers;
mod asks;
mod client;
mod content;
mod edits;
mod entities;
mod errors;
mod failure;
mod files;
mod gather;
mod incoming;
mod language;
mod poll;
mod queues;
mod replies;
mod submit;
mod unprompted;

use std::sync::Arc;

use frankenstein::types::User;
use serde_json::{Value, json};
use stoa_engine::{
    Chat, Scope,
    channels::{self, Bot},
};
use stoa_hermes::Logged;
use stoa_i18n::{Locale, Text, msg, phrase};
use stoa_model::{BotState, ConversationId, Place, ProfileName, Undelivered};
use tokio::task::JoinSet;

use self::{
    answers::Answers,
    client::Client,
    edits::Edits,
    failure::{Backoff, Failure},
    language::Languages,
};

/// The commands that a client's menu offers. Every other still works when it is typed.
const MENU: [(&str, Text); 9] = [
    ("new", msg!("Begin a new conversation")),
    ("stop", msg!("Stop the agent")),
    ("retry", msg!("Answer the last message again")),
    ("undo", msg!("Take back the last message")),
    (
        "status",
        msg!("Show this conversation's model and directory"),
    ),
    ("model", msg!("Show or choose the model")),
    ("compress", msg!("Summarise the earlier turns")),
    ("usage", msg!("Show the tokens used")),
    ("help", msg!("List all commands")),
];

/// One bot, for as long as its token stays the same.
#[derive(Clone)]
struct Channel {
    bot: Bot,
    client: Client,
    me: User,
    edits: Arc<Edits>,
    answers: Arc<Answers>,
    languages: Arc<Languages>,
}

/// The place that something of the agent's goes to, and where it comes from.
struct Recipient {
    place: Place,
    profile: ProfileName,
    conversation: Option<ConversationId>,
}

pub async fn run(bot: Bot, origin: String) {
    let mut changes = bot.token_changes();
    loop {
        let serve = async {
            if let Err(failure) = serve(&bot, &origin).await {
                report(&bot, &failure);
            }
            std::future::pending::<()>().await;
        };
        tokio::select! {
            () = serve => {}
            _ = changes.changed() => {}
        }
    }
}

/// Returns if there is no token, or Telegram does not take it.
async fn serve(bot: &Bot, origin: &str) -> Result<(), Failure> {
    let Some(token) = bot.token().await? else {
        bot.report(BotState::Off);
        return Ok(());
    };
    bot.report(BotState::Connecting);
    let client = Client::new(origin, token)?;
    let mut backoff = Backoff::default();
    let me = loop {
        match client.call("getMe", &json!({})).await {
            Err(failure) if failure.may_pass() => report(bot, &failure),
            ended => break ended?,
        }
        backoff.wait().await;
    };
    if bot.is_to_remove_webhook() {
        let removed = client.call::<Value>("deleteWebhook", &json!({})).await;
        removed.or_log("the Telegram bot's webhook was not removed");
    }
    let channel = Channel {
        bot: bot.clone(),
        client,
        me,
        edits: Arc::default(),
        answers: Arc::default(),
        languages: Arc::default(),
    };
    let mut tasks = JoinSet::new();
    tasks.spawn(channel.clone().set_menu(Locale::default(), None));
    tasks.spawn(channel.clone().keep_asks_shown());
    tasks.spawn(channel.clone().pass_on_unprompted());
    Err(channel.keep_polling(tasks).await)
}

fn report(bot: &Bot, failure: &Failure) {
    let said = &failure.message;
    let has_webhook = failure.code == Some(409) && said.to_lowercase().contains("webhook");
    let message = match failure.code {
        Some(401 | 404) => {
            phrase!("Telegram does not know this token. Copy it from @BotFather again.")
        }
        Some(409) if has_webhook => phrase!(
            "This bot has a webhook, so Telegram sends its messages to \
            another program. Remove the webhook, or use another bot."
        ),
        Some(409) => phrase!(
            "Another program is using this token, such as Hermes' own gateway. Stop it, or use \
             another bot. ({said})",
            said
        ),
        _ => said.clone(),
    };
    bot.report(BotState::Problem {
        message,
        has_webhook,
    });
}

impl Channel {
    /// Sets the menu of one chat, or else that of all the others.
    async fn set_menu(self, locale: Locale, chat: Option<i64>) {
        let entry = |(command, about): (&str, Text)| {
            let about = locale.text(about);
            json!({"command": command, "description": about})
        };
        let mut menu = json!({"commands": MENU.map(entry)});
        if let Some(chat) = chat {
            menu["scope"] = json!({"type": "chat", "chat_id": chat});
        }
        let set = self.client.call::<Value>("setMyCommands", &menu).await;
        set.or_log("the Telegram bot has no menu of commands");
    }

    async fn note_undelivered(&self, to: &Recipient, cause: String) {
        tracing::warn!("something was not delivered to Telegram: {cause}");
        let lost = Undelivered {
            place: to.place,
            at: stoa_hermes::now(),
            profile: to.profile.clone(),
            conversation: to.conversation.clone(),
            cause,
        };
        let noted = self.bot.note_undelivered(lost).await;
        noted.or_log("the page does not say that");
    }

    /// The topics that are bound to a conversation, and still routed to its profile.
    async fn places_of(&self, scope: &Scope<Chat>, id: &ConversationId) -> Vec<Place> {
        let bindings = channels::bindings(scope, "telegram:").await;
        let mut places = Vec::new();
        for (name, bound) in bindings
            .or_log("Telegram is not told of something")
            .unwrap_or_default()
        {
            if bound == *id
                && let Some(place) = Place::of_binding(&name)
                && let Ok(routed) = self.bot.scope_for(place).await
                && routed.name() == scope.name()
            {
                places.push(place);
            }
        }
        places
    }
}
