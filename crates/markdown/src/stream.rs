//! Renders a reply as it arrives, without going over its finished blocks again.

mod gap;

use self::gap::Gap;
use crate::{
    html::Setting,
    located_blocks, media,
    parse::{Node, Origin, PAGE_OPTIONS, parse},
};

/// The most open text that is sure to be quick to render.
const QUICK_BYTES: usize = 8000;
/// The tags that are held back while half of one has come.
const TAGS: [&str; 12] = [
    "<details>",
    "</details>",
    "<summary>",
    "</summary>",
    "<sub>",
    "</sub>",
    "<sup>",
    "</sup>",
    "<kbd>",
    "</kbd>",
    "<br/>",
    "<br />",
];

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
    /// The lines of a long open block that are not rendered again.
    gap: Option<Gap>,
}

/// The blocks at the start of a text that can no longer change.
#[derive(Clone, Copy, Debug, Default)]
struct Finished {
    count: usize,
    /// Where the source of the next block begins.
    offset: usize,
}

impl Stream {
    /// Whether the next token may take long: it may close a fence or a formula, or much is open.
    pub fn may_be_slow(&self) -> bool {
        let open = &self.text[self.finished.offset..];
        let skipped = self.gap.as_ref().map_or(0, |gap| gap.source.len());
        open.len() > QUICK_BYTES + skipped
            || ["``", "~~", "$", "\\"]
                .iter()
                .any(|mark| open.contains(mark))
    }

    /// Adds text. Returns how many of the blocks given out so far stay, and the blocks that follow
    /// those.
    pub fn push(&mut self, text: &str) -> (usize, Vec<String>) {
        let last_line = self.text.rfind('\n').map_or(0, |at| at + 1);
        self.text.push_str(text);
        let new_lines = &self.text[last_line..];
        let open = &self.text[self.finished.offset..];
        let defines = |line: &str| is_definition(line) && !is_code_in(open, line);
        if self.has_definitions || new_lines.lines().any(defines) {
            self.has_definitions = true;
            self.finished = Finished::default();
        }
        if self.has_definitions || has_fence(new_lines) {
            self.gap = None;
        }
        let Finished { count, offset } = self.finished;
        let open = decided(&self.text[offset..]);
        let (starts, blocks) = render(open, &mut self.gap);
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
        } else if text.contains('\n')
            && !self.has_definitions
            && let Some(wider) = Gap::find(open, &starts, &blocks, self.gap.as_ref())
        {
            self.gap = Some(wider);
        }
        self.shown.truncate(count + same);
        self.shown.extend_from_slice(&blocks[same..]);
        (count + same, blocks.into_iter().skip(same).collect())
    }
}

/// Where each block of the open text starts, and its HTML. The gap is given up once it no longer
/// fits, and when a block is finished, so that what stays has been rendered whole.
fn render(open: &str, gap: &mut Option<Gap>) -> (Vec<usize>, Vec<String>) {
    if let Some(located) = gap.as_ref().and_then(|gap| gap.render(open)) {
        let (starts, blocks): (Vec<_>, Vec<_>) = located.into_iter().unzip();
        if finished_part(open, &starts).is_none() {
            return (starts, blocks);
        }
    }
    *gap = None;
    located_blocks(open, Setting::Conversation)
        .into_iter()
        .unzip()
}

/// Whether the text may close a fence, which changes how all the lines in that are shown.
fn has_fence(text: &str) -> bool {
    text.contains("```") || text.contains("~~~")
}

fn is_definition(line: &str) -> bool {
    let label = line
        .trim_start_matches(|c: char| " \t>-*+.)".contains(c) || c.is_ascii_digit())
        .strip_prefix('[');
    label
        .and_then(|label| label.split_once(']'))
        .is_some_and(|(_, rest)| rest.starts_with(':'))
}

/// Whether a line is in a block of code, as TypeScript's `[key: string]: any` is.
fn is_code_in(text: &str, line: &str) -> bool {
    let blocks = parse(text, Origin::Reply, PAGE_OPTIONS);
    let mut nodes = blocks.iter().flat_map(|block| &block.nodes);
    nodes.any(|node| matches!(node, Node::CodeBlock(block) if block.code.contains(line.trim())))
}

/// The text without an end that would be shown as one thing and then as another: half a fence, a
/// marker, a tag, a file's name or a table's head.
fn decided(text: &str) -> &str {
    let (whole_lines, last) = text.split_at(text.rfind('\n').map_or(0, |at| at + 1));
    let is_row = |line: &str| line.trim_start().starts_with('|');
    let is_fence = ["```", "~~~"]
        .iter()
        .any(|fence| last.trim_start().starts_with(fence));
    if !is_fence && !is_row(last) && !last.chars().all(|c| "`~-=*_#>+$\\ ".contains(c)) {
        let undecided = media::unfinished(last).or_else(|| half_tag(last));
        return &text[..whole_lines.len() + undecided.unwrap_or(last.len())];
    }
    let mut lines = whole_lines.split_inclusive('\n').rev();
    match (lines.next(), lines.next()) {
        (Some(head), before) if is_row(head) && !before.is_some_and(is_row) => {
            &whole_lines[..whole_lines.len() - head.len()]
        }
        _ => whole_lines,
    }
}

/// Where the half of a tag starts that a line ends in.
fn half_tag(line: &str) -> Option<usize> {
    let start = line.rfind('<')?;
    let written = &line[start..];
    let is_half = |tag: &&str| tag.starts_with(written) && *tag != written;
    TAGS.iter().any(is_half).then_some(start)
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
pub mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    pub const PIECES: &[&str] = &[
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
        "MEDIA:",
        "/b c.pdf",
        "[[as_document]]",
        "\"",
        "<details>",
        "\n<details>\n<summary>",
        "</summary>",
        "</details>",
        "\n</details>\n",
        "<br>",
        "<sub>",
        "</sub>",
        "：**",
        "$`",
        "`$",
        "```math\n",
        "```mermaid\n",
        "www.a.bc",
        ":tada:",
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
    fn a_long_block_is_shown_as_a_whole_while_only_its_ends_are_rendered() {
        for (head, line) in [
            ("| a | b |\n|---|--:|\n", "| row N | **bold** `code` |\n"),
            ("Intro:\n", "- item N with **some weight**\n"),
            ("", "- the same words each time\n"),
            ("", "N. item N\n\n     goes on here\n\n"),
            ("", "- item N\n  - inner $x_N$\n  - another\n"),
            ("- one\n", "  - inner item N of the only one\n"),
            (
                "| 名 | b |\n|---|---|\n",
                "| **行N：**是 | a<br>H<sub>2</sub> |\n",
            ),
            (
                "<details>\n<summary>All</summary>\n\n",
                "- item N, see www.a.bc\n",
            ),
            (
                "<details>\n\n| a | b |\n|-|-|\n",
                "| row N | some more words |\n",
            ),
            ("```rust\n", "let number = N; // a <b> c\n"),
        ] {
            let lines = (1..=120).map(|number| line.replace('N', &number.to_string()));
            let text = head.to_owned() + &lines.collect::<String>();
            let mut stream = Stream::default();
            let mut longest = 0;
            for chunk in Vec::from_iter(text.chars()).chunks(13) {
                stream.push(&String::from_iter(chunk));
                assert_eq!(stream.shown, crate::blocks(decided(&stream.text)));
                let skipped = stream.gap.as_ref().map_or(0, |gap| gap.source.len());
                longest = longest.max(stream.text.len() - skipped);
            }
            assert!(longest < 1000, "{longest} bytes of {line}");
        }
    }

    #[test]
    fn code_that_looks_like_a_definition_does_not_keep_blocks_open() {
        let mut stream = Stream::default();
        for word in "```ts\n  [key: string]: any\n```\n\nOne.\n\nTwo.\n".split_inclusive(' ') {
            stream.push(word);
        }

        assert_eq!(stream.finished.count, 2);
    }

    #[test]
    fn what_comes_late_still_changes_all_of_a_long_block() {
        let list = "- an item\n".repeat(200);
        let code = "let x = 1;\n".repeat(200);
        for text in [
            format!("{list}\n{list}"),
            format!("- [a]\n{list}- [a]\n{list}\n[a]: https://a.b\n"),
            format!("```rust\n\n\n\n\n{code}```\n"),
            format!("<details>\n\n{list}\n</details> and more\n\nEnd.\n"),
        ] {
            let mut stream = Stream::default();
            for line in text.split_inclusive('\n') {
                stream.push(line);
            }
            assert_eq!(stream.shown, crate::blocks(&text));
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
