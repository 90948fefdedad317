//! Reads a file of exported conversations as a stream, so that its size costs no memory.

use std::{
    cell::Cell,
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use serde::{
    Deserialize,
    de::{DeserializeOwned, DeserializeSeed},
};
use serde_json::Deserializer;
use stoa_model::Result;

use super::{
    decode::{self, DecodeError},
    errors::{self, import_file_not_stored as not_stored},
    outline::{Document, Entry, Outline, Skipped},
    parents_first,
};

/// What was found in an export.
#[derive(Debug)]
pub struct Export {
    /// The export as UTF-8, from which a worker reads each session.
    pub(crate) file: PathBuf,
    /// The sessions, each after the one that it came from.
    pub sessions: Vec<Entry>,
    /// Where each entry that could not be read is, and why.
    pub skipped: Vec<String>,
}

#[derive(Deserialize)]
struct WithOwnData<Data> {
    stoa: Option<Data>,
}

impl Export {
    /// What Stoa's export has added to a session. Blocks.
    pub fn own_data<Data: DeserializeOwned>(&self, entry: &Entry) -> Result<Option<Data>> {
        if !entry.has_own_data {
            return Ok(None);
        }
        let mut file = File::open(&self.file).map_err(not_stored)?;
        file.seek(SeekFrom::Start(entry.start))
            .map_err(not_stored)?;
        let json = BufReader::new(file.take(entry.length));
        let session: WithOwnData<Data> =
            serde_json::from_reader(json).map_err(errors::import_entry_marks_unreadable)?;
        Ok(session.stoa)
    }
}

/// Reads one JSON document, or one on each line. A bad line is reported, and spoils no other.
///
/// It writes a copy in UTF-8 to `text`, which must stay until the sessions are imported. Blocks.
pub fn read(source: &Path, text: &Path) -> Result<Export> {
    write_as_utf8(source, text).map_err(|error| match error {
        DecodeError::Utf8 => errors::import_file_not_utf8(),
        DecodeError::Utf16 => errors::import_file_not_utf16(),
        DecodeError::Io(cause) => not_stored(cause),
    })?;
    let open = || File::open(text).map(BufReader::new).map_err(not_stored);
    let outline = match outline_of_documents(open()?) {
        Ok(outline) => outline,
        Err(error) => {
            let outline = outline_of_lines(open()?).map_err(not_stored)?;
            if outline.sessions.is_empty() {
                return Err(errors::import_file_not_json(error));
            }
            outline
        }
    };
    into_export(outline, text)
}

fn write_as_utf8(source: &Path, text: &Path) -> Result<(), DecodeError> {
    let output = File::create(text)?;
    let length = decode::to_utf8(File::open(source)?, BufWriter::new(&output))?;
    Ok(output.set_len(length)?)
}

/// Reads a file that is JSON from end to end.
fn outline_of_documents(file: impl Read) -> serde_json::Result<Outline> {
    let position = &Cell::new(0);
    let mut json = Deserializer::from_reader(Counted { file, position });
    let mut outline = Outline::default();
    let mut number = 0;
    while json.end().is_err() {
        number += 1;
        let place = &format!("Entry {number}");
        outline.append(Document { place, position }.deserialize(&mut json)?);
    }
    Ok(outline)
}

/// Reads each line by itself.
fn outline_of_lines(mut file: BufReader<File>) -> io::Result<Outline> {
    let mut outline = Outline::default();
    let mut start = 0;
    for number in 1u64.. {
        let length = file.skip_until(b'\n')? as u64;
        if length == 0 {
            break;
        }
        file.seek_relative(-(length as i64))?;
        let mut line = file.by_ref().take(length);
        let place = format!("Line {number}");
        let found = outline_of_line(&mut line, start, &place).unwrap_or_else(|error| {
            // A line that ends too soon is noticed only after its line break.
            let column = match error.line() {
                1 => error.column() as u64,
                _ => length - 1,
            };
            Outline::skipping(&place, errors::import_line_not_json(column))
        });
        outline.append(found);
        let unread = line.limit();
        file.seek_relative(unread as i64)?;
        start += length;
    }
    Ok(outline)
}

fn outline_of_line(file: impl Read, start: u64, place: &str) -> serde_json::Result<Outline> {
    let position = &Cell::new(start);
    let mut json = Deserializer::from_reader(Counted { file, position });
    if json.end().is_ok() {
        return Ok(Outline::default());
    }
    let outline = Document { place, position }.deserialize(&mut json)?;
    json.end()?;
    Ok(outline)
}

fn into_export(mut outline: Outline, file: &Path) -> Result<Export> {
    let mut named = outline.skipped.into_iter();
    if outline.sessions.is_empty() {
        return Err(match named.next() {
            Some(first) => errors::no_conversation(&first.place, first.cause),
            None => errors::import_file_empty(),
        });
    }
    let mut skipped: Vec<_> = named
        .map(|Skipped { place, cause }| format!("{place}: {cause}"))
        .collect();
    if outline.unnamed_skips > 0 {
        skipped.push(errors::import_more_skipped(outline.unnamed_skips).message);
    }
    parents_first(
        &mut outline.sessions,
        |entry| entry.id.clone(),
        |entry| entry.parent.clone(),
    );
    Ok(Export {
        file: file.to_owned(),
        sessions: outline.sessions,
        skipped,
    })
}

/// Counts the bytes that are read from a file.
struct Counted<'a, Source> {
    file: Source,
    position: &'a Cell<u64>,
}

impl<Source: Read> Read for Counted<'_, Source> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.position.set(self.position.get() + count as u64);
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHILD: &str =
        r#"{"id": "b", "parent_session_id": "a", "messages": [{"role": "user", "content": "é"}]}"#;
    const PARENT: &str = r#"{"id": "a", "messages": []}"#;

    /// Reads an export, and checks that each entry's bytes are that session.
    pub(super) fn read_bytes(bytes: &[u8]) -> Result<Export> {
        let folder = tempfile::tempdir().unwrap();
        let source = folder.path().join("source");
        std::fs::write(&source, bytes).unwrap();
        let export = read(&source, &folder.path().join("text"))?;
        let text = std::fs::read(&export.file).unwrap();
        for entry in &export.sessions {
            let own = &text[entry.start as usize..][..entry.length as usize];
            let session: serde_json::Value = serde_json::from_slice(own).unwrap();
            assert_eq!(session["id"], entry.id.as_str());
        }
        Ok(export)
    }

    fn ids(bytes: &[u8]) -> Vec<String> {
        read_bytes(bytes)
            .unwrap()
            .sessions
            .iter()
            .map(|session| session.id.to_string())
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
            format!("\u{feff}{CHILD}\n\u{feff}{PARENT}\n\0\0\u{1a}"),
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
            read_bytes(CHILD.replace("user", "User").as_bytes())
                .unwrap_err()
                .message
                .contains("message 1 has no role")
        );
    }

    #[test]
    fn a_file_of_many_bad_lines_names_only_the_first() {
        let export = read_bytes(format!("{}{PARENT}", "no\n".repeat(1500)).as_bytes()).unwrap();
        assert_eq!(export.sessions.len(), 1);
        assert_eq!(export.skipped[1000..], ["And 500 more."]);
    }

    #[test]
    fn a_bad_line_is_named_and_spoils_no_other() {
        let export = read_bytes(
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

    use super::tests::read_bytes;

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
            match read_bytes(damaged.as_bytes()) {
                Ok(export) => {
                    for session in export.sessions {
                        prop_assert!(!session.id.as_str().is_empty());
                    }
                }
                Err(error) => prop_assert_eq!(error.code, stoa_model::ErrorCode::Invalid),
            }
        }
    }
}
