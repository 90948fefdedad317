//! Commits the writes of one step of a conversation's state machine, all or none.

use rusqlite::{Connection, Result, ToSql};
use stoa_model::{ConversationId, Notice, Sentence, TakenBack};

use super::{Note, ProfileStore, Receipt, formats::encode, notes};
use crate::machine::{OutboxEntry, Outcome, Write};

impl ProfileStore<'_> {
    /// `receipt` is that of the request which adds an entry, if one does.
    pub fn commit(
        &self,
        id: &ConversationId,
        writes: &[Write],
        receipt: Option<&Receipt>,
    ) -> stoa_model::Result<()> {
        self.store.atomically(|sql| {
            let step = Step {
                sql,
                profile: self.profile,
                id,
                receipt,
            };
            writes.iter().try_for_each(|write| step.apply(write))
        })
    }
}

struct Step<'a> {
    sql: &'a Connection,
    profile: &'a str,
    id: &'a ConversationId,
    receipt: Option<&'a Receipt>,
}

impl Step<'_> {
    fn apply(&self, write: &Write) -> Result<()> {
        match write {
            Write::Add(entry) => self.add(entry),
            Write::Discard { key } => self.run(
                "DELETE FROM sends WHERE profile = ?1 AND conversation = ?2 AND key = ?3",
                &[key],
            ),
            Write::MarkCutting {
                key,
                user_row,
                last_row,
            } => self.update(key, "replaces = ?4, row = ?5", &[user_row, last_row]),
            Write::MarkQueued { key } => {
                self.update(key, "state = 'queued', replaces = NULL, row = NULL", &[])
            }
            Write::MoveToFront { key } => {
                let lowest = "SELECT min(place) FROM sends WHERE state != 'done'";
                self.update(key, &format!("place = ({lowest}) - 1"), &[])
            }
            Write::MarkSent { key, floor } => {
                self.update(key, "state = 'sent', row = ?4", &[floor])
            }
            Write::MarkActed { key } => self.update(key, "acted = 1", &[]),
            Write::MarkSteered { key, after_row } => {
                self.update(key, "state = 'steered', row = ?4", &[after_row])
            }
            Write::Close { key, row, outcome } => self.close(key.as_deref(), *row, outcome),
            Write::AddNote {
                row,
                notice,
                sentence,
                attachments,
            } => {
                let mut note = Note::new(*row, notice.clone(), sentence.clone());
                note.message.attachments = attachments.clone();
                notes::insert(self.sql, self.profile, self.id, &note).map(drop)
            }
            Write::RemoveNote(note) => self.run(
                "DELETE FROM notes WHERE profile = ?1 AND conversation = ?2 AND id = ?3",
                &[&note.note()],
            ),
            Write::RemoveNotesFrom { row } => self.run(
                "DELETE FROM notes WHERE profile = ?1 AND conversation = ?2 AND row >= ?3",
                &[row],
            ),
            Write::ReleaseAttachments { row } => self.run(
                "UPDATE sends SET attachments = '[]'
                 WHERE profile = ?1 AND conversation = ?2 AND state = 'done' AND row = ?3",
                &[row],
            ),
            Write::AddFooter { row, footer } => self.run(
                "INSERT OR REPLACE INTO footers (profile, conversation, row, footer)
                 VALUES (?1, ?2, ?3, ?4)",
                &[row, &encode(footer)],
            ),
            Write::Reset {
                next,
                unsent,
                first_notice,
            } => self.reset(next, unsent, first_notice),
        }
    }

    fn add(&self, entry: &OutboxEntry) -> Result<()> {
        let receipt = self
            .receipt
            .expect("a request that adds an entry has a receipt");
        self.run(
            "INSERT INTO sends
                 (profile, conversation, key, digest, reply, state, text, attachments, instructions)
             VALUES (?1, ?2, ?3, ?4, ?5, 'queued', ?6, ?7, ?8)",
            &[
                &entry.key,
                &receipt.digest,
                &encode(&receipt.reply),
                &entry.text,
                &encode(&entry.attachments),
                &entry.instructions,
            ],
        )
    }

    fn close(&self, key: Option<&str>, row: Option<i64>, outcome: &Outcome) -> Result<()> {
        if let Some(key) = key {
            // Whoever withdrew a message may not get the answer that holds its text.
            let keeps_text = *outcome == Outcome::Withdrawn;
            self.update(
                key,
                "state = 'done', row = ?4, text = iif(?5, text, ''), instructions = '', replaces = NULL",
                &[&row, &keeps_text],
            )?;
        }
        self.run(
            "INSERT OR REPLACE INTO outcomes (profile, conversation, key, outcome, cause, at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
            &[
                &key,
                &outcome.name(),
                &outcome.cause().map(encode),
                &stoa_hermes::now(),
            ],
        )
    }

    /// Closes the conversation. Its marks, bindings and queue pass to `next`.
    fn reset(
        &self,
        next: &ConversationId,
        unsent: &TakenBack,
        first_notice: &Sentence,
    ) -> Result<()> {
        for change in [
            "INSERT INTO conversations (profile, conversation, pinned, tags, project)
             SELECT ?1, ?3, pinned, tags, project FROM conversations
             WHERE profile = ?1 AND conversation = ?2
             ON CONFLICT DO UPDATE SET pinned = excluded.pinned, tags = excluded.tags, project = excluded.project",
            "INSERT INTO conversations (profile, conversation, continued_as) VALUES (?1, ?2, ?3)
             ON CONFLICT DO UPDATE SET continued_as = ?3, pinned = 0",
            "UPDATE conversations SET continued_as = ?3 WHERE profile = ?1 AND continued_as = ?2",
            "UPDATE bindings SET conversation = ?3 WHERE profile = ?1 AND conversation = ?2",
            "UPDATE sends SET conversation = ?3
             WHERE profile = ?1 AND conversation = ?2 AND state = 'queued'",
        ] {
            self.run(change, &[&next.as_str()])?;
        }
        let notice = Notice::Reset {
            previous: self.id.clone(),
            unsent: unsent.text.clone(),
        };
        let mut note = Note::new(0, notice, first_notice.clone());
        note.message.attachments = unsent.attachments.clone();
        notes::insert(self.sql, self.profile, next, &note).map(drop)
    }

    /// Changes one entry. `values` are numbered from `?4`.
    fn update(&self, key: &str, columns: &str, values: &[&dyn ToSql]) -> Result<()> {
        let update = format!(
            "UPDATE sends SET {columns} WHERE profile = ?1 AND conversation = ?2 AND key = ?3"
        );
        self.run(&update, &[&[&key as &dyn ToSql], values].concat())
    }

    /// The profile is `?1` and the conversation `?2`. `values` are numbered from `?3`.
    fn run(&self, statement: &str, values: &[&dyn ToSql]) -> Result<()> {
        let id = self.id.as_str();
        let params = [&[&self.profile as &dyn ToSql, &id], values].concat();
        self.sql
            .prepare_cached(statement)?
            .execute(params.as_slice())
            .map(drop)
    }
}
