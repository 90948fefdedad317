//! Renders a reply as it arrives, without going over its finished blocks again.

use crate::{Setting, located_blocks};

/// A reply that is still arriving.
#[derive(Debug, Default)]
pub struct Stream {
    text: String,
    /// The HTML last given out.
    shown: Vec<String>,
    finished: Finished,
    /// Whether a link or a footnote is defined. A definition reaches into any block, so with one no
    /// block is ever finished.
    has_definitions: bool,
}

/// The blocks at the start of a text that can no longer change.
#[derive(Clone, Copy, Debug, Default)]
struct Finished {
    count: usize,
    /// Where the source of the next block begins.
    offset: usize,
}

impl Stream {
    /// Whether the next token may close a fence, which is then highlighted or drawn.
    pub fn may_be_slow(&self) -> bool {
        ["``", "~~"]
            .iter()
            .any(|fence| self.text[self.finished.offset..].contains(fence))
    }

    /// Adds text. Returns how many of the blocks given out so far stay, and the blocks that follow
    /// those.
    pub fn push(&mut self, text: &str) -> (usize, Vec<String>) {
        self.text.push_str(text);
        if self.has_definitions || self.text[self.finished.offset..].lines().any(is_definition) {
            self.has_definitions = true;
            self.finished = Finished::default();
        }
        let Finished { count, offset } = self.finished;
        let open = decided(&self.text[offset..]);
        let (starts, blocks): (Vec<_>, Vec<_>) = located_blocks(open, Setting::Conversation)
            .into_iter()
            .unzip();
        let same = self.shown[count..]
            .iter()
            .zip(&blocks)
            .take_while(|(shown, now)| shown == now)
            .count();
        if let Some(more) = finished_part(open, &starts) {
            self.finished = Finished {
                count: count + more.count,
                offset: offset + more.offset,
            };
        }
        self.shown.truncate(count + same);
        self.shown.extend_from_slice(&blocks[same..]);
        (count + same, blocks[same..].to_vec())
    }
}

fn is_definition(line: &str) -> bool {
    let label = line
        .trim_start_matches(|c: char| " \t>-*+.)".contains(c) || c.is_ascii_digit())
        .strip_prefix('[');
    label
        .and_then(|label| label.split_once(']'))
        .is_some_and(|(_, rest)| rest.starts_with(':'))
}

/// The text without an end that would be shown as one thing and then as another: half a fence, a
/// marker or a table's head.
fn decided(text: &str) -> &str {
    let (whole_lines, last) = text.split_at(text.rfind('\n').map_or(0, |at| at + 1));
    let is_row = |line: &str| line.trim_start().starts_with('|');
    let is_fence = ["```", "~~~"]
        .iter()
        .any(|fence| last.trim_start().starts_with(fence));
    if !is_fence && !is_row(last) && !last.chars().all(|c| "`~-=*_#>+$\\ ".contains(c)) {
        // Half of a file's name is no file.
        return match last.rfind("MEDIA:") {
            Some(at) if !last[at..].contains(' ') => &text[..whole_lines.len() + at],
            _ => text,
        };
    }
    let mut lines = whole_lines.split_inclusive('\n').rev();
    match (lines.next(), lines.next()) {
        (Some(head), before) if is_row(head) && !before.is_some_and(is_row) => {
            &whole_lines[..whole_lines.len() - head.len()]
        }
        _ => whole_lines,
    }
}

/// The finished blocks in `open`. A block is finished once a blank line and a whole first line of
/// another block follow it.
fn finished_part(open: &str, starts: &[usize]) -> Option<Finished> {
    let count = (1..starts.len()).rfind(|index| {
        let (before, after) = open.split_at(starts[*index]);
        before.ends_with("\n\n") && after.contains('\n')
    })?;
    Some(Finished {
        count,
        offset: starts[count],
    })
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const PIECES: &[&str] = &[
        "word ",
        "é漢",
        "\n",
        "\n\n",
        "# ",
        "- ",
        "1. ",
        "> ",
        "```",
        "```rs\n",
        "    ",
        "| a | b |\n",
        "|---|---|\n",
        "**",
        "`",
        "---",
        "===",
        "<div>",
        "[x](https://a.b)",
        "- [ ] ",
        "$",
        "$$",
        "\\(",
        "\\)",
        "x^2",
        "[^n]",
        "\n\n[^n]: ",
        "[r]",
        "\n\n[r]: https://a.b\n",
        "|",
        "MEDIA:/a.png",
    ];

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            cases: 2000,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_chunking_ends_in_the_same_html(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40),
            size in 1..12usize,
        ) {
            let whole = pieces.concat() + "End.";
            let whole = if decided(&whole) == whole { whole } else { whole + "\n\n" };
            let text: Vec<char> = whole.chars().collect();
            let mut stream = Stream::default();
            let mut shown = Vec::new();
            for chunk in text.chunks(size) {
                let (kept, blocks) = stream.push(&String::from_iter(chunk));
                shown.truncate(kept);
                shown.extend(blocks);
            }
            prop_assert_eq!(shown, crate::blocks(&whole));
        }
    }

    #[test]
    fn half_a_fence_or_table_is_never_shown() {
        let mut stream = Stream::default();
        for letter in "Look:\n\n```text\nx\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n".chars() {
            let shown = stream.push(&letter.to_string()).1.concat();
            assert!(
                !shown.contains(['`', '|']) && !shown.contains("<span>tex<"),
                "{shown}"
            );
        }
        assert!(stream.shown[2].contains("<td>2</td>"));
    }

    #[test]
    fn a_token_leaves_finished_blocks_alone() {
        let mut stream = Stream::default();
        stream.push("One.\n\nTwo.\n\nThr");
        assert_eq!(stream.push("ee."), (2, vec!["<p>Three.</p>\n".to_owned()]));
    }
}
