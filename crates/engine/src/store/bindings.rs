//! Bindings, and the keys of the API.

use stoa_model::{ApiKey, ConversationId, Result};

use super::{
    PersonId, ProfileStore, Store, StoredPerson,
    people::{SELECT_PERSON, read_person},
};

impl Store {
    pub fn maker_of_key(&self, hash: &str) -> Result<Option<StoredPerson>> {
        let query = format!("{SELECT_PERSON} JOIN api_keys ON person = people.id WHERE hash = ?");
        self.one(&query, [hash], read_person)
    }
}

impl ProfileStore<'_> {
    /// The bindings whose name has this prefix, oldest first.
    pub fn bindings(&self, prefix: &str) -> Result<Vec<(String, ConversationId)>> {
        let query = "SELECT name, conversation FROM bindings
                     WHERE profile = ?1 AND name BETWEEN ?2 AND ?2 || char(0x10ffff)
                     ORDER BY rowid";
        self.store.all(query, (self.profile, prefix), |row| {
            Ok((row.get(0)?, row.get::<_, String>(1)?.into()))
        })
    }

    pub fn bound(&self, name: &str) -> Result<Option<ConversationId>> {
        let query = "SELECT conversation FROM bindings WHERE profile = ?1 AND name = ?2";
        self.store.one(query, (self.profile, name), |row| {
            row.get::<_, String>(0).map(Into::into)
        })
    }

    pub fn bind(&self, name: &str, id: &ConversationId) -> Result<()> {
        self.store.change(
            "INSERT OR REPLACE INTO bindings (profile, name, conversation) VALUES (?1, ?2, ?3)",
            (self.profile, name, id.as_str()),
        )
    }

    pub fn unbind(&self, name: &str) -> Result<()> {
        self.store.change(
            "DELETE FROM bindings WHERE profile = ?1 AND name = ?2",
            (self.profile, name),
        )
    }

    pub fn api_keys(&self) -> Result<Vec<ApiKey>> {
        let query = "SELECT id, name, created_at FROM api_keys WHERE profile = ?1 ORDER BY id";
        self.store.all(query, [self.profile], |row| {
            Ok(ApiKey {
                id: row.get(0)?,
                name: row.get(1)?,
                created_at: row.get(2)?,
            })
        })
    }

    pub fn has_api_key(&self, hash: &str) -> Result<bool> {
        let query = "SELECT 1 FROM api_keys WHERE profile = ?1 AND hash = ?2";
        let found = self.store.one(query, (self.profile, hash), |_| Ok(()))?;
        Ok(found.is_some())
    }

    pub fn add_api_key(&self, name: &str, hash: &str, maker: PersonId) -> Result<()> {
        self.store.change(
            "INSERT INTO api_keys (profile, name, hash, created_at, person)
             VALUES (?1, ?2, ?3, ?4, ?5)",
            (self.profile, name, hash, stoa_hermes::now(), maker.0),
        )
    }

    pub fn remove_api_key(&self, id: i64) -> Result<()> {
        self.store.change(
            "DELETE FROM api_keys WHERE profile = ?1 AND id = ?2",
            (self.profile, id),
        )
    }
}
