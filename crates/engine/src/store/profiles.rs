//! Which home a profile's rows belong to.

use rusqlite::Connection;
use stoa_model::{ConversationId, Result};

use super::{ProfileStore, conversations::TABLES};

/// The tables whose rows belong to a profile, and to none of its conversations.
const PROFILE_TABLES: [&str; 12] = [
    "caps",
    "command_uses",
    "push_topics",
    "pushed_jobs",
    "spending",
    "decisions",
    "deleted_usage",
    "api_keys",
    "grants",
    "group_grants",
    "owed_replies",
    "profiles",
];

/// Every table whose rows go with their profile.
fn tables() -> impl Iterator<Item = &'static str> {
    TABLES.into_iter().chain(PROFILE_TABLES)
}

pub(super) fn delete_rows(sql: &Connection, profile: &str) -> rusqlite::Result<()> {
    for table in tables() {
        sql.execute(&format!("DELETE FROM {table} WHERE profile = ?"), [profile])?;
    }
    Ok(())
}

impl ProfileStore<'_> {
    /// The identity of the home that the rows under this name belong to.
    pub fn identity(&self) -> Result<Option<String>> {
        let query = "SELECT identity FROM profiles WHERE profile = ?1";
        let identity = self.store.one(query, [self.profile], |row| row.get(0))?;
        Ok(identity.flatten())
    }

    pub fn set_identity(&self, identity: &str) -> Result<()> {
        // This makes the profile's row, if it has none.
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
        let query = "SELECT conversation FROM conversations WHERE profile = ?1
                     UNION SELECT conversation FROM footers WHERE profile = ?1";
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
            delete_rows(sql, to)?;
            for table in tables() {
                let update = format!("UPDATE {table} SET profile = ? WHERE profile = ?");
                sql.execute(&update, [to, from])?;
            }
            Ok(())
        })
    }

    /// Deletes the profile's rows. Its routes stay, and lead nowhere, so that no other profile
    /// answers in its place.
    pub fn forget_profile(&self) -> Result<()> {
        self.store.change(
            "UPDATE routes SET profile = ?1 || '@deleted' WHERE profile = ?1",
            [self.profile],
        )?;
        self.store.atomically(|sql| delete_rows(sql, self.profile))
    }

    /// The context length that the newest turn with this model reported.
    pub fn last_window(&self, model: &str) -> Result<Option<u64>> {
        let query = "SELECT footer ->> '$.usage.context_limit' FROM footers
                     WHERE profile = ?1 AND footer ->> 'model' = ?2
                     ORDER BY row DESC LIMIT 1";
        let window = self
            .store
            .one(query, (self.profile, model), |row| row.get::<_, i64>(0))?;
        Ok(window.filter(|window| *window > 0).map(i64::unsigned_abs))
    }
}
