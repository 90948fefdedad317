//! Finished background work, where staged writes came from, and who decided them.

use stoa_model::{ConversationId, Decision, Report, Result, WriteId};

use super::{
    ProfileStore,
    formats::{decode, encode},
};

const SHOWN_DECISIONS: u32 = 100;

impl ProfileStore<'_> {
    pub fn add_report(&self, id: &ConversationId, goal: &str, result: &str) -> Result<()> {
        let insert = "INSERT INTO reports (profile, conversation, goal, result, at)
                      VALUES (?1, ?2, ?3, ?4, ?5)";
        self.store.change(
            insert,
            (self.profile, id.as_str(), goal, result, stoa_hermes::now()),
        )
    }

    pub fn reports(&self) -> Result<Vec<(ConversationId, Report)>> {
        let query = "SELECT conversation, id, goal, result, at FROM reports
                     WHERE profile = ?1 ORDER BY id DESC";
        self.store.all(query, [self.profile], |row| {
            let conversation: String = row.get(0)?;
            let report = Report {
                id: row.get(1)?,
                goal: row.get(2)?,
                result: row.get(3)?,
                at: row.get(4)?,
            };
            Ok((conversation.into(), report))
        })
    }

    pub fn remove_report(&self, report: i64) -> Result<()> {
        self.store.change(
            "DELETE FROM reports WHERE profile = ?1 AND id = ?2",
            (self.profile, report),
        )
    }

    pub fn set_write_origin(&self, write: &WriteId, id: &ConversationId) -> Result<()> {
        self.store.change(
            "INSERT OR REPLACE INTO write_origins (profile, write, conversation)
             VALUES (?1, ?2, ?3)",
            (self.profile, encode(write), id.as_str()),
        )
    }

    pub fn write_origin(&self, write: &WriteId) -> Result<Option<ConversationId>> {
        let query = "SELECT conversation FROM write_origins WHERE profile = ?1 AND write = ?2";
        self.store.one(query, (self.profile, encode(write)), |row| {
            row.get::<_, String>(0).map(Into::into)
        })
    }

    pub fn add_decision(&self, decision: &Decision) -> Result<()> {
        self.store.change(
            "INSERT INTO decisions (profile, decision) VALUES (?1, ?2)",
            (self.profile, encode(decision)),
        )
    }

    pub fn decisions(&self) -> Result<Vec<Decision>> {
        let query = "SELECT decision FROM decisions WHERE profile = ?1 ORDER BY id DESC LIMIT ?2";
        self.store
            .all(query, (self.profile, SHOWN_DECISIONS), |row| decode(row, 0))
    }
}
