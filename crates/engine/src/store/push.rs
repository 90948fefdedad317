//! The key with which pushes are signed, the browsers that get them, and what each person wants.

use stoa_model::{PushKeys, PushPreferences, PushSubscription, PushTopic, QuietHours, Result};

use super::{
    PersonId, ProfileStore, Store,
    formats::{decode, encode},
};

/// Holds for a subscription whose browser is still signed in, at the time `?1`.
const SIGNED_IN: &str =
    "(device = '' OR device IN (SELECT hash FROM devices WHERE expires_at > ?1))";

#[derive(Clone)]
pub struct Subscriber {
    pub person: PersonId,
    /// The hash of its browser's sign-in, or empty if it has none.
    pub device: String,
    pub subscription: PushSubscription,
}

impl Store {
    /// The VAPID key, which is `fresh` if there is none yet.
    pub fn push_key(&self, fresh: &[u8]) -> Result<Vec<u8>> {
        self.atomically(|sql| {
            sql.execute(
                "INSERT OR IGNORE INTO push_key (id, secret) VALUES (1, ?)",
                [fresh],
            )?;
            sql.query_row("SELECT secret FROM push_key", [], |row| row.get(0))
        })
    }

    /// The hash of the owner's credentials under which the subscriptions were made.
    pub fn push_credentials(&self) -> Result<Option<String>> {
        Ok(self
            .one("SELECT credentials FROM push_key", [], |row| row.get(0))?
            .flatten())
    }

    /// Removes every subscription, and notes the credentials under which the next are made.
    pub fn reset_subscriptions(&self, credentials: Option<&str>) -> Result<()> {
        self.atomically(|sql| {
            sql.execute("DELETE FROM push_subscriptions", [])?;
            sql.execute("UPDATE push_key SET credentials = ?", [credentials])
                .map(drop)
        })
    }

    pub fn subscribers(&self) -> Result<Vec<Subscriber>> {
        let query = format!(
            "SELECT person, endpoint, p256dh, auth, device FROM push_subscriptions WHERE {SIGNED_IN}"
        );
        self.all(&query, [stoa_hermes::now()], |row| {
            let keys = PushKeys {
                p256dh: row.get(2)?,
                auth: row.get(3)?,
            };
            let endpoint = row.get(1)?;
            Ok(Subscriber {
                person: PersonId(row.get(0)?),
                device: row.get(4)?,
                subscription: PushSubscription { endpoint, keys },
            })
        })
    }

    /// A browser has one subscription, for whoever is signed in there now.
    pub fn add_subscription(
        &self,
        person: PersonId,
        device: &str,
        new: &PushSubscription,
    ) -> Result<()> {
        let prune = format!(
            "DELETE FROM push_subscriptions WHERE NOT {SIGNED_IN} OR device = ?2 AND device != ''"
        );
        let insert = "INSERT OR REPLACE INTO push_subscriptions VALUES (?, ?, ?, ?, ?)";
        let values = (
            &new.endpoint,
            person.0,
            device,
            &new.keys.p256dh,
            &new.keys.auth,
        );
        self.atomically(|sql| {
            sql.execute(&prune, (stoa_hermes::now(), device))?;
            sql.execute(insert, values).map(drop)
        })
    }

    pub fn remove_subscription(&self, person: PersonId, endpoint: &str) -> Result<()> {
        let delete = "DELETE FROM push_subscriptions WHERE person = ? AND endpoint = ?";
        self.change(delete, (person.0, endpoint))
    }

    /// A person's preferences, with no profiles.
    pub fn push_preferences(&self, person: PersonId) -> Result<PushPreferences> {
        let query = "SELECT shows_text, quiet_from, quiet_until, zone FROM push_preferences
                     WHERE person = ?";
        let stored = self.one(query, [person.0], |row| {
            let quiet_hours = match row.get(1)? {
                Some(from) => Some(QuietHours {
                    from,
                    until: row.get(2)?,
                    zone: row.get(3)?,
                }),
                None => None,
            };
            Ok((row.get(0)?, quiet_hours))
        })?;
        let (shows_text, quiet_hours) = stored.unwrap_or((true, None));
        Ok(PushPreferences {
            shows_text,
            quiet_hours,
            profiles: Vec::new(),
        })
    }

    pub fn set_push_preferences(&self, person: PersonId, wanted: &PushPreferences) -> Result<()> {
        let quiet = wanted.quiet_hours.as_ref();
        let values = (
            person.0,
            wanted.shows_text,
            quiet.map(|quiet| &quiet.from),
            quiet.map(|quiet| &quiet.until),
            quiet.map(|quiet| &quiet.zone),
        );
        self.atomically(|sql| {
            sql.execute(
                "INSERT OR REPLACE INTO push_preferences VALUES (?, ?, ?, ?, ?)",
                values,
            )?;
            for each in &wanted.profiles {
                let values = (each.profile.as_str(), person.0, encode(&each.topics));
                sql.execute(
                    "INSERT OR REPLACE INTO push_topics VALUES (?, ?, ?)",
                    values,
                )?;
            }
            Ok(())
        })
    }
}

impl ProfileStore<'_> {
    pub fn push_topics(&self, person: PersonId) -> Result<Vec<PushTopic>> {
        let query = "SELECT topics FROM push_topics WHERE profile = ?1 AND person = ?2";
        let chosen = self
            .store
            .one(query, (self.profile, person.0), |row| decode(row, 0))?;
        Ok(chosen.unwrap_or(PushTopic::USUAL.to_vec()))
    }
}
