//! Keeps what a user types from being taken for something that Hermes wrote.
//!
//! Hermes stores its own notes as messages of the user's, and tells them by how they begin. So does
//! Stoa. Where typed words would be mistaken, an invisible character goes before them. It is stored
//! with the message, and so holds in searches, branches and exports too.

use super::{
    content::{self, ESCAPE, IMAGE_NOTE, JOB_PREAMBLE, JSON_PREFIX, SKILL_START},
    kind,
};

/// The text to give Hermes, so that [`content::as_typed`] gives `typed` back. Nearly every text
/// stays as it is.
pub fn escaped(typed: &str) -> String {
    let mut text = String::with_capacity(typed.len());
    let mut typed = typed;
    if begins_like_hermes(typed.trim()) {
        text.push(ESCAPE);
        typed = typed.trim_start();
    }
    let mut copied = 0;
    for start in content::appendices(typed) {
        text.push_str(&typed[copied..start]);
        text.push(ESCAPE);
        copied = start;
    }
    text + &typed[copied..]
}

/// Quoted text in which Hermes finds no `@file:` or other reference, and so reads or fetches nothing.
pub fn without_references(quoted: &str) -> String {
    let mut parts = quoted.split('@');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_inside_word = text.ends_with(|c: char| c.is_alphanumeric() || "_/".contains(c));
        let after_name = part.trim_start_matches(|c: char| c.is_alphanumeric() || "_-".contains(c));
        let is_reference =
            after_name.starts_with(':') || part.starts_with("diff") || part.starts_with("staged");
        text.push('@');
        if is_reference && !is_inside_word {
            text.push(ESCAPE);
        }
        text.push_str(part);
    }
    text
}

fn begins_like_hermes(text: &str) -> bool {
    let starts = [SKILL_START, IMAGE_NOTE, JOB_PREAMBLE, JSON_PREFIX];
    starts.iter().any(|start| text.starts_with(start))
        || kind::notice("", text).is_some()
        || content::summary(text).is_some()
        || content::is_scaffolding(text)
        || content::after_system_note(text).is_some()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const APPENDED: &str = "\n\n--- Context Warnings ---\n- @file:a: file not found\n\n\
        --- Attached Context ---\n\n📄 @file:b (1 tokens)\n```\nb\n```";
    const PIECES: &[&str] = &[
        APPENDED,
        SKILL_START,
        IMAGE_NOTE,
        "[System: ",
        "[System note: The ",
        "[CONTEXT COMPACTION",
        "[ASYNC DELEGATION",
        "[OUT-OF-BAND USER MESSAGE",
        "[Planning state preserved",
        "[Image attached at: /",
        "--- Attached Context ---",
        "]",
        "\n",
        "\n\n",
        " é",
    ];

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            cases: 2000,
            ..ProptestConfig::default()
        })]

        #[test]
        fn whatever_is_typed_is_read_back_as_the_users_words(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 1..8),
        ) {
            let typed = pieces.concat() + "?";
            let sent = escaped(&typed);
            let stored = format!("{}{APPENDED}", sent.trim());

            prop_assert!(!begins_like_hermes(sent.trim()));
            prop_assert_eq!(content::as_typed(&stored), typed.trim());
            prop_assert_eq!(content::warnings(&stored), ["@file:a: file not found"]);
        }
    }

    #[test]
    fn words_that_only_resemble_hermes_marks_go_as_they_are() {
        for typed in [
            "[System: Ubuntu 22.04] My build fails. See [the log]",
            "[System note: Ubuntu]\n\nMy build fails.",
            "One\n\n--- Attached Context ---\n\nTwo",
            "One\n\n--- Context Warnings ---\n- Two",
        ] {
            assert_eq!(escaped(typed), typed);
        }
    }
}
