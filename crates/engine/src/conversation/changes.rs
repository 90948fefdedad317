//! What a conversation's turns have changed.

use std::{ops::RangeInclusive, path::Path};

use stoa_hermes::state::Detail;
use stoa_model::{Changes, Message, MessageId, Part, Patch, Result, Role, Window};

use super::{Conversation, client::Client};
use crate::{
    errors,
    review::{self, Calls, Record, TurnEnd},
    scope::Read,
    store::StoredCard,
    workspace::Visibility,
};

/// How many rows of a turn that has no record are searched for an edit.
const TURN_ROWS: usize = 500;

impl Conversation<Read> {
    /// What the turn of a message changed or, with none, all of the turns and rewinds together.
    pub async fn changes(&self, message: Option<MessageId>) -> Result<Changes> {
        let scope = self.scope.clone();
        let read = move |client: &Client| {
            let records = client.records(message)?;
            let mut changes = review::changes(&scope, &records);
            if records.is_empty() {
                let directory = client.directory().ok();
                let path = directory.as_ref().and_then(|directory| directory.path());
                changes.directory = path.unwrap_or_default().to_owned();
            }
            if let Some(message) = message
                && records.is_empty()
                && client.turn_has_edits(message.0)?
            {
                changes.gaps.push(review::turns_not_recorded());
            }
            Ok(changes)
        };
        self.client.blocking(read).await
    }

    /// The lines of one of those files.
    pub async fn patch(
        &self,
        message: Option<MessageId>,
        part: Part,
        path: String,
    ) -> Result<Patch> {
        let scope = self.scope.clone();
        let read =
            move |client: &Client| review::patch_of(&scope, &client.records(message)?, part, &path);
        self.client.blocking(read).await
    }
}

impl Client {
    /// Takes the snapshots of the turn that is about to run its first tool in `cwd`.
    pub(super) async fn begin_review(&self, cwd: String) -> Result<()> {
        let Some(floor) = self.handle.feed().floor else {
            return Ok(());
        };
        // A snapshot covers what the owner may see, whoever began the turn.
        let caller = self.profile.engine.local_caller();
        let owner = caller.scope::<Read>(self.profile.name()).await?;
        let begin = move |this: &Self| review::begin_turn(&owner, this.id(), floor, &cwd);
        self.blocking(begin).await
    }

    /// Records what the turn has changed. `own_row` holds its message, if it has one.
    pub(super) async fn end_review(&self, last_row: i64, own_row: Option<i64>) -> Result<()> {
        let calls = Calls::among(self.handle.feed().turn.as_deref().unwrap_or_default());
        let end = TurnEnd {
            last_row,
            own_row,
            calls,
        };
        let record = move |this: &Self| review::end_turn(&this.profile, this.id(), &end);
        if self.blocking(record).await? {
            review::prune_if_due(&self.profile);
        }
        Ok(())
    }

    /// The cards of the turns that end among these rows. All who may read a conversation get the
    /// same transcript, so a card names no file that one of them is not shown. Blocks.
    pub(super) fn cards(&self, rows: &RangeInclusive<i64>) -> Result<Vec<StoredCard>> {
        let store = self.profile.store();
        let mut cards = store.cards(self.id(), rows)?;
        if !cards.is_empty() && store.has_members()? {
            let visibility = Visibility::of_members(&self.profile).ok();
            let is_shown = |directory: &Path| {
                visibility
                    .as_ref()
                    .is_some_and(|shown| shown.require(directory).is_ok())
            };
            for turn in &mut cards {
                turn.card.hide_names_unless(is_shown);
            }
        }
        Ok(cards)
    }

    fn records(&self, message: Option<MessageId>) -> Result<Vec<Record>> {
        let store = self.profile.store();
        match message {
            Some(message) => store.turn_at(self.id(), message.0),
            None => store.changes_from(self.id(), 0),
        }
    }

    /// Whether the turn that begins at this row called a tool that can change something. It refuses
    /// a row that is not in the conversation.
    fn turn_has_edits(&self, row: i64) -> Result<bool> {
        let page = self.unrendered(
            Window::From(MessageId(row)),
            None,
            TURN_ROWS,
            Detail::Abridged,
        )?;
        let messages = page.transcript.messages;
        let start = messages.iter().position(|message| message.id.0 == row);
        let turn = &messages[start.ok_or_else(errors::no_message)? + 1..];
        let is_same_turn =
            |message: &&Message| message.role != Role::User || message.notice.is_some();
        Ok(turn
            .iter()
            .take_while(is_same_turn)
            .any(review::may_change_something))
    }
}
