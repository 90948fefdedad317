//! Renders a reply as it arrives, without going over its finished blocks again.

use crate::located_blocks;

#[derive(Debug, Default)]
pub struct Stream {
    /// The source of the blocks that may still change.
    open: String,
    finished: usize,
    /// The HTML last given out for the open blocks.
    shown: Vec<String>,
}

impl Stream {
    /// Returns how many of the blocks given out so far stay, and the blocks that follow those.
    pub fn push(&mut self, text: &str) -> (usize, Vec<String>) {
        self.open.push_str(text);
        let (starts, mut blocks): (Vec<_>, Vec<_>) = located_blocks(&self.open).into_iter().unzip();
        let same = self.shown.iter().zip(&blocks).take_while(|(shown, now)| shown == now).count();
        let patch = (self.finished + same, blocks[same..].to_vec());
        if let Some((count, offset)) = self.finished_part(&starts) {
            self.open.drain(..offset);
            blocks.drain(..count);
            self.finished += count;
        }
        self.shown = blocks;
        patch
    }

    /// A block is finished once a blank line and a whole first line of another block follow it.
    fn finished_part(&self, starts: &[usize]) -> Option<(usize, usize)> {
        starts.iter().enumerate().skip(1).rev().find_map(|(count, &start)| {
            let (before, after) = self.open.split_at(start);
            (before.ends_with("\n\n") && after.contains('\n')).then_some((count, start))
        })
    }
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
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn any_chunking_ends_in_the_same_html(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40),
            size in 1..12usize,
        ) {
            let text: Vec<char> = pieces.concat().chars().collect();
            let (mut stream, mut shown) = (Stream::default(), Vec::new());
            for chunk in text.chunks(size) {
                let (kept, blocks) = stream.push(&String::from_iter(chunk));
                shown.truncate(kept);
                shown.extend(blocks);
            }
            prop_assert_eq!(shown, crate::blocks(&pieces.concat()));
        }
    }

    #[test]
    fn a_token_leaves_finished_blocks_alone() {
        let mut stream = Stream::default();
        stream.push("One.\n\nTwo.\n\nThr");
        assert_eq!(stream.push("ee."), (2, vec!["<p>Three.</p>\n".to_owned()]));
    }
}
