//! Reads a profile's `state.db`. It is opened read-only, and is never written, indexed or migrated.
//!
//! Each [`StateDb::read`] costs one `stat` of the file and one check of SQLite's `data_version`,
//! however many rows it goes on to read. The pooled connections and the catalog are used only after
//! both have been checked.

mod blocks;
mod catalog;
mod content;
mod copies;
mod endings;
mod errors;
mod escape;
mod excerpt;
mod export;
mod fold;
mod folds;
mod fts;
mod goal;
mod kind;
mod lineage;
mod listing;
mod query;
mod reasoning;
mod row;
mod scan;
mod schema;
mod search;
mod sketch;
mod summary;
mod titles;
mod transcript;
mod turn;
mod unindexed;
mod usage;
mod walk;
mod words;

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use catalog::Catalog;
pub(crate) use content::FILE_BY_PATH;
pub use content::{as_drafted, as_typed, with_pictures_named, without_attachment_lines};
pub use endings::TurnEnding;
pub use escape::{escaped, without_references};
pub use export::Exporting;
use folds::CompactionMap;
pub use goal::{GoalState, StoredGoal};
pub use kind::notice;
pub use lineage::Lineage;
pub use listing::{Page, Position, Selection};
use parking_lot::Mutex;
use rusqlite::ErrorCode as Sqlite;
use schema::Open;
use stoa_model::{ConversationId, Error, Result};
pub use summary::{HermesMarks, PREVIEW_CHARS, Summary};
pub use transcript::{Rows, SessionStats, UserRow};
pub use turn::SteerRecord;
pub use walk::Detail;

use crate::{Home, Stamp};

/// How long a connection stays in the pool. An open one keeps the write-ahead log on disk, where it
/// would spoil a database restored from a backup.
const IDLE_TIMEOUT: Duration = Duration::from_secs(2);

/// The pooled connections to one `state.db`, and what is cached about it.
#[derive(Default)]
pub struct StateDb {
    idle: Mutex<Vec<(Open, Instant)>>,
    /// Set once no connection may go back to the pool.
    retired: AtomicBool,
    catalog: Mutex<Catalog>,
    /// Grows whenever a connection is new, or finds that the data has changed.
    writes_seen: AtomicU64,
    titles: Mutex<UntilWrite<Arc<titles::Titles>>>,
    pinned: Mutex<UntilWrite<Vec<ConversationId>>>,
    unindexed: Mutex<Arc<unindexed::Unindexed>>,
    odd_words: Mutex<words::OddWords>,
    folds: Mutex<HashMap<ConversationId, (folds::Version, Arc<CompactionMap>)>>,
    long_rows: Mutex<walk::LongRows>,
}

/// A value that is cached until the database is next written to.
#[derive(Default)]
struct UntilWrite<Value> {
    /// [`StateDb::writes_seen`] when the value was read.
    writes_seen: u64,
    value: Value,
}

/// Reads the database through a connection that has just been checked. It blocks, so it belongs on
/// a blocking thread.
pub struct Reader<'db> {
    home: &'db Home,
    db: &'db StateDb,
    open: &'db Open,
    /// Its own hold on these, so that a long read of a replaced file adds nothing to the new file's.
    unindexed: Arc<unindexed::Unindexed>,
}

/// A failure of SQLite's, or a refusal of Stoa's own.
pub enum ReadError {
    Sqlite(rusqlite::Error),
    Refused(Error),
}

impl From<rusqlite::Error> for ReadError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl From<Error> for ReadError {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

pub type Read<Value> = Result<Value, ReadError>;

impl StateDb {
    /// Runs `read` on a pooled connection. It blocks.
    pub fn read<Value>(
        &self,
        home: &Home,
        read: impl FnOnce(&Reader) -> Read<Value>,
    ) -> Result<Value> {
        let open = self
            .checked_connection(home)
            .map_err(|error| explain(home, &error))?;
        let reader = Reader {
            home,
            db: self,
            open: &open,
            unindexed: self.unindexed.lock().clone(),
        };
        let result = match read(&reader) {
            Ok(value) => Ok(value),
            Err(ReadError::Refused(error)) => Err(error),
            // A connection that has failed does not go back to the pool.
            Err(ReadError::Sqlite(error)) => return Err(explain(home, &error)),
        };
        let mut idle = self.idle.lock();
        if !self.retired.load(Ordering::Relaxed) {
            idle.push((open, Instant::now()));
        }
        result
    }

    /// Closes the pool for good. Hermes refuses a database while any process holds the log of a
    /// deleted one at the same path.
    pub fn retire(&self) {
        self.retired.store(true, Ordering::Relaxed);
        self.idle.lock().clear();
    }

    /// Closes the connections that have not been used for a while.
    pub fn close_idle(&self) {
        self.idle
            .lock()
            .retain(|(_, since)| since.elapsed() < IDLE_TIMEOUT);
    }

    /// A connection to the file that is there now. It brings the catalog up to date.
    fn checked_connection(&self, home: &Home) -> rusqlite::Result<Open> {
        let stamp = Stamp::of(&home.database());
        let pooled = {
            let mut idle = self.idle.lock();
            idle.retain(|(open, _)| open.stamp == stamp);
            idle.pop()
        };
        let mut open = match pooled {
            Some((open, _)) if open.schema_is_current()? => open,
            _ => Open::new(&home.database(), stamp)?,
        };
        if open.data_has_changed()? {
            self.writes_seen.fetch_add(1, Ordering::Relaxed);
            if self.catalog.lock().refresh(&open)? == catalog::Refresh::Rebuilt {
                self.folds.lock().clear();
                self.long_rows.lock().clear();
                *self.unindexed.lock() = Arc::default();
                *self.odd_words.lock() = Default::default();
            }
        }
        Ok(open)
    }
}

/// The version of a home's database, if it has one that can be read. It blocks.
pub(crate) fn schema_version(home: &Home) -> Option<i64> {
    let open = Open::new(&home.database(), Stamp::of(&home.database())).ok()?;
    open.sql
        .query_row("SELECT max(version) FROM schema_version", [], |row| {
            row.get(0)
        })
        .ok()
}

/// Turns a failure of SQLite's into an error that names the way out.
fn explain(home: &Home, error: &rusqlite::Error) -> Error {
    let database = home.database();
    let path = database.display();
    let explained = match error.sqlite_error_code() {
        Some(Sqlite::DatabaseBusy | Sqlite::DatabaseLocked) => errors::state_db_locked(path, error),
        Some(Sqlite::DatabaseCorrupt | Sqlite::NotADatabase) => {
            errors::state_db_damaged(path, error)
        }
        _ => errors::state_db_unreadable(path, error),
    };
    explained.in_profile(home.name())
}
