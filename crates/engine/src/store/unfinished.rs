//! The work that is in no outbox, and that a kill would otherwise end with no trace.

use stoa_model::{ConversationId, ProfileName, Result, WorkKind};

use super::{
    ProfileStore, Store,
    formats::{decode, encode},
    from_json,
};

#[derive(Clone, PartialEq)]
pub struct UnfinishedWork {
    pub kind: WorkKind,
    /// Empty for a goal, which Hermes has the text of.
    pub title: String,
}

impl Store {
    pub fn unfinished_work(&self) -> Result<Vec<(ProfileName, ConversationId, UnfinishedWork)>> {
        let query = "SELECT json_quote(profile), conversation, kind, title FROM unfinished_work
                     WHERE profile NOT LIKE '%@%'";
        self.all(query, [], |row| {
            let work = UnfinishedWork {
                kind: decode(row, 2)?,
                title: row.get(3)?,
            };
            Ok((from_json(row, 0)?, row.get::<_, String>(1)?.into(), work))
        })
    }
}

impl ProfileStore<'_> {
    pub fn set_unfinished_work(&self, id: &ConversationId, work: &[UnfinishedWork]) -> Result<()> {
        let delete = "DELETE FROM unfinished_work WHERE profile = ? AND conversation = ?";
        let insert = "INSERT INTO unfinished_work VALUES (?, ?, ?, ?)";
        self.store.unflushed(|sql| {
            sql.execute(delete, (self.profile, id.as_str()))?;
            for each in work {
                sql.execute(
                    insert,
                    (self.profile, id.as_str(), encode(&each.kind), &each.title),
                )?;
            }
            Ok(())
        })
    }
}
