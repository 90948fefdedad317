//! `stoa.db`: only what Hermes has no place for. Every method blocks.

mod activity;
mod audit;
mod bindings;
mod changes;
mod commands;
mod conversations;
mod devices;
mod formats;
mod goals;
mod hand_offs;
mod identities;
mod inbox;
mod jobs;
mod notes;
mod outbox;
mod passkeys;
mod people;
mod portable;
mod profiles;
mod push;
mod shares;
mod spending;
mod steps;
mod telegram;
mod undos;
mod unfinished;
mod usage;

use std::path::Path;

pub use activity::{NewItem, Watermark};
pub use changes::StoredCard;
pub use conversations::ConversationMeta;
pub use devices::Term;
pub use formats::stored;
pub use goals::GoalStart;
pub use notes::Note;
pub use outbox::{Receipt, SendStatus};
use parking_lot::Mutex;
pub use passkeys::StoredPasskey;
pub use people::{PersonId, StoredPerson};
pub use push::Subscriber;
use rusqlite::{Connection, OptionalExtension, Params, Row};
use serde::{Serialize, de::DeserializeOwned};
pub use shares::Snapshot;
use stoa_model::{ProfileName, Result};
pub use telegram::{Incoming, OwedReply};
pub use undos::Undo;
pub use unfinished::UnfinishedWork;

use crate::errors;

/// The changes to the schema, applied in order and each once.
/// `user_version` counts the ones that a file has had.
const MIGRATIONS: [&str; 9] = [
    include_str!("001_start.sql"),
    include_str!("002_accounts.sql"),
    include_str!("003_outcomes.sql"),
    include_str!("004_changes.sql"),
    include_str!("005_activity.sql"),
    include_str!("006_commands.sql"),
    include_str!("007_sent_files.sql"),
    include_str!("008_shares.sql"),
    include_str!("009_sign_in.sql"),
];
/// The profiles' colours, far enough apart to tell at a glance.
const HUES: [u16; 8] = [45, 250, 155, 320, 200, 15, 110, 285];

/// The one connection to `stoa.db`.
pub struct Store(Mutex<Connection>);

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        let cannot =
            |cause: &dyn std::fmt::Display| errors::store_not_opened(path.display(), cause);
        stoa_hermes::private::open(path).map_err(|error| cannot(&error))?;
        let mut sql = Connection::open(path).map_err(|error| cannot(&error))?;
        let version: u32 = sql
            .pragma_query_value(None, "user_version", |row| row.get(0))
            .map_err(|error| cannot(&error))?;
        if version as usize > MIGRATIONS.len() {
            return Err(errors::store_too_new(path.display()));
        }
        migrate(&mut sql, version).map_err(|error| cannot(&error))?;
        Ok(Self(Mutex::new(sql)))
    }

    pub fn of<'a>(&'a self, profile: &'a ProfileName) -> ProfileStore<'a> {
        ProfileStore {
            store: self,
            profile: profile.as_str(),
        }
    }

    /// A number that changes when another process, such as `stoa user`, has written.
    pub fn outside_version(&self) -> Result<Option<i64>> {
        self.one("PRAGMA data_version", [], |row| row.get(0))
    }

    /// Copies all of it, as of one moment, into an empty file.
    pub fn copy_into(&self, path: &Path) -> Result<()> {
        self.change("VACUUM INTO ?", [path.to_string_lossy()])
    }

    fn change(&self, query: &str, params: impl Params) -> Result<()> {
        self.0
            .lock()
            .prepare_cached(query)
            .and_then(|mut query| query.execute(params))
            .map(drop)
            .map_err(errors::store_failed)
    }

    fn one<Value>(
        &self,
        query: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<Value>,
    ) -> Result<Option<Value>> {
        self.0
            .lock()
            .prepare_cached(query)
            .and_then(|mut query| query.query_row(params, read))
            .optional()
            .map_err(errors::store_failed)
    }

    fn all<Value>(
        &self,
        query: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<Value>,
    ) -> Result<Vec<Value>> {
        self.0
            .lock()
            .prepare_cached(query)
            .and_then(|mut query| query.query_map(params, read)?.collect())
            .map_err(errors::store_failed)
    }

    fn atomically<Value>(
        &self,
        changes: impl FnOnce(&Connection) -> rusqlite::Result<Value>,
    ) -> Result<Value> {
        transact(&mut self.0.lock(), changes).map_err(errors::store_failed)
    }

    /// The same with no wait for the disk, for what nobody was promised. It outlasts a crash of
    /// Stoa's, and a power cut once anything else has been written.
    fn unflushed<Value>(
        &self,
        changes: impl FnOnce(&Connection) -> rusqlite::Result<Value>,
    ) -> Result<Value> {
        let mut sql = self.0.lock();
        let write = || {
            sql.execute_batch("PRAGMA synchronous = NORMAL")?;
            let written = transact(&mut sql, changes);
            sql.execute_batch("PRAGMA synchronous = FULL")?;
            written
        };
        write().map_err(errors::store_failed)
    }
}

fn transact<Value>(
    sql: &mut Connection,
    changes: impl FnOnce(&Connection) -> rusqlite::Result<Value>,
) -> rusqlite::Result<Value> {
    let transaction = sql.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
    let value = changes(&transaction)?;
    transaction.commit()?;
    Ok(value)
}

fn migrate(sql: &mut Connection, version: u32) -> rusqlite::Result<()> {
    // Each commit is flushed to the disk, so that what was acknowledged outlasts a power cut.
    sql.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = FAST;",
    )?;
    sql.set_prepared_statement_cache_capacity(96);
    for (done, migration) in MIGRATIONS.iter().enumerate().skip(version as usize) {
        let transaction = sql.transaction()?;
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", done as u32 + 1)?;
        transaction.commit()?;
    }
    Ok(())
}

/// One profile's part of the store. Each of its queries has the profile as `?1`.
pub struct ProfileStore<'a> {
    store: &'a Store,
    profile: &'a str,
}

impl ProfileStore<'_> {
    /// The profile's colour. It is given at first sight, as the one that the fewest profiles have.
    pub fn hue(&self) -> Result<u16> {
        if let Some(hue) = self.store.one(
            "SELECT hue FROM profiles WHERE profile = ?1",
            [self.profile],
            |row| row.get(0),
        )? {
            return Ok(hue);
        }
        let insert =
            "INSERT OR IGNORE INTO profiles (profile, hue) SELECT ?1, value FROM json_each(?2)
                      ORDER BY (SELECT count(*) FROM profiles WHERE hue = value), key LIMIT 1";
        self.store.change(insert, (self.profile, to_json(&HUES)))?;
        self.hue()
    }

    /// The row through which nothing counts as unread. That becomes `newest` at the first look, and
    /// if the database has been replaced by a shorter one.
    pub fn read_up_to(&self, newest: i64) -> Result<i64> {
        let query = "SELECT read_up_to FROM profiles WHERE profile = ?1 AND read_up_to <= ?2";
        if let Some(row) = self
            .store
            .one(query, (self.profile, newest), |row| row.get(0))?
        {
            return Ok(row);
        }
        self.hue()?;
        self.store.change(
            "UPDATE profiles SET read_up_to = ?2 WHERE profile = ?1",
            (self.profile, newest),
        )?;
        Ok(newest)
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("Stoa's own types serialise")
}

fn from_json<Value: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<Value> {
    let text = row.get_ref(column)?.as_str_or_null()?.unwrap_or("null");
    serde_json::from_str(text).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_the_first_schema_keeps_its_sign_ins_keys_and_outbox() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("stoa.db");
        let rows = "PRAGMA user_version = 1; INSERT INTO sign_ins VALUES ('cookie', 1e11);
                    INSERT INTO api_keys VALUES (1, 'a', 'editor', 'key', 0);
                    INSERT INTO sends VALUES ('a', 'k', 'd', '{}', 'queued', 'c', 'hello', '[]', NULL, '');";
        Connection::open(&path)
            .unwrap()
            .execute_batch(&[MIGRATIONS[0], rows].concat())
            .unwrap();

        let store = Store::open(&path).unwrap();

        assert_eq!(
            store.person_on_device("cookie").unwrap().unwrap().id,
            PersonId::OWNER
        );
        assert_eq!(
            store.maker_of_key("key").unwrap().unwrap().id,
            PersonId::OWNER
        );
        assert_eq!(
            store
                .of(&"a".parse().unwrap())
                .open_entries(&"c".into())
                .unwrap()[0]
                .entry
                .text,
            "hello"
        );
    }

    #[test]
    fn a_file_from_a_newer_stoa_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("stoa.db");
        Connection::open(&path)
            .unwrap()
            .pragma_update(None, "user_version", 999)
            .unwrap();
        let before = std::fs::read(&path).unwrap();

        assert!(
            Store::open(&path)
                .err()
                .unwrap()
                .message
                .contains("a newer Stoa")
        );
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
}
