//! Reads the writes that Hermes has staged, from `pending/{skills,memory}/<id>.json`.

use std::{fs, path::PathBuf};

use serde_json::Value;
use stoa_model::{Subsystem, Timestamp, WriteId};

use crate::{Home, seconds, text_of};

#[derive(Clone, Debug)]
pub struct Staged {
    pub id: WriteId,
    pub action: String,
    pub target: String,
    pub summary: String,
    pub origin: String,
    pub created_at: Timestamp,
    /// Why the file is not a staged write.
    pub unreadable: Option<String>,
    pub(crate) payload: Value,
}

fn folder(home: &Home, subsystem: Subsystem) -> PathBuf {
    home.path().join("pending").join(subsystem.as_str())
}

/// Sorted, so that two calls can be compared.
pub fn ids(home: &Home) -> Vec<WriteId> {
    let in_subsystem = |subsystem| {
        let entries = fs::read_dir(folder(home, subsystem))
            .into_iter()
            .flatten()
            .flatten();
        let mut ids: Vec<_> = entries
            .filter_map(|entry| {
                Some(
                    entry
                        .file_name()
                        .to_str()?
                        .strip_suffix(".json")?
                        .to_owned(),
                )
            })
            .collect();
        ids.sort();
        ids.into_iter().map(move |id| WriteId { subsystem, id })
    };
    Subsystem::ALL.into_iter().flat_map(in_subsystem).collect()
}

/// Oldest first, which is the order in which they can be applied.
pub fn list(home: &Home) -> Vec<Staged> {
    let mut writes: Vec<_> = ids(home).into_iter().map(|id| read(home, id)).collect();
    writes.sort_by(|a, b| a.created_at.total_cmp(&b.created_at));
    writes
}

/// A write is one operation, or a batch of them.
fn steps(payload: &Value) -> &[Value] {
    payload["operations"]
        .as_array()
        .map_or(std::slice::from_ref(payload), Vec::as_slice)
}

/// The skills that a write changes, each once.
fn skill_names(payload: &Value) -> Vec<&str> {
    let mut names = Vec::new();
    for name in steps(payload)
        .iter()
        .filter_map(|step| step["name"].as_str().or(payload["name"].as_str()))
    {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

fn read(home: &Home, id: WriteId) -> Staged {
    let path = folder(home, id.subsystem).join(format!("{}.json", id.id));
    let parsed = fs::read(&path)
        .map_err(|error| error.to_string())
        .and_then(|bytes| {
            let record: Value = serde_json::from_slice(&bytes)
                .map_err(|error| format!("it is not JSON ({error})"))?;
            let whole = record["id"] == id.id.as_str() && record["payload"].is_object();
            whole
                .then_some(record)
                .ok_or_else(|| "it lacks a payload, or its id is not its file's name".to_owned())
        });
    let unreadable = parsed
        .as_ref()
        .err()
        .map(|cause| format!("{} cannot be read: {cause}.", path.display()));
    let record = parsed.unwrap_or_default();
    let payload = record["payload"].clone();
    let target = match id.subsystem {
        Subsystem::Skills => skill_names(&payload).join(", "),
        Subsystem::Memory => if payload["target"] == "user" {
            "USER.md"
        } else {
            "MEMORY.md"
        }
        .to_owned(),
    };
    let written = || {
        fs::metadata(&path)
            .and_then(|file| file.modified())
            .map(seconds)
            .unwrap_or_default()
    };
    Staged {
        id,
        action: match steps(&payload) {
            [only] => text_of(&only["action"]),
            _ => text_of(&payload["action"]),
        },
        target,
        summary: text_of(&record["summary"]),
        origin: text_of(&record["origin"]),
        created_at: record["created_at"].as_f64().unwrap_or_else(written),
        unreadable,
        payload,
    }
}
