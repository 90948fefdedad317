//! A conversation as one JSON object, in the shape of Hermes' own export.
//!
//! `messages` is the whole history without doubles. A compressed conversation also has
//! `generations`: the rows as each compaction wrote them, from which an import gives the agent the
//! same context.

use rusqlite::{OptionalExtension, types::ValueRef};
use serde_json::{Map, Value, json};

use super::{Read, Reader, Summary, content, schema::text};

const JSON_COLUMNS: [&str; 2] = ["tool_calls", "display_metadata"];
/// The columns that are not exported. Hermes works them out anew for each database, and leaves them
/// out of its own export too.
const DERIVED_COLUMNS: [&str; 2] = ["display_identity", "display_order"];

impl Reader<'_> {
    pub fn export(&self, summary: &Summary) -> Read<Value> {
        let lineage = &summary.lineage;
        let folds = self.folds(lineage)?;
        let stats = self.stats(lineage)?;
        let mut session =
            self.object("SELECT * FROM sessions WHERE id = ?", &*lineage.sessions[0])?;
        let tip = self.object("SELECT * FROM sessions WHERE id = ?", lineage.tip())?;
        for column in ["model", "ended_at", "end_reason", "archived"] {
            session[column] = tip[column].clone();
        }
        if let Some(prompt) = self.shared_prompt(&session["system_prompt_hash"])? {
            session["system_prompt"] = prompt.into();
        }
        session["title"] = json!(summary.stored_title());
        session["parent_session_id"] = json!(summary.origin.as_ref().map(|origin| &origin.id));
        session["cwd"] = json!(stats.cwd);
        session["input_tokens"] = json!(stats.input_tokens);
        session["output_tokens"] = json!(stats.output_tokens);

        let read = |id: i64| self.object("SELECT * FROM messages WHERE id = ?", id);
        let ids = self.generations(lineage, lineage.last_row)?;
        let originals = ids
            .iter()
            .flatten()
            .copied()
            .filter(|id| !folds.copies.contains(id));
        session["messages"] = originals.map(read).collect::<Read<_>>()?;
        if ids.len() > 1 {
            session["generations"] = ids
                .into_iter()
                .map(|ids| ids.into_iter().map(read).collect::<Read<Value>>())
                .collect::<Read<_>>()?;
        }
        Ok(session)
    }

    /// The system prompt with this hash. From 0.21 on, sessions with the same system prompt share
    /// one row of it.
    fn shared_prompt(&self, hash: &Value) -> Read<Option<String>> {
        if !self.open.tables.contains("system_prompts") {
            return Ok(None);
        }
        let Some(hash) = hash.as_str() else {
            return Ok(None);
        };
        let query = "SELECT prompt FROM system_prompts WHERE hash = ?";
        let prompt = self.open.sql.query_row(query, [hash], |row| text(row, 0));
        Ok(prompt.optional()?)
    }

    /// The row that a query finds by `key`, as a JSON object.
    fn object(&self, query: &str, key: impl rusqlite::ToSql) -> Read<Value> {
        let mut query = self.open.sql.prepare_cached(query)?;
        let names: Vec<String> = query.column_names().map(str::to_owned).collect();
        let object = query.query_row([key], |row| {
            let mut object = Map::new();
            for (column, name) in names.iter().enumerate() {
                if !DERIVED_COLUMNS.contains(&name.as_str()) {
                    object.insert(name.clone(), decoded(row, column, name)?);
                }
            }
            Ok(object)
        })?;
        Ok(object.into())
    }
}

/// A column's value as JSON. Text that holds JSON is parsed.
fn decoded(row: &rusqlite::Row, column: usize, name: &str) -> rusqlite::Result<Value> {
    Ok(match row.get_ref(column)? {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(_) | ValueRef::Blob(_) => {
            let stored = text(row, column)?;
            let json = if JSON_COLUMNS.contains(&name) {
                Some(stored.as_str())
            } else {
                stored.strip_prefix(content::JSON_PREFIX)
            };
            json.and_then(|json| serde_json::from_str(json).ok())
                .unwrap_or_else(|| stored.into())
        }
    })
}
