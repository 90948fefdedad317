//! The Telegram channel: long polling, as a thin adapter over the conversation service.

mod asks;
mod client;
mod incoming;
mod replies;

use std::time::Duration;

use frankenstein::{
    methods::GetUpdatesParams,
    types::{AllowedUpdate, User},
    updates::{Update, UpdateContent},
};
use serde_json::{Value, json};
use stoa_engine::Bot;
use stoa_markdown::styled::Styled;
use stoa_model::{BotState, Place};
use tokio::task::JoinSet;

use self::client::{Client, Failure};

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
    let (channel, mut tasks) = (
        Channel {
            bot: bot.clone(),
            client,
            me,
        },
        JoinSet::new(),
    );
    tasks.spawn(channel.clone().keep_asks_shown());
    tasks.spawn(channel.clone().pass_on_unprompted());
    for owed in bot.owed_replies().await.unwrap_or_default() {
        tasks.spawn(channel.clone().reply(owed, None));
    }
    let mut wait = 0;
    loop {
        // The first poll after a problem does not wait, so that the page soon says that it has passed.
        wait = match channel.poll(wait, &mut tasks).await {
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
    async fn poll(&self, seconds: u32, tasks: &mut JoinSet<()>) -> Result<(), Failure> {
        let offset = self.bot.offset(self.me.id).await?;
        let wanted = GetUpdatesParams::builder()
            .timeout(seconds)
            .allowed_updates(vec![AllowedUpdate::Message, AllowedUpdate::CallbackQuery]);
        let updates: Vec<Value> = self
            .client
            .call("getUpdates", &wanted.maybe_offset(offset).build())
            .await?;
        self.bot.report(BotState::Polling {
            name: self.me.username.clone().unwrap_or_default(),
        });
        if updates.is_empty() {
            tokio::time::sleep(EMPTY_POLL_GAP).await;
        }
        for update in updates {
            let id = update["update_id"].as_i64().unwrap_or_default();
            if Some(id) < offset {
                continue;
            }
            let accepted = match serde_json::from_value(update).map(|update: Update| update.content)
            {
                Ok(UpdateContent::Message(message)) => {
                    self.receive(*message, format!("telegram:{}:{id}", self.me.id))
                        .await?
                }
                Ok(UpdateContent::CallbackQuery(query)) => {
                    self.press(*query).await.map(|()| None)?
                }
                _ => None,
            };
            self.bot
                .finish_update(
                    self.me.id,
                    id + 1,
                    accepted.as_ref().map(|(owed, _)| owed.clone()),
                )
                .await?;
            if let Some((owed, following)) = accepted {
                tasks.spawn(self.clone().reply(owed, Some(following)));
            }
        }
        Ok(())
    }

    /// The topics that are bound to a conversation, and still routed to its profile.
    async fn places_of(
        &self,
        scope: &stoa_engine::Scope,
        id: &stoa_model::ConversationId,
    ) -> Vec<Place> {
        let (bindings, mut places) = (
            scope.bindings("telegram:").await.unwrap_or_default(),
            Vec::new(),
        );
        for place in bindings
            .iter()
            .filter(|(_, bound)| bound == id)
            .filter_map(|(name, _)| Place::of_binding(name))
        {
            places.extend(
                self.bot
                    .scope_for(place)
                    .await
                    .is_ok_and(|routed| routed.name() == scope.name())
                    .then_some(place),
            );
        }
        places
    }

    async fn pass_on_unprompted(self) {
        let mut said = self.bot.unprompted();
        loop {
            let Ok((profile, id, text)) = said.recv().await else {
                continue;
            };
            let Ok(scope) = self.bot.scope(&profile).await else {
                continue;
            };
            for place in self.places_of(&scope, &id).await {
                self.client
                    .tell(place, Styled::default().markdown(&text))
                    .await;
            }
        }
    }
}
