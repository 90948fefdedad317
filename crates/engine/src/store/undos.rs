//! What each `/undo` that has not been answered yet takes back.

use stoa_model::{ConversationId, MessageId, Result};

use super::ProfileStore;
use crate::machine::Replaces;

pub struct Undo {
    pub replaces: Replaces,
    /// The message that its sender gets back.
    pub text: String,
}

impl ProfileStore<'_> {
    /// The row goes when the key gets its receipt.
    pub fn add_undo(&self, id: &ConversationId, key: &str, undo: &Undo) -> Result<()> {
        let insert = "INSERT OR REPLACE INTO undos
                          (profile, conversation, key, message, last_row, text)
                      VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        let (message, last_row) = match undo.replaces {
            Replaces::Rows { user_row, last_row } => (user_row, Some(last_row)),
            Replaces::Note(note) => (note.0, None),
        };
        let values = (
            self.profile,
            id.as_str(),
            key,
            message,
            last_row,
            &undo.text,
        );
        self.store.change(insert, values)
    }

    pub fn undo(&self, id: &ConversationId, key: &str) -> Result<Option<Undo>> {
        let query = "SELECT message, last_row, text FROM undos
                     WHERE profile = ?1 AND conversation = ?2 AND key = ?3";
        self.store
            .one(query, (self.profile, id.as_str(), key), |row| {
                let message = row.get("message")?;
                let replaces = match row.get("last_row")? {
                    Some(last_row) => Replaces::Rows {
                        user_row: message,
                        last_row,
                    },
                    None => Replaces::Note(MessageId(message)),
                };
                Ok(Undo {
                    replaces,
                    text: row.get("text")?,
                })
            })
    }
}
