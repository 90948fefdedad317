//! The browsers that are signed in.

use stoa_model::{Device, Result, Timestamp};

use super::{
    PersonId, Store, StoredPerson,
    people::{SELECT_PERSON, read_person},
};

/// How stale the time at which a device was last seen may be, so that few requests write.
const LAST_SEEN_SECONDS: f64 = 300.0;

impl Store {
    /// Adds a device, and removes those that have expired.
    pub fn add_device(
        &self,
        hash: &str,
        person: PersonId,
        lifetime_seconds: f64,
        browser: &str,
        address: &str,
    ) -> Result<()> {
        let now = stoa_hermes::now();
        self.change("DELETE FROM devices WHERE expires_at < ?", [now])?;
        self.change(
            "INSERT INTO devices (hash, person, expires_at, last_seen, browser, address)
             VALUES (?, ?, ?, ?, ?, ?)",
            (
                hash,
                person.0,
                now + lifetime_seconds,
                now,
                browser,
                address,
            ),
        )
    }

    pub fn person_on_device(&self, hash: &str) -> Result<Option<StoredPerson>> {
        let query = format!(
            "{SELECT_PERSON} JOIN devices ON person = people.id WHERE hash = ? AND expires_at > ?"
        );
        self.one(&query, (hash, stoa_hermes::now()), read_person)
    }

    /// Notes when and where a device was last seen, unless that was noted lately.
    pub fn see_device(&self, hash: &str, address: &str) -> Result<()> {
        let now = stoa_hermes::now();
        let query = "SELECT last_seen FROM devices WHERE hash = ?";
        let last_seen = self.one(query, [hash], |row| row.get::<_, Timestamp>(0))?;
        if last_seen.is_some_and(|at| now - at > LAST_SEEN_SECONDS) {
            let update = "UPDATE devices SET last_seen = ?, address = ? WHERE hash = ?";
            self.change(update, (now, address, hash))?;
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

    pub fn remove_devices_of(&self, person: PersonId, except: &str) -> Result<()> {
        self.change(
            "DELETE FROM devices WHERE person = ? AND hash != ?",
            (person.0, except),
        )
    }
}
