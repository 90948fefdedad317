//! Reads exported conversations, for a worker to import.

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
const FORMATS: &str = "Import takes a JSON or JSONL export of Stoa's or of Hermes'.";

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

    fn from_export(mut session: Value) -> Result<Self, String> {
        if !session["id"].as_str().is_some_and(is_plain_id) {
            return Err("it has no session id, or one that could be a path".to_owned());
        }
        let object = session.as_object_mut().expect("it has an id");
        let messages = object
            .remove("messages")
            .ok_or("it has no list of messages")?;
        let generations = object
            .remove("generations")
            .unwrap_or_else(|| vec![messages].into());
        let generations: Vec<Vec<Value>> =
            serde_json::from_value(generations).map_err(|_| "its messages are not a list")?;
        match generations
            .iter()
            .flatten()
            .position(|message| !ROLES.iter().any(|role| message["role"] == *role))
        {
            Some(index) => Err(format!(
                "its message {} has no role that Hermes knows, such as \"user\" or \"assistant\"",
                index + 1
            )),
            None => Ok(Self {
                session,
                generations,
            }),
        }
    }
}

/// Hermes names files after a session.
fn is_plain_id(id: &str) -> bool {
    !id.trim().is_empty()
        && id == id.trim()
        && !id.contains("..")
        && !id.contains(|c: char| c.is_control() || c == '/' || c == '\\')
}

#[derive(Debug, Default)]
pub struct Export {
    /// Each after the session that it came from.
    pub sessions: Vec<Importable>,
    pub skipped: Vec<String>,
}

/// Reads one JSON document, or one on each line. A bad line is reported, and spoils no other.
pub fn read(bytes: &[u8]) -> Result<Export> {
    let text =
        decode(bytes).map_err(|cause| Error::invalid(format!("The file {cause}. {FORMATS}")))?;
    let text = text.trim_end_matches(['\0', '\u{1a}']);
    let whole: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(text)
        .into_iter()
        .collect();
    let mut export = Export::default();
    match whole {
        Ok(documents) => documents
            .into_iter()
            .enumerate()
            .for_each(|(index, document)| export.add(document, &format!("Entry {}", index + 1))),
        Err(error) => {
            for (index, line) in text
                .lines()
                .enumerate()
                .filter(|(_, line)| !line.trim().is_empty())
            {
                match serde_json::from_str(line.trim_start_matches('\u{feff}')) {
                    Ok(document) => export.add(document, &format!("Line {}", index + 1)),
                    Err(error) => export.skipped.push(format!(
                        "Line {}: it is not JSON (column {})",
                        index + 1,
                        error.column()
                    )),
                }
            }
            if export.sessions.is_empty() {
                return Err(Error::invalid(format!(
                    "The file is not JSON: {error}. {FORMATS}"
                )));
            }
        }
    }
    if export.sessions.is_empty() {
        let cause = export.skipped.first().map_or("It is empty", String::as_str);
        return Err(Error::invalid(format!(
            "The file holds no conversation. {cause}. {FORMATS}"
        )));
    }
    parents_first(&mut export.sessions, |session| session);
    Ok(export)
}

impl Export {
    fn add(&mut self, mut document: Value, place: &str) {
        let list = ["sessions", "segments"]
            .into_iter()
            .find(|name| document[name].is_array());
        match list.map(|name| document[name].take()).unwrap_or(document) {
            Value::Array(sessions) => {
                sessions
                    .into_iter()
                    .enumerate()
                    .for_each(|(index, session)| {
                        self.add(session, &format!("{place}, item {}", index + 1))
                    });
            }
            session => match Importable::from_export(session) {
                Ok(session) => self.sessions.push(session),
                Err(cause) => self.skipped.push(format!("{place}: {cause}")),
            },
        }
    }
}

/// Hermes drops the link to a parent that is not there yet.
fn parents_first<Item>(items: &mut [Item], session: impl Fn(&Item) -> &Importable) {
    let link = |item: &Item| {
        (
            text_of(&session(item).session["id"]),
            text_of(&session(item).session["parent_session_id"]),
        )
    };
    let parents: HashMap<_, _> = items.iter().map(link).collect();
    let depth = |id: String| {
        std::iter::successors(parents.get(&id), |id| parents.get(*id))
            .take(parents.len())
            .count()
    };
    items.sort_by_cached_key(|item| depth(link(item).0));
}

/// UTF-8, or the UTF-16 that a redirection in Windows PowerShell writes.
fn decode(bytes: &[u8]) -> Result<String, &'static str> {
    let utf16 = |units: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = units.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_err(|_| "is not valid UTF-16")
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            String::from_utf8(rest.to_vec()).map_err(|_| "is not UTF-8 text")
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
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 1000, ..ProptestConfig::default() })]

        #[test]
        fn a_damaged_export_is_read_or_refused_with_a_cause(at in 0..EXPORT.len(), gap in 0..20usize, patch in "[\\[\\]{}\",:\\n\\\\a1é-]{0,3}") {
            let damaged = [&EXPORT[..at], &patch, &EXPORT[EXPORT.len().min(at + gap)..]].concat();
            match read(damaged.as_bytes()) {
                Ok(export) => prop_assert!(export.sessions.iter().all(|session| !session.id().as_str().is_empty())),
                Err(error) => prop_assert_eq!(error.code, stoa_model::ErrorCode::Invalid),
            }
        }
    }
}
