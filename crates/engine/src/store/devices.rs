//! The browsers that are signed in.

use stoa_model::{Device, Result, Timestamp};

use super::{
    PersonId, Store, StoredPerson,
    people::{SELECT_PERSON, read_person},
};
use crate::accounts::Visitor;

/// How stale the time at which a device was last seen may be, so that few requests write.
const LAST_SEEN_SECONDS: f64 = 300.0;

/// When a person proved who they are on a device, and until when that holds.
#[derive(Clone, Copy)]
pub struct Term {
    pub signed_in_at: Timestamp,
    pub expires_at: Timestamp,
}

impl Term {
    pub fn from_now(seconds: i64) -> Self {
        let now = stoa_hermes::now();
        Self {
            signed_in_at: now,
            expires_at: now + seconds as f64,
        }
    }
}

impl Store {
    /// Adds a device, and removes those that have expired.
    pub fn add_device(
        &self,
        hash: &str,
        person: PersonId,
        term: Term,
        visitor: &Visitor,
    ) -> Result<()> {
        let now = stoa_hermes::now();
        self.change("DELETE FROM devices WHERE expires_at < ?", [now])?;
        self.change(
            "INSERT INTO devices
             (hash, person, signed_in_at, expires_at, last_seen, browser, address, accept_language)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                hash,
                person.0,
                term.signed_in_at,
                term.expires_at,
                now,
                &visitor.browser,
                visitor.address.to_string(),
                &visitor.accept_language,
            ),
        )
    }

    /// The term of a device that is still signed in.
    pub fn term_of(&self, hash: &str) -> Result<Option<Term>> {
        let query =
            "SELECT signed_in_at, expires_at FROM devices WHERE hash = ? AND expires_at > ?";
        self.one(query, (hash, stoa_hermes::now()), |row| {
            Ok(Term {
                signed_in_at: row.get(0)?,
                expires_at: row.get(1)?,
            })
        })
    }

    pub fn accept_language(&self, hash: &str) -> Result<String> {
        let query = "SELECT accept_language FROM devices WHERE hash = ?";
        Ok(self
            .one(query, [hash], |row| row.get(0))?
            .unwrap_or_default())
    }

    pub fn person_on_device(&self, hash: &str) -> Result<Option<StoredPerson>> {
        let query = format!(
            "{SELECT_PERSON} JOIN devices ON person = people.id WHERE hash = ? AND expires_at > ?"
        );
        self.one(&query, (hash, stoa_hermes::now()), read_person)
    }

    /// Notes when and where a device was last seen, unless that was noted lately.
    pub fn see_device(&self, hash: &str, visitor: &Visitor) -> Result<()> {
        let now = stoa_hermes::now();
        let query = "SELECT last_seen FROM devices WHERE hash = ?";
        let last_seen = self.one(query, [hash], |row| row.get::<_, Timestamp>(0))?;
        if last_seen.is_some_and(|at| now - at > LAST_SEEN_SECONDS) {
            let update =
                "UPDATE devices SET last_seen = ?, address = ?, accept_language = ? WHERE hash = ?";
            let address = visitor.address.to_string();
            self.change(update, (now, address, &visitor.accept_language, hash))?;
        }
        Ok(())
    }

    /// The devices that this person may see: their own, and for the owner all.
    pub fn devices(&self, viewer: PersonId, current: &str) -> Result<Vec<Device>> {
        let query = "SELECT devices.id, name, browser, address, last_seen, hash = ?2 FROM devices
                     JOIN people ON people.id = person
                     WHERE ?1 IN (1, person) AND expires_at > ?3
                     ORDER BY last_seen DESC";
        self.all(query, (viewer.0, current, stoa_hermes::now()), |row| {
            Ok(Device {
                id: row.get(0)?,
                person: row.get(1)?,
                browser: row.get(2)?,
                address: row.get(3)?,
                last_seen: row.get(4)?,
                current: row.get(5)?,
            })
        })
    }

    pub fn remove_device(&self, id: i64) -> Result<()> {
        self.change("DELETE FROM devices WHERE id = ?", [id])
    }

    pub fn remove_device_with_hash(&self, hash: &str) -> Result<()> {
        self.change("DELETE FROM devices WHERE hash = ?", [hash])
    }

    /// A browser has signed in anew. Its pushes now end with the new sign-in, or at once if they were
    /// someone else's.
    pub fn pass_pushes_on(&self, earlier: &str, person: PersonId, new: &str) -> Result<()> {
        let update = "UPDATE push_subscriptions SET device = ?3 WHERE device = ?1 AND person = ?2
                      AND device IN (SELECT hash FROM devices WHERE expires_at > unixepoch())";
        self.change(update, (earlier, person.0, new))?;
        self.change("DELETE FROM push_subscriptions WHERE device = ?", [earlier])
    }

    pub fn remove_devices_of(&self, person: PersonId, except: &str) -> Result<()> {
        self.change(
            "DELETE FROM devices WHERE person = ? AND hash != ?",
            (person.0, except),
        )
    }
}
