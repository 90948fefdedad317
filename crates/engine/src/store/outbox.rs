//! Each send is written here before it is acknowledged, so a retry never doubles it and a crash never loses it.

use stoa_model::{Attachment, ConversationId, Footer, ProfileName, Result, Submitted};

use super::{Note, ProfileStore, Store, from_json, notes, to_json};

#[derive(Clone, Debug)]
pub struct Send {
    pub key: String,
    pub text: String,
    pub attachments: Vec<Attachment>,
    pub instructions: String,
}

/// What has become of a key's request so far.
pub struct Fate {
    pub done: bool,
    pub conversation: Option<ConversationId>,
    /// Where Hermes stored the message.
    pub row: Option<i64>,
}

/// What a key was used for, and what its request was answered.
#[derive(Clone, Debug)]
pub struct Receipt {
    pub key: String,
    pub digest: String,
    pub reply: Submitted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SendState {
    Queued,
    /// Handed to Hermes, when the conversation's last row was this one.
    Sent(i64),
    /// The same, and its turn has called a tool.
    Acted(i64),
    /// Handed to a turn that was going on.
    Steered,
}

impl Store {
    /// Oldest first.
    pub fn open_sends(&self) -> Result<Vec<(ProfileName, ConversationId, Send, SendState)>> {
        let query = "SELECT json_quote(profile), conversation, key, text, attachments, state, row, instructions, acted FROM sends WHERE state != 'done' ORDER BY rowid";
        self.all(query, [], |row| {
            let state = match row.get_ref(5)?.as_str()? {
                "queued" => SendState::Queued,
                "sent" if row.get(8)? => SendState::Acted(row.get(6)?),
                "sent" => SendState::Sent(row.get(6)?),
                _ => SendState::Steered,
            };
            let send = Send {
                key: row.get(2)?,
                text: row.get(3)?,
                attachments: from_json(row, 4)?,
                instructions: row.get(7)?,
            };
            Ok((
                from_json(row, 0)?,
                row.get::<_, String>(1)?.into(),
                send,
                state,
            ))
        })
    }
}

impl ProfileStore<'_> {
    pub fn receipt(&self, key: &str) -> Result<Option<Receipt>> {
        self.store.one(
            "SELECT digest, reply FROM sends WHERE profile = ?1 AND key = ?2",
            (self.profile, key),
            |row| {
                Ok(Receipt {
                    key: key.to_owned(),
                    digest: row.get(0)?,
                    reply: from_json(row, 1)?,
                })
            },
        )
    }

    pub fn fate(&self, key: &str) -> Result<Option<Fate>> {
        let query =
            "SELECT state = 'done', conversation, row FROM sends WHERE profile = ?1 AND key = ?2";
        self.store.one(query, (self.profile, key), |row| {
            Ok(Fate {
                done: row.get(0)?,
                conversation: row.get::<_, Option<String>>(1)?.map(Into::into),
                row: row.get(2)?,
            })
        })
    }

    /// Does nothing if the request has queued a send under its key.
    pub fn add_receipt(&self, Receipt { key, digest, reply }: &Receipt) -> Result<()> {
        let insert = "INSERT OR IGNORE INTO sends (profile, key, digest, reply, conversation, state) VALUES (?1, ?2, ?3, ?4, ?5, 'done')";
        let conversation = reply.conversation.as_ref().map(ConversationId::as_str);
        self.store.change(
            insert,
            (self.profile, key, digest, to_json(reply), conversation),
        )
    }

    pub fn add_send(&self, id: &ConversationId, send: &Send, receipt: &Receipt) -> Result<()> {
        let insert = "INSERT INTO sends VALUES (?1, ?2, ?3, ?4, 'queued', ?5, ?6, ?7, NULL, ?8, 0)";
        let (reply, attachments) = (to_json(&receipt.reply), to_json(&send.attachments));
        self.store.change(
            insert,
            (
                self.profile,
                &send.key,
                &receipt.digest,
                reply,
                id.as_str(),
                &send.text,
                attachments,
                &send.instructions,
            ),
        )
    }

    pub fn set_send_state(&self, key: &str, state: SendState) -> Result<()> {
        let acted = matches!(state, SendState::Acted(_));
        let (state, row) = match state {
            SendState::Queued => ("queued", None),
            SendState::Sent(row) | SendState::Acted(row) => ("sent", Some(row)),
            SendState::Steered => ("steered", None),
        };
        self.store.change(
            "UPDATE sends SET state = ?3, row = ?4, acted = ?5 WHERE profile = ?1 AND key = ?2",
            (self.profile, key, state, row, acted),
        )
    }

    /// Closes sends, each with the row that holds it if one does, along with what their turn leaves to show.
    pub fn close_sends(
        &self,
        id: &ConversationId,
        sends: &[(String, Option<i64>)],
        notes: &[Note],
        footer: Option<(i64, Footer)>,
    ) -> Result<()> {
        self.store.atomically(|sql| {
            for (key, row) in sends {
                sql.execute(
                    "UPDATE sends SET state = 'done', text = '', instructions = '', row = ?3 WHERE profile = ?1 AND key = ?2",
                    (self.profile, key, row),
                )?;
            }
            if let Some((row, footer)) = footer {
                sql.execute(
                    "INSERT OR REPLACE INTO footers VALUES (?1, ?2, ?3, ?4)",
                    (self.profile, id.as_str(), row, to_json(&footer)),
                )?;
            }
            notes.iter().try_for_each(|note| notes::insert(sql, self.profile, id, note).map(drop))
        })
    }
}
