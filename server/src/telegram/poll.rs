//! Asks Telegram for updates, and stores each message before Telegram is told that it has come.

use std::time::Duration;

use frankenstein::{
    methods::GetUpdatesParams,
    types::{AllowedUpdate, Message},
};
use serde_json::{Value, json};
use stoa_hermes::Logged;
use stoa_model::{BotState, Result};
use tokio::task::JoinSet;

use super::{
    Channel, content,
    failure::{Backoff, Failure},
    incoming::Triage,
    queues::{Queued, Queues},
    report,
};

const POLL_SECONDS: u32 = 50;
/// For a server that answers an empty poll at once.
const EMPTY_POLL_GAP: Duration = Duration::from_millis(100);
const WANTED: [AllowedUpdate; 3] = [
    AllowedUpdate::Message,
    AllowedUpdate::EditedMessage,
    AllowedUpdate::CallbackQuery,
];

impl Channel {
    /// Polls until Telegram says that the token has been revoked.
    pub(super) async fn keep_polling(&self, mut tasks: JoinSet<()>) -> Failure {
        let mut queues = Queues::new(self.clone());
        let mut backoff = Backoff::default();
        while let Err(error) = self.resume(&mut queues, &mut tasks).await {
            report(&self.bot, &error.into());
            backoff.wait().await;
        }
        let mut seconds = 0;
        loop {
            match self.poll(seconds, &mut queues, &mut tasks).await {
                Ok(()) => (seconds, backoff) = (POLL_SECONDS, Backoff::default()),
                Err(failure) if failure.code == Some(401) => return failure,
                Err(failure) => {
                    report(&self.bot, &failure);
                    backoff.wait().await;
                    // A poll that does not wait soon shows that a problem has passed. It would also
                    // slip between those of another program.
                    let is_shared = failure.code == Some(409);
                    seconds = if is_shared { POLL_SECONDS } else { 0 };
                }
            }
            while tasks.try_join_next().is_some() {}
        }
    }

    /// Takes up the replies and the messages that the last run left.
    async fn resume(&self, queues: &mut Queues, tasks: &mut JoinSet<()>) -> Result<()> {
        let owed = self.bot.owed_replies().await?;
        let inbox = self.bot.inbox(self.me.id).await?;
        for reply in owed {
            tasks.spawn(self.clone().reply(reply, None));
        }
        for stored in &inbox {
            match Queued::restored(stored) {
                Some(queued) => queues.push(queued),
                None => tracing::warn!("a stored Telegram message cannot be read"),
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
            .allowed_updates(WANTED.into())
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
            let message = self.receive(update, tasks).await?;
            let stored = message.as_ref().map(|message| json!(message).to_string());
            self.bot.take_update(self.me.id, id, stored).await?;
            if let Some(message) = message {
                queues.push(Queued::new(id, message));
            }
        }
        Ok(())
    }

    /// Returns an update's message, if that has to go through its chat's queue.
    async fn receive(&self, mut update: Value, tasks: &mut JoinSet<()>) -> Result<Option<Message>> {
        if let Some(query) = update.get_mut("callback_query") {
            let query = serde_json::from_value(query.take());
            if let Some(query) = query.or_log("a press in Telegram is ignored") {
                tasks.spawn(self.clone().press(query));
            }
            return Ok(None);
        }
        let edited = update.get("edited_message");
        let Some(mut message) = content::read(edited.unwrap_or(&update["message"])) else {
            return Ok(None);
        };
        // From here on, only an edit has this date.
        if edited.is_none() {
            message.edit_date = None;
        } else if message.edit_date.is_none() {
            return Ok(None);
        }
        let has_moved = message.migrate_to_chat_id.is_some();
        let is_queued = has_moved || self.triage(&message, tasks).await? == Triage::Queue;
        Ok(is_queued.then_some(message))
    }
}
