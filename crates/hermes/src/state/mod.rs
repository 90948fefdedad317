//! Reads a profile's `state.db`. It is opened read-only, and is never written, indexed or migrated.
//!
//! Each [`StateDb::read`] costs one `stat` of the file and one look at SQLite's `data_version`, however many rows
//! it goes on to read. The pooled connections and the catalog are used only after both have been checked.

mod catalog;
mod content;
mod copies;
mod export;
mod folds;
mod kind;
mod listing;
mod row;
mod scan;
mod schema;
mod search;
mod titles;
mod transcript;
mod unindexed;
mod usage;

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use catalog::Catalog;
pub use catalog::Lineage;
pub use content::{as_typed, with_pictures_named, without_attachment_lines};
use folds::CompactionMap;
pub use listing::{HermesMarks, Page, Position, Selection, Summary};
use parking_lot::Mutex;
use rusqlite::ErrorCode as Sqlite;
use schema::Open;
use stoa_model::{ConversationId, Error, ErrorCode, Result};
pub use transcript::{Rows, SessionStats, UserRow};

use crate::{Home, Stamp};

/// An open connection keeps the write-ahead log on disk, where it would spoil a database restored from a backup.
const IDLE_CONNECTION: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct StateDb {
    idle: Mutex<Vec<(Open, Instant)>>,
    catalog: Mutex<Catalog>,
    /// Grows whenever a connection is new, or finds that the data has changed.
    writes_seen: AtomicU64,
    titles: Mutex<(u64, Arc<titles::Titles>)>,
    pinned: Mutex<(u64, Vec<ConversationId>)>,
    long_outputs: Mutex<unindexed::LongOutputs>,
    folds: Mutex<HashMap<ConversationId, (folds::Version, Arc<CompactionMap>)>>,
}

/// One checked look at the database. It blocks, so it belongs on a blocking thread.
pub struct Reader<'db> {
    home: &'db Home,
    db: &'db StateDb,
    open: &'db Open,
}

/// A failure of SQLite's, or a refusal of Stoa's own.
pub enum Fault {
    Sqlite(rusqlite::Error),
    Refused(Error),
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

pub type Read<Value> = Result<Value, Fault>;

impl StateDb {
    pub fn read<Value>(
        &self,
        home: &Home,
        read: impl FnOnce(&Reader) -> Read<Value>,
    ) -> Result<Value> {
        let attempt = || {
            let open = self.checked_connection(home)?;
            let value = read(&Reader {
                home,
                db: self,
                open: &open,
            });
            if !matches!(value, Err(Fault::Sqlite(_))) {
                self.idle.lock().push((open, Instant::now()));
            }
            value
        };
        attempt().map_err(|fault| match fault {
            Fault::Refused(error) => error,
            Fault::Sqlite(error) => explain(home, &error),
        })
    }

    pub fn close_idle(&self) {
        self.idle
            .lock()
            .retain(|(_, since)| since.elapsed() < IDLE_CONNECTION);
    }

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
                *self.long_outputs.lock() = Default::default();
            }
        }
        Ok(open)
    }
}

/// The version of a home's database, if it has one that can be read. Blocks.
pub(crate) fn schema_version(home: &Home) -> Option<i64> {
    let open = Open::new(&home.database(), Stamp::of(&home.database())).ok()?;
    open.sql
        .query_row("SELECT max(version) FROM schema_version", [], |row| {
            row.get(0)
        })
        .ok()
}

fn explain(home: &Home, error: &rusqlite::Error) -> Error {
    let advice = match error.sqlite_error_code() {
        Some(Sqlite::DatabaseBusy | Sqlite::DatabaseLocked) => {
            "is locked by another program. Try again when it has finished"
        }
        Some(Sqlite::DatabaseCorrupt | Sqlite::NotADatabase) => {
            "is damaged. Restore it from a backup, or try `hermes sessions repair`"
        }
        _ => "cannot be read. Check that this user may read it and its folder",
    };
    home.error(
        ErrorCode::Unavailable,
        format!("{} {advice} ({error}).", home.database().display()),
    )
}
