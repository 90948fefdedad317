//! Diffs with word-level marks, in which no character can hide.

use similar::{ChangeTag, TextDiff};
use stoa_model::{DiffLine, DiffSpan, LineChange};

const CONTEXT_LINES: usize = 3;

pub fn lines(before: &str, after: &str) -> Vec<DiffLine> {
    // A last line with no line break would otherwise differ from the same line with one.
    let [before, after] = [before, after].map(|text| {
        if text.is_empty() || text.ends_with('\n') {
            text.to_owned()
        } else {
            format!("{text}\n")
        }
    });
    let diff = TextDiff::from_lines(&before, &after);
    let mut lines = Vec::new();
    for (index, group) in diff.grouped_ops(CONTEXT_LINES).iter().enumerate() {
        lines.extend((index > 0).then_some(DiffLine {
            change: LineChange::Gap,
            spans: Vec::new(),
        }));
        for line in group
            .iter()
            .flat_map(|operation| diff.iter_inline_changes(operation))
        {
            let change = match line.tag() {
                ChangeTag::Equal => LineChange::Same,
                ChangeTag::Insert => LineChange::Added,
                ChangeTag::Delete => LineChange::Removed,
            };
            let pieces = line.iter_strings_lossy().flat_map(|(changed, text)| {
                let text = text
                    .strip_suffix("\r\n")
                    .or(text.strip_suffix('\n'))
                    .unwrap_or(&text);
                spans(
                    text,
                    if changed {
                        DiffSpan::Changed
                    } else {
                        DiffSpan::Plain
                    },
                )
            });
            lines.push(DiffLine {
                change,
                spans: pieces.collect(),
            });
        }
    }
    lines
}

/// As a terminal shows a diff.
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

/// The text with each hidden character spelled out.
pub fn reveal(text: &str) -> String {
    joined(&spans(text, DiffSpan::Plain))
}

fn joined(spans: &[DiffSpan]) -> String {
    let text = |span: &DiffSpan| match span {
        DiffSpan::Plain(text) | DiffSpan::Changed(text) => text.clone(),
        DiffSpan::Hidden(code) => format!("⟨{code}⟩"),
    };
    spans.iter().map(text).collect()
}

fn spans(text: &str, visible: fn(String) -> DiffSpan) -> Vec<DiffSpan> {
    let pieces = text.split_inclusive(is_hidden).flat_map(|piece| {
        let hidden = piece.chars().next_back().filter(|last| is_hidden(*last));
        let shown = piece.trim_end_matches(is_hidden);
        let code = hidden.map(|hidden| DiffSpan::Hidden(format!("U+{:04X}", u32::from(hidden))));
        (!shown.is_empty())
            .then(|| visible(shown.to_owned()))
            .into_iter()
            .chain(code)
    });
    pieces.collect()
}

/// Control characters, line separators, and Unicode's default-ignorable code points, which include all that turn text round.
fn is_hidden(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}'..='\u{1160}' | '\u{17b4}'..='\u{17b5}' | '\u{180b}'..='\u{180f}'
            | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{2800}' | '\u{3164}'
            | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}'
            | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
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
