//! The Telegram channel's settings. The Bot API itself is the server's business.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Instant,
};

use parking_lot::Mutex;
use stoa_hermes::Logged;
use stoa_i18n::phrase;
use stoa_model::{
    BotState, ConversationId, Place, ProfileName, Result, Telegram, TelegramChange, Topic,
};
use tokio::sync::watch;

use super::{errors, routes};
use crate::{Engine, accounts::Owner, random_hex, store::Store};

const PAIRING_TRIES: usize = 10;
/// The name under which the latest things that did not arrive are stored.
pub(super) const UNDELIVERED: &str = "undelivered";

/// The settings that come from the environment. They win over the page's, or add to them.
#[derive(Clone, Default)]
pub struct TelegramSettings {
    pub token: Option<String>,
    pub allowed: Vec<u64>,
}

/// What the channel keeps in memory.
#[derive(Default)]
pub(crate) struct TelegramState {
    pub(super) state: Mutex<BotState>,
    /// The pairing code, when it was made, and how many tries are left.
    pub(super) pairing: Mutex<Option<(String, Instant, usize)>>,
    pub(super) token_changed: watch::Sender<()>,
    pub(super) removes_webhook: AtomicBool,
    /// Held while the stored list of what did not arrive is changed.
    pub(super) undelivered: tokio::sync::Mutex<()>,
}

/// The channel's settings and state, as its page shows them.
pub async fn read(owner: &Owner) -> Result<Telegram> {
    let engine = &owner.engine;
    let hermes_bindings = hermes_bindings(owner).await?;
    let added = engine.stored(added_users).await?;
    let footer = engine.stored(|store| store.telegram("footer")).await?;
    let seen = engine.stored(Store::places).await?;
    let fixed = &engine.settings().telegram;
    let state = engine.0.telegram.state.lock().clone();
    Ok(Telegram {
        state,
        has_token: engine.bot().token().await?.is_some(),
        token_is_fixed: fixed.token.is_some(),
        allowed: allowed_users(&fixed.allowed, &added),
        footer,
        routes: routes::list(owner, &seen).await?,
        seen,
        hermes_bindings,
        undelivered: engine.stored(|store| store.telegram(UNDELIVERED)).await?,
    })
}

/// Changes one setting, and records that in the audit log.
pub async fn change(owner: &Owner, change: TelegramChange) -> Result<()> {
    let what = match &change {
        TelegramChange::Token(_) => phrase!("Changed the Telegram token"),
        TelegramChange::Allow(user) => phrase!("Allowed the Telegram user {user}", user),
        TelegramChange::Disallow(user) => phrase!("Disallowed the Telegram user {user}", user),
        TelegramChange::RemoveWebhook => phrase!("Removed the Telegram bot's webhook"),
        TelegramChange::Footer(_)
        | TelegramChange::RemoveRoute(_)
        | TelegramChange::ClearUndelivered => phrase!("Changed Telegram's settings"),
    };
    owner.engine.change_telegram(change).await?;
    owner.audit(what).await;
    Ok(())
}

/// Makes a code that allows whoever sends it to the bot within ten minutes. It works once.
pub fn new_pairing_code(owner: &Owner) -> String {
    let code = random_hex(5);
    let mut pairing = owner.engine.0.telegram.pairing.lock();
    *pairing = Some((code.clone(), Instant::now(), PAIRING_TRIES));
    code
}

impl Engine {
    pub(super) fn announce_telegram(&self) {
        self.announce(&ProfileName::of_root(), Topic::Telegram);
    }

    pub(super) async fn change_telegram(&self, change: TelegramChange) -> Result<()> {
        let removes_webhook = change == TelegramChange::RemoveWebhook;
        let reconnects = removes_webhook || matches!(change, TelegramChange::Token(_));
        self.stored(move |store| store_change(store, change))
            .await?;
        if reconnects {
            self.0
                .telegram
                .removes_webhook
                .store(removes_webhook, Ordering::Relaxed);
            self.0.telegram.token_changed.send_replace(());
        }
        self.announce_telegram();
        Ok(())
    }
}

fn store_change(store: &Store, change: TelegramChange) -> Result<()> {
    match change {
        TelegramChange::Token(token) => {
            let token = token.as_deref().map(checked_token).transpose()?;
            store.set_telegram("token", &token)
        }
        TelegramChange::Allow(user) => {
            let mut users = added_users(store)?;
            users.retain(|other| *other != user);
            users.push(user);
            store.set_telegram("allowed", &users)
        }
        TelegramChange::Disallow(user) => {
            let mut users = added_users(store)?;
            users.retain(|other| *other != user);
            store.set_telegram("allowed", &users)
        }
        TelegramChange::Footer(on) => store.set_telegram("footer", &on),
        TelegramChange::RemoveRoute(place) => store.set_route(place, None),
        TelegramChange::RemoveWebhook => Ok(()),
        TelegramChange::ClearUndelivered => store.set_telegram(UNDELIVERED, &[(); 0]),
    }
}

/// The token without the spaces around it, if it has the form of one.
fn checked_token(token: &str) -> Result<&str> {
    let token = token.trim();
    let (id, secret) = token.split_once(':').ok_or_else(errors::bad_bot_token)?;
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    if id.parse::<u64>().is_err() || !secret.chars().all(is_allowed) {
        return Err(errors::bad_bot_token());
    }
    Ok(token)
}

/// The users who were allowed on the page, or by pairing.
fn added_users(store: &Store) -> Result<Vec<u64>> {
    store.telegram("allowed")
}

/// Each allowed user, and whether they come from the environment.
fn allowed_users(fixed: &[u64], added: &[u64]) -> Vec<(u64, bool)> {
    let mut users: Vec<_> = fixed.iter().map(|user| (*user, true)).collect();
    for user in added {
        if !fixed.contains(user) {
            users.push((*user, false));
        }
    }
    users
}

/// The topics that Hermes' own gateway has bound, in every profile that can be read.
async fn hermes_bindings(owner: &Owner) -> Result<Vec<(Place, ProfileName, ConversationId)>> {
    let mut bindings = Vec::new();
    for scope in owner.every_scope().await? {
        let found = scope
            .blocking(|profile| profile.state(|db| db.topic_bindings()))
            .await;
        let found = found.or_log("the topics that Hermes has bound were not read");
        bindings.extend(found.unwrap_or_default());
    }
    Ok(bindings)
}

/// A profile's name as a person knows it. The rows of a home that has gone are kept as `name@…`.
pub(super) fn shown_name(stored: &str) -> &str {
    stored.split('@').next().unwrap_or_default()
}
