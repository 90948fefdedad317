//! Accounts at the OpenID provider, their groups, and what the groups are granted.

use stoa_model::{Access, GroupGrant, LinkedIdentity, Result, Timestamp};

use super::{
    PersonId, ProfileStore, Store, StoredPerson,
    people::{SELECT_PERSON, read_grant, read_person},
};
use crate::accounts::Identity;

impl Store {
    pub fn person_with_identity(&self, identity: &Identity) -> Result<Option<StoredPerson>> {
        let query = format!(
            "{SELECT_PERSON} JOIN identities ON person = people.id WHERE issuer = ? AND subject = ?"
        );
        self.one(&query, (&identity.issuer, &identity.subject), read_person)
    }

    pub fn identities(&self, person: PersonId) -> Result<Vec<LinkedIdentity>> {
        let query = "SELECT id, name FROM identities WHERE person = ? ORDER BY id";
        self.all(query, [person.0], |row| {
            Ok(LinkedIdentity {
                id: row.get(0)?,
                name: row.get(1)?,
            })
        })
    }

    /// Gives an identity to a person, and uses up any link of theirs. Returns false if it is
    /// someone else's.
    pub fn link_identity(&self, person: PersonId, identity: &Identity) -> Result<bool> {
        self.atomically(|sql| {
            let insert =
                "INSERT INTO identities (person, issuer, subject, name) VALUES (?1, ?2, ?3, ?4)
                          ON CONFLICT DO UPDATE SET name = ?4 WHERE person = ?1";
            let values = (
                person.0,
                &identity.issuer,
                &identity.subject,
                &identity.name,
            );
            if sql.execute(insert, values)? == 0 {
                return Ok(false);
            }
            let update = "UPDATE people SET link = NULL, link_expires_at = NULL WHERE id = ?";
            sql.execute(update, [person.0])?;
            Ok(true)
        })
    }

    /// Takes an identity away, with the groups that came with it. Returns the name that it had.
    pub fn unlink_identity(&self, person: PersonId, id: i64) -> Result<Option<String>> {
        let delete = "DELETE FROM identities WHERE person = ? AND id = ? RETURNING name";
        let name = self.one(delete, (person.0, id), |row| row.get(0))?;
        if name.is_some() {
            self.set_groups(person, &[], 0.0)?;
        }
        Ok(name)
    }

    /// Adds an account for someone in a mapped group. `None` when the name is taken.
    pub fn add_person_by_group(&self, name: &str) -> Result<Option<PersonId>> {
        let insert = "INSERT OR IGNORE INTO people (name, by_group) VALUES (?, 1) RETURNING id";
        self.one(insert, [name], |row| row.get(0).map(PersonId))
    }

    pub fn set_groups(&self, person: PersonId, groups: &[String], until: Timestamp) -> Result<()> {
        self.atomically(|sql| {
            sql.execute("DELETE FROM memberships WHERE person = ?", [person.0])?;
            for group in groups {
                let insert = "INSERT OR IGNORE INTO memberships VALUES (?, ?, ?)";
                sql.execute(insert, (person.0, group, until))?;
            }
            Ok(())
        })?;
        self.void_keys_without_grant()
    }

    pub fn group_grants(&self) -> Result<Vec<GroupGrant>> {
        let query = "SELECT profile, access, name FROM group_grants ORDER BY name, profile";
        let grants = self.all(query, [], |row| {
            let group = row.get(2)?;
            Ok(read_grant(row)?.map(|grant| GroupGrant { group, grant }))
        })?;
        Ok(grants.into_iter().flatten().collect())
    }
}

impl ProfileStore<'_> {
    pub fn set_group_access(&self, group: &str, access: Option<Access>) -> Result<()> {
        match access {
            Some(access) => self.store.change(
                "INSERT OR REPLACE INTO group_grants (profile, name, access) VALUES (?1, ?2, ?3)",
                (self.profile, group, access.as_str()),
            ),
            None => self.store.change(
                "DELETE FROM group_grants WHERE profile = ?1 AND name = ?2",
                (self.profile, group),
            ),
        }?;
        self.store.void_keys_without_grant()
    }
}
