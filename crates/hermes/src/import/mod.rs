//! Reads exported conversations, for a worker to import.

mod errors;
pub mod webui;

use std::collections::HashMap;

use serde_json::{Value, json};
use stoa_model::{Channel, ConversationId, Error, Result, Role};

use crate::text_of;

const ROLES: [&str; 7] = [
    "user",
    "assistant",
    "tool",
    "system",
    "developer",
    "function",
    "session_meta",
];

/// A session that has been checked, and that a worker can import.
#[derive(Debug)]
pub struct Importable {
    pub(crate) session: Value,
    pub(crate) generations: Vec<Vec<Value>>,
}

impl Importable {
    pub fn id(&self) -> ConversationId {
        text_of(&self.session["id"]).into()
    }

    /// A session in which this has been said.
    pub fn from_history(id: &str, channel: Channel, history: &[(Role, String)]) -> Self {
        let message =
            |(role, text): &(Role, String)| json!({"role": role.as_str(), "content": text});
        let session =
            json!({"id": id, "source": crate::source_of(channel), "started_at": crate::now()});
        Self {
            session,
            generations: vec![history.iter().map(message).collect()],
        }
    }

    fn from_export(mut session: Value) -> Result<Self> {
        if !session["id"].as_str().is_some_and(is_plain_id) {
            return Err(errors::import_entry_bad_id());
        }
        let object = session.as_object_mut().expect("it has an id");
        let messages = object
            .remove("messages")
            .ok_or_else(errors::import_entry_no_message_list)?;
        let generations = object
            .remove("generations")
            .unwrap_or_else(|| vec![messages].into());
        let generations: Vec<Vec<Value>> = serde_json::from_value(generations)
            .map_err(|_| errors::import_entry_messages_not_a_list())?;
        let has_role = |message: &Value| ROLES.iter().any(|role| message["role"] == *role);
        let mut messages = generations.iter().flatten();
        if let Some(index) = messages.position(|message| !has_role(message)) {
            return Err(errors::import_entry_unknown_role(index + 1));
        }
        Ok(Self {
            session,
            generations,
        })
    }
}

/// Whether an id is safe in a path, since Hermes names files after a session.
fn is_plain_id(id: &str) -> bool {
    !id.trim().is_empty()
        && id == id.trim()
        && !id.contains("..")
        && !id.contains(|c: char| c.is_control() || c == '/' || c == '\\')
}

/// What was read from an export.
#[derive(Debug, Default)]
pub struct Export {
    /// The sessions, each after the one that it came from.
    pub sessions: Vec<Importable>,
    /// Where each entry that could not be read is, and why.
    pub skipped: Vec<String>,
}

/// Reads one JSON document, or one on each line. A bad line is reported, and spoils no other.
pub fn read(bytes: &[u8]) -> Result<Export> {
    let text = decode(bytes).map_err(|error| match error {
        DecodeError::Utf8 => errors::import_file_not_utf8(),
        DecodeError::Utf16 => errors::import_file_not_utf16(),
    })?;
    let text = text.trim_end_matches(['\0', '\u{1a}']);
    let documents: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(text)
        .into_iter()
        .collect();
    let mut entries = Entries::default();
    match documents {
        Ok(documents) => {
            for (number, document) in (1..).zip(documents) {
                entries.add(document, format!("Entry {number}"));
            }
        }
        Err(error) => {
            entries.add_lines(text);
            if entries.sessions.is_empty() {
                return Err(errors::import_file_not_json(error));
            }
        }
    }
    entries.into_export()
}

/// The entries of a file that have been read so far.
#[derive(Default)]
struct Entries {
    sessions: Vec<Importable>,
    skipped: Vec<Skipped>,
}

struct Skipped {
    /// Where it is in the file, such as "Line 3".
    place: String,
    cause: Error,
}

impl Entries {
    fn add_lines(&mut self, text: &str) {
        for (number, line) in (1..).zip(text.lines()) {
            if line.trim().is_empty() {
                continue;
            }
            let place = format!("Line {number}");
            match serde_json::from_str(line.trim_start_matches('\u{feff}')) {
                Ok(document) => self.add(document, place),
                Err(error) => {
                    let cause = errors::import_line_not_json(error.column());
                    self.skipped.push(Skipped { place, cause });
                }
            }
        }
    }

    /// Adds a session, or each one in a list of them.
    fn add(&mut self, mut document: Value, place: String) {
        let list = ["sessions", "segments"]
            .into_iter()
            .find(|name| document[name].is_array());
        if let Some(name) = list {
            document = document[name].take();
        }
        if let Value::Array(items) = document {
            for (number, item) in (1..).zip(items) {
                self.add(item, format!("{place}, item {number}"));
            }
            return;
        }
        match Importable::from_export(document) {
            Ok(session) => self.sessions.push(session),
            Err(cause) => self.skipped.push(Skipped { place, cause }),
        }
    }

    fn into_export(mut self) -> Result<Export> {
        let mut skipped = self.skipped.into_iter();
        if self.sessions.is_empty() {
            return Err(match skipped.next() {
                Some(first) => errors::no_conversation(&first.place, first.cause),
                None => errors::import_file_empty(),
            });
        }
        parents_first(&mut self.sessions, |session| session);
        Ok(Export {
            sessions: self.sessions,
            skipped: skipped
                .map(|Skipped { place, cause }| format!("{place}: {cause}"))
                .collect(),
        })
    }
}

/// Sorts each session after its parent, since Hermes drops the link to a parent that is not there
/// yet.
fn parents_first<Item>(items: &mut [Item], session: impl Fn(&Item) -> &Importable) {
    let field = |item: &Item, name: &str| text_of(&session(item).session[name]);
    let parents: HashMap<_, _> = items
        .iter()
        .map(|item| (field(item, "id"), field(item, "parent_session_id")))
        .collect();
    items.sort_by_cached_key(|item| {
        let parent = parents.get(&field(item, "id"));
        let ancestors = std::iter::successors(parent, |id| parents.get(*id));
        ancestors.take(parents.len()).count()
    });
}

/// The encoding that a file seemed to have, and is not valid in.
enum DecodeError {
    Utf8,
    Utf16,
}

/// Decodes UTF-8, or the UTF-16 that a redirection in Windows PowerShell writes.
fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    let utf16 = |units: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = units.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_err(|_| DecodeError::Utf16)
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            String::from_utf8(rest.to_vec()).map_err(|_| DecodeError::Utf8)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHILD: &str =
        r#"{"id": "b", "parent_session_id": "a", "messages": [{"role": "user", "content": "é"}]}"#;
    const PARENT: &str = r#"{"id": "a", "messages": []}"#;

    fn ids(bytes: &[u8]) -> Vec<String> {
        read(bytes)
            .unwrap()
            .sessions
            .iter()
            .map(|session| session.id().to_string())
            .collect()
    }

    #[test]
    fn an_export_reads_the_same_however_it_was_saved() {
        let utf16: Vec<u8> = format!("\u{feff}{CHILD}\r\n{PARENT}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        assert_eq!(ids(&utf16), ["a", "b"]);
        for text in [
            format!("{CHILD}\n{PARENT}\n"),
            format!("\u{feff}{CHILD}\r\n\r\n{PARENT}\r\n\r\n"),
            format!("[\n{CHILD},\n{PARENT}\n]"),
            format!(r#"{{"sessions": [{CHILD}, {PARENT}]}}"#),
            format!(r#"{{"id": "b", "messages": [], "segments": [{PARENT}, {CHILD}]}}"#),
        ] {
            assert_eq!(ids(text.as_bytes()), ["a", "b"], "{text}");
        }
    }

    #[test]
    fn a_message_with_an_unknown_role_is_refused_and_not_dropped() {
        assert!(
            read(CHILD.replace("user", "User").as_bytes())
                .unwrap_err()
                .message
                .contains("message 1 has no role")
        );
    }

    #[test]
    fn a_bad_line_is_named_and_spoils_no_other() {
        let export = read(
            format!("{PARENT}\n{{\"id\": \n{{\"id\": \"../x\", \"messages\": []}}\n{CHILD}")
                .as_bytes(),
        )
        .unwrap();
        let expected = [
            "Line 2: it is not JSON (column 7)",
            "Line 3: it has no session id, or one that could be a path",
        ];
        assert_eq!(
            (export.sessions.len(), export.skipped),
            (2, expected.map(String::from).to_vec())
        );
    }
}

#[cfg(test)]
mod properties {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const EXPORT: &str = r#"{"id": "a", "source": "cli", "started_at": 1, "messages": [{"role": "user", "content": "x"}]}
{"id": "b", "parent_session_id": "a", "messages": [{"role": "assistant", "tool_calls": [], "timestamp": 2}]}"#;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            cases: 1000,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_damaged_export_is_read_or_refused_with_a_cause(
            at in 0..EXPORT.len(),
            gap in 0..20usize,
            patch in "[\\[\\]{}\",:\\n\\\\a1é-]{0,3}",
        ) {
            let damaged = [&EXPORT[..at], &patch, &EXPORT[EXPORT.len().min(at + gap)..]].concat();
            match read(damaged.as_bytes()) {
                Ok(export) => {
                    for session in export.sessions {
                        prop_assert!(!session.id().as_str().is_empty());
                    }
                }
                Err(error) => prop_assert_eq!(error.code, stoa_model::ErrorCode::Invalid),
            }
        }
    }
}
