//! Which home a profile's rows belong to.

use rusqlite::Connection;
use stoa_model::{ConversationId, Result};

use super::{ProfileStore, conversations::TABLES};

fn each_table(
    sql: &Connection,
    change: impl Fn(&Connection, &str) -> rusqlite::Result<usize>,
) -> rusqlite::Result<()> {
    TABLES
        .into_iter()
        .chain([
            "decisions",
            "api_keys",
            "grants",
            "owed_replies",
            "profiles",
        ])
        .try_for_each(|table| change(sql, table).map(drop))
}

impl ProfileStore<'_> {
    pub fn identity(&self) -> Result<Option<String>> {
        let query = "SELECT identity FROM profiles WHERE profile = ?1";
        Ok(self
            .store
            .one(query, [self.profile], |row| row.get(0))?
            .flatten())
    }

    pub fn set_identity(&self, identity: &str) -> Result<()> {
        self.hue()?;
        self.store.change(
            "UPDATE profiles SET identity = ?2 WHERE profile = ?1",
            (self.profile, identity),
        )
    }

    /// The other names under which the home with this identity has been seen.
    pub fn other_names(&self, identity: &str) -> Result<Vec<String>> {
        self.store.all(
            "SELECT profile FROM profiles WHERE profile != ?1 AND identity = ?2",
            (self.profile, identity),
            |row| row.get(0),
        )
    }

    pub fn known_conversations(&self) -> Result<Vec<ConversationId>> {
        let query = "SELECT conversation FROM conversations WHERE profile = ?1 UNION SELECT conversation FROM footers WHERE profile = ?1";
        self.store.all(query, [self.profile], |row| {
            row.get::<_, String>(0).map(Into::into)
        })
    }

    /// Puts all that is stored under one name in place of what is stored under another.
    pub fn move_rows(&self, from: &str, to: &str) -> Result<()> {
        self.store.atomically(|sql| {
            sql.execute(
                "UPDATE routes SET profile = ? WHERE profile = ?",
                [to, from],
            )?;
            each_table(sql, |sql, table| {
                sql.execute(&format!("DELETE FROM {table} WHERE profile = ?"), [to])
            })?;
            each_table(sql, |sql, table| {
                sql.execute(
                    &format!("UPDATE {table} SET profile = ? WHERE profile = ?"),
                    [to, from],
                )
            })
        })
    }

    /// Its routes stay, and lead nowhere, so that no other profile answers in its place.
    pub fn forget_profile(&self) -> Result<()> {
        self.store.change(
            "UPDATE routes SET profile = ?1 || '@deleted' WHERE profile = ?1",
            [self.profile],
        )?;
        self.store.atomically(|sql| {
            each_table(sql, |sql, table| {
                sql.execute(
                    &format!("DELETE FROM {table} WHERE profile = ?"),
                    [self.profile],
                )
            })
        })
    }

    /// The context length that the newest turn with this model reported.
    pub fn last_window(&self, model: &str) -> Result<Option<u64>> {
        let query =
            "SELECT footer ->> '$.usage.context_limit' FROM footers WHERE profile = ?1 AND footer ->> 'model' = ?2
                     ORDER BY row DESC LIMIT 1";
        let window = self
            .store
            .one(query, (self.profile, model), |row| row.get::<_, i64>(0))?;
        Ok(window.filter(|window| *window > 0).map(i64::unsigned_abs))
    }
}
