//! What was spent when, and the caps on that.

use rusqlite::{OptionalExtension, Row};
use stoa_model::{Cap, Caps, ConversationId, Result, Spend, Timestamp};

use super::ProfileStore;

/// Longer than any time zone's day.
const KEPT_SECONDS: f64 = 2.0 * 86_400.0;

/// Reads tokens from this column, and a cost from the next.
pub(super) fn read_spend(row: &Row, column: usize) -> rusqlite::Result<Spend> {
    Ok(Spend {
        tokens: row.get::<_, i64>(column)?.unsigned_abs(),
        cost: row.get(column + 1)?,
    })
}

pub(super) fn read_cap(row: &Row, column: usize) -> rusqlite::Result<Cap> {
    Ok(Cap {
        tokens: row.get::<_, Option<i64>>(column)?.map(i64::unsigned_abs),
        cost: row.get(column + 1)?,
    })
}

impl ProfileStore<'_> {
    /// Moves a conversation's meter on to its total, and books and returns the difference. A
    /// conversation with no meter starts from `first`.
    pub fn advance_meter(
        &self,
        id: &ConversationId,
        total: Spend,
        first: Spend,
        at: Timestamp,
    ) -> Result<Spend> {
        let select = "SELECT tokens, cost FROM meters WHERE profile = ?1 AND conversation = ?2";
        let upsert =
            "INSERT INTO meters (profile, conversation, tokens, cost) VALUES (?1, ?2, ?3, ?4)
                      ON CONFLICT DO UPDATE SET tokens = ?3, cost = ?4";
        let book = "INSERT INTO spending (profile, at, tokens, cost) VALUES (?, ?, ?, ?)";
        let prune = "DELETE FROM spending WHERE profile = ? AND at < ?";
        let now = stoa_hermes::now();
        self.store.unflushed(|sql| {
            let key = (self.profile, id.as_str());
            let meter = sql
                .query_row(select, key, |row| read_spend(row, 0))
                .optional()?;
            if meter == Some(total) {
                return Ok(Spend::default());
            }
            sql.execute(
                upsert,
                (key.0, key.1, total.tokens.cast_signed(), total.cost),
            )?;
            let added = total.since(meter.unwrap_or(first));
            if !added.is_nothing() {
                sql.execute(
                    book,
                    (
                        self.profile,
                        at.min(now),
                        added.tokens.cast_signed(),
                        added.cost,
                    ),
                )?;
                sql.execute(prune, (self.profile, now - KEPT_SECONDS))?;
            }
            Ok(added)
        })
    }

    /// Notes that a conversation's turns through this row are accounted for. Returns false if
    /// they were already. It must have a meter.
    pub fn account_through(&self, id: &ConversationId, row: i64) -> Result<bool> {
        let update =
            "UPDATE meters SET row = ?3 WHERE profile = ?1 AND conversation = ?2 AND row < ?3";
        let values = (self.profile, id.as_str(), row);
        Ok(self.store.unflushed(|sql| sql.execute(update, values))? > 0)
    }

    pub fn spent_since(&self, time: Timestamp) -> Result<Spend> {
        let query = "SELECT coalesce(sum(tokens), 0), sum(cost) FROM spending
                     WHERE profile = ?1 AND at >= ?2";
        let spend = self
            .store
            .one(query, (self.profile, time), |row| read_spend(row, 0));
        Ok(spend?.unwrap_or_default())
    }

    pub fn caps(&self) -> Result<Caps> {
        let query = "SELECT day_tokens, day_cost, goal_tokens, goal_cost, zone FROM caps
                     WHERE profile = ?1";
        let caps = self.store.one(query, [self.profile], |row| {
            Ok(Caps {
                day: read_cap(row, 0)?,
                goal: read_cap(row, 2)?,
                zone: row.get(4)?,
            })
        });
        Ok(caps?.unwrap_or_default())
    }

    pub fn set_caps(&self, Caps { day, goal, zone }: &Caps) -> Result<()> {
        let values = (
            self.profile,
            day.tokens.map(u64::cast_signed),
            day.cost,
            goal.tokens.map(u64::cast_signed),
            goal.cost,
            zone,
        );
        self.store.change(
            "INSERT OR REPLACE INTO caps VALUES (?, ?, ?, ?, ?, ?)",
            values,
        )
    }
}
