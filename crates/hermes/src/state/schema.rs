//! Opens `state.db`, and evens out the differences between Hermes' versions.
//!
//! Queries read the temporary views `session` and `message`, in which a column that this database
//! lacks has its default.

use std::{collections::HashSet, path::Path, time::Duration};

use rusqlite::{Connection, OpenFlags, Result};

use crate::Stamp;

/// The columns that only some versions have, each with its default.
const SESSION_COLUMNS: [(&str, &str); 18] = [
    ("title", "NULL"),
    ("model", "NULL"),
    ("model_config", "NULL"),
    ("parent_session_id", "NULL"),
    ("end_reason", "NULL"),
    ("cwd", "NULL"),
    ("archived", "0"),
    ("hidden", "0"),
    ("pinned", "0"),
    ("last_read_at", "NULL"),
    ("rewind_count", "0"),
    ("input_tokens", "0"),
    ("output_tokens", "0"),
    ("cache_read_tokens", "0"),
    ("cache_write_tokens", "0"),
    ("estimated_cost_usd", "NULL"),
    ("actual_cost_usd", "NULL"),
    ("cost_status", "NULL"),
];
const MESSAGE_COLUMNS: [(&str, &str); 11] = [
    ("finish_reason", "NULL"),
    ("tool_call_id", "NULL"),
    ("tool_calls", "NULL"),
    ("tool_name", "NULL"),
    ("reasoning", "NULL"),
    ("reasoning_content", "NULL"),
    ("active", "1"),
    ("compacted", "0"),
    ("display_kind", "NULL"),
    ("display_metadata", "NULL"),
    ("display_identity", "NULL"),
];
/// Stands in for the database of a profile that has not chatted yet.
const EMPTY: &str = "CREATE TABLE sessions (id TEXT PRIMARY KEY, source, started_at);
    CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, timestamp);";
const BUSY_TIMEOUT: Duration = Duration::from_millis(750);
/// The busy timeout without a write-ahead log. There each commit locks readers out, and a busy
/// agent commits often.
const ROLLBACK_BUSY_TIMEOUT: Duration = Duration::from_secs(5);

/// The rows that were not undone.
pub const KEPT: &str = "(active IS NOT 0 OR compacted = 1)";
/// A message's kind, which is empty for an ordinary one.
pub const KIND: &str =
    "CASE WHEN json_valid(display_metadata) AND display_metadata ->> 'model_only' THEN 'hidden'
                             ELSE display_kind END";

/// An open connection, and what is known of its database.
pub struct Open {
    pub sql: Connection,
    /// The stamp of the file when it was opened. None for the stand-in, which is then never used
    /// for a file that has appeared.
    pub stamp: Option<Stamp>,
    pub tables: HashSet<String>,
    /// Whether it has the display columns, the narrower indexes and the pins of Hermes 0.21 and
    /// later.
    pub is_current: bool,
    has_wal: bool,
    schema_version: i64,
    data_version: Option<i64>,
}

impl Open {
    pub fn new(path: &Path, stamp: Option<Stamp>) -> Result<Self> {
        if stamp.is_some() {
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let sql = Connection::open_with_flags(path, flags)?;
            sql.busy_timeout(BUSY_TIMEOUT)?;
            let tables = names(&sql, "SELECT name FROM sqlite_schema WHERE type = 'table'")?;
            if tables.contains("sessions") && tables.contains("messages") {
                return Self::with_views(sql, stamp, tables);
            }
        }
        let sql = Connection::open_in_memory()?;
        sql.execute_batch(EMPTY)?;
        Self::with_views(sql, None, HashSet::new())
    }

    fn with_views(sql: Connection, stamp: Option<Stamp>, tables: HashSet<String>) -> Result<Self> {
        let schema_version = sql.query_row("PRAGMA schema_version", [], |row| row.get(0))?;
        let has_wal = sql.query_row("PRAGMA journal_mode", [], |row| text(row, 0))? == "wal";
        if !has_wal {
            sql.busy_timeout(ROLLBACK_BUSY_TIMEOUT)?;
        }
        let is_current = column_names(&sql, "messages")?.contains("display_identity");
        sql.execute_batch(&format!(
            "PRAGMA temp_store = MEMORY;
             CREATE VIRTUAL TABLE temp.word USING fts5vocab(main, messages_fts, instance);
             CREATE TEMP VIEW session AS SELECT rowid AS serial, id, source, started_at {} \
             FROM sessions;
             CREATE TEMP VIEW message AS SELECT id, session_id, role, content, timestamp {} \
             FROM messages;",
            view_columns(&sql, "sessions", &SESSION_COLUMNS)?,
            view_columns(&sql, "messages", &MESSAGE_COLUMNS)?,
        ))?;
        sql.set_prepared_statement_cache_capacity(48);
        Ok(Self {
            sql,
            stamp,
            tables,
            is_current,
            has_wal,
            schema_version,
            data_version: None,
        })
    }

    /// Begins a read transaction. Until it is dropped, every query sees the database as the first
    /// did. Within another, it does nothing. Nor does it without a write-ahead log, where it would
    /// keep Hermes from committing.
    pub fn snapshot(&self) -> Result<Option<rusqlite::Transaction<'_>>> {
        if self.has_wal {
            self.brief_snapshot()
        } else {
            Ok(None)
        }
    }

    /// A snapshot in either journal mode, for work that takes milliseconds. Without one, each query
    /// locks the file anew.
    pub fn brief_snapshot(&self) -> Result<Option<rusqlite::Transaction<'_>>> {
        if !self.sql.is_autocommit() {
            return Ok(None);
        }
        self.sql.unchecked_transaction().map(Some)
    }

    /// Lets go of a brief snapshot for a moment, if it is keeping Hermes from committing.
    pub fn let_writers_in(&self) -> Result<()> {
        if self.has_wal || self.sql.is_autocommit() {
            return Ok(());
        }
        self.sql.execute_batch("COMMIT; BEGIN")
    }

    pub fn schema_is_current(&self) -> Result<bool> {
        Ok(self.number("PRAGMA schema_version")? == self.schema_version)
    }

    /// Whether the data has changed since the last call. The first call says yes.
    pub fn data_has_changed(&mut self) -> Result<bool> {
        let version = self.number("PRAGMA data_version")?;
        Ok(self.data_version.replace(version) != Some(version))
    }

    fn number(&self, query: &str) -> Result<i64> {
        self.sql
            .prepare_cached(query)?
            .query_row([], |row| row.get(0))
    }
}

/// The wanted columns as part of a `SELECT`, with the default in place of each that the table
/// lacks.
fn view_columns(sql: &Connection, table: &str, wanted: &[(&str, &str)]) -> Result<String> {
    let present = column_names(sql, table)?;
    let column = |(name, default): &(&str, &str)| {
        if present.contains(*name) {
            format!(", {name}")
        } else {
            format!(", {default} AS {name}")
        }
    };
    Ok(wanted.iter().map(column).collect())
}

pub fn column_names(sql: &Connection, table: &str) -> Result<HashSet<String>> {
    names(
        sql,
        &format!("SELECT name FROM pragma_table_info('{table}')"),
    )
}

fn names(sql: &Connection, query: &str) -> Result<HashSet<String>> {
    sql.prepare(query)?
        .query_map([], |row| row.get(0))?
        .collect()
}

/// A column's value as text. SQLite lets any column hold any type, and Hermes' text may hold a NUL
/// or bad UTF-8.
pub fn text(row: &rusqlite::Row, column: usize) -> Result<String> {
    use rusqlite::types::ValueRef;
    Ok(match row.get_ref(column)? {
        ValueRef::Null => String::new(),
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => number.to_string(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            String::from_utf8_lossy(bytes).into_owned()
        }
    })
}

/// A column's value as a time. One that is not a number counts as the epoch, so that one odd row
/// hides no other.
pub fn time(row: &rusqlite::Row, column: usize) -> f64 {
    row.get(column).unwrap_or_default()
}
