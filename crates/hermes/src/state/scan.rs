//! Reads many rows a batch at a time, with no statement open in between.
//!
//! In SQLite's DELETE journal mode a reader keeps every writer from committing, so no statement may
//! run for long.

use std::ops::ControlFlow;

use rusqlite::{Connection, Result};

/// How many ids one statement looks at.
const IDS_AT_A_TIME: i64 = 2048;

/// Offers `take` the ids of the messages in `ids` that meet a condition, newest first.
pub(super) fn matching<Error: From<rusqlite::Error>>(
    sql: &Connection,
    condition: &str,
    ids: std::ops::RangeInclusive<i64>,
    mut take: impl FnMut(i64) -> Result<ControlFlow<()>, Error>,
) -> Result<(), Error> {
    let query = format!(
        "SELECT id FROM message WHERE id BETWEEN ? AND ? AND ({condition}) ORDER BY id DESC"
    );
    let mut below = *ids.end();
    // Ids can have wide gaps, so each batch starts at one that exists.
    while let Some(high) = newest_up_to(sql, below)?.filter(|high| high >= ids.start()) {
        let low = (*ids.start()).max(high - IDS_AT_A_TIME + 1);
        let batch: Vec<i64> = sql
            .prepare_cached(&query)?
            .query_map([low, high], |row| row.get(0))?
            .collect::<Result<_>>()?;
        for id in batch {
            if take(id)?.is_break() {
                return Ok(());
            }
        }
        below = low - 1;
    }
    Ok(())
}

/// The highest message id that this connection sees, or 0.
pub(super) fn newest(sql: &Connection) -> Result<i64> {
    Ok(newest_up_to(sql, i64::MAX)?.unwrap_or_default())
}

fn newest_up_to(sql: &Connection, id: i64) -> Result<Option<i64>> {
    sql.prepare_cached("SELECT max(id) FROM message WHERE id <= ?")?
        .query_row([id], |row| row.get(0))
}

#[cfg(test)]
mod tests {
    use super::{super::schema::Open, *};
    use crate::Stamp;

    #[test]
    fn a_writer_that_never_waits_can_commit_throughout_a_scan_in_delete_mode() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("state.db");
        let writer = Connection::open(&path).unwrap();
        writer.busy_timeout(std::time::Duration::ZERO).unwrap();
        writer
            .execute_batch(
                "CREATE TABLE sessions (id TEXT PRIMARY KEY, source, started_at);
                 CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, \
                 timestamp);
                 WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 5000)
                 INSERT INTO messages (id) SELECT id FROM n;",
            )
            .unwrap();
        let open = Open::new(&path, Stamp::of(&path)).unwrap();
        let _held = open.snapshot().unwrap();
        let mut seen = Vec::new();

        matching(&open.sql, "id % 1000 = 0", 1001..=i64::MAX, |id| {
            seen.push(id);
            writer
                .execute("INSERT INTO messages (role) VALUES ('user')", [])
                .map(|_| ControlFlow::Continue(()))
        })
        .unwrap();

        assert_eq!(seen, [5000, 4000, 3000, 2000]);
    }
}
