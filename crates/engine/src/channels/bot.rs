//! What the Telegram poller asks of the engine, and what it needs to keep.

use std::{sync::atomic::Ordering, time::Duration};

use stoa_i18n::phrase;
use stoa_model::{
    BotState, Notice, Place, ProfileName, Result, SeenPlace, TelegramChange, Undelivered, route_for,
};
use tokio::sync::watch;

use super::telegram::{UNDELIVERED, shown_name};
use crate::{
    Engine, conversation, errors,
    events::{Filter, Listener},
    person::Person,
    scope::{Caller, Chat, Scope},
    store::{Incoming, OwedReply, Store},
};

const KEPT_UNDELIVERED: usize = 10;
const PAIRING_TIME: Duration = Duration::from_secs(600);
/// Telegram keeps an update for a day, and after a quiet week it numbers them from anywhere.
const OFFSET_SECONDS: f64 = 2.0 * 86_400.0;

/// The engine, as the bot may use it. It acts for the owner, so each sender must be checked with
/// [`Bot::allows`].
#[derive(Clone)]
pub struct Bot {
    engine: Engine,
}

impl Engine {
    pub fn bot(&self) -> Bot {
        Bot {
            engine: self.clone(),
        }
    }
}

impl Bot {
    pub async fn owners_language(&self) -> Result<Option<String>> {
        self.engine.owners_language().await
    }

    pub async fn token(&self) -> Result<Option<String>> {
        let stored = self.engine.stored(|store| store.telegram("token")).await?;
        Ok(self.engine.settings().telegram.token.clone().or(stored))
    }

    pub fn token_changes(&self) -> watch::Receiver<()> {
        self.engine.0.telegram.token_changed.subscribe()
    }

    /// What happens in any conversation that someone may have to be told of.
    pub fn milestones(&self) -> Listener {
        self.engine.events().listen(Filter::Milestones)
    }

    /// Says on the Channels page how the bot is doing.
    pub fn report(&self, state: BotState) {
        let before = std::mem::replace(&mut *self.engine.0.telegram.state.lock(), state.clone());
        if before != state {
            self.engine.announce_telegram();
        }
    }

    pub async fn allows(&self, user: u64) -> Result<bool> {
        let added: Vec<u64> = self
            .engine
            .stored(|store| store.telegram("allowed"))
            .await?;
        Ok(added.contains(&user) || self.engine.settings().telegram.allowed.contains(&user))
    }

    /// Allows a user who has typed the pairing code, and returns whether they have.
    pub async fn pair(&self, user: u64, typed: &str) -> Result<bool> {
        let used = self
            .engine
            .0
            .telegram
            .pairing
            .lock()
            .take_if(|(code, made, tries)| {
                let is_open = made.elapsed() < PAIRING_TIME && *tries > 0;
                *tries = tries.saturating_sub(1);
                is_open && code.eq_ignore_ascii_case(typed.trim())
            });
        if used.is_none() {
            return Ok(false);
        }
        self.engine
            .change_telegram(TelegramChange::Allow(user))
            .await?;
        let entry = phrase!("Paired the Telegram user {user}", user);
        self.caller().audit(entry).await;
        Ok(true)
    }

    pub async fn shows_footer(&self) -> Result<bool> {
        self.engine.stored(|store| store.telegram("footer")).await
    }

    fn caller(&self) -> Caller {
        Caller::new(&self.engine, Person::owner_by("Telegram"))
    }

    pub async fn scope(&self, profile: &ProfileName) -> Result<Scope<Chat>> {
        self.caller().scope(profile).await
    }

    /// The profile that answers in a place. A route to one that has gone is an error, and never
    /// falls back.
    pub async fn scope_for(&self, place: Place) -> Result<Scope<Chat>> {
        let caller = self.caller();
        // Resolving each home first lets a route follow a profile that was renamed in a terminal.
        caller.every_scope().await?;
        let routes = self.engine.stored(Store::routes).await?;
        let name = route_for(&routes, place).map_or("default", |route| &route.profile);
        let gone = |_| errors::route_leads_nowhere(shown_name(name));
        caller
            .scope(&name.parse().map_err(gone)?)
            .await
            .map_err(gone)
    }

    /// Notes a place that an allowed user has written in, so that it can be routed.
    pub async fn see(&self, seen: SeenPlace) -> Result<()> {
        self.engine
            .stored(move |store| store.see_place(&seen))
            .await?;
        self.engine.announce_telegram();
        Ok(())
    }

    pub async fn move_chat(&self, old: i64, new: i64) -> Result<()> {
        self.engine
            .stored(move |store| store.move_chat(old, new))
            .await?;
        self.engine.announce_telegram();
        Ok(())
    }

    /// The next update that this bot has not taken.
    pub async fn offset(&self, bot: u64) -> Result<Option<i64>> {
        let stored = self.engine.stored(|store| store.telegram("offset"));
        let (last_bot, offset, at): (u64, i64, f64) = stored.await?;
        let is_current = last_bot == bot && stoa_hermes::now() - at < OFFSET_SECONDS;
        Ok(is_current.then_some(offset))
    }

    /// Moves the offset past an update. A message that is still to be handled is stored with it.
    pub async fn take_update(&self, bot: u64, update: i64, message: Option<String>) -> Result<()> {
        self.engine
            .stored(move |store| store.take_update(bot, update, message.as_deref()))
            .await
    }

    /// The messages that this bot has taken and not handled, oldest first.
    pub async fn inbox(&self, bot: u64) -> Result<Vec<Incoming>> {
        self.engine
            .stored(move |store| store.telegram_inbox(bot))
            .await
    }

    /// Makes one entry of the inbox out of several, so that a restart handles the same parts.
    pub async fn join_updates(&self, bot: u64, updates: Vec<i64>, parts: String) -> Result<()> {
        self.engine
            .stored(move |store| store.join_updates(bot, updates[0], &updates[1..], &parts))
            .await
    }

    /// Takes a message out of the inbox, and notes the reply that it is owed.
    pub async fn finish_update(
        &self,
        bot: u64,
        update: i64,
        owed: Option<OwedReply>,
    ) -> Result<()> {
        self.engine
            .stored(move |store| store.finish_update(bot, update, owed.as_ref()))
            .await
    }

    pub async fn owed_replies(&self) -> Result<Vec<OwedReply>> {
        self.engine.stored(Store::owed_replies).await
    }

    /// Notes how much of a reply has been sent.
    pub async fn update_owed_reply(&self, owed: OwedReply) -> Result<()> {
        self.engine
            .stored(move |store| store.update_owed_reply(&owed))
            .await
    }

    pub async fn settle_owed_reply(&self, key: String) -> Result<()> {
        self.engine
            .stored(move |store| store.settle_owed_reply(&key))
            .await
    }

    /// Says on the Telegram page, and in the conversation, that something did not arrive.
    pub async fn note_undelivered(&self, lost: Undelivered) -> Result<()> {
        let entry = lost.clone();
        let _one_at_a_time = self.engine.0.telegram.undelivered.lock().await;
        let add = move |store: &Store| {
            let mut latest: Vec<Undelivered> = store.telegram(UNDELIVERED)?;
            latest.insert(0, entry);
            latest.truncate(KEPT_UNDELIVERED);
            store.set_telegram(UNDELIVERED, &latest)
        };
        self.engine.stored(add).await?;
        self.engine.announce_telegram();
        if let Some(id) = &lost.conversation {
            let conversation = conversation::open(&self.scope(&lost.profile).await?, id).await?;
            let note = sentences::telegram_undelivered(lost.cause);
            conversation.add_note(Notice::Info, note).await?;
        }
        Ok(())
    }

    /// Whether the owner has asked for the webhook to be removed, since this was last asked.
    pub fn is_to_remove_webhook(&self) -> bool {
        let asked = &self.engine.0.telegram.removes_webhook;
        asked.swap(false, Ordering::Relaxed)
    }
}

mod sentences {
    stoa_model::sentences! {
        telegram_undelivered(cause) = "Not delivered to Telegram. {cause}";
    }
}
