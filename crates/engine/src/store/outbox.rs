//! Reads the outbox, which also holds the answer to each idempotency key.

use rusqlite::Row;
use stoa_model::{Attachment, ConversationId, ProfileName, Result, Sentence, Submitted, Timestamp};

use super::{
    ProfileStore, Store,
    formats::{decode, encode},
    from_json,
};
use crate::machine::{EntryState, OpenEntry, OutboxEntry, Outcome};

/// What a key was used for, and what its request was answered.
#[derive(Clone, Debug)]
pub struct Receipt {
    pub key: String,
    pub digest: String,
    pub reply: Submitted,
}

/// What has become of a key's request so far.
pub struct SendStatus {
    pub receipt: Submitted,
    pub is_closed: bool,
    pub conversation: Option<ConversationId>,
    /// Where Hermes stored the message.
    pub row: Option<i64>,
    /// `None` for a command, and for a turn from before outcomes were stored.
    pub outcome: Option<Outcome>,
}

impl Store {
    /// The conversations with an open entry, the one that has waited longest first.
    pub fn unfinished_conversations(&self) -> Result<Vec<(ProfileName, ConversationId)>> {
        let query = "SELECT json_quote(profile), conversation FROM sends
                     WHERE state != 'done' AND profile NOT LIKE '%@%'
                     GROUP BY profile, conversation ORDER BY min(rowid)";
        self.all(query, [], |row| {
            Ok((from_json(row, 0)?, row.get::<_, String>(1)?.into()))
        })
    }

    /// Forgets the messages that were withdrawn before this time.
    pub fn clear_withdrawn(&self, before: Timestamp) -> Result<()> {
        let update = "UPDATE sends SET text = '', attachments = '[]' WHERE (profile, key) IN
                          (SELECT profile, key FROM outcomes WHERE outcome = 'withdrawn' AND at < ?)
                      AND (text != '' OR attachments != '[]')";
        self.change(update, [before])
    }
}

impl ProfileStore<'_> {
    /// In the order in which they are to be sent.
    pub fn open_entries(&self, id: &ConversationId) -> Result<Vec<OpenEntry>> {
        let query = "SELECT key, text, attachments, instructions, state, row, acted, replaces
                     FROM sends WHERE profile = ?1 AND conversation = ?2 AND state != 'done'
                     ORDER BY place, rowid";
        self.store.all(query, (self.profile, id.as_str()), |row| {
            let entry = OutboxEntry {
                key: row.get("key")?,
                text: row.get("text")?,
                attachments: decode(row, 2)?,
                instructions: row.get("instructions")?,
            };
            Ok(OpenEntry {
                entry: entry.into(),
                state: entry_state(row)?,
            })
        })
    }

    pub fn receipt(&self, key: &str) -> Result<Option<Receipt>> {
        let query = "SELECT digest, reply FROM sends WHERE profile = ?1 AND key = ?2";
        self.store.one(query, (self.profile, key), |row| {
            Ok(Receipt {
                key: key.to_owned(),
                digest: row.get(0)?,
                reply: decode(row, 1)?,
            })
        })
    }

    /// Does nothing if the request has put an entry in the outbox under its key.
    pub fn add_receipt(&self, Receipt { key, digest, reply }: &Receipt) -> Result<()> {
        let insert =
            "INSERT OR IGNORE INTO sends (profile, key, digest, reply, conversation, state)
                      VALUES (?1, ?2, ?3, ?4, ?5, 'done')";
        let conversation = reply.conversation.as_ref().map(ConversationId::as_str);
        let values = (self.profile, key, digest, encode(reply), conversation);
        self.store.atomically(|sql| {
            sql.execute(insert, values)?;
            let forget = "DELETE FROM undos WHERE profile = ?1 AND key = ?2";
            sql.execute(forget, (self.profile, key)).map(drop)
        })
    }

    pub fn send_status(&self, key: &str) -> Result<Option<SendStatus>> {
        let query = "SELECT reply, state = 'done', sends.conversation, row, outcome, cause
                     FROM sends LEFT JOIN outcomes USING (profile, key)
                     WHERE profile = ?1 AND key = ?2";
        self.store.one(query, (self.profile, key), |row| {
            let name: Option<String> = row.get(4)?;
            let cause: Option<Sentence> = decode(row, 5)?;
            Ok(SendStatus {
                receipt: decode(row, 0)?,
                is_closed: row.get(1)?,
                conversation: row.get::<_, Option<String>>(2)?.map(Into::into),
                row: row.get(3)?,
                outcome: name.map(|name| outcome(&name, cause.unwrap_or_default())),
            })
        })
    }

    /// `None` when this conversation has no message with that key.
    pub fn entry_text(&self, id: &ConversationId, key: &str) -> Result<Option<EntryText>> {
        let query = "SELECT text, iif(outcome = 'withdrawn', at, NULL), attachments
                     FROM sends LEFT JOIN outcomes USING (profile, key)
                     WHERE profile = ?1 AND sends.conversation = ?2 AND key = ?3";
        self.store
            .one(query, (self.profile, id.as_str(), key), |row| {
                Ok(EntryText {
                    text: row.get(0)?,
                    withdrawn_at: row.get(1)?,
                    attachments: decode(row, 2)?,
                })
            })
    }
}

/// The text of an entry. It is empty once Hermes has the message.
pub struct EntryText {
    pub text: String,
    pub attachments: Vec<Attachment>,
    pub withdrawn_at: Option<Timestamp>,
}

fn entry_state(row: &Row) -> rusqlite::Result<EntryState> {
    let state: String = row.get("state")?;
    Ok(match (state.as_str(), row.get("replaces")?) {
        ("queued", None) => EntryState::Queued,
        ("queued", Some(user_row)) => EntryState::Cutting {
            user_row,
            last_row: row.get("row")?,
        },
        ("sent", _) => EntryState::Sent {
            floor: row.get("row")?,
            acted: row.get("acted")?,
        },
        _ => EntryState::Steered {
            after_row: row.get("row")?,
        },
    })
}

/// The reverse of [`Outcome::name`].
fn outcome(name: &str, cause: Sentence) -> Outcome {
    match name {
        "finished" => Outcome::Finished,
        "stopped" => Outcome::Stopped,
        "interrupted" => Outcome::Interrupted(cause),
        "overflowed" => Outcome::Overflowed(cause),
        "withdrawn" => Outcome::Withdrawn,
        "steered" => Outcome::Steered,
        _ => Outcome::Failed(cause),
    }
}
