//! The rows that travel in a profile's archive, as a line of JSON each.
//!
//! A row names its table and its columns, so an archive outlasts a change of the schema. Grants,
//! keys, bindings and unsent messages belong to one Stoa, and do not travel.

use std::{
    collections::HashMap,
    io::{self, BufRead, Write},
};

use rusqlite::Connection;
use serde::Deserialize;
use serde_json::{Map, Value};
use stoa_model::{Attachment, Decision, Footer, Notice, Options, Result};

use super::{
    Store,
    formats::{Format, decode},
    from_json,
    profiles::delete_rows,
    to_json,
};
use crate::uploads;

/// Each table that travels, with the end of the query for its rows.
const TABLES: [(&str, &str); 9] = [
    ("conversations", ""),
    ("footers", ""),
    ("write_origins", ""),
    ("deleted_usage", ""),
    ("notes", "ORDER BY id"),
    ("outcomes", "ORDER BY id"),
    ("reports", "ORDER BY id"),
    ("decisions", "ORDER BY id"),
    (
        "sends",
        "AND state = 'done'
         AND (profile, key) NOT IN (SELECT profile, key FROM outcomes WHERE outcome = 'withdrawn')
         ORDER BY rowid",
    ),
];
/// How many rows are stored in one transaction, during which no request can use `stoa.db`.
const ROWS_AT_A_TIME: usize = 1000;

#[derive(Deserialize)]
struct Line {
    table: String,
    row: Map<String, Value>,
}

impl Store {
    /// Writes the rows of a profile.
    pub fn export_rows(&self, profile: &str, mut output: impl Write) -> Result<()> {
        for (table, rest) in TABLES {
            let columns = self.travelling_columns(table)?;
            let pairs: Vec<_> = columns
                .iter()
                .map(|column| format!("'{column}', {column}"))
                .collect();
            let query = format!(
                "SELECT json_object('table', '{table}', 'row', json_object({}))
                 FROM {table} WHERE profile = ? {rest}",
                pairs.join(", ")
            );
            let mut written = Ok(());
            self.all(&query, [profile], |row| {
                if written.is_ok() {
                    written = writeln!(output, "{}", row.get_ref(0)?.as_str()?);
                }
                Ok(())
            })?;
            written.map_err(errors::archive_rows_not_written)?;
        }
        output.flush().map_err(errors::archive_rows_not_written)
    }

    /// Stores exported rows under a name, for the home with this identity. A table or a column
    /// that this Stoa lacks is passed over.
    pub fn import_rows(&self, name: &str, identity: &str, input: impl BufRead) -> Result<()> {
        let mut columns = HashMap::new();
        for (table, _) in TABLES {
            columns.insert(table, self.travelling_columns(table)?);
        }
        let mut lines = input.lines().map(parse).peekable();
        while lines.peek().is_some() {
            let batch = lines.by_ref().take(ROWS_AT_A_TIME);
            let batch: Vec<Line> = batch.collect::<Result<_>>()?;
            self.atomically(|sql| {
                for line in &batch {
                    if let Some(known) = columns.get(line.table.as_str()) {
                        insert(sql, name, line, known)?;
                    }
                }
                Ok(())
            })?;
        }
        self.check_rows(name)
            .map_err(errors::archive_rows_unreadable)?;
        self.add_profile(name)?;
        let update = "UPDATE profiles SET identity = ?2 WHERE profile = ?1";
        self.change(update, (name, identity))
    }

    /// Removes what a failed import has stored.
    pub fn discard_rows(&self, name: &str) -> Result<()> {
        self.atomically(|sql| delete_rows(sql, name))
    }

    /// A table's columns, without the two that are given anew.
    fn travelling_columns(&self, table: &str) -> Result<Vec<String>> {
        let query = "SELECT name FROM pragma_table_info(?) WHERE name NOT IN ('id', 'profile')";
        self.all(query, [table], |row| row.get(0))
    }

    fn add_profile(&self, name: &str) -> Result<()> {
        let rows = super::ProfileStore {
            store: self,
            profile: name,
        };
        rows.hue().map(drop)
    }

    /// Refuses rows that would keep a page from opening, or lead to a file that is no upload.
    fn check_rows(&self, name: &str) -> Result<()> {
        self.check_column::<Option<Options>>(name, "conversations", "options")?;
        self.check_column::<Option<Notice>>(name, "notes", "notice")?;
        self.check_column::<Footer>(name, "footers", "footer")?;
        self.check_column::<Decision>(name, "decisions", "decision")?;
        let tags = "SELECT tags FROM conversations WHERE profile = ?";
        self.all(tags, [name], |row| {
            from_json::<Vec<String>>(row, 0).map(drop)
        })?;
        let attached = "SELECT attachments FROM notes WHERE profile = ?1
                        UNION SELECT attachments FROM sends WHERE profile = ?1";
        let attached = self.all(attached, [name], |row| decode::<Vec<Attachment>>(row, 0))?;
        attached.iter().flatten().try_for_each(uploads::check)
    }

    fn check_column<Stored: Format>(&self, name: &str, table: &str, column: &str) -> Result<()> {
        let query = format!("SELECT {column} FROM {table} WHERE profile = ?");
        self.all(&query, [name], |row| decode::<Stored>(row, 0).map(drop))?;
        Ok(())
    }
}

fn parse(line: io::Result<String>) -> Result<Line> {
    let line = line.map_err(errors::archive_rows_unreadable)?;
    let line: Line = serde_json::from_str(&line).map_err(errors::archive_rows_unreadable)?;
    // It would be sent to the agent at the next start.
    if line.table == "sends" && line.row.get("state").is_none_or(|state| state != "done") {
        return Err(errors::archive_has_unsent_message());
    }
    Ok(line)
}

fn insert(sql: &Connection, name: &str, line: &Line, known: &[String]) -> rusqlite::Result<()> {
    let mut columns = String::from("profile");
    let mut values = String::from("?1");
    for column in known.iter().filter(|known| line.row.contains_key(*known)) {
        columns += &format!(", {column}");
        values += &format!(", ?2 ->> '{column}'");
    }
    let insert = format!("INSERT INTO {} ({columns}) VALUES ({values})", line.table);
    sql.prepare_cached(&insert)?
        .execute((name, to_json(&line.row)))?;
    Ok(())
}

mod errors {
    stoa_model::errors! {
        Unavailable archive_rows_not_written(cause) =
            "Cannot write the profile's pins, tags and notes to Stoa's data directory: {cause}.";
        Invalid archive_rows_unreadable(cause) =
            "The archive's pins, tags and notes cannot be read, so nothing was imported: {cause}";
        Invalid archive_has_unsent_message() =
            "The archive has a message that waits to be sent, which no export has. \
             Nothing was imported.";
    }
}
