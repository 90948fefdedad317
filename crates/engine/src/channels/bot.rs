//! What the Telegram poller asks of the engine, and what it needs to keep.

use std::time::Duration;

use stoa_model::{
    Access, BotState, ConversationId, Error, Place, ProfileName, Result, SeenPlace, TelegramChange,
    Topic, route_for,
};
use tokio::sync::{broadcast, watch};

use super::telegram::shown_name;
use crate::{
    Caller, Engine, Scope,
    accounts::Person,
    store::{OwedReply, Store},
};

const PAIRING_TIME: Duration = Duration::from_secs(600);
/// Telegram keeps an update for a day, and after a quiet week it numbers them from anywhere.
const OFFSET_SECONDS: f64 = 2.0 * 86_400.0;

/// It acts for the owner, so it must check each sender with [`Bot::allows`].
#[derive(Clone)]
pub struct Bot(Engine);

impl Engine {
    pub fn bot(&self) -> Bot {
        Bot(self.clone())
    }
}

impl Bot {
    pub async fn token(&self) -> Result<Option<String>> {
        let stored = self.0.stored(|store| store.telegram("token")).await?;
        Ok(self.0.0.settings.telegram.token.clone().or(stored))
    }

    pub fn token_changes(&self) -> watch::Receiver<()> {
        self.0.0.telegram.token_changed.subscribe()
    }

    /// What an agent says with nobody waiting for it.
    pub fn unprompted(&self) -> broadcast::Receiver<(ProfileName, ConversationId, String)> {
        self.0.0.unprompted.subscribe()
    }

    pub fn report(&self, state: BotState) {
        if std::mem::replace(&mut *self.0.0.telegram.state.lock(), state.clone()) != state {
            self.0.announce_telegram();
        }
    }

    pub async fn allows(&self, user: u64) -> Result<bool> {
        let added: Vec<u64> = self.0.stored(|store| store.telegram("allowed")).await?;
        Ok(added.contains(&user) || self.0.0.settings.telegram.allowed.contains(&user))
    }

    pub async fn pair(&self, user: u64, typed: &str) -> Result<bool> {
        let used = self
            .0
            .0
            .telegram
            .pairing
            .lock()
            .take_if(|(code, made, tries)| {
                let open = made.elapsed() < PAIRING_TIME && *tries > 0;
                *tries = tries.saturating_sub(1);
                open && code.eq_ignore_ascii_case(typed.trim())
            });
        if used.is_some() {
            self.0.change_telegram(TelegramChange::Allow(user)).await?;
            self.caller()
                .audit(format!("Paired the Telegram user {user}"))
                .await;
        }
        Ok(used.is_some())
    }

    pub async fn shows_footer(&self) -> Result<bool> {
        self.0.stored(|store| store.telegram("footer")).await
    }

    fn caller(&self) -> Caller {
        Caller::new(&self.0, Person::owner_by("Telegram"))
    }

    pub async fn scope(&self, profile: &ProfileName) -> Result<Scope> {
        self.caller().scope(profile, Access::Chat).await
    }

    /// Says which profile has something new.
    pub fn changes(&self) -> broadcast::Receiver<(ProfileName, Topic)> {
        self.0.0.changes.subscribe()
    }

    /// A route to a profile that has gone is an error. It never falls back.
    pub async fn scope_for(&self, place: Place) -> Result<Scope> {
        let caller = self.caller();
        // Resolving each home first lets a route follow a profile that was renamed in a terminal.
        caller.every_scope().await?;
        let routes = self.0.stored(Store::routes).await?;
        let name = route_for(&routes, place).map_or("default", |route| &route.profile);
        let gone = || {
            Error::not_found(format!(
                "This chat is routed to the profile {}, which no longer exists. Change its route in Stoa.",
                shown_name(name)
            ))
        };
        caller
            .scope(&name.parse().map_err(|_| gone())?, Access::Chat)
            .await
            .map_err(|_| gone())
    }

    pub async fn see(&self, seen: SeenPlace) -> Result<()> {
        self.0
            .stored(move |store| store.see_place(&seen))
            .await
            .inspect(|()| self.0.announce_telegram())
    }

    pub async fn move_chat(&self, old: i64, new: i64) -> Result<()> {
        self.0
            .stored(move |store| store.move_chat(old, new))
            .await
            .inspect(|()| self.0.announce_telegram())
    }

    /// The next update that this bot has not handled.
    pub async fn offset(&self, bot: u64) -> Result<Option<i64>> {
        let (last_bot, offset, at): (u64, i64, f64) =
            self.0.stored(|store| store.telegram("offset")).await?;
        Ok((last_bot == bot && stoa_hermes::now() - at < OFFSET_SECONDS).then_some(offset))
    }

    pub async fn finish_update(
        &self,
        bot: u64,
        offset: i64,
        owed: Option<OwedReply>,
    ) -> Result<()> {
        self.0
            .stored(move |store| {
                store.finish_update((bot, offset, stoa_hermes::now()), owed.as_ref())
            })
            .await
    }

    pub async fn owed_replies(&self) -> Result<Vec<OwedReply>> {
        self.0.stored(Store::owed_replies).await
    }

    /// With no messages given, it is no longer owed.
    pub async fn update_owed_reply(&self, key: String, messages: Option<Vec<i32>>) -> Result<()> {
        self.0
            .stored(move |store| store.update_owed_reply(&key, messages.as_deref()))
            .await
    }
}
