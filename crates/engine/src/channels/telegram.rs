//! The Telegram channel's settings. The Bot API itself is the server's business.

use std::time::Instant;

use parking_lot::Mutex;
use stoa_model::{BotState, Error, ProfileName, Result, Telegram, TelegramChange, Topic};
use tokio::sync::watch;

use crate::{Engine, Owner, random_hex};

const PAIRING_TRIES: usize = 10;

/// From the environment. It wins over the page, or adds to it.
#[derive(Clone, Default)]
pub struct TelegramSettings {
    pub token: Option<String>,
    pub allowed: Vec<u64>,
}

#[derive(Default)]
pub(crate) struct TelegramState {
    pub(super) state: Mutex<BotState>,
    /// The code, when it was made, and how many tries are left.
    pub(super) pairing: Mutex<Option<(String, Instant, usize)>>,
    pub(super) token_changed: watch::Sender<()>,
}

impl Engine {
    pub(super) fn announce_telegram(&self) {
        self.announce(&ProfileName::of_root(), Topic::Telegram);
    }

    pub(super) async fn change_telegram(&self, change: TelegramChange) -> Result<()> {
        let of_token = matches!(change, TelegramChange::Token(_));
        self.stored(move |store| {
            let others = |user: u64| {
                Ok::<_, Error>(
                    store
                        .telegram::<Vec<u64>>("allowed")?
                        .into_iter()
                        .filter(move |other| *other != user),
                )
            };
            match change {
                TelegramChange::Token(token) => {
                    store.set_telegram("token", &token.as_deref().map(checked_token).transpose()?)
                }
                TelegramChange::Allow(user) => {
                    store.set_telegram("allowed", &Vec::from_iter(others(user)?.chain([user])))
                }
                TelegramChange::Disallow(user) => {
                    store.set_telegram("allowed", &Vec::from_iter(others(user)?))
                }
                TelegramChange::Footer(on) => store.set_telegram("footer", &on),
                TelegramChange::RemoveRoute(place) => store.set_route(place, None),
            }
        })
        .await?;
        if of_token {
            self.0.telegram.token_changed.send_replace(());
        }
        self.announce_telegram();
        Ok(())
    }
}

fn checked_token(token: &str) -> Result<&str> {
    let plain = |(id, secret): (&str, &str)| {
        id.parse::<u64>().is_ok()
            && secret
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    Some(token.trim())
        .filter(|token| token.split_once(':').is_some_and(plain))
        .ok_or_else(|| {
            Error::invalid("A bot's token looks like 123456:ABC-def. Copy it from @BotFather.")
        })
}

impl Owner {
    pub async fn telegram(&self) -> Result<Telegram> {
        let (engine, mut hermes_bindings) = (&self.engine, Vec::new());
        for scope in self.every_scope().await? {
            let bound = scope
                .blocking(|scope| scope.state(|db| db.topic_bindings()))
                .await
                .unwrap_or_default();
            hermes_bindings.extend(bound);
        }
        let (allowed, footer, seen) = engine
            .stored(|store| {
                Ok((
                    store.telegram::<Vec<u64>>("allowed")?,
                    store.telegram("footer")?,
                    store.places()?,
                ))
            })
            .await?;
        let (fixed, state) = (
            &engine.0.settings.telegram,
            engine.0.telegram.state.lock().clone(),
        );
        let added = allowed
            .into_iter()
            .filter(|user| !fixed.allowed.contains(user))
            .map(|user| (user, false));
        Ok(Telegram {
            state,
            has_token: engine.bot().token().await?.is_some(),
            token_is_fixed: fixed.token.is_some(),
            allowed: fixed
                .allowed
                .iter()
                .map(|user| (*user, true))
                .chain(added)
                .collect(),
            footer,
            routes: self.routes(&seen).await?,
            seen,
            hermes_bindings,
        })
    }

    pub async fn change_telegram(&self, change: TelegramChange) -> Result<()> {
        let what = match &change {
            TelegramChange::Token(_) => "Changed the Telegram token".to_owned(),
            TelegramChange::Allow(user) => format!("Allowed the Telegram user {user}"),
            TelegramChange::Disallow(user) => format!("Disallowed the Telegram user {user}"),
            TelegramChange::Footer(_) | TelegramChange::RemoveRoute(_) => {
                "Changed Telegram's settings".to_owned()
            }
        };
        self.engine.change_telegram(change).await?;
        self.audit(what).await;
        Ok(())
    }

    /// Whoever sends it to the bot within ten minutes is allowed. It works once.
    pub fn new_pairing_code(&self) -> String {
        self.engine
            .0
            .telegram
            .pairing
            .lock()
            .insert((random_hex(5), Instant::now(), PAIRING_TRIES))
            .0
            .clone()
    }
}

/// The rows of a home that has gone are kept as `name@…`.
pub(super) fn shown_name(stored: &str) -> &str {
    stored.split('@').next().unwrap_or_default()
}
