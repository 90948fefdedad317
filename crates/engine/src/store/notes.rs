//! What a transcript shows beside Hermes' rows: notices, footers and attachments.

use std::{collections::HashMap, ops::RangeInclusive};

use rusqlite::Connection;
use stoa_model::{Attachment, ConversationId, Footer, Message, MessageId, Notice, Result};

use super::{ProfileStore, from_json, to_json};

#[derive(Debug)]
pub struct Note {
    /// The row that it follows.
    pub row: i64,
    pub message: Message,
}

impl Note {
    pub fn new(row: i64, notice: Notice, text: impl Into<String>) -> Self {
        Self {
            row,
            message: Message::notice(MessageId::default(), notice, text, stoa_hermes::now()),
        }
    }
}

pub(super) fn insert(
    sql: &Connection,
    profile: &str,
    id: &ConversationId,
    note: &Note,
) -> rusqlite::Result<MessageId> {
    let Message {
        notice,
        text,
        attachments,
        at,
        ..
    } = &note.message;
    let insert = "INSERT INTO notes VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7)";
    sql.execute(
        insert,
        (
            profile,
            id.as_str(),
            note.row,
            to_json(notice),
            text,
            to_json(attachments),
            at,
        ),
    )?;
    Ok(MessageId::of_note(sql.last_insert_rowid()))
}

const IN_RANGE: &str = "profile = ?1 AND conversation = ?2 AND row BETWEEN ?3 AND ?4";

impl ProfileStore<'_> {
    pub fn add_note(&self, id: &ConversationId, note: Note) -> Result<Message> {
        Ok(Message {
            id: self
                .store
                .atomically(|sql| insert(sql, self.profile, id, &note))?,
            ..note.message
        })
    }

    pub fn notes(&self, id: &ConversationId, rows: &RangeInclusive<i64>) -> Result<Vec<Note>> {
        let query = format!(
            "SELECT id, row, notice, text, attachments, at FROM notes WHERE {IN_RANGE} ORDER BY row, id"
        );
        self.store.all(
            &query,
            (self.profile, id.as_str(), rows.start(), rows.end()),
            |row| {
                let message = Message::notice(
                    MessageId::of_note(row.get(0)?),
                    from_json(row, 2)?,
                    row.get::<_, String>(3)?,
                    row.get(5)?,
                );
                Ok(Note {
                    row: row.get(1)?,
                    message: Message {
                        attachments: from_json(row, 4)?,
                        ..message
                    },
                })
            },
        )
    }

    pub fn remove_note(&self, note: MessageId) -> Result<()> {
        self.store.change(
            "DELETE FROM notes WHERE profile = ?1 AND id = ?2",
            (self.profile, note.note()),
        )
    }

    pub fn remove_steer_notes(
        &self,
        id: &ConversationId,
        rows: &RangeInclusive<i64>,
    ) -> Result<()> {
        let params = (
            self.profile,
            id.as_str(),
            rows.start(),
            rows.end(),
            to_json(&Notice::Steer),
        );
        self.store.change(
            &format!("DELETE FROM notes WHERE {IN_RANGE} AND notice = ?5"),
            params,
        )
    }

    /// For an undo: what belonged to the cut rows goes with them.
    pub fn remove_notes_from(&self, id: &ConversationId, row: i64) -> Result<()> {
        self.store.change(
            &format!("DELETE FROM notes WHERE {IN_RANGE}"),
            (self.profile, id.as_str(), row, i64::MAX),
        )
    }

    pub fn footers(
        &self,
        id: &ConversationId,
        rows: &RangeInclusive<i64>,
    ) -> Result<HashMap<i64, Footer>> {
        self.by_row(
            &format!("SELECT row, footer FROM footers WHERE {IN_RANGE}"),
            id,
            rows,
        )
    }

    pub fn attachments(
        &self,
        id: &ConversationId,
        rows: &RangeInclusive<i64>,
    ) -> Result<HashMap<i64, Vec<Attachment>>> {
        self.by_row(
            &format!("SELECT row, attachments FROM sends WHERE {IN_RANGE} AND state = 'done' AND attachments != '[]'"),
            id,
            rows,
        )
    }

    fn by_row<Value: serde::de::DeserializeOwned>(
        &self,
        query: &str,
        id: &ConversationId,
        rows: &RangeInclusive<i64>,
    ) -> Result<HashMap<i64, Value>> {
        let params = (self.profile, id.as_str(), rows.start(), rows.end());
        Ok(self
            .store
            .all(query, params, |row| Ok((row.get(0)?, from_json(row, 1)?)))?
            .into_iter()
            .collect())
    }
}
