//! The Telegram channel: long polling, as a thin adapter over the conversation service.

mod asks;
mod client;
mod errors;
mod incoming;
mod queues;
mod replies;

use std::time::Duration;

use frankenstein::{
    methods::GetUpdatesParams,
    types::{AllowedUpdate, Message, User},
    updates::{Update, UpdateContent},
};
use serde_json::{Value, json};
use stoa_engine::{
    Chat, Scope,
    channels::{self, Bot},
    events::ConversationEvent,
};
use stoa_hermes::Logged;
use stoa_markdown::styled::Styled;
use stoa_model::{BotState, ConversationId, Place};
use tokio::task::JoinSet;

use self::{
    client::{Client, Failure},
    incoming::Triage,
    queues::{Queued, Queues},
};

const POLL_SECONDS: u32 = 50;
const RETRY: Duration = Duration::from_secs(3);
/// For a server that answers an empty poll at once.
const EMPTY_POLL_GAP: Duration = Duration::from_millis(100);

/// One bot, for as long as its token stays the same.
#[derive(Clone)]
struct Channel {
    bot: Bot,
    client: Client,
    me: User,
}

pub async fn run(bot: Bot, origin: String) {
    let mut changes = bot.token_changes();
    loop {
        let serve = async {
            match bot.token().await {
                Ok(Some(token)) => serve(&bot, &origin, token).await,
                Ok(None) => bot.report(BotState::Off),
                Err(error) => bot.report(BotState::Problem {
                    message: error.message,
                }),
            }
            std::future::pending::<()>().await;
        };
        tokio::select! {
            () = serve => {}
            _ = changes.changed() => {}
        }
    }
}

async fn serve(bot: &Bot, origin: &str, token: String) {
    bot.report(BotState::Connecting);
    let client = match Client::new(origin, token) {
        Ok(client) => client,
        Err(failure) => return report(bot, &failure),
    };
    let me = loop {
        match client.call("getMe", &json!({})).await {
            Ok(me) => break me,
            Err(failure) if failure.may_pass() => report(bot, &failure),
            Err(failure) => return report(bot, &failure),
        }
        tokio::time::sleep(RETRY).await;
    };
    let channel = Channel {
        bot: bot.clone(),
        client,
        me,
    };
    let mut tasks = JoinSet::new();
    let mut queues = Queues::new(channel.clone());
    tasks.spawn(channel.clone().keep_asks_shown());
    tasks.spawn(channel.clone().pass_on_unprompted());
    while let Err(error) = channel.resume(&mut queues, &mut tasks).await {
        report(bot, &error.into());
        tokio::time::sleep(RETRY).await;
    }
    let mut wait = 0;
    loop {
        // The first poll after a problem does not wait, so that the page soon says that it has passed.
        wait = match channel.poll(wait, &mut queues, &mut tasks).await {
            Ok(()) => POLL_SECONDS,
            Err(failure) => {
                report(bot, &failure);
                tokio::time::sleep(RETRY).await;
                if failure.code == Some(409) {
                    POLL_SECONDS
                } else {
                    0
                }
            }
        };
        while tasks.try_join_next().is_some() {}
    }
}

fn report(bot: &Bot, failure: &Failure) {
    let message = match failure.code {
        Some(401 | 404) => {
            "Telegram does not know this token. Copy it from @BotFather again.".to_owned()
        }
        Some(409) => format!(
            "Another program is using this token, such as Hermes' own gateway. Stop it, or use another bot. ({})",
            failure.message
        ),
        _ => failure.message.clone(),
    };
    bot.report(BotState::Problem { message });
}

impl From<stoa_model::Error> for Failure {
    fn from(error: stoa_model::Error) -> Self {
        Self {
            code: None,
            message: error.message,
        }
    }
}

impl Channel {
    /// Takes up the replies and the messages that the last run left.
    async fn resume(&self, queues: &mut Queues, tasks: &mut JoinSet<()>) -> stoa_model::Result<()> {
        let owed = self.bot.owed_replies().await?;
        let inbox = self.bot.inbox(self.me.id).await?;
        for reply in owed {
            tasks.spawn(self.clone().reply(reply, None));
        }
        for incoming in inbox {
            let message = serde_json::from_str(&incoming.message);
            if let Some(message) = message.or_log("a stored Telegram message cannot be read") {
                queues.push(Queued {
                    update: incoming.update,
                    message,
                });
            }
        }
        Ok(())
    }

    async fn poll(
        &self,
        seconds: u32,
        queues: &mut Queues,
        tasks: &mut JoinSet<()>,
    ) -> Result<(), Failure> {
        let offset = self.bot.offset(self.me.id).await?;
        let wanted = GetUpdatesParams::builder()
            .timeout(seconds)
            .allowed_updates(vec![AllowedUpdate::Message, AllowedUpdate::CallbackQuery])
            .maybe_offset(offset)
            .build();
        let updates: Vec<Value> = self.client.call("getUpdates", &wanted).await?;
        let name = self.me.username.clone().unwrap_or_default();
        self.bot.report(BotState::Polling { name });
        if updates.is_empty() {
            tokio::time::sleep(EMPTY_POLL_GAP).await;
        }
        for update in updates {
            let id = update["update_id"].as_i64().unwrap_or_default();
            if Some(id) < offset {
                continue;
            }
            let json = update["message"].to_string();
            let message = self.receive(update, tasks).await?;
            let stored = message.is_some().then_some(json);
            self.bot.take_update(self.me.id, id, stored).await?;
            if let Some(message) = message {
                queues.push(Queued {
                    update: id,
                    message,
                });
            }
        }
        Ok(())
    }

    /// Returns an update's message, if that has to go through its chat's queue.
    async fn receive(
        &self,
        update: Value,
        tasks: &mut JoinSet<()>,
    ) -> stoa_model::Result<Option<Message>> {
        let update: Option<Update> =
            serde_json::from_value(update).or_log("a Telegram update is ignored");
        match update.map(|update| update.content) {
            Some(UpdateContent::Message(message)) => {
                let has_moved = message.migrate_to_chat_id.is_some();
                if has_moved || self.triage(&message, tasks).await? == Triage::Queue {
                    return Ok(Some(*message));
                }
            }
            Some(UpdateContent::CallbackQuery(query)) => {
                tasks.spawn(self.clone().press(*query));
            }
            _ => {}
        }
        Ok(None)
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

    async fn pass_on_unprompted(self) {
        let mut milestones = self.bot.milestones();
        while let Some(published) = milestones.recv().await {
            if let ConversationEvent::Unprompted(text) = &published.event
                && let Ok(scope) = self.bot.scope(&published.profile).await
            {
                for place in self.places_of(&scope, &published.conversation).await {
                    self.client
                        .tell(place, Styled::default().markdown(text))
                        .await;
                }
            }
        }
    }
}
