//! The forms that Hermes gives to the text of a stored message.

use std::borrow::Cow;

use serde_json::Value;

pub(crate) const JSON_PREFIX: &str = "\0json:";
const SUMMARY_STARTS: [&str; 2] = ["[CONTEXT COMPACTION", "[CONTEXT SUMMARY]:"];
const SUMMARY_END: &str = "--- END OF CONTEXT SUMMARY";
const MERGED_START: &str = "[PRIOR CONTEXT";
const MERGED_MIDDLE: &str = "[END OF PRIOR CONTEXT — COMPACTION SUMMARY BELOW]";
/// Rows that a compaction adds for the model alone.
const SCAFFOLDING: [&str; 3] = [
    "[Your active task list was preserved",
    "[Planning state preserved",
    "Continue from the compressed conversation context above.",
];
pub(super) const SKILL_START: &str = "[IMPORTANT: The user has invoked the \"";
const SKILL_INSTRUCTION: &str =
    "The user has provided the following instruction alongside the skill invocation: ";
/// How the note on an attached image begins. Hermes puts it before the user's words, and from 0.21
/// on may make a title of it.
pub(super) const IMAGE_NOTE: &str = "[The user attached an image";
/// How the instructions begin that Hermes puts before the prompt of a scheduled job.
pub(super) const JOB_PREAMBLE: &str = "[IMPORTANT: You are running as a scheduled cron job.";
const IMAGE_HINT: &str = "[You can examine it with vision_analyze using image_url:";
/// How the notes begin that Hermes' gateway puts before the user's words.
const NOTE_OPENINGS: [&str; 4] = ["The ", "This ", "Your ", "A new "];
const WARNINGS_HEADING: &str = "--- Context Warnings ---\n";
const CONTEXT_HEADING: &str = "--- Attached Context ---\n\n";
/// What each block of attached context begins with.
const CONTEXT_SIGNS: [char; 6] = ['📄', '📁', '🧾', '🌐', '📌', '📎'];
/// Begins the line that stands for an attached file which the model has to read for itself.
pub(crate) const FILE_BY_PATH: &str =
    "[Attached file, not included here. Read it with your tools: ";
/// An invisible character, put before words of the user's that look like Hermes' own.
pub(super) const ESCAPE: char = '\u{2063}';

/// The text of a message, which may be stored as JSON parts beside images.
pub fn plain(stored: &str) -> Cow<'_, str> {
    let Some(json) = stored.strip_prefix(JSON_PREFIX) else {
        return stored.into();
    };
    let parts: Vec<Value> = serde_json::from_str(json).unwrap_or_default();
    let texts: Vec<_> = parts
        .iter()
        .map(|part| part["text"].as_str().or(part.as_str()).unwrap_or("[image]"))
        .collect();
    texts.join("\n").into()
}

/// A compaction's summary, and the message that it was merged into.
pub struct Summary<'text> {
    pub text: &'text str,
    pub carried: Option<&'text str>,
}

/// The summary in a message's text, if it holds one.
pub fn summary(text: &str) -> Option<Summary<'_>> {
    let (carried, rest) = match text.strip_prefix(MERGED_START) {
        Some(merged) => {
            let (_, merged) = merged.split_once('\n')?;
            let (carried, rest) = merged.split_once(MERGED_MIDDLE)?;
            (Some(carried.trim()), rest.trim_start())
        }
        None => (None, text),
    };
    if !SUMMARY_STARTS.iter().any(|start| rest.starts_with(start)) {
        return None;
    }
    let (body, after) = rest.split_once(SUMMARY_END).unwrap_or((rest, ""));
    // Older versions put the carried message after the summary.
    let carried_after = after
        .split_once('\n')
        .map(|(_, carried)| carried.trim())
        .filter(|carried| !carried.is_empty());
    // The first line tells the model how to read the rest.
    let text = body
        .trim()
        .split_once('\n')
        .map_or(body, |(_, summary)| summary);
    Some(Summary {
        text: text.trim(),
        carried: carried.or(carried_after),
    })
}

/// Whether a compaction added this text for the model alone.
pub fn is_scaffolding(text: &str) -> bool {
    SCAFFOLDING.iter().any(|start| text.starts_with(start))
}

/// The user's words, where Hermes' gateway has put a note of its own before them.
pub fn after_system_note(text: &str) -> Option<&str> {
    let (note, said) = text.strip_prefix("[System note: ")?.split_once("]\n\n")?;
    let is_hermes_note = NOTE_OPENINGS.iter().any(|start| note.starts_with(start));
    (is_hermes_note && !said.trim().is_empty()).then_some(said)
}

/// A user's message as Hermes was given it, without the notes, files and image descriptions that
/// Hermes put around it.
pub(super) fn as_sent(text: &str) -> &str {
    let mut text = without_job_preamble(after_system_note(text).unwrap_or(text));
    if text.starts_with(IMAGE_NOTE) {
        text = text
            .rsplit_once(IMAGE_HINT)
            .and_then(|(_, rest)| rest.split_once(']'))
            .map_or(text, |(_, typed)| typed.trim_start());
    }
    match appendices(text).next() {
        Some(start) => text[..start].trim_end(),
        None => text,
    }
}

fn without_job_preamble(text: &str) -> &str {
    let preamble = text.strip_prefix(JOB_PREAMBLE);
    let parts = preamble.and_then(|rest| rest.split_once("]\n\n"));
    parts.map_or(text, |(_, prompt)| prompt)
}

/// What the user typed, as it is shown.
pub fn as_typed(text: &str) -> String {
    as_drafted(text).trim().to_owned()
}

/// What the user typed, with the spaces around it. A skill's text is its command again.
pub fn as_drafted(text: &str) -> String {
    let sent = as_sent(text);
    match sent.strip_prefix(SKILL_START) {
        Some(invocation) => skill_command(invocation, sent),
        None => unescaped(sent),
    }
}

pub(super) fn unescaped(text: &str) -> String {
    text.trim_start_matches(ESCAPE)
        .replace(&format!("\n\n{ESCAPE}"), "\n\n")
}

/// Where each paragraph starts that has the form of one which Hermes appends to a message.
pub(super) fn appendices(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'\n', text.as_bytes())
        .filter(|at| text[*at..].strip_prefix("\n\n").is_some_and(is_appendix))
        .map(|at| at + 2)
}

fn is_appendix(text: &str) -> bool {
    if let Some(warnings) = text.strip_prefix(WARNINGS_HEADING) {
        return warnings.starts_with("- @");
    }
    if let Some(context) = text.strip_prefix(CONTEXT_HEADING) {
        return context.starts_with(CONTEXT_SIGNS);
    }
    text.starts_with("[Image attached at: /")
}

/// What Hermes had to say of a message's `@` references, such as that a file was not found.
pub(super) fn warnings(text: &str) -> Vec<String> {
    let appendix = appendices(text).next().map_or("", |start| &text[start..]);
    let list = appendix.strip_prefix(WARNINGS_HEADING).unwrap_or_default();
    before(list, CONTEXT_HEADING)
        .lines()
        .filter(|line| line.starts_with("- @"))
        .map(|line| line["- ".len()..].to_owned())
        .collect()
}

/// The `/skill instruction` that Hermes expanded to `text`. `invocation` begins with the skill's
/// name.
fn skill_command(invocation: &str, text: &str) -> String {
    let name = before(invocation, "\"")
        .to_lowercase()
        .replace([' ', '_'], "-");
    let instruction = match text.rsplit_once(SKILL_INSTRUCTION) {
        Some((_, rest)) => before(without_job_preamble(rest), "\n\n[Runtime note:"),
        None => "",
    };
    format!("/{name} {instruction}").trim().to_owned()
}

/// The text before the first `marker`, or all of it.
fn before<'text>(text: &'text str, marker: &str) -> &'text str {
    text.split_once(marker).map_or(text, |(start, _)| start)
}

/// A message whose attachments are shown beside it, without the lines at its end that stand for
/// them.
pub fn without_attachment_lines(text: &str) -> String {
    let lines = text.split_inclusive('\n').rev();
    let added = lines.take_while(|line| stands_for_attachment(line.trim_end()));
    let added_bytes: usize = added.map(str::len).sum();
    text[..text.len() - added_bytes].trim_end().to_owned()
}

fn stands_for_attachment(line: &str) -> bool {
    if line.starts_with("@file:") {
        // Hermes makes no copy of an upload that is inside the working directory.
        return line.contains("attachments/") || line.contains("uploads/");
    }
    matches!(line, "[screenshot]" | "[image]")
        || line.starts_with("@image:")
        || line.starts_with(FILE_BY_PATH)
}

/// A message from another program, whose pictures Stoa does not have, with each one's name in place
/// of its path.
pub fn with_pictures_named(text: &str) -> String {
    let named = |line: &str| match line.strip_prefix("@image:") {
        Some(path) if path.contains('/') => {
            let path = path.trim_matches(['`', '"', '\'']);
            let name = path.rsplit('/').next().unwrap_or_default();
            format!("[image: {name}]")
        }
        _ => line.to_owned(),
    };
    text.split('\n').map(named).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod properties {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const PIECES: [&str; 14] = [
        JSON_PREFIX,
        SUMMARY_END,
        MERGED_START,
        MERGED_MIDDLE,
        SKILL_START,
        SKILL_INSTRUCTION,
        IMAGE_HINT,
        "[System: ",
        IMAGE_NOTE,
        "\n",
        "\n\n",
        "]",
        "\"",
        "é. ",
    ];

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            cases: 1000,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_jumble_of_hermes_marks_is_read_and_no_text_is_made_up(
            pieces in prop::collection::vec(
                prop::sample::select([&PIECES[..], &SUMMARY_STARTS[..]].concat()),
                0..12,
            ),
        ) {
            let stored = pieces.concat();
            let text = plain(&stored);
            if let Some(found) = summary(&text) {
                prop_assert!(text.contains(found.text));
                prop_assert!(text.contains(found.carried.unwrap_or_default()));
            }
            let is_skill = as_sent(&text).starts_with(SKILL_START);
            prop_assert!(is_skill || text.contains(&as_typed(&text)));
            prop_assert!(super::super::kind::notice("", &text).is_none() || text.starts_with('['));
            prop_assert!(without_attachment_lines(&text).len() <= text.len());
        }
    }
}
