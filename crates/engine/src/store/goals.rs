//! What Stoa keeps of a goal. The goal itself is Hermes'.

use stoa_model::{Cap, ConversationId, Result, Spend, Timestamp};

use super::{
    ProfileStore,
    spending::{read_cap, read_spend},
};

/// Where a conversation stood when its goal began.
#[derive(Clone, Copy)]
pub struct GoalStart {
    /// Hermes' time for the goal, which tells it from the conversation's others.
    pub created_at: Timestamp,
    pub floor: i64,
    pub spend: Spend,
    pub cap: Cap,
}

impl ProfileStore<'_> {
    pub fn goal_start(
        &self,
        id: &ConversationId,
        created_at: Timestamp,
    ) -> Result<Option<GoalStart>> {
        let query = "SELECT floor, tokens, cost, cap_tokens, cap_cost FROM goals
                     WHERE profile = ?1 AND conversation = ?2 AND created_at = ?3";
        self.store
            .one(query, (self.profile, id.as_str(), created_at), |row| {
                Ok(GoalStart {
                    created_at,
                    floor: row.get(0)?,
                    spend: read_spend(row, 1)?,
                    cap: read_cap(row, 3)?,
                })
            })
    }

    pub fn set_goal_start(&self, id: &ConversationId, start: &GoalStart) -> Result<()> {
        let values = (
            self.profile,
            id.as_str(),
            start.created_at,
            start.floor,
            start.spend.tokens.cast_signed(),
            start.spend.cost,
            start.cap.tokens.map(u64::cast_signed),
            start.cap.cost,
        );
        self.store.change(
            "INSERT OR REPLACE INTO goals VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            values,
        )
    }
}
