//! A conversation as one JSON object, in the shape of Hermes' own export.
//!
//! `messages` is the whole history without doubles. A compressed conversation also has
//! `generations`: the rows as each compaction wrote them, from which an import gives the agent the
//! same context. `stoa` is what Stoa keeps about it.

use std::collections::VecDeque;

use rusqlite::{OptionalExtension, types::ValueRef};
use serde_json::{Map, Value, json};

use super::{Lineage, Read, ReadError, Reader, Summary, content, schema::text};

const JSON_COLUMNS: [&str; 2] = ["tool_calls", "display_metadata"];
/// The columns that are not exported. Hermes works them out anew for each database, and leaves them
/// out of its own export too.
const DERIVED_COLUMNS: [&str; 2] = ["display_identity", "display_order"];

/// About how much of an export is read at a time.
const CHUNK_BYTES: usize = 256 << 10;

/// What is left to write of one conversation's line of JSON.
pub struct Exporting {
    pieces: VecDeque<Piece>,
    /// Whether the last thing written was a message.
    needs_comma: bool,
}

enum Piece {
    Text(String),
    /// The message in this row.
    Message(i64),
}

impl Exporting {
    pub fn is_done(&self) -> bool {
        self.pieces.is_empty()
    }

    fn push_text(&mut self, text: impl Into<String>) {
        self.pieces.push_back(Piece::Text(text.into()));
    }

    fn push_list(&mut self, rows: impl IntoIterator<Item = i64>) {
        self.push_text("[");
        self.pieces.extend(rows.into_iter().map(Piece::Message));
        self.push_text("]");
    }
}

impl Reader<'_> {
    /// Begins a conversation's export, and reads none of its messages yet.
    pub fn export(&self, summary: &Summary, own_data: Option<Value>) -> Read<Exporting> {
        let lineage = &summary.lineage;
        let mut session = self.exported_session(summary)?;
        if let Some(own_data) = own_data {
            session["stoa"] = own_data;
        }
        let mut opening = session.to_string();
        // The object is closed after its messages.
        opening.pop();
        let mut export = Exporting {
            pieces: VecDeque::new(),
            needs_comma: false,
        };
        export.push_text(opening + r#","messages":"#);
        let folds = self.folds(lineage)?;
        let generations = self.generations(lineage, lineage.last_row)?;
        let rows = generations.iter().flatten().copied();
        export.push_list(rows.filter(|row| !folds.copies.contains(row)));
        if generations.len() > 1 {
            for (index, generation) in generations.into_iter().enumerate() {
                export.push_text(if index == 0 {
                    r#","generations":["#
                } else {
                    ","
                });
                export.push_list(generation);
            }
            export.push_text("]");
        }
        export.push_text("}\n");
        Ok(export)
    }

    /// The next part of an export. A message that has been deleted meanwhile is left out.
    pub fn next_of(&self, export: &mut Exporting) -> Read<String> {
        let mut chunk = String::new();
        while chunk.len() < CHUNK_BYTES
            && let Some(piece) = export.pieces.pop_front()
        {
            match piece {
                Piece::Text(text) => {
                    chunk += &text;
                    export.needs_comma = false;
                }
                Piece::Message(row) => {
                    let Some(message) = self.exported_message(row)? else {
                        continue;
                    };
                    if export.needs_comma {
                        chunk.push(',');
                    }
                    chunk += &message.to_string();
                    export.needs_comma = true;
                }
            }
        }
        Ok(chunk)
    }

    /// The rows that an import of this conversation writes again, in that order.
    pub fn exported_rows(&self, lineage: &Lineage) -> Read<Vec<i64>> {
        Ok(self.generations(lineage, lineage.last_row)?.concat())
    }

    /// The id and the directory of each session whose directory has this text in it.
    pub fn directories_with(&self, part: &str) -> Read<Vec<(String, String)>> {
        let query = "SELECT id, cwd FROM session WHERE instr(cwd, ?)";
        let mut query = self.open.sql.prepare(query)?;
        let rows = query.query_map([part], |row| Ok((text(row, 0)?, text(row, 1)?)))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn exported_message(&self, row: i64) -> Read<Option<Value>> {
        match self.object("SELECT * FROM messages WHERE id = ?", row) {
            Err(ReadError::Sqlite(rusqlite::Error::QueryReturnedNoRows)) => Ok(None),
            message => message.map(Some),
        }
    }

    /// The conversation's sessions as one, without its messages.
    fn exported_session(&self, summary: &Summary) -> Read<Value> {
        let lineage = &summary.lineage;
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
