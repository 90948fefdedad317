//! The two ends of each hand-off.

use stoa_model::{ConversationId, ProfileName, Result};

use super::ProfileStore;

impl ProfileStore<'_> {
    pub fn add_hand_off_end(&self, link: &str, id: &ConversationId) -> Result<()> {
        let insert = "INSERT INTO hand_offs (profile, conversation, link) VALUES (?1, ?2, ?3)";
        self.store.change(insert, (self.profile, id.as_str(), link))
    }

    /// `None` unless this conversation is one end of the link, and the other is still there.
    pub fn other_end(
        &self,
        link: &str,
        id: &ConversationId,
    ) -> Result<Option<(ProfileName, ConversationId)>> {
        let query = "SELECT other.profile, other.conversation
                     FROM hand_offs AS own JOIN hand_offs AS other USING (link)
                     WHERE own.profile = ?1 AND own.conversation = ?2 AND link = ?3
                     AND other.profile != ?1";
        let end = self
            .store
            .one(query, (self.profile, id.as_str(), link), |row| {
                let profile = row.get::<_, String>(0)?.parse().ok();
                Ok(profile.zip(Some(row.get::<_, String>(1)?.into())))
            });
        Ok(end?.flatten())
    }
}
