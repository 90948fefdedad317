//! What each `/undo` that has not been answered yet takes back.

use stoa_model::{ConversationId, MessageId, Result, TakenBack};

use super::{
    ProfileStore,
    formats::{decode, encode},
};
use crate::machine::Replaces;

pub struct Undo {
    pub replaces: Replaces,
    /// The message that its sender gets back.
    pub message: TakenBack,
}

impl ProfileStore<'_> {
    /// The row goes when the key gets its receipt.
    pub fn add_undo(&self, id: &ConversationId, key: &str, undo: &Undo) -> Result<()> {
        let insert = "INSERT OR REPLACE INTO undos
                          (profile, conversation, key, message, last_row, text, attachments)
                      VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)";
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
            &undo.message.text,
            encode(&undo.message.attachments),
        );
        self.store.change(insert, values)
    }

    pub fn undo(&self, id: &ConversationId, key: &str) -> Result<Option<Undo>> {
        let query = "SELECT message, last_row, text, attachments FROM undos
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
                let message = TakenBack {
                    text: row.get("text")?,
                    attachments: decode(row, 3)?,
                };
                Ok(Undo { replaces, message })
            })
    }
}
