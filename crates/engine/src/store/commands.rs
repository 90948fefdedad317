//! How often each slash command has been run.

use std::collections::HashMap;

use stoa_model::Result;

use super::ProfileStore;

impl ProfileStore<'_> {
    pub fn command_uses(&self) -> Result<HashMap<String, u32>> {
        let query = "SELECT command, count FROM command_uses WHERE profile = ?1";
        let uses = self
            .store
            .all(query, [self.profile], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(uses.into_iter().collect())
    }

    pub fn count_command(&self, name: &str) -> Result<()> {
        let insert = "INSERT INTO command_uses (profile, command, count) VALUES (?1, ?2, 1)
                      ON CONFLICT DO UPDATE SET count = count + 1";
        self.store
            .unflushed(|sql| sql.execute(insert, (self.profile, name)))
            .map(drop)
    }
}
