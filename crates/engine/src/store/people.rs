//! Accounts, their links and their grants.

use std::cmp::Reverse;

use stoa_model::{Access, Grant, Member, Result, Timestamp};

use super::{ProfileStore, Store};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PersonId(pub(super) i64);

impl PersonId {
    pub const OWNER: Self = Self(1);
}

pub struct StoredPerson {
    pub id: PersonId,
    pub name: String,
    /// The hash of their password, once they have chosen one.
    pub password: Option<String>,
    /// Whether a mapped group made the account, and nobody invited them.
    pub by_group: bool,
}

pub(super) const SELECT_PERSON: &str =
    "SELECT people.id, people.name, people.password, people.by_group FROM people";

/// The tables of the ways in which a person is signed in, or can sign in, besides a password.
const WAYS_IN: [&str; 4] = ["devices", "passkeys", "identities", "memberships"];

/// Reads a row of [`SELECT_PERSON`].
pub(super) fn read_person(row: &rusqlite::Row) -> rusqlite::Result<StoredPerson> {
    Ok(StoredPerson {
        id: PersonId(row.get(0)?),
        name: row.get(1)?,
        password: row.get(2)?,
        by_group: row.get(3)?,
    })
}

/// Reads a profile and an access. It is `None` for a home that has gone.
pub(super) fn read_grant(row: &rusqlite::Row) -> rusqlite::Result<Option<Grant>> {
    let profile = row.get_ref(0)?.as_str()?.parse();
    let access = Access::grantable(row.get_ref(1)?.as_str()?);
    Ok(match (profile, access) {
        (Ok(profile), Some(access)) => Some(Grant { profile, access }),
        _ => None,
    })
}

fn delete_ways_in(sql: &rusqlite::Connection, person: PersonId) -> rusqlite::Result<()> {
    for table in WAYS_IN {
        sql.execute(&format!("DELETE FROM {table} WHERE person = ?"), [person.0])?;
    }
    Ok(())
}

impl Store {
    pub fn person_named(&self, name: &str) -> Result<Option<StoredPerson>> {
        self.one(
            &format!("{SELECT_PERSON} WHERE name = ?"),
            [name],
            read_person,
        )
    }

    pub fn person_invited(&self, link: &str) -> Result<Option<StoredPerson>> {
        self.one(
            &format!("{SELECT_PERSON} WHERE link = ? AND link_expires_at > ?"),
            (link, stoa_hermes::now()),
            read_person,
        )
    }

    /// Everyone but the owner, by name.
    pub fn members(&self) -> Result<Vec<Member>> {
        let query = "SELECT id, name, password NOT NULL OR id IN (SELECT person FROM identities),
                     link_expires_at FROM people WHERE id != 1 ORDER BY name";
        let rows = self.all(query, [], |row| {
            let member = Member {
                name: row.get(1)?,
                grants: Vec::new(),
                group_grants: Vec::new(),
                joined: row.get(2)?,
                invited_until: row.get(3)?,
            };
            Ok((PersonId(row.get(0)?), member))
        })?;
        let mut members = Vec::new();
        for (id, mut member) in rows {
            member.grants = self.grants_in("grants", id)?;
            member.group_grants = self.grants_in("grants_by_group", id)?;
            members.push(member);
        }
        Ok(members)
    }

    /// A person's highest grant for each profile, their own or through a group.
    pub fn grants(&self, person: PersonId) -> Result<Vec<Grant>> {
        self.grants_in("all_grants", person)
    }

    fn grants_in(&self, table: &str, person: PersonId) -> Result<Vec<Grant>> {
        let query = format!("SELECT profile, access FROM {table} WHERE person = ?");
        let rows = self.all(&query, [person.0], read_grant)?;
        let mut grants: Vec<_> = rows.into_iter().flatten().collect();
        grants.sort_by_key(|grant| (grant.profile.clone(), Reverse(grant.access)));
        grants.dedup_by_key(|grant| grant.profile.clone());
        Ok(grants)
    }

    pub fn language(&self, person: PersonId) -> Result<Option<String>> {
        let query = "SELECT language FROM people WHERE id = ?";
        Ok(self.one(query, [person.0], |row| row.get(0))?.flatten())
    }

    pub fn set_language(&self, person: PersonId, language: Option<&str>) -> Result<()> {
        let update = "UPDATE people SET language = ? WHERE id = ?";
        self.change(update, (language, person.0))
    }

    /// Adds an account. `None` when the name is taken.
    pub fn add_person(&self, name: &str) -> Result<Option<PersonId>> {
        self.one(
            "INSERT OR IGNORE INTO people (name) VALUES (?) RETURNING id",
            [name],
            |row| row.get(0).map(PersonId),
        )
    }

    /// Gives a person a one-time link. Until it is used they have no other way in, and no
    /// browser is signed in as them.
    pub fn set_link(&self, person: PersonId, link: &str, expires_at: Timestamp) -> Result<()> {
        self.atomically(|sql| {
            let update =
                "UPDATE people SET password = NULL, by_group = 0, link = ?, link_expires_at = ?
                          WHERE id = ?";
            sql.execute(update, (link, expires_at, person.0))?;
            delete_ways_in(sql, person)
        })
    }

    /// Sets a password by a one-time link. Returns whether the link was still unused.
    pub fn use_link(&self, link: &str, password: &str) -> Result<bool> {
        let update = "UPDATE people SET password = ?, link = NULL, link_expires_at = NULL
                      WHERE link = ? RETURNING id";
        Ok(self.one(update, (password, link), |_| Ok(()))?.is_some())
    }

    pub fn set_password(&self, person: PersonId, password: &str) -> Result<()> {
        let update =
            "UPDATE people SET password = ?, link = NULL, link_expires_at = NULL WHERE id = ?";
        self.change(update, (password, person.0))
    }

    /// Moves the keys of members who may not chat to a name that no profile can have. They are still
    /// known as theirs, so that a client is told of the grant that it lacks. A membership that has
    /// only run out keeps a key, since the next sign-in renews it.
    pub(super) fn void_keys_without_grant(&self) -> Result<()> {
        self.change(
            "UPDATE api_keys SET profile = profile || '@void'
             WHERE person != 1 AND profile NOT LIKE '%@void' AND (profile, person) NOT IN (
                 SELECT profile, person FROM grants WHERE access != 'read'
                 UNION SELECT profile, person FROM group_grants JOIN memberships USING (name)
                 WHERE access != 'read')",
            [],
        )
    }

    /// Removes a person's devices, passkeys and identities.
    pub fn remove_ways_in(&self, person: PersonId) -> Result<()> {
        self.atomically(|sql| delete_ways_in(sql, person))
    }

    pub fn remove_person(&self, person: PersonId) -> Result<()> {
        self.atomically(|sql| {
            let push = ["push_subscriptions", "push_preferences", "push_topics"];
            for table in ["grants", "api_keys"]
                .into_iter()
                .chain(WAYS_IN)
                .chain(push)
            {
                sql.execute(&format!("DELETE FROM {table} WHERE person = ?"), [person.0])?;
            }
            sql.execute("DELETE FROM people WHERE id = ?", [person.0])?;
            Ok(())
        })
    }
}

impl ProfileStore<'_> {
    pub fn has_members(&self) -> Result<bool> {
        let query = "SELECT 1 FROM grants WHERE profile = ?1
                     UNION ALL SELECT 1 FROM group_grants WHERE profile = ?1";
        Ok(self.store.one(query, [self.profile], |_| Ok(()))?.is_some())
    }

    pub fn access_of(&self, person: PersonId) -> Result<Option<Access>> {
        let query = "SELECT access FROM all_grants WHERE profile = ?1 AND person = ?2";
        let access = self.store.all(query, (self.profile, person.0), |row| {
            Ok(Access::grantable(row.get_ref(0)?.as_str()?))
        });
        Ok(access?.into_iter().flatten().max())
    }

    /// Sets or removes a grant. The keys of someone who may not chat are void for good.
    pub fn set_access(&self, person: PersonId, access: Option<Access>) -> Result<()> {
        // An earlier version left the keys of a grant that it took away.
        self.store.void_keys_without_grant()?;
        match access {
            Some(access) => self.store.change(
                "INSERT OR REPLACE INTO grants (profile, person, access) VALUES (?1, ?2, ?3)",
                (self.profile, person.0, access.as_str()),
            ),
            None => self.store.change(
                "DELETE FROM grants WHERE profile = ?1 AND person = ?2",
                (self.profile, person.0),
            ),
        }?;
        self.store.void_keys_without_grant()
    }
}
