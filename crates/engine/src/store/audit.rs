//! Who did what.

use stoa_model::{AuditEntry, Result};

use super::Store;

const KEPT_ENTRIES: i64 = 100_000;

impl Store {
    /// Adds an entry, and removes the oldest once there are too many.
    pub fn add_audit(&self, who: &str, what: &str, profile: Option<&str>) -> Result<()> {
        self.atomically(|sql| {
            sql.execute(
                "INSERT INTO audit (at, who, what, profile) VALUES (?, ?, ?, ?)",
                (stoa_hermes::now(), who, what, profile),
            )?;
            sql.execute(
                "DELETE FROM audit WHERE id <= last_insert_rowid() - ?",
                [KEPT_ENTRIES],
            )?;
            Ok(())
        })
    }

    /// The entries before this id, newest first.
    pub fn audit(&self, before: i64, limit: u32) -> Result<Vec<AuditEntry>> {
        let query =
            "SELECT id, at, who, what, profile FROM audit WHERE id < ? ORDER BY id DESC LIMIT ?";
        self.all(query, (before, limit), |row| {
            Ok(AuditEntry {
                id: row.get(0)?,
                at: row.get(1)?,
                who: row.get(2)?,
                what: row.get(3)?,
                profile: row.get(4)?,
            })
        })
    }
}
