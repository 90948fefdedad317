//! The fake worker's `state.db`: a real one, with a real Hermes' tables.

use std::path::Path;

use parking_lot::Mutex;
use rusqlite::{Connection, params_from_iter, types::Value as Sql};
use serde_json::Value;

use super::recording::Row;

pub struct Database(Mutex<Connection>);

impl Database {
    pub fn create(path: &Path, schema: &[String]) -> Self {
        let sql = Connection::open(path).unwrap();
        // The recording leaves out some tables that these refer to.
        let settings =
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF";
        sql.execute_batch(settings).unwrap();
        sql.execute_batch(&schema.join(";")).unwrap();
        Self(sql.into())
    }

    /// Stores an empty session, and returns its id.
    pub fn add_session(&self, source: &str) -> String {
        let insert = "INSERT INTO sessions (id, source, model, started_at)
                      SELECT 'session-' || (count(*) + 1), ?, 'scripted', ? FROM sessions
                      RETURNING id";
        let values = (source, stoa_hermes::now());
        let sql = self.0.lock();
        sql.query_row(insert, values, |row| row.get(0)).unwrap()
    }

    pub fn end_session(&self, session: &str, reason: &str) {
        let update = "UPDATE sessions SET end_reason = ?, ended_at = ? WHERE id = ?";
        let values = (reason, stoa_hermes::now(), session);
        self.0.lock().execute(update, values).unwrap();
    }

    pub fn add_message(&self, session: &str, mut row: Row) {
        row.insert("session_id".into(), session.into());
        row.insert("timestamp".into(), stoa_hermes::now().into());
        let columns = row.keys().cloned().collect::<Vec<_>>().join(", ");
        let marks = vec!["?"; row.len()].join(", ");
        let insert = format!("INSERT INTO messages ({columns}) VALUES ({marks})");
        let values = params_from_iter(row.into_values().map(to_sql));
        self.0.lock().execute(&insert, values).unwrap();
    }

    /// Undoes a row and all that follows it, as Hermes' `/undo` does.
    pub fn rewind(&self, session: &str, row: i64) {
        let undo = "UPDATE messages SET active = 0 WHERE session_id = ? AND id >= ?";
        let count = "UPDATE sessions SET rewind_count = rewind_count + 1 WHERE id = ?";
        let mut sql = self.0.lock();
        let transaction = sql.transaction().unwrap();
        transaction.execute(undo, (session, row)).unwrap();
        transaction.execute(count, [session]).unwrap();
        transaction.commit().unwrap();
    }
}

fn to_sql(value: Value) -> Sql {
    match value {
        Value::String(text) => Sql::Text(text),
        // A column of integers makes one of a whole number.
        number => Sql::Real(number.as_f64().unwrap()),
    }
}
