//! A conversation as one JSON object, in the shape of Hermes' own export.
//!
//! `messages` is the whole history without doubles. A compressed conversation also has `generations`: the rows as
//! each compaction wrote them, from which an import gives the agent the same context.

use rusqlite::{OptionalExtension, types::ValueRef};
use serde_json::{Map, Value, json};

use super::{Read, Reader, Summary, content, schema::text};

const JSON_COLUMNS: [&str; 2] = ["tool_calls", "display_metadata"];
/// Hermes works these out anew for each database, and leaves them out of its own export.
const DERIVED_COLUMNS: [&str; 2] = ["display_identity", "display_order"];

impl Reader<'_> {
    pub fn export(&self, summary: &Summary) -> Read<Value> {
        let lineage = &summary.lineage;
        let (folds, facts) = (self.folds(lineage)?, self.stats(lineage)?);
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
        (session["cwd"], session["input_tokens"]) = (json!(facts.cwd), json!(facts.input_tokens));
        session["output_tokens"] = json!(facts.output_tokens);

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

    /// From 0.21 on, sessions with the same system prompt share one row of it.
    fn shared_prompt(&self, hash: &Value) -> Read<Option<String>> {
        let Some(hash) = hash
            .as_str()
            .filter(|_| self.open.tables.contains("system_prompts"))
        else {
            return Ok(None);
        };
        let query = "SELECT prompt FROM system_prompts WHERE hash = ?";
        Ok(self
            .open
            .sql
            .query_row(query, [hash], |row| text(row, 0))
            .optional()?)
    }

    fn object(&self, query: &str, key: impl rusqlite::ToSql) -> Read<Value> {
        let mut query = self.open.sql.prepare_cached(query)?;
        let names: Vec<String> = query.column_names().map(str::to_owned).collect();
        let object = query.query_row([key], |row| {
            let field =
                |(column, name): (usize, &String)| Ok((name.clone(), decoded(row, column, name)?));
            let exported = names
                .iter()
                .enumerate()
                .filter(|(_, name)| !DERIVED_COLUMNS.contains(&name.as_str()));
            exported.map(field).collect::<rusqlite::Result<Map<_, _>>>()
        })?;
        Ok(object.into())
    }
}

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
