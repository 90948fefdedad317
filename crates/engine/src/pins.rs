//! Hands pins over to Hermes, which from 0.21 on spares a pinned conversation when it prunes old ones.
//!
//! A pin is first written to `stoa.db`, and leaves it once Hermes has it. A conversation is pinned if either says so.

use stoa_model::{ConversationId, ListFilter, Marked, Marking, Result};

use crate::{Caller, Scope};

impl Caller {
    /// For the pins that were made before Hermes had a place for them.
    pub(crate) async fn hand_over_all_pins(self) -> Result<()> {
        for scope in self.every_scope().await? {
            scope.hand_over_pins_when_free().await;
        }
        Ok(())
    }
}

impl Scope {
    pub(crate) async fn hand_over_pins_when_free(self) {
        let _one_at_a_time = self.exclusively("marks".to_owned()).await;
        self.hand_over_pins().await;
    }

    /// The caller holds the lock on marks. After a failure the pins stay in `stoa.db`, for the next try.
    pub(crate) async fn hand_over_pins(&self) {
        let handed_over = async {
            let ids = self.blocking(|scope| scope.pins_to_hand_over()).await?;
            if ids.is_empty() || !self.admin().await?.set_pinned(&ids, true).await? {
                return Ok(());
            }
            self.blocking(move |scope| scope.forget_pins_that_hermes_has(ids))
                .await
        };
        if let Err(error) = handed_over.await {
            tracing::warn!(profile = %self.name(), "Hermes does not know of some pins, and may prune them: {error}");
        }
    }

    /// Passes a pin that Hermes has to the conversation that goes on in this one's place.
    pub(crate) async fn move_pin(&self, from: &ConversationId, to: &ConversationId) {
        for (id, pinned) in [(to, true), (from, false)] {
            if let Err(error) = self
                .mark(Marked {
                    ids: vec![id.clone()],
                    marking: Marking::Pin(pinned),
                })
                .await
            {
                return tracing::warn!(profile = %self.name(), "a pin stays on the closed conversation: {error}");
            }
        }
    }

    /// The pin of a conversation that cannot be found waits, since its database may only be away for a repair.
    fn pins_to_hand_over(&self) -> Result<Vec<ConversationId>> {
        let mut ids = self.store().filtered(&ListFilter::Pinned)?;
        ids.retain(|id| self.state(|db| db.summary(id.as_str())).is_ok());
        Ok(ids)
    }

    fn forget_pins_that_hermes_has(&self, ids: Vec<ConversationId>) -> Result<()> {
        let mut forgotten = Vec::new();
        for id in ids {
            let summary = self.state(|db| db.summary(id.as_str()));
            if summary.is_ok_and(|found| found.marks.pinned) {
                let marks = stoa_model::Marks {
                    pinned: false,
                    ..self.store().meta(&id)?.marks
                };
                forgotten.push((id, marks));
            }
        }
        self.store().set_marks(&forgotten)
    }
}
