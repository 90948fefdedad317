//! What deleted conversations had spent.

use stoa_model::{Result, Spent, Timestamp};

use super::{ProfileStore, from_json};

impl ProfileStore<'_> {
    /// Stores what each of some sessions has spent, in place of what was stored for it.
    pub fn keep_usage(&self, spent: &[(String, Spent)]) -> Result<()> {
        let delete = "DELETE FROM deleted_usage WHERE profile = ?1 AND session = ?2";
        let insert = "INSERT INTO deleted_usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
        self.store.atomically(|sql| {
            for (session, _) in spent {
                sql.execute(delete, (self.profile, session))?;
            }
            for (session, spent) in spent {
                let row = (
                    self.profile,
                    session,
                    &spent.day,
                    &spent.model,
                    &spent.source,
                    spent.input_tokens.cast_signed(),
                    spent.output_tokens.cast_signed(),
                    spent.cached_tokens.cast_signed(),
                    spent.cost,
                );
                sql.execute(insert, row)?;
            }
            Ok(())
        })
    }

    /// What is stored for each session that began on the day of `since`, or later.
    pub fn kept_usage(&self, since: Timestamp) -> Result<Vec<(String, Spent)>> {
        let query = "SELECT json_quote(profile), * FROM deleted_usage
                     WHERE profile = ?1 AND day >= coalesce(date(?2, 'unixepoch'), '')";
        self.store.all(query, (self.profile, since), |row| {
            let tokens = |column| row.get(column).map(i64::unsigned_abs);
            let spent = Spent {
                profile: from_json(row, 0)?,
                day: row.get("day")?,
                model: row.get("model")?,
                source: row.get("source")?,
                input_tokens: tokens("input_tokens")?,
                output_tokens: tokens("output_tokens")?,
                cached_tokens: tokens("cached_tokens")?,
                cost: row.get("cost")?,
            };
            Ok((row.get("session")?, spent))
        })
    }
}
