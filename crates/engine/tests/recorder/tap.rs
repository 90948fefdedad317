//! Stands between the engine and a real worker, and notes what Stoa reads of its frames and rows.

use std::{
    collections::HashMap,
    mem,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags, types::ValueRef};
use serde_json::{Value, json};
use stoa_hermes::{
    Config, Home, Runtime,
    worker::{Connecting, Connector, Frame, Received, Transport},
};
use tokio::sync::mpsc;

use crate::harness::recording::{Recording, Row, Step, replace_all};

/// The events that are kept, and the fields that are kept of each.
const EVENTS: &[(&str, &str)] = &[
    ("message.start", ""),
    ("message.delta", "text"),
    ("message.interim", "text already_streamed"),
    (
        "message.complete",
        "text status partial error usage error_surface",
    ),
    ("reasoning.delta", "text"),
    ("tool.start", "tool_id name context args_text args"),
    ("tool.complete", "tool_id name args result"),
    ("status.update", "kind"),
    ("request.cancel", "id reason"),
    ("error", "message"),
    ("stoa.turn_report", "paths cwd exhausted unused_steer"),
];
/// The same for the objects inside a payload.
const NESTED: &[(&str, &str)] = &[
    ("usage", "model prompt completion context_used context_max"),
    ("error_surface", "code"),
];
/// The calls that a turn waits for.
const AWAITED: [&str; 3] = ["session.interrupt", "session.steer", "approval.respond"];
/// The calls that the fake worker answers from its own state.
const NOT_REPLAYED: [&str; 3] = ["stoa.create", "session.resume", "stoa.busy"];
const REQUEST_FIELDS: &str = "request_id command description choices";
const MESSAGE_COLUMNS: &str = "role content tool_call_id tool_calls tool_name reasoning \
    reasoning_content active compacted display_kind display_metadata";

#[derive(Clone)]
pub struct Tap {
    hermes: Arc<Runtime>,
    notes: Arc<Mutex<Notes>>,
}

#[derive(Default)]
struct Notes {
    database: PathBuf,
    recording: Recording,
    /// The method of each call, by its id.
    calls: HashMap<u64, String>,
    /// Each text that differs from one run to the next, with its placeholder.
    placeholders: Vec<(String, String)>,
    /// The stored session of the scene that is being played.
    session: String,
    steps: Vec<Step>,
    last_row: i64,
}

impl Tap {
    pub fn new(hermes: Runtime, folder: &Path, model_url: &str) -> Self {
        let mut notes = Notes {
            database: folder.join("hermes/state.db"),
            ..Notes::default()
        };
        notes.hide(&json!(folder.join("hermes")), "$HOME");
        notes.hide(&json!(folder.join("workspace")), "$WORKSPACE");
        notes.hide(&json!(model_url), "$MODEL_URL");
        Self {
            hermes: hermes.into(),
            notes: Arc::new(notes.into()),
        }
    }

    pub fn begin_scene(&self, session: &str) {
        let mut notes = self.notes.lock();
        notes.session = session.to_owned();
        notes.steps.clear();
    }

    pub fn end_scene(&self, name: &str, prompt: &str) {
        let mut notes = self.notes.lock();
        notes.note_new_rows();
        notes.hide(&json!(prompt), "$PROMPT");
        let mut steps = json!(mem::take(&mut notes.steps));
        replace_all(&mut steps, &notes.placeholders);
        let steps = serde_json::from_value(steps).unwrap();
        notes.recording.scenes.insert(name.to_owned(), steps);
    }

    pub fn finish(&self) -> Recording {
        let mut notes = self.notes.lock();
        let query = "SELECT sql FROM sqlite_schema WHERE name IN ('sessions', 'messages')";
        for table in notes.select(query, []) {
            let words: Vec<_> = table["sql"].as_str().unwrap().split_whitespace().collect();
            notes.recording.schema.push(words.join(" "));
        }
        mem::take(&mut notes.recording)
    }
}

impl Connector for Tap {
    fn connect<'a>(&'a self, home: &'a Home, config: &'a Config) -> Connecting<'a> {
        Box::pin(async move {
            let (worker, mut from_worker) = self.hermes.connect(home, config).await?;
            let (to_engine, received) = mpsc::unbounded_channel();
            let notes = self.notes.clone();
            tokio::spawn(async move {
                while let Some(item) = from_worker.recv().await {
                    if let Received::Frame(frame) = &item {
                        notes.lock().note_received(json!(frame));
                    }
                    // The engine may have stopped.
                    to_engine.send(item).ok();
                }
            });
            let notes = self.notes.clone();
            let transport: Box<dyn Transport> = Box::new(Tapped { worker, notes });
            Ok((transport, received))
        })
    }

    fn watched_files(&self) -> Vec<PathBuf> {
        self.hermes.watched_files()
    }
}

struct Tapped {
    worker: Box<dyn Transport>,
    notes: Arc<Mutex<Notes>>,
}

impl Transport for Tapped {
    fn send(&self, frame: &Frame) {
        self.notes.lock().note_sent(&json!(frame));
        self.worker.send(frame);
    }

    fn close(&self) {
        self.worker.close();
    }

    fn abort(&self, reason: &str) {
        self.worker.abort(reason);
    }

    fn end_commands(&self) {
        self.worker.end_commands();
    }

    fn process_id(&self) -> Option<u32> {
        self.worker.process_id()
    }
}

impl Notes {
    fn hide(&mut self, value: &Value, placeholder: &str) {
        if let Some(text) = value.as_str() {
            self.placeholders
                .push((text.to_owned(), placeholder.to_owned()));
        }
    }

    fn note_sent(&mut self, frame: &Value) {
        let Some(method) = frame["method"].as_str() else {
            return;
        };
        self.calls
            .insert(frame["id"].as_u64().unwrap(), method.to_owned());
        if method == "session.steer" {
            self.hide(&frame["params"]["text"], "$STEER");
        }
        if AWAITED.contains(&method) {
            self.note_new_rows();
            self.steps.push(Step::Await(method.to_owned()));
        }
    }

    fn note_received(&mut self, frame: Value) {
        self.note_new_rows();
        let params = &frame["params"];
        match frame["method"].as_str() {
            None => self.note_reply(frame),
            Some("event") => self.note_event(params["type"].as_str().unwrap(), &params["payload"]),
            Some(method) => {
                self.hide(&params["request_id"], "$ID");
                self.hide(&frame["id"], "request");
                let params = only(params, REQUEST_FIELDS);
                self.steps.push(Step::Request(method.to_owned(), params));
            }
        }
    }

    fn note_reply(&mut self, mut frame: Value) {
        let method = self.calls.remove(&frame["id"].as_u64().unwrap()).unwrap();
        assert!(frame["error"].is_null(), "{method} was refused: {frame}");
        if NOT_REPLAYED.contains(&method.as_str()) {
            return;
        }
        let mut reply = frame["result"].take();
        if method == "stoa.hello" {
            reply["source_files"] = json!([]);
        }
        replace_all(&mut reply, &self.placeholders);
        self.recording.replies.entry(method).or_insert(reply);
    }

    fn note_event(&mut self, kind: &str, payload: &Value) {
        let Some((_, fields)) = EVENTS.iter().find(|(name, _)| *name == kind) else {
            return;
        };
        self.hide(&payload["tool_id"], "$ID");
        let mut payload = only(payload, fields);
        for (name, fields) in NESTED {
            if let Some(nested) = payload.get_mut(name) {
                *nested = only(nested, fields);
            }
        }
        self.steps.push(Step::Event(kind.to_owned(), payload));
    }

    fn note_new_rows(&mut self) {
        if self.session.is_empty() {
            return;
        }
        let query = "SELECT * FROM messages WHERE session_id = ? AND id > ? ORDER BY id";
        for row in self.select(query, (&self.session, self.last_row)) {
            self.last_row = row["id"].as_i64().unwrap();
            let row = serde_json::from_value(only(&row.into(), MESSAGE_COLUMNS)).unwrap();
            self.steps.push(Step::Store(row));
        }
    }

    fn select(&self, query: &str, values: impl rusqlite::Params) -> Vec<Row> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY;
        let sql = Connection::open_with_flags(&self.database, flags).unwrap();
        let mut statement = sql.prepare(query).unwrap();
        let rows = statement.query_map(values, to_json).unwrap();
        rows.map(Result::unwrap).collect()
    }
}

/// The texts and the integers of a row.
fn to_json(row: &rusqlite::Row) -> rusqlite::Result<Row> {
    let mut fields = Row::new();
    for name in row.as_ref().column_names() {
        let value = match row.get_ref(name)? {
            ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
            ValueRef::Integer(number) => number.into(),
            _ => continue,
        };
        fields.insert(name.to_owned(), value);
    }
    Ok(fields)
}

/// An object with those of the named fields that are set.
fn only(object: &Value, names: &str) -> Value {
    let names = names
        .split_whitespace()
        .filter(|name| !object[name].is_null());
    names.map(|name| (name, object[name].clone())).collect()
}
