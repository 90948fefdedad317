//! Tokens and cost, as Hermes has counted them.

use stoa_model::{Spent, Timestamp};

use super::{Read, Reader, schema::text};

const COUNTS: &str = "input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, \
    estimated_cost_usd, actual_cost_usd, cost_status";

impl Reader<'_> {
    /// What was spent since a time, by day, model and source. Priced and unpriced use are never in
    /// one row.
    pub fn spent(&self, since: Timestamp) -> Read<Vec<Spent>> {
        let by_session = format!("SELECT id AS session_id, model, {COUNTS} FROM session");
        // Newer versions count each model of a session apart.
        let counted = if self.open.tables.contains("session_model_usage") {
            format!(
                "SELECT session_id, model, {COUNTS} FROM session_model_usage UNION ALL
                 {by_session} WHERE started_at >= ?1 AND id NOT IN (SELECT session_id \
                 FROM session_model_usage)"
            )
        } else {
            by_session
        };
        let mut query = self.open.sql.prepare_cached(&format!(
            "SELECT day, model, source, total(input), total(output), total(cached), sum(cost) FROM (
                 SELECT date(started_at, 'unixepoch') AS day, used.model, source, \
                 used.input_tokens AS input,
                        used.output_tokens AS output, coalesce(used.cache_read_tokens, 0) + \
                        coalesce(used.cache_write_tokens, 0) AS cached,
                        CASE WHEN used.actual_cost_usd > 0 THEN used.actual_cost_usd
                             WHEN used.estimated_cost_usd > 0 THEN used.estimated_cost_usd
                             WHEN used.cost_status IN ('actual', 'estimated', 'included') THEN \
                             0.0 END AS cost
                 FROM ({counted}) AS used JOIN session ON id = session_id WHERE started_at >= ?1)
             WHERE input > 0 OR output > 0 OR cached > 0 OR cost > 0
             GROUP BY day, model, source, cost IS NULL"
        ))?;
        let rows = query.query_map([since], |row| {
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
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}
