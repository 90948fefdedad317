//! Steers the parser with invisible marks in the text, which [`super::mask::restore`] takes out.

use super::{
    elements::{Element, HtmlTag, leading_tag},
    mask::{FILLER, is_reserved},
};
use crate::cjk::is_cjk;

/// Makes a heading of a line that begins with a tag of `<details>`. A heading ends the list or the
/// table before it, and unlike a block of HTML it leaves the lines after it to Markdown.
pub const DISCLOSURE: &str = "# \u{5}";
/// The columns of a line in which quotes and lists may open. The parser's work on each line grows
/// with their depth.
const MAX_PREFIX_COLUMNS: usize = 100;
/// The cells that a table may have beyond one for each of its bytes. The parser fills short rows
/// up, so a few bytes could make millions.
const SPARE_CELLS: usize = 256;

/// A mark, with the offset in the original text before which it goes.
type Insertion = (usize, Mark);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Disclosure,
    /// It is neither a space nor punctuation, and starts no block.
    Filler,
}

pub struct Prepared {
    pub text: String,
    /// Where each mark is in `text`, and the length of the marks up to its end.
    marks: Vec<(usize, usize)>,
}

impl Prepared {
    pub fn new(original: &str) -> Self {
        let original = original.replace(is_reserved, FILLER.encode_utf8(&mut [0]));
        let mut insertions = Vec::new();
        mark_line_starts(&original, &mut insertions);
        mark_sparse_tables(&original, &mut insertions);
        mark_cjk_emphasis(&original, &mut insertions);
        insertions.sort_unstable();

        let mut text = String::with_capacity(original.len());
        let mut marks = Vec::new();
        let mut copied = 0;
        for (offset, mark) in insertions {
            text += &original[copied..offset];
            copied = offset;
            let start = text.len();
            match mark {
                Mark::Disclosure => text += DISCLOSURE,
                Mark::Filler => text.push(FILLER),
            }
            marks.push((start, text.len() - copied));
        }
        text += &original[copied..];
        Self { text, marks }
    }

    /// The offset in the original text of a block that starts at `offset` in this one.
    pub fn original_offset(&self, offset: usize) -> usize {
        let count = self.marks.partition_point(|(start, _)| *start < offset);
        let added = self.marks[..count].last().map_or(0, |(_, added)| *added);
        offset.saturating_sub(added)
    }
}

pub fn is_disclosure(heading: &str) -> bool {
    heading.trim_start().starts_with(DISCLOSURE)
}

/// Each line, without its end, and its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // The parser also ends a line at a lone carriage return.
    let mut offset = 0;
    text.split_inclusive(['\n', '\r']).filter_map(move |line| {
        let start = offset;
        offset += line.len();
        let ends_crlf = line == "\n" && text[..start].ends_with('\r');
        (!ends_crlf).then_some((start, line.trim_end_matches(['\n', '\r'])))
    })
}

/// Bounds the depth of quotes and lists, and keeps the known tags from starting a block of HTML.
fn mark_line_starts(text: &str, insertions: &mut Vec<Insertion>) {
    let mut disclosure_prefix = None;
    for (offset, line) in lines(text) {
        let previous = disclosure_prefix.take();
        let (prefix, content) = line.split_at(prefix_length(line));
        if columns(prefix) >= MAX_PREFIX_COLUMNS {
            insertions.push((offset + prefix.len(), Mark::Filler));
            continue;
        }
        match leading_tag(content) {
            Some(HtmlTag::Open(element) | HtmlTag::Close(element))
                if matches!(element, Element::Details | Element::Summary) =>
            {
                // An indented `<summary>` would be code.
                let is_only_indented = |outer: &&str| {
                    let indent = prefix.strip_prefix(*outer);
                    indent.is_some_and(|indent| indent.trim().is_empty())
                };
                let prefix = previous.filter(is_only_indented).unwrap_or(prefix);
                insertions.push((offset + prefix.len(), Mark::Disclosure));
                disclosure_prefix = Some(prefix);
            }
            Some(_) => insertions.push((offset + prefix.len(), Mark::Filler)),
            None => {}
        }
    }
}

fn columns(prefix: &str) -> usize {
    prefix.len() + 3 * prefix.matches('\t').count()
}

/// The length of the indentation and the markers that a line begins with, as far as they may go.
fn prefix_length(line: &str) -> usize {
    let mut length = 0;
    let mut width = 0;
    while width < MAX_PREFIX_COLUMNS {
        let rest = &line.as_bytes()[length..];
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let step = match &rest[digits..] {
            [b' ' | b'\t' | b'>', ..] if digits == 0 => 1,
            [b'-' | b'*' | b'+', b' ' | b'\t', ..] if digits == 0 => 2,
            [b'.' | b')', b' ' | b'\t', ..] if digits > 0 => digits + 2,
            // A footnote holds blocks, as a list's item does.
            [b'[', b'^', ..] if digits == 0 => match line[length..].find("]:") {
                Some(end) => end + 2,
                None => break,
            },
            _ => break,
        };
        width += columns(&line[length..length + step]);
        length += step;
    }
    length
}

/// Spoils the rule under a table's head, if its rows are far too short for its columns.
fn mark_sparse_tables(text: &str, insertions: &mut Vec<Insertion>) {
    let lines: Vec<_> = lines(text).collect();
    for paragraph in lines.split(|(_, line)| line.trim_matches([' ', '\t']).is_empty()) {
        let bytes: usize = paragraph.iter().map(|(_, line)| line.len() + 1).sum();
        for (offset, line) in paragraph {
            let is_rule = line.contains('-') && line.chars().all(|c| "|-:> \t".contains(c));
            if is_rule && line.matches('|').count() * paragraph.len() > bytes + SPARE_CELLS {
                insertions.push((offset + line.len(), Mark::Filler));
            }
        }
    }
}

/// Lets emphasis begin and end between punctuation and a letter in Chinese, Japanese and Korean,
/// as in `**提示：**先`. CommonMark wants a space there, which these scripts do not have.
fn mark_cjk_emphasis(text: &str, insertions: &mut Vec<Insertion>) {
    let mut end = 0;
    while let Some(found) = text[end..].find(['*', '~']) {
        let start = end + found;
        let delimiter = char::from(text.as_bytes()[start]);
        end = text.len() - text[start..].trim_start_matches(delimiter).len();
        let (Some(before), Some(after)) = (
            text[..start].chars().next_back(),
            text[end..].chars().next(),
        ) else {
            continue;
        };
        let (punctuation, offset) = match (before.is_alphanumeric(), after.is_alphanumeric()) {
            (false, true) => (before, start),
            (true, false) => (after, end),
            _ => continue,
        };
        // A lone star beside a bracket multiplies, and a lone tilde is a range.
        let is_emphasis = end - start > 1 || delimiter == '*' && !punctuation.is_ascii();
        let is_syntax = punctuation.is_whitespace() || "\\_*~".contains(punctuation);
        if is_emphasis && !is_syntax && (is_cjk(before) || is_cjk(after)) {
            insertions.push((offset, Mark::Filler));
        }
    }
}
