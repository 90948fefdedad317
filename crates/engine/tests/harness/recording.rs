//! What one version of Hermes was seen to send and to store.

use std::{collections::BTreeMap, fs, path::PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub const SERIES: [&str; 3] = ["0.19", "0.21", "0.22"];

/// A table's row, without the columns that are null.
pub type Row = Map<String, Value>;

/// Paths, ids and the user's words are placeholders in it, such as `$HOME` and `$PROMPT`.
#[derive(Default, Deserialize)]
pub struct Recording {
    /// The statements that create the tables of `state.db`.
    pub schema: Vec<String>,
    /// The first reply to each method.
    pub replies: BTreeMap<String, Value>,
    pub scenes: BTreeMap<String, Vec<Step>>,
}

/// One thing that the worker does in a turn.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Sends an event of this kind, with this payload.
    Event(String, Value),
    /// Asks Stoa something, by this method and with these parameters.
    Request(String, Value),
    /// Stores a message.
    Store(Row),
    /// Waits until Stoa has called this method.
    Await(String),
}

impl Step {
    /// The name by which a test holds the worker at this step.
    pub fn name(&self) -> String {
        match self {
            Self::Event(name, _) | Self::Request(name, _) => name.clone(),
            Self::Store(row) if row.values().any(is_steer) => "store steer".to_owned(),
            Self::Store(row) => format!("store {}", row["role"].as_str().unwrap()),
            Self::Await(method) => format!("await {method}"),
        }
    }
}

fn is_steer(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.contains("$STEER"))
}

impl Recording {
    pub fn path(series: &str) -> PathBuf {
        let name = format!("tests/recordings/{series}.json");
        PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(name)
    }

    pub fn read(series: &str) -> Self {
        serde_json::from_slice(&fs::read(Self::path(series)).unwrap()).unwrap()
    }

    /// The file's text, with one statement, reply or step a line.
    pub fn to_text(&self) -> String {
        let reply = |(method, reply)| format!("{}: {reply}", json!(method));
        let scene = |(name, steps): (_, &Vec<Step>)| {
            let steps = steps.iter().map(|step| json!(step).to_string());
            format!("{}: [{}]", json!(name), indented(steps))
        };
        let schema = self.schema.iter().map(|sql| json!(sql).to_string());
        let parts = [
            format!("\"schema\": [{}]", indented(schema)),
            format!(
                "\"replies\": {{{}}}",
                indented(self.replies.iter().map(reply))
            ),
            format!(
                "\"scenes\": {{{}}}",
                indented(self.scenes.iter().map(scene))
            ),
        ];
        format!("{{{}}}\n", indented(parts.into_iter()))
    }
}

fn indented(items: impl Iterator<Item = String>) -> String {
    let lines = items.collect::<Vec<_>>().join(",\n");
    format!("\n  {}\n", lines.replace('\n', "\n  "))
}

/// Makes these replacements, in order, in every text of a value.
pub fn replace_all(value: &mut Value, replacements: &[(String, String)]) {
    match value {
        Value::String(text) => {
            for (from, to) in replacements {
                *text = text.replace(from, to);
            }
        }
        Value::Array(items) => {
            for item in items {
                replace_all(item, replacements);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                replace_all(field, replacements);
            }
        }
        _ => {}
    }
}
