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
const SKILL_START: &str = "[IMPORTANT: The user has invoked the \"";
const SKILL_INSTRUCTION: &str =
    "The user has provided the following instruction alongside the skill invocation: ";
/// How the note on an attached image begins. Hermes puts it before the user's words, and from 0.21
/// on may make a title of it.
pub(super) const IMAGE_NOTE: &str = "[The user attached an image";
const IMAGE_HINT: &str = "[You can examine it with vision_analyze using image_url:";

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
    let (_, said) = text.strip_prefix("[System note: ")?.split_once("]\n\n")?;
    (!said.trim().is_empty()).then_some(said)
}

/// What the user typed, without the files, image descriptions and skill text that Hermes put around
/// it.
pub fn as_typed(text: &str) -> String {
    if let Some(invocation) = text.strip_prefix(SKILL_START) {
        return skill_command(invocation, text);
    }
    let mut text = after_system_note(text).unwrap_or(text);
    if text.starts_with(IMAGE_NOTE) {
        text = text
            .rsplit_once(IMAGE_HINT)
            .and_then(|(_, rest)| rest.split_once(']'))
            .map_or(text, |(_, typed)| typed);
    }
    for appendix in [
        "\n\n--- Context Warnings ---",
        "\n\n--- Attached Context ---",
        "\n\n[Image attached at:",
    ] {
        text = before(text, appendix);
    }
    text.trim().to_owned()
}

/// The `/skill instruction` that Hermes expanded to `text`. `invocation` begins with the skill's
/// name.
fn skill_command(invocation: &str, text: &str) -> String {
    let name = before(invocation, "\"")
        .to_lowercase()
        .replace([' ', '_'], "-");
    let instruction = match text.rsplit_once(SKILL_INSTRUCTION) {
        Some((_, rest)) => before(rest, "\n\n[Runtime note:"),
        None => "",
    };
    format!("/{name} {instruction}").trim().to_owned()
}

/// The text before the first `marker`, or all of it.
fn before<'text>(text: &'text str, marker: &str) -> &'text str {
    text.split_once(marker).map_or(text, |(start, _)| start)
}

/// A message whose attachments are shown beside it, without the lines that stand for them.
pub fn without_attachment_lines(text: &str) -> String {
    let is_upload = |line: &str| line.starts_with("@file:") && line.contains("attachments/");
    let stands_in =
        |line: &str| line == "[screenshot]" || line.starts_with("@image:") || is_upload(line);
    text.lines()
        .filter(|line| !stands_in(line))
        .collect::<Vec<_>>()
        .join("\n")
        .trim_end()
        .to_owned()
}

/// A message from another program, whose pictures Stoa does not have, with each one's name in place
/// of its path.
pub fn with_pictures_named(text: &str) -> String {
    let named = |line: &str| match line.strip_prefix("@image:") {
        Some(path) => {
            let path = path.trim_matches(['`', '"', '\'']);
            let name = path.rsplit('/').next().unwrap_or_default();
            format!("[image: {name}]")
        }
        None => line.to_owned(),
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
            prop_assert!(text.starts_with(SKILL_START) || text.contains(&as_typed(&text)));
            prop_assert!(super::super::kind::notice("", &text).is_none() || text.starts_with('['));
            prop_assert!(without_attachment_lines(&text).len() <= text.len());
        }
    }
}
