//! People's passkeys.

use stoa_model::{PasskeyInfo, Result};

use super::{PersonId, Store, StoredPerson, people::read_person};

/// A passkey as webauthn-rs keeps it, and the site that it was made at.
pub struct StoredPasskey {
    pub credential_id: String,
    pub credential: String,
    pub origin: String,
}

impl Store {
    pub fn has_passkeys(&self) -> Result<bool> {
        Ok(self
            .one("SELECT 1 FROM passkeys", [], |_| Ok(()))?
            .is_some())
    }

    pub fn passkeys(&self, person: PersonId) -> Result<Vec<PasskeyInfo>> {
        let query = "SELECT id, name, origin, created_at, used_at FROM passkeys
                     WHERE person = ? ORDER BY id";
        self.all(query, [person.0], |row| {
            Ok(PasskeyInfo {
                id: row.get(0)?,
                name: row.get(1)?,
                origin: row.get(2)?,
                created_at: row.get(3)?,
                used_at: row.get(4)?,
            })
        })
    }

    pub fn passkey_credentials(&self, person: PersonId) -> Result<Vec<String>> {
        let query = "SELECT credential FROM passkeys WHERE person = ?";
        self.all(query, [person.0], |row| row.get(0))
    }

    /// A passkey, and whose it is.
    pub fn passkey(&self, credential_id: &str) -> Result<Option<(StoredPerson, StoredPasskey)>> {
        let query = "SELECT people.id, people.name, password, by_group, credential, origin
                     FROM people JOIN passkeys ON person = people.id WHERE credential_id = ?";
        self.one(query, [credential_id], |row| {
            let passkey = StoredPasskey {
                credential_id: credential_id.to_owned(),
                credential: row.get(4)?,
                origin: row.get(5)?,
            };
            Ok((read_person(row)?, passkey))
        })
    }

    /// Returns false if somebody has this credential already.
    pub fn add_passkey(&self, person: PersonId, key: &StoredPasskey, name: &str) -> Result<bool> {
        let insert = "INSERT OR IGNORE INTO passkeys
                      (person, credential_id, credential, origin, name, created_at)
                      VALUES (?, ?, ?, ?, ?, ?) RETURNING id";
        let values = (
            person.0,
            &key.credential_id,
            &key.credential,
            &key.origin,
            name,
            stoa_hermes::now(),
        );
        Ok(self.one(insert, values, |_| Ok(()))?.is_some())
    }

    /// Stores the counter of a passkey that has just been used. Returns false if it has gone.
    pub fn use_passkey(&self, key: &StoredPasskey) -> Result<bool> {
        let update =
            "UPDATE passkeys SET credential = ?, used_at = ? WHERE credential_id = ? RETURNING id";
        let values = (&key.credential, stoa_hermes::now(), &key.credential_id);
        Ok(self.one(update, values, |_| Ok(()))?.is_some())
    }

    /// Returns the name that it had.
    pub fn remove_passkey(&self, person: PersonId, id: i64) -> Result<Option<String>> {
        let delete = "DELETE FROM passkeys WHERE person = ? AND id = ? RETURNING name";
        self.one(delete, (person.0, id), |row| row.get(0))
    }
}
