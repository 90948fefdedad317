//! Keeps a token's cost flat in a long table, list or fence, by leaving its middle out.
//!
//! The block's first lines and its last are rendered as if they stood together, and the HTML of the
//! lines between is put in as it was. A gap is made only if that gives the HTML of the whole block.

use std::ops::Range;

use super::has_fence;
use crate::{html::Setting, located_blocks};

/// How much text may follow a gap before that is made wider.
const LONGEST_END: usize = 600;
/// The lines of a block at which a gap may start. The first ones say what kind of block it is.
const FIRST_LINES: Range<usize> = 3..40;
/// What may stand for the gap. A list with a blank line anywhere is set wider everywhere.
const FILLERS: [&str; 2] = ["", "\n"];

/// The middle of one block in the open text.
#[derive(Debug)]
pub(super) struct Gap {
    /// Its lines, as offsets in the open text.
    pub source: Range<usize>,
    filler: &'static str,
    /// The index of its block.
    block: usize,
    /// The block's HTML before the gap. If that ever differs, so may the gap's own.
    html_before: String,
    html: String,
}

impl Gap {
    /// A gap in the last of the open text's blocks, if enough has come after the `current` one.
    pub fn find(
        open: &str,
        starts: &[usize],
        blocks: &[String],
        current: Option<&Self>,
    ) -> Option<Self> {
        let block = blocks.len().checked_sub(1)?;
        let rendered_from = current.map_or(0, |gap| gap.source.end).max(starts[block]);
        if open.len() < rendered_from + LONGEST_END {
            return None;
        }
        let source = middle(open, starts[block])?;
        if !is_balanced(&open[source.clone()]) {
            return None;
        }
        FILLERS.into_iter().find_map(|filler| {
            let (_, short) = render_without(open, &source, filler)
                .into_iter()
                .nth(block)?;
            let whole = &blocks[block];
            let pairs = short.bytes().zip(whole.bytes());
            let seam = short.floor_char_boundary(pairs.take_while(|(a, b)| a == b).count());
            let (before, after) = short.split_at(seam);
            Some(Self {
                source: source.clone(),
                filler,
                block,
                html_before: before.to_owned(),
                html: whole[seam..].strip_suffix(after)?.to_owned(),
            })
        })
    }

    /// The open text's blocks, each with its offset. `None` if the gap no longer fits.
    pub fn render(&self, open: &str) -> Option<Vec<(usize, String)>> {
        if open.len() <= self.source.end {
            return None;
        }
        let mut blocks = render_without(open, &self.source, self.filler);
        let (_, html) = blocks.get_mut(self.block)?;
        if !html.starts_with(&self.html_before) {
            return None;
        }
        html.insert_str(self.html_before.len(), &self.html);
        for (start, _) in &mut blocks[self.block + 1..] {
            *start = *start + self.source.len() - self.filler.len();
        }
        Some(blocks)
    }
}

fn render_without(open: &str, gap: &Range<usize>, filler: &str) -> Vec<(usize, String)> {
    let short = [&open[..gap.start], filler, &open[gap.end..]].concat();
    located_blocks(&short, Setting::Conversation)
}

/// The text from one of a block's first lines to one of its last, where both begin alike.
fn middle(open: &str, block_start: usize) -> Option<Range<usize>> {
    let block = &open[block_start..];
    let line_starts = block.rmatch_indices('\n').map(|(at, _)| at + 1);
    // The last two lines may yet be read in another way.
    let mut settled = line_starts.skip(2);
    let end = settled.find(|at| !block[*at..].starts_with('\n'))?;
    if has_fence(&block[end..]) {
        return None;
    }
    let line_starts = block.match_indices('\n').map(|(at, _)| at + 1);
    let mut early = line_starts.take(FIRST_LINES.end).skip(FIRST_LINES.start);
    let start = early.find(|at| *at < end && shape(&block[*at..]) == shape(&block[end..]))?;
    Some(block_start + start..block_start + end)
}

/// Whether lines close each `<details>` that they open. If not, they change the lines after them.
fn is_balanced(lines: &str) -> bool {
    let lines = lines.to_ascii_lowercase();
    lines.matches("<details").count() == lines.matches("</details").count()
}

/// How a line begins: its indentation, and the kind of marker that it has.
fn shape(line: &str) -> (usize, Option<char>) {
    let content = line.trim_start_matches(' ');
    let marker = match content.chars().next() {
        Some('0'..='9') => Some('0'),
        first => first.filter(|first| "-*+|>\n".contains(*first)),
    };
    (line.len() - content.len(), marker)
}
