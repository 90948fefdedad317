//! Diffs with word-level marks, in which no character can hide.

mod patch;

pub use patch::{line_counts, patch, text_of};
use similar::{ChangeTag, InlineChange, InlineChangeMode, InlineChangeOptions, TextDiff};
pub use stoa_hermes::hidden::reveal;
use stoa_hermes::{
    hidden::{self, Piece},
    worker::FileChange,
};
use stoa_model::{DiffLine, DiffSpan, FileDiff, LineChange};

const CONTEXT_LINES: usize = 3;

/// A change to one file as it is shown, with a rendered preview if the file is Markdown.
pub fn file_diff(change: &FileChange) -> FileDiff {
    let before = change.before.as_deref();
    let after = change.after.as_deref();
    let preview = match after {
        Some(text) if change.path.ends_with(".md") => {
            let text = reveal(&text.replace("\r\n", "\n"));
            Some(stoa_markdown::document(&text))
        }
        _ => None,
    };
    FileDiff {
        path: reveal(&change.path),
        created: before.is_none(),
        deleted: after.is_none(),
        lines: lines(before.unwrap_or_default(), after.unwrap_or_default()),
        preview,
    }
}

/// The lines that differ, with some context, and a gap between groups of them.
pub fn lines(before: &str, after: &str) -> Vec<DiffLine> {
    let before = with_final_line_break(before);
    let after = with_final_line_break(after);
    let diff = TextDiff::from_lines(&before, &after);
    let mut by_words = InlineChangeOptions::new();
    by_words.mode(InlineChangeMode::Words);
    let mut lines = Vec::new();
    for (index, group) in diff.grouped_ops(CONTEXT_LINES).iter().enumerate() {
        if index > 0 {
            lines.push(DiffLine {
                change: LineChange::Gap,
                spans: Vec::new(),
            });
        }
        for operation in group {
            let changes = diff.iter_inline_changes_with_options(operation, by_words);
            lines.extend(changes.map(diff_line));
        }
    }
    lines
}

/// Ends the last line, which would otherwise differ from the same line with a line break.
fn with_final_line_break(text: &str) -> String {
    if text.is_empty() || text.ends_with('\n') {
        return text.to_owned();
    }
    format!("{text}\n")
}

fn diff_line(line: InlineChange<'_, str>) -> DiffLine {
    let change = match line.tag() {
        ChangeTag::Equal => LineChange::Same,
        ChangeTag::Insert => LineChange::Added,
        ChangeTag::Delete => LineChange::Removed,
    };
    let mut pieces = Vec::new();
    for (changed, text) in line.iter_strings_lossy() {
        let unbroken = text.strip_suffix("\r\n").or(text.strip_suffix('\n'));
        let visible = if changed {
            DiffSpan::Changed
        } else {
            DiffSpan::Plain
        };
        pieces.extend(spans(unbroken.unwrap_or(&text), visible));
    }
    DiffLine {
        change,
        spans: pieces,
    }
}

/// The diff as a terminal shows one.
pub fn as_text(lines: &[DiffLine]) -> String {
    let line = |line: &DiffLine| {
        let sign = match line.change {
            LineChange::Same => " ",
            LineChange::Added => "+",
            LineChange::Removed => "-",
            LineChange::Gap => "…",
        };
        format!("{sign}{}\n", joined(&line.spans))
    };
    lines.iter().map(line).collect()
}

fn joined(spans: &[DiffSpan]) -> String {
    let text = |span: &DiffSpan| match span {
        DiffSpan::Plain(text) | DiffSpan::Changed(text) => text.clone(),
        DiffSpan::Hidden(code) => format!("⟨{code}⟩"),
    };
    spans.iter().map(text).collect()
}

/// Splits a text so that each hidden character has a span of its own.
fn spans(text: &str, visible: fn(String) -> DiffSpan) -> Vec<DiffSpan> {
    let span = |piece| match piece {
        Piece::Visible(text) => visible(text.to_owned()),
        Piece::Hidden(code) => DiffSpan::Hidden(code),
    };
    hidden::pieces(text).into_iter().map(span).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_changed_word_is_marked() {
        let added = lines("use the red pen", "use the blue pen").pop().unwrap();
        let spans = vec![
            DiffSpan::Plain("use the ".into()),
            DiffSpan::Changed("blue".into()),
            DiffSpan::Plain(" pen".into()),
        ];
        assert_eq!(
            added,
            DiffLine {
                change: LineChange::Added,
                spans
            }
        );
    }

    #[test]
    fn hidden_characters_are_spelled_out() {
        let text = as_text(&lines("", "a\u{202e}b\u{200b}\u{e0041}\u{1b}c\td\r\n"));
        assert_eq!(text, "+a⟨U+202E⟩b⟨U+200B⟩⟨U+E0041⟩⟨U+001B⟩c\td\n");
    }
}
