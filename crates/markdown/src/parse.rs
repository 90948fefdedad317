//! Text to a balanced list of nodes, which the page's HTML and Telegram's text are both made from.
//!
//! pulldown-cmark reads the Markdown. What it does not know is arranged around it: [`prepare`] and
//! [`mask`] change the text before, and [`elements`] pairs the HTML tags after.

mod elements;
mod formulas;
mod mask;
mod prepare;

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeWithOffset};

pub use self::{elements::Element, formulas::Formula};
use self::{mask::Masked, prepare::Prepared};
use crate::media::{self, MediaTag};

/// GitHub's extensions, but for footnotes, which Telegram's text does not have.
pub const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);
pub const PAGE_OPTIONS: Options = OPTIONS.union(Options::ENABLE_FOOTNOTES);

/// A text of more nodes is shown as its source. Some texts make several of each byte.
const MAX_NODES: usize = 200_000;

/// A piece of a text. Nothing in it is escaped.
#[derive(Debug)]
pub enum Node {
    Markdown(Event<'static>),
    Open(Element),
    Close(Element),
    CodeBlock(CodeBlock),
    Formula(Formula),
    Media(MediaTag),
    /// The bounds of a line that begins with a tag of `<details>`. [`elements`] takes them out.
    DisclosureStart,
    DisclosureEnd,
}

#[derive(Debug)]
pub struct CodeBlock {
    pub language: String,
    pub code: String,
    /// False while its closing fence has not come.
    pub is_closed: bool,
}

/// A top-level block.
pub struct Block {
    /// The offset at which its source starts.
    pub start: usize,
    pub nodes: Vec<Node>,
}

/// What kind of text is read. Only in a reply does `MEDIA:` name a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Reply,
    File,
}

impl Node {
    fn text(text: impl Into<String>) -> Self {
        Self::Markdown(Event::Text(text.into().into()))
    }
}

pub fn parse(text: &str, origin: Origin, options: Options) -> Vec<Block> {
    let prepared = Prepared::new(text);
    let masked = Masked::new(&prepared.text, origin);
    let nodes = nodes(&masked, origin, options).unwrap_or_else(|| {
        let source = CodeBlock {
            language: String::new(),
            code: text.to_owned(),
            is_closed: true,
        };
        vec![(0, Node::CodeBlock(source))]
    });
    let mut blocks = Vec::new();
    let mut depth = 0;
    for (offset, node) in elements::balance(nodes) {
        if depth == 0 {
            blocks.push(Block {
                start: prepared.original_offset(offset),
                nodes: Vec::new(),
            });
        }
        match node {
            Node::Markdown(Event::Start(_)) | Node::Open(_) => depth += 1,
            Node::Markdown(Event::End(_)) | Node::Close(_) => depth -= 1,
            _ => {}
        }
        if let Some(block) = blocks.last_mut() {
            block.nodes.push(node);
        }
    }
    blocks
}

/// The text's nodes, each with its offset, and with all that was masked put back. `None` if there
/// are too many.
fn nodes(masked: &Masked, origin: Origin, options: Options) -> Option<Vec<(usize, Node)>> {
    let parser = Parser::new_ext(&masked.text, options);
    let mut events = TextMergeWithOffset::new(parser.into_offset_iter());
    let mut nodes = Vec::new();
    while let Some((event, range)) = events.next() {
        if nodes.len() > MAX_NODES {
            return None;
        }
        let offset = range.start;
        let node = match event {
            Event::Text(text) => {
                let parts = masked.nodes(&text, range);
                nodes.extend(parts.into_iter().map(|node| (offset, node)));
                continue;
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                Node::CodeBlock(code_block(masked, &kind, range, &mut events))
            }
            Event::Start(Tag::Heading { .. }) | Event::End(TagEnd::Heading(_))
                if prepare::is_disclosure(&masked.text[range.clone()]) =>
            {
                match event {
                    Event::Start(_) => Node::DisclosureStart,
                    _ => Node::DisclosureEnd,
                }
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. })
                if origin == Origin::Reply
                    && let Some(tag) = media::whole_tag(&mask::restore(&dest_url)) =>
            {
                skip_content(&mut events);
                Node::Media(tag)
            }
            event => Node::Markdown(restored(masked, event, range)),
        };
        nodes.push((offset, node));
    }
    Some(nodes)
}

/// Takes the events up to the end of the tag that has just started.
fn skip_content<'text>(events: &mut impl Iterator<Item = (Event<'text>, Range<usize>)>) {
    let mut depth = 1;
    while depth > 0
        && let Some((event, _)) = events.next()
    {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
}

/// The event, with its texts as they were written.
fn restored(masked: &Masked, event: Event<'_>, range: Range<usize>) -> Event<'static> {
    let mut event = event.into_static();
    match &mut event {
        Event::Code(text)
        | Event::Html(text)
        | Event::InlineHtml(text)
        | Event::FootnoteReference(text)
        | Event::Start(
            Tag::FootnoteDefinition(text)
            | Tag::Link { dest_url: text, .. }
            | Tag::Image { dest_url: text, .. },
        ) => *text = masked.literal(text, range).into(),
        _ => {}
    }
    event
}

/// Reads a code block, and takes its events.
fn code_block<'text>(
    masked: &Masked,
    kind: &CodeBlockKind<'_>,
    range: Range<usize>,
    events: &mut impl Iterator<Item = (Event<'text>, Range<usize>)>,
) -> CodeBlock {
    let mut code = String::new();
    while let Some((Event::Text(text), range)) = events.next() {
        code += &masked.literal(&text, range);
    }
    let CodeBlockKind::Fenced(info) = kind else {
        return CodeBlock {
            language: String::new(),
            code,
            is_closed: true,
        };
    };
    let last_line = masked.text[range]
        .trim_end()
        .rsplit_once('\n')
        .map_or("", |(_, last)| last.trim_start_matches([' ', '\t', '>']));
    CodeBlock {
        language: mask::restore(info.split([' ', ',']).next().unwrap_or_default()),
        code,
        is_closed: last_line.len() >= 3 && last_line.chars().all(|c| "`~".contains(c)),
    }
}
