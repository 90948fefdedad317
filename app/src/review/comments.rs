//! Comments on lines. They are kept as paragraphs of the next message, and nowhere else, so they
//! are saved, edited and sent with it:
//!
//! ```text
//! `src/main.rs` line 12:
//! > let total = 0;
//! Start from the balance.
//! ```

use std::ops::Range;

use stoa_model::PatchLine;

use crate::i18n::verbatim;

const QUOTED_CHARS: usize = 200;
const PARAGRAPH_END: &str = "\n\n";

/// Where a line is, such as "line 12", or "old line 12" for one that was removed. It is for the
/// agent, and is sought again in the message, so it stays in English.
fn place(line: &PatchLine) -> String {
    let (side, number) = match line.new {
        Some(number) => ("line", number),
        None => (verbatim("old line"), line.old.unwrap_or_default()),
    };
    format!("{side} {number}")
}

/// The two lines with which a comment on this line begins.
pub fn heading(path: &str, line: &PatchLine) -> String {
    let quoted: String = line.text.trim().chars().take(QUOTED_CHARS).collect();
    format!("`{path}` {}:\n> {quoted}\n", place(line))
}

/// Whether the message may have a comment on this file. It spares a search for each line.
pub fn mentions(message: &str, path: &str) -> bool {
    message.contains(&format!("`{path}` "))
}

pub fn count(message: &str) -> usize {
    let is_comment = |paragraph: &&str| {
        let heading = paragraph.trim_start().split_once(":\n> ");
        heading
            .is_some_and(|(place, _)| place.starts_with('`') && place.contains(verbatim(" line ")))
    };
    message.split(PARAGRAPH_END).filter(is_comment).count()
}

pub fn read<'a>(message: &'a str, heading: &str) -> Option<&'a str> {
    let paragraph = &message[find(message, heading)?];
    Some(paragraph[heading.len()..].trim_end())
}

/// Adds or replaces a comment. An empty one is removed.
pub fn write(message: &mut String, heading: &str, comment: &str) {
    // A blank line would end its paragraph.
    let lines = Vec::from_iter(comment.lines().filter(|line| !line.trim().is_empty()));
    let mut paragraph = String::new();
    if !lines.is_empty() {
        paragraph = format!("{heading}{}{PARAGRAPH_END}", lines.join("\n"));
    }
    if let Some(range) = find(message, heading) {
        return message.replace_range(range, &paragraph);
    }
    if !paragraph.is_empty() && !message.trim().is_empty() {
        message.truncate(message.trim_end().len());
        message.push_str(PARAGRAPH_END);
    }
    message.push_str(&paragraph);
}

/// Where a comment's paragraph is, with the blank line after it.
fn find(message: &str, heading: &str) -> Option<Range<usize>> {
    let start = message.find(heading)?;
    let length = message[start..].find(PARAGRAPH_END);
    let end = length.map_or(message.len(), |length| start + length + PARAGRAPH_END.len());
    Some(start..end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_come_and_go_around_what_was_typed() {
        let [first, second] = ["`a` line 1:\n> x\n", "`a` old line 1:\n> \n"];
        let mut message = "Two things.".to_owned();

        write(&mut message, first, "Rename\n\nit.");
        write(&mut message, second, "Why?");
        message.push_str("Thanks.");

        assert_eq!(count(&message), 2);
        assert_eq!(read(&message, first), Some("Rename\nit."));
        write(&mut message, first, " ");
        assert_eq!(message, format!("Two things.\n\n{second}Why?\n\nThanks."));
    }
}
