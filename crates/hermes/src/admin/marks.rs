//! The pins and read marks that Hermes keeps itself, from 0.21 on.

use serde_json::json;
use stoa_model::{ConversationId, Result};

use super::Admin;

impl Admin<'_> {
    /// Pins or unpins conversations. Returns false, and does nothing, when this Hermes keeps no
    /// pins.
    pub async fn set_pinned(&self, ids: &[ConversationId], pinned: bool) -> Result<bool> {
        self.call("marks.set_pinned", json!({"ids": ids, "pinned": pinned}))
            .await
    }

    pub async fn set_read(&self, id: &ConversationId) -> Result<()> {
        self.call("marks.set_read", json!({"id": id})).await
    }
}
