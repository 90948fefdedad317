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
/// Hermes puts this before the user's words, and from 0.21 on may make a title of it.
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

pub fn summary(text: &str) -> Option<Summary<'_>> {
    let (carried, rest) = match text.strip_prefix(MERGED_START) {
        Some(merged) => {
            let (carried, rest) = merged.split_once('\n')?.1.split_once(MERGED_MIDDLE)?;
            (Some(carried.trim()), rest.trim_start())
        }
        None => (None, text),
    };
    SUMMARY_STARTS
        .iter()
        .find(|start| rest.starts_with(**start))?;
    let (body, after) = rest.split_once(SUMMARY_END).unwrap_or((rest, ""));
    // Older versions put the carried message after the summary.
    let carried = carried.or(after
        .split_once('\n')
        .map(|(_, carried)| carried.trim())
        .filter(|carried| !carried.is_empty()));
    // The first line tells the model how to read the rest.
    let text = body
        .trim()
        .split_once('\n')
        .map_or(body, |(_, summary)| summary)
        .trim();
    Some(Summary { text, carried })
}

pub fn is_scaffolding(text: &str) -> bool {
    SCAFFOLDING.iter().any(|start| text.starts_with(start))
}

/// The user's words, where Hermes' gateway has put a note of its own before them.
pub fn after_system_note(text: &str) -> Option<&str> {
    let (_, said) = text.strip_prefix("[System note: ")?.split_once("]\n\n")?;
    (!said.trim().is_empty()).then_some(said)
}

/// What the user typed, without the files, image descriptions and skill text that Hermes put around it.
pub fn as_typed(text: &str) -> String {
    if let Some(invocation) = text.strip_prefix(SKILL_START) {
        let name = invocation
            .split('"')
            .next()
            .unwrap_or_default()
            .to_lowercase()
            .replace([' ', '_'], "-");
        let instruction = text
            .rsplit_once(SKILL_INSTRUCTION)
            .map_or("", |(_, instruction)| instruction);
        return format!(
            "/{name} {}",
            instruction
                .split("\n\n[Runtime note:")
                .next()
                .unwrap_or_default()
        )
        .trim()
        .to_owned();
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
        text = text.split(appendix).next().unwrap_or_default();
    }
    text.trim().to_owned()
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

/// A message from another program, whose pictures Stoa does not have, with each one's name in place of its path.
pub fn with_pictures_named(text: &str) -> String {
    let named = |line: &str| match line.strip_prefix("@image:") {
        Some(path) => {
            format!(
                "[image: {}]",
                path.trim_matches(['`', '"', '\''])
                    .rsplit('/')
                    .next()
                    .unwrap_or_default()
            )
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
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 1000, ..ProptestConfig::default() })]

        #[test]
        fn any_jumble_of_hermes_marks_is_read_and_no_text_is_made_up(
            pieces in prop::collection::vec(prop::sample::select([&PIECES[..], &SUMMARY_STARTS[..]].concat()), 0..12),
        ) {
            let stored = pieces.concat();
            let text = plain(&stored);
            prop_assert!(summary(&text).is_none_or(|found| text.contains(found.text) && text.contains(found.carried.unwrap_or_default())));
            prop_assert!(text.starts_with(SKILL_START) || text.contains(&as_typed(&text)));
            prop_assert!(super::super::kind::notice("", &text).is_none() || text.starts_with('['));
            prop_assert!(without_attachment_lines(&text).len() <= text.len());
        }
    }
}
