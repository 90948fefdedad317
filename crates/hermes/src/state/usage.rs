//! Tokens and cost, as Hermes has counted them.

use serde_json::json;
use stoa_model::{Spend, Spent, Timestamp};

use super::{Lineage, Read, Reader, lineage::List, schema::text};

const COUNTS: &str = "input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, \
    estimated_cost_usd, actual_cost_usd, cost_status";
/// The cost in US dollars of a row of [`COUNTS`]. It is NULL where Hermes knew no price.
const COST: &str = "CASE WHEN actual_cost_usd > 0 THEN actual_cost_usd
    WHEN estimated_cost_usd > 0 THEN estimated_cost_usd
    WHEN cost_status IN ('actual', 'estimated', 'included') THEN 0.0 END";

/// The sessions in the JSON array `?1`, and all that came from them.
const IN_FAMILY: &str = "id IN (
    WITH RECURSIVE family (member) AS (
        SELECT value FROM json_each(?1)
        UNION SELECT id FROM session JOIN family ON parent_session_id = member)
    SELECT member FROM family)";
/// The column of [`Reader::spending_query`] that has a session's id.
const SESSION_COLUMN: usize = 7;

impl Reader<'_> {
    /// What was spent since a time, by day, model and source. Priced and unpriced use are never in
    /// one row.
    pub fn spent(&self, since: Timestamp) -> Read<Vec<Spent>> {
        let query = self.spending_query("started_at >= ?1", "day");
        let mut query = self.open.sql.prepare_cached(&query)?;
        let rows = query.query_map([since], |row| self.read_spent(row))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// What each of these sessions has spent, and each that came from them, such as a subagent's.
    pub fn spent_by_family(&self, sessions: &[String]) -> Read<Vec<(String, Spent)>> {
        let query = self.spending_query(IN_FAMILY, "session_id");
        let mut query = self.open.sql.prepare(&query)?;
        let rows = query.query_map([json!(sessions).to_string()], |row| {
            Ok((text(row, SESSION_COLUMN)?, self.read_spent(row)?))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// All that a conversation and its tasks have spent.
    pub fn spend(&self, lineage: &Lineage) -> Read<Spend> {
        let mut total = Spend::default();
        for session in self.with_tasks(lineage) {
            // Newer versions count each model of a session apart, those of its chores too.
            let mut counted = Vec::new();
            if self.open.tables.contains("session_model_usage") {
                counted = self.counted("session_model_usage WHERE session_id = ?", &session)?;
            }
            if counted.is_empty() {
                counted = self.counted("session WHERE id = ?", &session)?;
            }
            total = counted.into_iter().fold(total, |sum, spend| sum + spend);
        }
        Ok(total)
    }

    fn counted(&self, rows: &str, session: &str) -> Read<Vec<Spend>> {
        let query = format!(
            "SELECT coalesce(input_tokens, 0) + coalesce(output_tokens, 0)
                    + coalesce(cache_read_tokens, 0) + coalesce(cache_write_tokens, 0), {COST}
             FROM {rows}"
        );
        let mut query = self.open.sql.prepare_cached(&query)?;
        let counted = query.query_map([session], |row| {
            Ok(Spend {
                tokens: row.get::<_, f64>(0)? as u64,
                cost: row.get(1)?,
            })
        })?;
        Ok(counted.collect::<Result<_, _>>()?)
    }

    /// The sessions of a conversation, of its tasks, and of theirs.
    fn with_tasks(&self, lineage: &Lineage) -> Vec<String> {
        let catalog = self.db.catalog.lock();
        let mut sessions = Vec::new();
        let mut unseen = Vec::from_iter(catalog.index_of(lineage.tip()));
        while let Some(index) = unseen.pop() {
            sessions.extend(catalog.lineages[index].sessions());
            let tasks = catalog.lists.get(&List::Under(index)).into_iter().flatten();
            unseen.extend(tasks.filter_map(|key| catalog.index_of(&key.0.1)));
        }
        sessions
    }

    pub fn has_session(&self, id: &str) -> bool {
        self.db.catalog.lock().index_of(id).is_some()
    }

    /// Adds up the sessions that meet a condition, by `group`, model and source.
    fn spending_query(&self, condition: &str, group: &str) -> String {
        let by_session = format!("SELECT id AS session_id, model, {COUNTS} FROM session");
        // Newer versions count each model of a session apart.
        let counted = if self.open.tables.contains("session_model_usage") {
            format!(
                "SELECT session_id, model, {COUNTS} FROM session_model_usage
                 UNION ALL {by_session}
                 WHERE {condition} AND id NOT IN (SELECT session_id FROM session_model_usage)"
            )
        } else {
            by_session
        };
        format!(
            "SELECT day, model, source, total(input), total(output), total(cached), sum(cost),
                    session_id
             FROM (
                 SELECT date(started_at, 'unixepoch') AS day, used.model, source, session_id,
                        used.input_tokens AS input,
                        used.output_tokens AS output,
                        coalesce(used.cache_read_tokens, 0)
                            + coalesce(used.cache_write_tokens, 0) AS cached,
                        used.cost
                 FROM (SELECT *, {COST} AS cost FROM ({counted})) AS used
                 JOIN session ON id = session_id WHERE {condition})
             WHERE input > 0 OR output > 0 OR cached > 0 OR cost > 0
             GROUP BY {group}, model, source, cost IS NULL"
        )
    }

    fn read_spent(&self, row: &rusqlite::Row) -> rusqlite::Result<Spent> {
        let tokens = |column| row.get::<_, f64>(column).map(|count| count as u64);
        Ok(Spent {
            profile: self.home.name().clone(),
            day: text(row, 0)?,
            model: text(row, 1)?,
            source: text(row, 2)?,
            input_tokens: tokens(3)?,
            output_tokens: tokens(4)?,
            cached_tokens: tokens(5)?,
            cost: row.get(6)?,
        })
    }
}
