//! Reads the state directory of hermes-webui: `sessions/<id>.json` and `projects.json`. Nothing
//! there is changed.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use stoa_model::{ProfileName, Result};

use super::{
    Importable,
    decode::{self, DecodeError},
    errors, parents_first,
};
use crate::{Logged, text_of};

/// One of hermes-webui's sessions, with what that program knew about it.
#[derive(Debug)]
pub struct WebuiSession {
    pub file: PathBuf,
    pub profile: ProfileName,
    pub title: Option<String>,
    pub pinned: bool,
    pub archived: bool,
    pub project: Option<String>,
    pub session: Importable,
}

/// What was read from a state directory.
#[derive(Debug, Default)]
pub struct WebuiState {
    pub sessions: Vec<WebuiSession>,
    /// Each file that is not imported, and why.
    pub skipped: Vec<(PathBuf, String)>,
}

impl WebuiState {
    fn add(&mut self, file: PathBuf, session: Result<WebuiSession>) {
        match session {
            Ok(session) => self.sessions.push(session),
            Err(error) => self.skipped.push((file, error.message)),
        }
    }
}

/// Reads every session, each after its parent. A bad file is reported, and spoils no other.
pub fn read(state_dir: &Path) -> Result<WebuiState> {
    let files = session_files(&state_dir.join("sessions"))?;
    let mut state = WebuiState::default();
    let projects_file = state_dir.join("projects.json");
    let projects = project_names(&projects_file).unwrap_or_else(|error| {
        if projects_file.exists() {
            state.skipped.push((projects_file, error.message));
        }
        HashMap::new()
    });

    // At each compression it copies the whole transcript to a new session, and keeps the old file
    // as a snapshot.
    let mut snapshots = Vec::new();
    for file in files {
        match json_in(&file) {
            Ok(stored) if stored["pre_compression_snapshot"] == true => {
                snapshots.push((file, stored))
            }
            stored => {
                let found = stored.and_then(|stored| session(&file, &stored, &projects));
                state.add(file, found);
            }
        }
    }
    let sessions = state.sessions.iter().map(|found| &found.session.session);
    let continued: Vec<Value> = sessions
        .chain(snapshots.iter().map(|(_, stored)| stored))
        .map(|stored| stored["parent_session_id"].clone())
        .collect();
    for (file, stored) in snapshots {
        let found = if continued.contains(&stored["session_id"]) {
            Err(errors::webui_snapshot_superseded())
        } else {
            session(&file, &stored, &projects)
        };
        state.add(file, found);
    }
    parents_first(
        &mut state.sessions,
        |found| found.session.id(),
        |found| found.session.parent(),
    );
    Ok(state)
}

/// The session files in a folder, by name.
fn session_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)
        .map_err(|error| errors::webui_state_unreadable(folder.display(), error))?;
    let mut files: Vec<_> = entries
        .filter_map(|entry| entry.or_log("a session of hermes-webui's was not listed"))
        .map(|entry| entry.path())
        .collect();
    // Its own index starts with an underscore, and backups have another ending.
    files.retain(|file| {
        let name = file.file_name().and_then(|name| name.to_str());
        name.is_some_and(|name| name.ends_with(".json") && !name.starts_with('_'))
    });
    files.sort();
    Ok(files)
}

/// The name of each project, by its id.
fn project_names(file: &Path) -> Result<HashMap<String, String>> {
    let stored = json_in(file)?;
    let projects = stored.as_array().into_iter().flatten();
    Ok(projects
        .map(|project| (text_of(&project["project_id"]), text_of(&project["name"])))
        .collect())
}

fn json_in(file: &Path) -> Result<Value> {
    let source = fs::File::open(file).map_err(errors::webui_file_unreadable)?;
    let mut text = Vec::new();
    decode::to_utf8(source, &mut text).map_err(|error| match error {
        DecodeError::Utf8 => errors::webui_file_not_utf8(),
        DecodeError::Utf16 => errors::webui_file_not_utf16(),
        DecodeError::Io(cause) => errors::webui_file_unreadable(cause),
    })?;
    serde_json::from_slice(&text).map_err(errors::webui_file_not_json)
}

fn session(
    file: &Path,
    stored: &Value,
    projects: &HashMap<String, String>,
) -> Result<WebuiSession> {
    let profile: ProfileName = match stored["profile"].as_str() {
        None | Some("") => "default".parse()?,
        Some(name) => name.parse()?,
    };
    let title = match stored["title"].as_str().map(str::trim) {
        None | Some("" | "Untitled" | "New Chat") => None,
        Some(title) => Some(title.to_owned()),
    };
    let started_at = stored["created_at"]
        .as_f64()
        .or(stored["updated_at"].as_f64())
        .unwrap_or_default();
    let messages = messages(stored, started_at)?;
    let parent = stored["parent_session_id"].as_str();
    let session = json!({
        "id": stored["session_id"],
        "source": stored["source_tag"].as_str().unwrap_or("webui"),
        "title": title,
        "model": stored["model"],
        "cwd": stored["workspace"],
        "started_at": started_at,
        "parent_session_id": parent,
        "model_config": parent.map(|parent| json!({"_branched_from": parent})),
        "input_tokens": stored["input_tokens"],
        "output_tokens": stored["output_tokens"],
    });
    let session = Importable::from_parts(session, messages)?;
    let project = projects
        .get(&text_of(&stored["project_id"]))
        .filter(|name| !name.is_empty())
        .cloned();
    Ok(WebuiSession {
        file: file.to_owned(),
        profile,
        title,
        pinned: stored["pinned"] == true,
        archived: stored["archived"] == true,
        project,
        session,
    })
}

/// A session's messages. One that has no time gets that of the one before it.
fn messages(stored: &Value, started_at: f64) -> Result<Vec<Value>> {
    let Some(listed) = stored["messages"].as_array() else {
        return Err(errors::import_entry_no_message_list());
    };
    let mut messages = Vec::new();
    let mut at = started_at;
    for message in listed {
        // Errors are shown in its transcript, but were never part of the conversation.
        if message["_error"] == true || message["role"] == "system" {
            continue;
        }
        at = message["timestamp"]
            .as_f64()
            .or(message["_ts"].as_f64())
            .unwrap_or(at);
        let mut message = message.clone();
        if let Some(fields) = message.as_object_mut() {
            fields.insert("timestamp".to_owned(), at.into());
        }
        messages.push(message);
    }
    if messages.is_empty() {
        return Err(errors::webui_session_empty());
    }
    Ok(messages)
}
