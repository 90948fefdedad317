//! Reads the writes that Hermes has staged, from `pending/{skills,memory}/<id>.json`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use stoa_i18n::phrase;
use stoa_model::{MemoryFile, Subsystem, Timestamp, WriteId};

use crate::{Home, seconds, text_of};

/// A write that waits for approval.
#[derive(Clone, Debug, PartialEq)]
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

fn file_of(home: &Home, id: &WriteId) -> PathBuf {
    folder(home, id.subsystem).join(format!("{}.json", id.id))
}

/// Whether a write still waits.
pub fn is_waiting(home: &Home, id: &WriteId) -> bool {
    fs::symlink_metadata(file_of(home, id)).is_ok()
}

/// The ids of the staged writes. They are sorted, so that two calls can be compared.
pub fn ids(home: &Home) -> Vec<WriteId> {
    let mut ids = Vec::new();
    for subsystem in Subsystem::ALL {
        let entries = fs::read_dir(folder(home, subsystem))
            .into_iter()
            .flatten()
            .flatten();
        let mut names: Vec<_> = entries.filter_map(|entry| id_of(&entry)).collect();
        names.sort();
        ids.extend(names.into_iter().map(|id| WriteId { subsystem, id }));
    }
    ids
}

fn id_of(entry: &fs::DirEntry) -> Option<String> {
    let name = entry.file_name();
    let id = name.to_str()?.strip_suffix(".json")?;
    Some(id.to_owned())
}

/// Reads the staged writes, oldest first, which is the order in which they can be applied.
pub fn list(home: &Home) -> Vec<Staged> {
    let mut writes: Vec<_> = ids(home).into_iter().map(|id| read(home, id)).collect();
    writes.sort_by(|a, b| a.created_at.total_cmp(&b.created_at));
    writes
}

/// The operations of a write, which is a single one or a batch.
fn steps(payload: &Value) -> &[Value] {
    payload["operations"]
        .as_array()
        .map_or(std::slice::from_ref(payload), Vec::as_slice)
}

/// The skills that a write changes, each once.
fn skill_names(payload: &Value) -> Vec<&str> {
    let mut names = Vec::new();
    for step in steps(payload) {
        if let Some(name) = step["name"].as_str().or(payload["name"].as_str())
            && !names.contains(&name)
        {
            names.push(name);
        }
    }
    names
}

/// The skills or the memory file that a write changes.
fn target(subsystem: Subsystem, payload: &Value) -> String {
    match subsystem {
        Subsystem::Skills => skill_names(payload).join(", "),
        Subsystem::Memory if payload["target"] == "user" => MemoryFile::User.file_name().to_owned(),
        Subsystem::Memory => MemoryFile::Memory.file_name().to_owned(),
    }
}

/// Reads the file of a staged write, or says why it is not one.
fn read_record(path: &Path, id: &str) -> Result<Value, String> {
    let bytes = fs::read(path).map_err(|error| error.to_string())?;
    let record: Value = serde_json::from_slice(&bytes)
        .map_err(|error| phrase!("it is not JSON ({cause})", cause = error))?;
    if record["id"] != id || !record["payload"].is_object() {
        return Err(phrase!(
            "it lacks a payload, or its id is not its file's name"
        ));
    }
    Ok(record)
}

fn read(home: &Home, id: WriteId) -> Staged {
    let path = file_of(home, &id);
    let parsed = read_record(&path, &id.id);
    let unreadable = parsed.as_ref().err().map(|cause| {
        phrase!(
            "{path} cannot be read: {cause}.",
            cause,
            path = path.display()
        )
    });
    let record = parsed.unwrap_or_default();
    let payload = record["payload"].clone();
    let target = target(id.subsystem, &payload);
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
