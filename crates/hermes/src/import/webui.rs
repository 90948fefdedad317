//! Reads the state directory of hermes-webui: `sessions/<id>.json` and `projects.json`. Nothing there is changed.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use stoa_model::{Error, ProfileName, Result};

use super::{Importable, decode, parents_first};
use crate::text_of;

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

#[derive(Debug, Default)]
pub struct WebuiState {
    pub sessions: Vec<WebuiSession>,
    pub skipped: Vec<(PathBuf, String)>,
}

pub fn read(state_dir: &Path) -> Result<WebuiState> {
    let folder = state_dir.join("sessions");
    let entries = fs::read_dir(&folder).map_err(|error| {
        Error::not_found(format!(
            "Cannot read {}: {error}. Name hermes-webui's state directory with --from.",
            folder.display()
        ))
    })?;
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    // Its own index starts with an underscore, and backups have another ending.
    files.retain(|file| {
        file.file_name()
            .and_then(|name| name.to_str())
            .is_some_and(|name| name.ends_with(".json") && !name.starts_with('_'))
    });
    files.sort();

    let (mut state, projects_file) = (WebuiState::default(), state_dir.join("projects.json"));
    let projects = match json_in(&projects_file) {
        Ok(projects) => projects,
        Err(cause) => {
            state
                .skipped
                .extend(projects_file.exists().then_some((projects_file, cause)));
            Value::Null
        }
    };
    let projects = projects.as_array().into_iter().flatten();
    let projects: HashMap<_, _> = projects
        .map(|project| (text_of(&project["project_id"]), text_of(&project["name"])))
        .collect();
    let mut snapshots = Vec::new();
    for file in files {
        match json_in(&file) {
            Ok(stored) if stored["pre_compression_snapshot"] == true => {
                snapshots.push((file, stored))
            }
            stored => match stored.and_then(|stored| session(&file, stored, &projects)) {
                Ok(session) => state.sessions.push(session),
                Err(cause) => state.skipped.push((file, cause)),
            },
        }
    }
    // At each compression it copies the whole transcript to a new session, and keeps the old file as a snapshot.
    let parent_of = |stored: &Value| stored["parent_session_id"].clone();
    let mut continued: Vec<_> = state
        .sessions
        .iter()
        .map(|found| parent_of(&found.session.session))
        .collect();
    continued.extend(snapshots.iter().map(|(_, stored)| parent_of(stored)));
    for (file, stored) in snapshots {
        let superseded = continued.contains(&stored["session_id"]);
        match session(&file, stored, &projects) {
            _ if superseded => state.skipped.push((
                file,
                "it is a snapshot of a session that goes on in another file".into(),
            )),
            Ok(snapshot) => state.sessions.push(snapshot),
            Err(cause) => state.skipped.push((file, cause)),
        }
    }
    parents_first(&mut state.sessions, |found| &found.session);
    Ok(state)
}

fn json_in(file: &Path) -> Result<Value, String> {
    let text = decode(&fs::read(file).map_err(|error| error.to_string())?)
        .map_err(|cause| format!("it {cause}"))?;
    serde_json::from_str(&text).map_err(|error| format!("it is not JSON: {error}"))
}

fn session(
    file: &Path,
    stored: Value,
    projects: &HashMap<String, String>,
) -> Result<WebuiSession, String> {
    let profile = stored["profile"]
        .as_str()
        .filter(|name| !name.is_empty())
        .unwrap_or("default");
    let profile = profile.parse().map_err(|error: Error| error.message)?;
    let title = stored["title"]
        .as_str()
        .map(str::trim)
        .filter(|title| !["", "Untitled", "New Chat"].contains(title))
        .map(str::to_owned);
    let mut at = stored["created_at"]
        .as_f64()
        .or(stored["updated_at"].as_f64())
        .unwrap_or_default();
    let started_at = at;
    let messages = stored["messages"]
        .as_array()
        .ok_or("it has no list of messages")?;
    // Errors are shown in its transcript, but were never part of the conversation.
    let said = messages
        .iter()
        .filter(|message| message["_error"] != true && message["role"] != "system");
    let messages: Vec<_> = (said.cloned())
        .map(|mut message| {
            at = message["timestamp"]
                .as_f64()
                .or(message["_ts"].as_f64())
                .unwrap_or(at);
            if let Some(fields) = message.as_object_mut() {
                fields.insert("timestamp".to_owned(), at.into());
            }
            message
        })
        .collect();
    if messages.is_empty() {
        return Err("it has no messages".to_owned());
    }
    let parent = stored["parent_session_id"].as_str();
    let session = Importable::from_export(json!({
        "id": stored["session_id"], "source": stored["source_tag"].as_str().unwrap_or("webui"), "title": title,
        "model": stored["model"], "cwd": stored["workspace"], "started_at": started_at, "messages": messages,
        "parent_session_id": parent, "model_config": parent.map(|parent| json!({"_branched_from": parent})),
        "input_tokens": stored["input_tokens"], "output_tokens": stored["output_tokens"],
    }))?;
    let project = projects
        .get(&text_of(&stored["project_id"]))
        .filter(|name| !name.is_empty())
        .cloned();
    let (pinned, archived) = (stored["pinned"] == true, stored["archived"] == true);
    Ok(WebuiSession {
        file: file.to_owned(),
        profile,
        title,
        pinned,
        archived,
        project,
        session,
    })
}
