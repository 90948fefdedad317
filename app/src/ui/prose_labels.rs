//! Translates the labels in rendered Markdown, which is in English because all readers share it.
//!
//! Each is found by the markup around it. A person's text is escaped, so it has no such markup.

use crate::i18n::{self, Text, msg, t, verbatim};

/// Each label, between what stands before and after it.
const LABELS: [(&str, Text, &str); 10] = [
    ("data-copy>", msg!("Copy" as verb), "</button>"),
    (
        "data-wrap aria-pressed=\"false\">",
        msg!("Wrap" as verb),
        "</button>",
    ),
    ("data-preview>", msg!("Preview" as verb), "</button>"),
    (
        verbatim("disabled checked aria-label=\""),
        msg!("Done" as state),
        "\">",
    ),
    (
        verbatim("disabled aria-label=\""),
        msg!("To do" as state),
        "\">",
    ),
    (
        "alert-note\">\n<strong>",
        msg!("Note" as alert),
        "</strong>",
    ),
    ("alert-tip\">\n<strong>", msg!("Tip" as alert), "</strong>"),
    (
        "alert-important\">\n<strong>",
        msg!("Important" as alert),
        "</strong>",
    ),
    (
        "alert-warning\">\n<strong>",
        msg!("Warning" as alert),
        "</strong>",
    ),
    (
        "alert-caution\">\n<strong>",
        msg!("Caution" as alert),
        "</strong>",
    ),
];

pub fn translate_labels(mut html: String) -> String {
    if !i18n::locale().translates() {
        return html;
    }
    for (before, label, after) in LABELS {
        let english = [before, label.english(), after].concat();
        if html.contains(&english) {
            let label = escape(i18n::text(label));
            html = html.replace(&english, &[before, label.as_str(), after].concat());
        }
    }
    translate_pictures(html)
}

/// Translates the word that begins a link to a picture.
fn translate_pictures(html: String) -> String {
    let english = verbatim("Image: ");
    if !html.contains(english) {
        return html;
    }
    let label = escape(t!("Image:"));
    let mut translated = String::new();
    let mut begins_link = false;
    for piece in html.split_inclusive('>') {
        match piece.strip_prefix(english).filter(|_| begins_link) {
            Some(rest) => translated.extend([label.as_str(), " ", rest]),
            None => translated.push_str(piece),
        }
        begins_link = piece.contains("<a ") || piece.ends_with("<a>");
    }
    translated
}

pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
