//! Markdown as plain text with styled spans, cut into pieces that fit a chat message. Nothing in it
//! is markup.

use pulldown_cmark::{Event, Tag, TagEnd};

use crate::{
    autolink, emoji,
    links::is_web,
    media::file_name,
    parse::{Element, Node, OPTIONS, Origin, parse},
};

/// Telegram ignores the spans past this many in one message.
const MAX_SPANS: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub enum Style {
    Bold,
    Italic,
    Struck,
    Code,
    Block { language: String },
    Quote,
    Link { url: String },
}

/// A styled part of a text. Its offsets are in UTF-16 units.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub style: Style,
    pub start: usize,
    pub end: usize,
}

/// The text of one chat message.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Piece {
    pub text: String,
    pub spans: Vec<Span>,
}

/// Builds styled text, a paragraph at a time.
#[derive(Default)]
pub struct Styled {
    units: Vec<u16>,
    spans: Vec<Span>,
    /// The style and the start of each tag that is open.
    open: Vec<(Option<Style>, usize)>,
    /// The next number of each list that is open.
    lists: Vec<Option<u64>>,
}

impl Styled {
    pub fn markdown(mut self, text: &str) -> Self {
        self.break_lines(2);
        for block in parse(text, Origin::Reply, OPTIONS) {
            for node in block.nodes {
                self.add(node);
            }
        }
        self
    }

    /// Adds a paragraph that is shown exactly as it is.
    pub fn literal(mut self, text: &str, style: Option<Style>) -> Self {
        self.break_lines(2);
        self.push_styled(text, style);
        self
    }

    fn push(&mut self, text: &str) {
        self.units.extend(text.encode_utf16());
    }

    fn push_styled(&mut self, text: &str, style: Option<Style>) {
        let start = self.units.len();
        self.push(text);
        self.end_span(style, start);
    }

    /// Gives a style to the text from `start` on.
    fn end_span(&mut self, style: Option<Style>, start: usize) {
        if let Some(style) = style {
            let end = self.units.len();
            self.spans.push(Span { style, start, end });
        }
    }

    /// Makes sure that so many line breaks stand before what comes next.
    fn break_lines(&mut self, breaks: usize) {
        let present = self
            .units
            .iter()
            .rev()
            .take(breaks)
            .take_while(|unit| **unit == u16::from(b'\n'))
            .count();
        if !self.units.is_empty() {
            self.push(&"\n".repeat(breaks.saturating_sub(present)));
        }
    }

    /// Whether nothing is written yet in the innermost tag.
    fn is_at_start(&self) -> bool {
        let innermost = self.open.last();
        innermost.is_some_and(|(_, start)| *start == self.units.len())
    }

    fn begin_block(&mut self) {
        if !self.is_at_start() {
            self.break_lines(if self.lists.is_empty() { 2 } else { 1 });
        }
    }

    /// Ends the innermost tag.
    fn end(&mut self) {
        let (style, start) = self.open.pop().unwrap_or_default();
        self.end_span(style, start);
    }

    fn add(&mut self, node: Node) {
        match node {
            Node::Markdown(event) => self.add_event(event),
            Node::Open(element) => {
                let style = self.begin_element(element);
                self.open.push((style, self.units.len()));
            }
            Node::Close(element) => {
                self.end();
                match element {
                    Element::Subscript | Element::Superscript => self.push(")"),
                    Element::Summary => self.break_lines(1),
                    _ => {}
                }
            }
            Node::CodeBlock(block) => {
                self.begin_block();
                let language = block.language;
                self.push_styled(&block.code, Some(Style::Block { language }));
            }
            Node::Formula(formula) => self.push(&formula.source),
            // The file itself follows the text.
            Node::Media(tag) => self.push_styled(file_name(&tag.path), Some(Style::Code)),
            Node::DisclosureStart | Node::DisclosureEnd => {}
        }
    }

    fn begin_element(&mut self, element: Element) -> Option<Style> {
        match element {
            Element::Subscript => self.push("_("),
            Element::Superscript => self.push("^("),
            Element::Key => return Some(Style::Code),
            Element::Summary => return Some(Style::Bold),
            Element::Details | Element::Paragraph => self.begin_block(),
        }
        None
    }

    /// Adds prose. Telegram finds bare addresses by itself, so one is a link here only if no space
    /// would tell it where that ends.
    fn push_prose(&mut self, text: &str) {
        let is_link = |(style, _): &(_, _)| matches!(style, Some(Style::Link { .. }));
        let is_in_link = self.open.iter().any(is_link);
        let mut end = 0;
        for (range, url) in autolink::find(text) {
            self.push(&emoji::expand(&text[end..range.start]));
            end = range.end;
            let runs_on = text[end..].starts_with(|c: char| !c.is_ascii());
            let needs_link = runs_on && is_web(&url) && !is_in_link;
            self.push_styled(&text[range], needs_link.then_some(Style::Link { url }));
        }
        self.push(&emoji::expand(&text[end..]));
    }

    fn add_event(&mut self, event: Event) {
        match event {
            Event::Start(tag) => {
                let style = self.begin(tag);
                self.open.push((style, self.units.len()));
            }
            Event::End(tag) => {
                self.end();
                if matches!(tag, TagEnd::List(_)) {
                    self.lists.pop();
                }
            }
            Event::Text(text) => self.push_prose(&text),
            Event::Html(text) | Event::InlineHtml(text) => self.push(&text),
            Event::Code(code) => self.push_styled(&code, Some(Style::Code)),
            Event::SoftBreak | Event::HardBreak => self.push("\n"),
            Event::TaskListMarker(done) => self.push(if done { "[x] " } else { "[ ] " }),
            _ => {}
        }
    }

    /// Writes what stands before the content of a tag, and gives the style of that content.
    fn begin(&mut self, tag: Tag) -> Option<Style> {
        match &tag {
            Tag::Item => self.begin_item(),
            Tag::TableCell if !self.is_at_start() => self.push(" | "),
            Tag::TableRow => self.break_lines(1),
            Tag::Paragraph
            | Tag::Heading { .. }
            | Tag::BlockQuote(_)
            | Tag::HtmlBlock
            | Tag::Table(_)
            | Tag::List(_) => self.begin_block(),
            _ => {}
        }
        Some(match tag {
            Tag::Strong | Tag::Heading { .. } | Tag::TableHead => Style::Bold,
            Tag::Emphasis => Style::Italic,
            Tag::Strikethrough => Style::Struck,
            Tag::BlockQuote(_) if self.open.is_empty() => Style::Quote,
            Tag::Link { dest_url: url, .. } | Tag::Image { dest_url: url, .. }
                if url.starts_with("http://") || url.starts_with("https://") =>
            {
                Style::Link {
                    url: url.to_string(),
                }
            }
            Tag::List(first) => {
                self.lists.push(first);
                return None;
            }
            _ => return None,
        })
    }

    /// Starts a line with an item's bullet or number.
    fn begin_item(&mut self) {
        self.break_lines(1);
        let indent = "  ".repeat(self.lists.len().saturating_sub(1));
        let marker = match self.lists.last_mut() {
            Some(Some(next)) => {
                let number = *next;
                *next += 1;
                format!("{indent}{number}. ")
            }
            _ => format!("{indent}• "),
        };
        self.push(&marker);
    }

    /// Cuts the text into pieces of at most `limit` units.
    pub fn pieces(self, limit: usize) -> Vec<Piece> {
        let length = self.units.len();
        let mut pieces = Vec::new();
        let mut start = 0;
        while let Some(first) = (start..length).find(|index| !self.is_at(*index, b'\n')) {
            let end = self.piece_end(first, limit).min(self.span_limit(first));
            let piece = self.piece(first, end);
            if !piece.text.is_empty() {
                pieces.push(piece);
            }
            start = if self.is_at(end, b' ') { end + 1 } else { end };
        }
        pieces
    }

    fn is_at(&self, index: usize, byte: u8) -> bool {
        self.units.get(index) == Some(&u16::from(byte))
    }

    /// Where the piece that begins at `first` ends: at a line break or a space, where there is one
    /// in its second half.
    fn piece_end(&self, first: usize, limit: usize) -> usize {
        let end = first + limit;
        if end >= self.units.len() {
            return self.units.len();
        }
        let last = |gap: u8| (first + limit / 2..=end).rfind(|index| self.is_at(*index, gap));
        if let Some(gap) = last(b'\n').or(last(b' ')) {
            return gap;
        }
        let splits_surrogate_pair = (0xdc00..0xe000).contains(&self.units[end]);
        if splits_surrogate_pair { end - 1 } else { end }
    }

    /// Where the first span begins that a piece from `first` on has no room for.
    fn span_limit(&self, first: usize) -> usize {
        let later = self
            .spans
            .iter()
            .filter(|span| span.end > first.max(span.start));
        let mut starts: Vec<_> = later.map(|span| span.start).collect();
        starts.sort_unstable();
        let spare = starts
            .get(MAX_SPANS)
            .copied()
            .filter(|start| *start > first);
        let Some(spare) = spare else {
            return usize::MAX;
        };
        // Its line goes with it, if that leaves most of the spans.
        let line =
            (starts[MAX_SPANS / 2].max(first + 1)..spare).rfind(|index| self.is_at(*index, b'\n'));
        line.unwrap_or(spare)
    }

    /// The text between two offsets, with its spans clipped to it.
    fn piece(&self, first: usize, end: usize) -> Piece {
        let text = String::from_utf16_lossy(&self.units[first..end])
            .trim_end()
            .to_owned();
        let last = first + text.encode_utf16().count();
        let clip = |span: &Span| Span {
            style: span.style.clone(),
            start: span.start.clamp(first, last) - first,
            end: span.end.clamp(first, last) - first,
        };
        let spans = self
            .spans
            .iter()
            .map(clip)
            .filter(|span| span.start < span.end)
            .take(MAX_SPANS)
            .collect();
        Piece { text, spans }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn no_link_of_a_long_list_is_lost() {
        let list = "- [a](https://example.com)\n".repeat(230);
        let pieces = Styled::default().markdown(&list).pieces(4096);
        let counts = pieces
            .iter()
            .map(|piece| (piece.spans.len(), piece.text.lines().count()));
        assert_eq!(Vec::from_iter(counts), [(100, 100), (100, 100), (30, 30)]);
    }

    #[test]
    fn markup_becomes_spans_and_html_stays_text() {
        let text = "# 🙂 Hi\n\n<b>x</b> [a](tg://evil) `c`\n\n1. one\n2. two\n   - in\n\n| a | b \
            |\n|---|---|\n| 1 | 2 |";
        let span = |style, start, end| Span { style, start, end };
        let expected = Piece {
            text: "🙂 Hi\n\n<b>x</b> a c\n\n1. one\n2. two\n  • in\n\na | b\n1 | 2".into(),
            spans: vec![
                span(Style::Bold, 0, 5),
                span(Style::Code, 18, 19),
                span(Style::Bold, 43, 48),
            ],
        };
        assert_eq!(Styled::default().markdown(text).pieces(4096), [expected]);
    }

    #[test]
    fn cjk_emphasis_addresses_and_the_known_tags_are_read_as_on_the_page() {
        let text = "**注：**见https://a.bc/d。<br><kbd>Q</kbd> x<sup>2</sup> $a*b*c$";
        let span = |style, start, end| Span { style, start, end };
        let url = "https://a.bc/d".to_owned();
        let expected = Piece {
            text: "注：见https://a.bc/d。\nQ x^(2) $a*b*c$".into(),
            spans: vec![
                span(Style::Bold, 0, 2),
                span(Style::Link { url }, 3, 17),
                span(Style::Code, 19, 20),
            ],
        };
        assert_eq!(Styled::default().markdown(text).pieces(4096), [expected]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            ..ProptestConfig::default()
        })]

        #[test]
        fn pieces_fit_and_lose_nothing(text in "[a🙂 \n*`>-]{0,200}", limit in 4..40usize) {
            let visible = |pieces: &[Piece]| -> String {
                pieces.iter().flat_map(|piece| piece.text.split_whitespace()).collect()
            };
            let pieces = Styled::default().markdown(&text).pieces(limit);
            let whole = Styled::default().markdown(&text).pieces(10_000);
            prop_assert_eq!(visible(&pieces), visible(&whole));
            for Piece { text, spans } in pieces {
                let length = text.encode_utf16().count();
                prop_assert!(0 < length && length <= limit);
                prop_assert!(spans.iter().all(|span| span.end <= length));
            }
        }
    }
}
