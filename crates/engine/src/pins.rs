//! Hands pins over to Hermes, which from 0.21 on spares a pinned conversation when it prunes old ones.
//!
//! A pin is first written to `stoa.db`, and leaves it once Hermes has it. A conversation is pinned if either says so.

use stoa_model::{ConversationId, Result, Shelf};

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
            let ids = self.blocking(|scope| scope.store().shelved(&Shelf::Pinned)).await?;
            if ids.is_empty() || !self.admin().await?.set_pinned(&ids, true).await? {
                return Ok(());
            }
            self.blocking(move |scope| scope.forget_pins_that_hermes_has(ids)).await
        };
        if let Err(error) = handed_over.await {
            tracing::warn!(profile = %self.name(), "Hermes does not know of some pins, and may prune them: {error}");
        }
    }

    fn forget_pins_that_hermes_has(&self, ids: Vec<ConversationId>) -> Result<()> {
        let mut forgotten = Vec::new();
        for id in ids {
            let summary = self.state(|db| db.summary(id.as_str()));
            // A conversation that is gone has no use for a pin.
            if summary.map_or_else(|error| error.code == stoa_model::ErrorCode::NotFound, |found| found.marks.pinned) {
                let marks = stoa_model::Marks { pinned: false, ..self.store().kept(&id)?.marks };
                forgotten.push((id, marks));
            }
        }
        self.store().set_marks(&forgotten)
    }
}
