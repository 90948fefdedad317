//! What a transcript shows beside Hermes' rows: notices, footers and attachments.

use std::{
    collections::{HashMap, HashSet},
    ops::RangeInclusive,
};

use rusqlite::Connection;
use stoa_model::{
    Attachment, ConversationId, Footer, Message, MessageId, Notice, Result, Sentence,
};

use super::{
    ProfileStore,
    formats::{decode, encode},
    from_json, to_json,
};

#[derive(Debug)]
pub struct Note {
    /// The row that it follows.
    pub row: i64,
    pub message: Message,
}

impl Note {
    pub fn new(row: i64, notice: Notice, sentence: Sentence) -> Self {
        let message = Message::saying(MessageId::default(), notice, sentence, stoa_hermes::now());
        Self { row, message }
    }
}

pub(super) fn insert(
    sql: &Connection,
    profile: &str,
    id: &ConversationId,
    note: &Note,
) -> rusqlite::Result<MessageId> {
    let message = &note.message;
    sql.execute(
        "INSERT INTO notes (profile, conversation, row, notice, text, reason, args, attachments, at)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            profile,
            id.as_str(),
            note.row,
            encode(&message.notice),
            &message.text,
            &message.reason,
            to_json(&message.args),
            encode(&message.attachments),
            message.at,
        ),
    )?;
    Ok(MessageId::of_note(sql.last_insert_rowid()))
}

fn read(row: &rusqlite::Row) -> rusqlite::Result<Note> {
    let sentence = Sentence {
        text: row.get(3)?,
        reason: row.get(4)?,
        args: from_json(row, 5)?,
    };
    let id = MessageId::of_note(row.get(0)?);
    let mut message = Message::saying(id, decode(row, 2)?, sentence, row.get(7)?);
    message.attachments = decode(row, 6)?;
    Ok(Note {
        row: row.get(1)?,
        message,
    })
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
            "SELECT id, row, notice, text, reason, args, attachments, at FROM notes
             WHERE {IN_RANGE} ORDER BY row, id"
        );
        self.store.all(
            &query,
            (self.profile, id.as_str(), rows.start(), rows.end()),
            read,
        )
    }

    /// The row that the last failure follows, for each of these conversations that has one.
    pub fn last_failures(&self, ids: &[ConversationId]) -> Result<HashMap<ConversationId, i64>> {
        let query = "SELECT conversation, max(row) FROM notes
                     WHERE profile = ?1 AND conversation IN (SELECT value FROM json_each(?2))
                     AND notice ->> 'kind' = 'failure' GROUP BY conversation";
        let failures = self
            .store
            .all(query, (self.profile, to_json(&ids)), |row| {
                Ok((row.get::<_, String>(0)?.into(), row.get(1)?))
            })?;
        Ok(failures.into_iter().collect())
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

    /// Records the attachments of rows that were copied into a conversation, and never sent there.
    pub fn add_attachments(
        &self,
        id: &ConversationId,
        by_row: &[(i64, Vec<Attachment>)],
    ) -> Result<()> {
        let insert = "INSERT OR REPLACE INTO sends
                          (profile, conversation, key, digest, reply, state, row, attachments)
                      VALUES (?1, ?2, ?3, '', '{}', 'done', ?4, ?5)";
        self.store.atomically(|sql| {
            for (row, attachments) in by_row {
                let key = format!("copy:{id}:{row}");
                let values = (self.profile, id.as_str(), key, row, encode(attachments));
                sql.execute(insert, values)?;
            }
            Ok(())
        })
    }

    /// The uploads that this conversation has, and no other. A branch shares its origin's.
    pub fn own_uploads(&self, id: &ConversationId) -> Result<Vec<Attachment>> {
        let query = "SELECT conversation IS ?2, attachments FROM sends
                     WHERE profile = ?1 AND attachments != '[]'
                     AND key NOT IN (SELECT key FROM outcomes WHERE profile = ?1 AND outcome = 'withdrawn')
                     UNION SELECT conversation IS ?2, attachments FROM notes
                     WHERE profile = ?1 AND attachments != '[]'";
        let lists: Vec<(bool, Vec<Attachment>)> =
            self.store.all(query, (self.profile, id.as_str()), |row| {
                Ok((row.get(0)?, decode(row, 1)?))
            })?;
        let mut own = Vec::new();
        let mut shared = HashSet::new();
        for (is_own, attachments) in lists {
            if is_own {
                own.extend(attachments);
            } else {
                shared.extend(attachments.into_iter().map(|attachment| attachment.id));
            }
        }
        own.retain(|attachment| !shared.contains(&attachment.id));
        Ok(own)
    }

    fn by_row<Value: super::formats::Format>(
        &self,
        query: &str,
        id: &ConversationId,
        rows: &RangeInclusive<i64>,
    ) -> Result<HashMap<i64, Value>> {
        let params = (self.profile, id.as_str(), rows.start(), rows.end());
        Ok(self
            .store
            .all(query, params, |row| Ok((row.get(0)?, decode(row, 1)?)))?
            .into_iter()
            .collect())
    }
}
