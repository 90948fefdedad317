//! Hides formulas and paths from the parser, which would read their `*`, `_` and `|` as its own.
//!
//! Each hidden byte becomes one control character, so that every offset stays true.

use std::{iter::repeat_n, ops::Range};

use pulldown_cmark::{Event, Parser, Tag};

use super::{
    Node, Origin,
    formulas::{self, Formula},
    prepare::DISCLOSURE,
};
use crate::media::{self, MediaTag};

/// Stands for the first byte of a span.
const START: char = '\u{1}';
/// Stands for each other byte of a span, and is otherwise nothing.
pub const FILLER: char = '\u{2}';
/// Stands for a `|` in a code span, which models seldom escape in a table.
const PIPE: char = '\u{3}';
/// Stands for a `_` in a bare address.
const UNDERSCORE: char = '\u{4}';

/// Whether it is one of the characters that stand for something here or in [`DISCLOSURE`].
pub fn is_reserved(c: char) -> bool {
    ('\u{1}'..='\u{5}').contains(&c)
}

/// Text that holds no span, as it was written.
pub fn restore(text: &str) -> String {
    if !text.contains(is_reserved) {
        return text.to_owned();
    }
    text.replace(DISCLOSURE, "")
        .replace(PIPE, "|")
        .replace(UNDERSCORE, "_")
        .replace(is_reserved, "")
}

/// What a hidden span is.
enum Hidden {
    Formula(Formula),
    Media(MediaTag),
    /// It tells a chat app how to send a file, and is not shown.
    Directive,
}

type Span = (Range<usize>, Hidden);

pub struct Masked<'text> {
    pub text: String,
    source: &'text str,
    /// In the order of the text.
    spans: Vec<Span>,
}

impl<'text> Masked<'text> {
    pub fn new(source: &'text str, origin: Origin) -> Self {
        let layout = Layout::of(source);
        let mut spans = Vec::new();
        if origin == Origin::Reply {
            spans = media_spans(source, &layout);
        }
        let mut taken = layout.literals;
        taken.extend(spans.iter().map(|(range, _)| range.clone()));
        taken.extend(layout.code_spans.iter().cloned());
        taken.sort_by_key(|range| range.start);
        let found = formulas::find(source, &taken);
        spans.extend(
            found
                .into_iter()
                .map(|(range, formula)| (range, Hidden::Formula(formula))),
        );
        spans.sort_by_key(|(range, _)| range.start);

        let mut text = source.to_owned();
        for range in layout.code_spans {
            hide_pipes(&mut text, range);
        }
        hide_underscores(source, &mut text);
        for (range, _) in &spans {
            let mut mask = String::from(START);
            mask.extend(repeat_n(FILLER, range.len() - 1));
            text.replace_range(range.clone(), &mask);
        }
        Self {
            text,
            source,
            spans,
        }
    }

    /// The nodes in a text that the parser found at `range`.
    pub fn nodes(&self, text: &str, range: Range<usize>) -> Vec<Node> {
        let mut spans = self.spans_in(range);
        let mut nodes = Vec::new();
        for (index, part) in text.split(START).enumerate() {
            if index > 0 {
                match spans.next() {
                    Some((_, Hidden::Formula(formula))) => {
                        nodes.push(Node::Formula(formula.clone()));
                    }
                    Some((_, Hidden::Media(tag))) => nodes.push(Node::Media(tag.clone())),
                    Some((_, Hidden::Directive)) | None => {}
                }
            }
            let part = restore(part);
            if !part.is_empty() {
                nodes.push(Node::text(part));
            }
        }
        nodes
    }

    /// A text that the parser found at `range`, as it was written.
    pub fn literal(&self, text: &str, range: Range<usize>) -> String {
        let mut spans = self.spans_in(range);
        let mut parts = text.split(START);
        let mut literal = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            if let Some((range, _)) = spans.next() {
                literal += &self.source[range.clone()];
            }
            literal += part;
        }
        restore(&literal)
    }

    fn spans_in(&self, range: Range<usize>) -> impl Iterator<Item = &Span> {
        let first = self
            .spans
            .partition_point(|(span, _)| span.start < range.start);
        self.spans[first..]
            .iter()
            .take_while(move |(span, _)| span.start < range.end)
    }
}

/// Where a text is not plain prose. Each list is in order, and its ranges do not overlap.
#[derive(Default)]
struct Layout {
    /// Code blocks, blocks of HTML and links.
    literals: Vec<Range<usize>>,
    code_spans: Vec<Range<usize>>,
    quotes: Vec<Range<usize>>,
}

impl Layout {
    fn of(text: &str) -> Self {
        let mut layout = Self::default();
        if !text.contains(['$', '\\', '|', ':', '[']) {
            return layout;
        }
        for (event, range) in Parser::new(text).into_offset_iter() {
            let ranges = match event {
                Event::Code(_) => &mut layout.code_spans,
                // It may be part of a formula, as in `$E[X](t)$`.
                Event::Start(Tag::Link { dest_url, .. })
                    if !dest_url.contains(['/', '.', ':', '#', '@']) =>
                {
                    continue;
                }
                Event::Start(Tag::BlockQuote(_)) => &mut layout.quotes,
                Event::Start(
                    Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::Link { .. } | Tag::Image { .. },
                ) => &mut layout.literals,
                _ => continue,
            };
            if ranges.last().is_none_or(|last| last.end <= range.start) {
                ranges.push(range);
            }
        }
        layout
    }
}

/// The range that holds `offset`, in a list that is in order.
fn around(ranges: &[Range<usize>], offset: usize) -> Option<&Range<usize>> {
    let index = ranges.partition_point(|range| range.end <= offset);
    ranges.get(index).filter(|range| range.contains(&offset))
}

/// The `MEDIA:` tags and their directives. As in Hermes, one in code or a quote is an example,
/// unless it is all of a code span.
fn media_spans(text: &str, layout: &Layout) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    let mut examined = None;
    for (mut range, tag) in media::find(text) {
        let is_example = |ranges| around(ranges, range.start).is_some();
        if is_example(&layout.literals) || is_example(&layout.quotes) {
            continue;
        }
        if let Some(code) = around(&layout.code_spans, range.start) {
            let inside = text[code.clone()].trim_matches(['`', ' ']);
            let is_new = examined.replace(code.start) != Some(code.start);
            if !is_new || media::whole_tag(inside).is_none() {
                continue;
            }
            range = code.clone();
        }
        if spans.last().is_none_or(|(last, _)| last.end <= range.start) {
            spans.push((range, tag.map_or(Hidden::Directive, Hidden::Media)));
        }
    }
    spans
}

fn hide_pipes(text: &mut String, code_span: Range<usize>) {
    let code = &text[code_span.clone()];
    if code.contains('\n') {
        return;
    }
    let parts = code.split(r"\|");
    let hidden: Vec<_> = parts
        .map(|part| part.replace('|', PIPE.encode_utf8(&mut [0])))
        .collect();
    text.replace_range(code_span, &hidden.join(r"\|"));
}

/// Keeps `https://example.com/__init__.py` from turning bold.
fn hide_underscores(source: &str, text: &mut String) {
    let mut end = 0;
    while let Some(found) = source[end..].find("://") {
        let start = end + found;
        let rest = &source[start..];
        let length = rest.find(|c: char| c.is_whitespace() || "\\)]|".contains(c));
        end = start + length.unwrap_or(rest.len());
        // One after the last letter may close emphasis around the address.
        let address = source[start..end].trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        for (at, _) in address.match_indices('_') {
            text.replace_range(start + at..=start + at, UNDERSCORE.encode_utf8(&mut [0]));
        }
    }
}
