//! The records of what turns and rewinds have changed.

use std::ops::RangeInclusive;

use rusqlite::{Connection, Params, Row};
use stoa_model::{ConversationId, Notice, ProfileName, Result, Timestamp};

use super::{Note, ProfileStore, Store, from_json, notes, to_json};
use crate::review::{Card, Entry, Record, Rewind};

const NOTE_COLUMNS: &str =
    "id, profile, conversation, row, notice, text, attachments, at, reason, args";

/// A turn's card, with the rows of that turn.
pub struct StoredCard {
    pub rows: RangeInclusive<i64>,
    pub card: Card,
}

fn read(row: &Row) -> rusqlite::Result<Record> {
    Ok(Record {
        id: row.get(0)?,
        floor: row.get(1)?,
        last_row: row.get(2)?,
        started_at: row.get(3)?,
        ended_at: row.get(4)?,
        ..from_json(row, 5)?
    })
}

impl Store {
    /// The rewinds that the last run began and did not end, each by its key.
    pub fn unfinished_rewinds(&self) -> Result<Vec<(ProfileName, ConversationId, String)>> {
        let query = "SELECT profile, conversation, key FROM changes
                     WHERE ended_at IS NULL AND key IS NOT NULL ORDER BY id";
        let read = |row: &Row| {
            // The rows of a home that has been replaced are under a name that is no profile's.
            let Ok(profile) = row.get::<_, String>(0)?.parse() else {
                return Ok(None);
            };
            Ok(Some((
                profile,
                row.get::<_, String>(1)?.into(),
                row.get(2)?,
            )))
        };
        Ok(self.all(query, [], read)?.into_iter().flatten().collect())
    }
}

impl ProfileStore<'_> {
    /// Stores a record that is under way, and returns its id. Only a rewind has a key.
    pub fn add_changes(
        &self,
        id: &ConversationId,
        record: &Record,
        key: Option<&str>,
    ) -> Result<i64> {
        let insert =
            "INSERT INTO changes (profile, conversation, floor, last_row, started_at, key, record)
                      VALUES (?, ?, ?, ?, ?, ?, ?)";
        let values = (
            self.profile,
            id.as_str(),
            record.floor,
            record.last_row,
            record.started_at,
            key,
            to_json(record),
        );
        self.store.atomically(|sql| {
            sql.execute(insert, values)?;
            Ok(sql.last_insert_rowid())
        })
    }

    /// Stores what a turn came to.
    pub fn end_changes(&self, record: &Record) -> Result<()> {
        let update = "UPDATE changes SET last_row = ?3, ended_at = ?4, card = ?5, record = ?6
                      WHERE profile = ?1 AND id = ?2";
        let card = to_json(&Card::of(record));
        let now = stoa_hermes::now();
        let values = (
            self.profile,
            record.id,
            record.last_row,
            now,
            card,
            to_json(record),
        );
        self.store.change(update, values)
    }

    /// Forgets a rewind that has changed nothing.
    pub fn remove_changes(&self, record: i64) -> Result<()> {
        let delete = "DELETE FROM changes WHERE profile = ?1 AND id = ?2";
        self.store.change(delete, (self.profile, record))
    }

    /// Marks a rewind as done, moves the notes of its turns out or back, and adds its own.
    pub fn end_rewind(&self, id: &ConversationId, record: &Record, rewind: &Rewind) -> Result<()> {
        let mut summary = rewind.summary.clone();
        if rewind.undoes.is_none() {
            // The page offers to undo the rewind that a notice names.
            summary
                .args
                .insert("rewind".to_owned(), record.id.to_string());
        }
        let note = Note::new(record.last_row, Notice::Info, summary);
        self.store.atomically(|sql| {
            let end = "UPDATE changes SET ended_at = ?3 WHERE profile = ?1 AND id = ?2";
            sql.execute(end, (self.profile, record.id, stoa_hermes::now()))?;
            match (&rewind.cut, rewind.undoes) {
                (Some(cut), None) => self.hide_notes(sql, id, cut.user_row, record.id)?,
                (Some(_), Some(undone)) => self.bring_back_notes(sql, undone)?,
                (None, _) => {}
            }
            if let Some(undone) = rewind.undoes.filter(|_| !rewind.is_partial) {
                let delete = "DELETE FROM notes WHERE profile = ?1 AND conversation = ?2
                              AND args ->> 'rewind' = ?3";
                sql.execute(delete, (self.profile, id.as_str(), undone.to_string()))?;
            }
            notes::insert(sql, self.profile, id, &note).map(drop)
        })
    }

    fn hide_notes(
        &self,
        sql: &Connection,
        id: &ConversationId,
        from_row: i64,
        rewind: i64,
    ) -> rusqlite::Result<()> {
        let which = "notes WHERE profile = ?1 AND conversation = ?2 AND row >= ?3";
        let copy = format!(
            "INSERT INTO rewound_notes ({NOTE_COLUMNS}, rewind) SELECT {NOTE_COLUMNS}, ?4 FROM {which}"
        );
        sql.execute(&copy, (self.profile, id.as_str(), from_row, rewind))?;
        let delete = format!("DELETE FROM {which}");
        sql.execute(&delete, (self.profile, id.as_str(), from_row))
            .map(drop)
    }

    fn bring_back_notes(&self, sql: &Connection, rewind: i64) -> rusqlite::Result<()> {
        let which = "rewound_notes WHERE profile = ?1 AND rewind = ?2";
        let copy = format!("INSERT INTO notes ({NOTE_COLUMNS}) SELECT {NOTE_COLUMNS} FROM {which}");
        sql.execute(&copy, (self.profile, rewind))?;
        let delete = format!("DELETE FROM {which}");
        sql.execute(&delete, (self.profile, rewind)).map(drop)
    }

    /// The turn of this conversation that has begun with snapshots, and not ended.
    pub fn open_turn(&self, id: &ConversationId) -> Result<Option<Record>> {
        let condition = "conversation = ?2 AND ended_at IS NULL AND key IS NULL";
        Ok(self.records(condition, (self.profile, id.as_str()))?.pop())
    }

    /// The turn that this row belongs to, if it has a record.
    pub fn turn_at(&self, id: &ConversationId, row: i64) -> Result<Vec<Record>> {
        let condition = "conversation = ?2 AND last_row >= ?3 AND floor < ?3";
        self.records(condition, (self.profile, id.as_str(), row))
    }

    /// The turn of this row, and the turns and the rewinds that came after it.
    pub fn changes_from(&self, id: &ConversationId, row: i64) -> Result<Vec<Record>> {
        let condition = "conversation = ?2 AND last_row >= ?3 AND ended_at IS NOT NULL";
        self.records(condition, (self.profile, id.as_str(), row))
    }

    /// What other conversations had under way at any time in a span, in every profile, since two
    /// can work in one directory. One that is still open counts only if it began in this run, which
    /// started at `run_start`.
    pub fn changes_alongside(
        &self,
        id: &ConversationId,
        span: RangeInclusive<Timestamp>,
        run_start: Timestamp,
    ) -> Result<Vec<Record>> {
        let query =
            "SELECT id, floor, last_row, started_at, ended_at, record, profile != ?1 FROM changes
                     WHERE (profile != ?1 OR conversation != ?2) AND started_at < ?4
                     AND (ended_at > ?3 OR ended_at IS NULL AND started_at >= ?5)";
        let values = (
            self.profile,
            id.as_str(),
            span.start(),
            span.end(),
            run_start,
        );
        self.store.all(query, values, |row| {
            Ok(Record {
                is_foreign: row.get(6)?,
                ..read(row)?
            })
        })
    }

    /// The rewind that was asked for with this key, in any conversation.
    pub fn rewind_with_key(&self, key: &str) -> Result<Option<Record>> {
        Ok(self.records("key = ?2", (self.profile, key))?.pop())
    }

    /// The rewinds of a conversation that have been made and not wholly undone, oldest first.
    pub fn rewinds_to_undo(&self, id: &ConversationId) -> Result<Vec<Record>> {
        let condition = "conversation = ?2 AND key IS NOT NULL AND ended_at IS NOT NULL";
        let mut standing: Vec<Record> = Vec::new();
        for record in self.records(condition, (self.profile, id.as_str()))? {
            match record
                .rewind
                .as_ref()
                .map(|rewind| (rewind.undoes, rewind.is_partial))
            {
                Some((Some(undone), false)) => standing.retain(|earlier| earlier.id != undone),
                Some((Some(_), true)) => {}
                _ => standing.push(record),
            }
        }
        Ok(standing)
    }

    /// The cards of the turns that end among these rows.
    pub fn cards(
        &self,
        id: &ConversationId,
        rows: &RangeInclusive<i64>,
    ) -> Result<Vec<StoredCard>> {
        let query = "SELECT floor, last_row, card FROM changes
                     WHERE profile = ?1 AND conversation = ?2 AND last_row BETWEEN ?3 AND ?4
                     AND card IS NOT NULL ORDER BY last_row";
        let values = (self.profile, id.as_str(), rows.start(), rows.end());
        self.store.all(query, values, |row| {
            Ok(StoredCard {
                rows: row.get::<_, i64>(0)? + 1..=row.get(1)?,
                card: from_json(row, 2)?,
            })
        })
    }

    /// The id of every record, with when it ended.
    pub fn change_times(&self) -> Result<Vec<(i64, Option<Timestamp>)>> {
        let query = "SELECT id, ended_at FROM changes WHERE profile = ?1";
        let read = |row: &Row| Ok((row.get(0)?, row.get(1)?));
        self.store.all(query, [self.profile], read)
    }

    pub fn entries_of(&self, record: i64) -> Result<Vec<Entry>> {
        let record = self.records("id = ?2", (self.profile, record))?.pop();
        Ok(record.map(|record| record.entries).unwrap_or_default())
    }

    fn records(&self, condition: &str, values: impl Params) -> Result<Vec<Record>> {
        let query = format!(
            "SELECT id, floor, last_row, started_at, ended_at, record FROM changes
             WHERE profile = ?1 AND {condition} ORDER BY id"
        );
        self.store.all(&query, values, read)
    }
}
