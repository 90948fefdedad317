//! Pairs the few HTML tags that become elements, so that each closes within what it opened in.

use pulldown_cmark::{Event, Tag};

use super::Node;

/// How deeply emphasis and elements may nest. Emphasis past it is dropped, and a tag stays text.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    Subscript,
    Superscript,
    Key,
    Details,
    Summary,
    /// Holds the other text on a line of `<details>`. No tag in the text makes one.
    Paragraph,
}

impl Element {
    const WRITTEN: [Self; 5] = [
        Self::Subscript,
        Self::Superscript,
        Self::Key,
        Self::Details,
        Self::Summary,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Subscript => "sub",
            Self::Superscript => "sup",
            Self::Key => "kbd",
            Self::Details => "details",
            Self::Summary => "summary",
            Self::Paragraph => "p",
        }
    }

    fn is_inline(self) -> bool {
        matches!(self, Self::Subscript | Self::Superscript | Self::Key)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum HtmlTag {
    Open(Element),
    Close(Element),
    LineBreak,
}

/// The known tag that the text begins with. One with an attribute is not known.
pub fn leading_tag(text: &str) -> Option<HtmlTag> {
    let rest = text.strip_prefix('<')?;
    let (inside, _) = rest.split_once('>')?;
    let inside = inside.trim_end();
    let named = |name: &str| {
        let mut elements = Element::WRITTEN.into_iter();
        elements.find(|element| element.name().eq_ignore_ascii_case(name))
    };
    if let Some(name) = inside.strip_prefix('/') {
        return named(name).map(HtmlTag::Close);
    }
    let void_name = inside.strip_suffix('/').unwrap_or(inside).trim_end();
    if void_name.eq_ignore_ascii_case("br") {
        return Some(HtmlTag::LineBreak);
    }
    named(inside).map(HtmlTag::Open)
}

fn tag_of(node: &Node) -> Option<HtmlTag> {
    match node {
        Node::Markdown(Event::InlineHtml(html)) => leading_tag(html),
        _ => None,
    }
}

fn is_blank(node: &Node) -> bool {
    matches!(node, Node::Markdown(Event::Text(text)) if text.trim().is_empty())
}

/// Turns the known tags into balanced nodes. Each node comes with its offset.
pub fn balance(nodes: Vec<(usize, Node)>) -> Vec<(usize, Node)> {
    let mut balancer = Balancer::default();
    let mut nodes = nodes.into_iter().peekable();
    while let Some((offset, node)) = nodes.next() {
        balancer.offset = offset;
        let next_tag = nodes.peek().and_then(|(_, next)| tag_of(next));
        balancer.add(node, next_tag);
    }
    balancer.close_elements();
    balancer.nodes
}

/// Something that is open.
enum Frame {
    /// One of Markdown's tags that may hold blocks.
    Container,
    /// Any other of Markdown's tags.
    Leaf,
    /// Emphasis that is too deep.
    Dropped,
    Element {
        element: Element,
        /// The index of its opening node.
        index: usize,
        /// Whether its end tag has come. It ends once Markdown's tags within it have.
        is_ending: bool,
    },
}

#[derive(Default)]
struct Balancer {
    nodes: Vec<(usize, Node)>,
    frames: Vec<Frame>,
    offset: usize,
    is_in_disclosure: bool,
}

impl Balancer {
    fn add(&mut self, node: Node, next_tag: Option<HtmlTag>) {
        match tag_of(&node) {
            Some(HtmlTag::LineBreak) => self.add_content(Node::Markdown(Event::HardBreak)),
            Some(HtmlTag::Open(element)) if self.try_open(element, next_tag) => {}
            Some(HtmlTag::Close(element)) if self.try_close(element) => {}
            _ => self.add_other(node),
        }
    }

    fn add_other(&mut self, node: Node) {
        match &node {
            Node::DisclosureStart => self.is_in_disclosure = true,
            Node::DisclosureEnd => {
                self.try_close(Element::Paragraph);
                self.is_in_disclosure = false;
            }
            Node::Markdown(Event::Start(tag)) => {
                let frame = self.frame_for(tag);
                if !matches!(frame, Frame::Dropped) {
                    self.add_content(node);
                }
                self.frames.push(frame);
            }
            Node::Markdown(Event::End(_)) => {
                self.close_elements();
                if !matches!(self.frames.pop(), Some(Frame::Dropped)) {
                    self.push(node);
                }
                self.close_ended();
            }
            // A block of other HTML runs on to a blank line, and so takes in the end tag.
            Node::Markdown(Event::Html(line))
                if line.trim().eq_ignore_ascii_case("</details>")
                    && self.try_close(Element::Details) => {}
            _ if is_blank(&node) && self.is_in_disclosure && self.takes_blocks() => {}
            _ => self.add_content(node),
        }
    }

    fn frame_for(&self, tag: &Tag) -> Frame {
        match tag {
            Tag::BlockQuote(_) | Tag::Item | Tag::TableCell | Tag::FootnoteDefinition(_) => {
                Frame::Container
            }
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Image { .. }
                if self.frames.len() >= MAX_DEPTH =>
            {
                Frame::Dropped
            }
            _ => Frame::Leaf,
        }
    }

    fn push(&mut self, node: Node) {
        self.nodes.push((self.offset, node));
    }

    fn add_content(&mut self, node: Node) {
        self.begin_content();
        self.push(node);
    }

    /// Gives a paragraph to text that shares a line with a tag of `<details>`.
    fn begin_content(&mut self) {
        if self.is_in_disclosure && self.takes_blocks() {
            self.open(Element::Paragraph);
        }
    }

    fn innermost_element(&self) -> Option<Element> {
        match self.frames.last()? {
            Frame::Element { element, .. } => Some(*element),
            _ => None,
        }
    }

    fn takes_blocks(&self) -> bool {
        matches!(self.frames.last(), None | Some(Frame::Container))
            || self.innermost_element() == Some(Element::Details)
    }

    fn open(&mut self, element: Element) {
        self.frames.push(Frame::Element {
            element,
            index: self.nodes.len(),
            is_ending: false,
        });
        self.push(Node::Open(element));
    }

    /// Opens an element, unless it cannot stand here.
    fn try_open(&mut self, element: Element, next_tag: Option<HtmlTag>) -> bool {
        if self.frames.len() >= MAX_DEPTH {
            return false;
        }
        let may_open = match element {
            Element::Details => {
                if self.innermost_element() == Some(Element::Paragraph) {
                    self.try_close(Element::Paragraph);
                }
                // Within a line, and without a summary, the tag is only being talked about.
                let has_summary = next_tag == Some(HtmlTag::Open(Element::Summary));
                self.takes_blocks() && (self.is_in_disclosure || has_summary)
            }
            Element::Summary => {
                matches!(self.nodes.last(), Some((_, Node::Open(Element::Details))))
            }
            _ => {
                self.begin_content();
                true
            }
        };
        if may_open {
            self.open(element);
        }
        may_open
    }

    /// Ends the innermost element of a kind, if one is open.
    fn try_close(&mut self, wanted: Element) -> bool {
        // No element opens further in, and dropped emphasis can make the rest very long.
        let outermost = &self.frames[..self.frames.len().min(MAX_DEPTH + 2)];
        let found = outermost.iter().rposition(|frame| {
            matches!(frame, Frame::Element { element, is_ending: false, .. } if *element == wanted)
        });
        let Some(position) = found else {
            return false;
        };
        if let Frame::Element { is_ending, .. } = &mut self.frames[position] {
            *is_ending = true;
        }
        self.close_ended();
        true
    }

    /// Closes each element whose end tag has come and which holds no open tag of Markdown's.
    fn close_ended(&mut self) {
        let innermost = self.frames.iter().rev();
        let elements = innermost.take_while(|frame| matches!(frame, Frame::Element { .. }));
        let ended = elements.enumerate().filter(|(_, frame)| {
            matches!(
                frame,
                Frame::Element {
                    is_ending: true,
                    ..
                }
            )
        });
        for _ in 0..ended.last().map_or(0, |(depth, _)| depth + 1) {
            self.close_innermost();
        }
    }

    /// Closes the elements within the innermost of Markdown's tags.
    fn close_elements(&mut self) {
        while self.innermost_element().is_some() {
            self.close_innermost();
        }
    }

    /// An inline element that never got its end tag turns back into text.
    fn close_innermost(&mut self) {
        let Some(Frame::Element {
            element,
            index,
            is_ending,
        }) = self.frames.pop()
        else {
            return;
        };
        if element.is_inline() && !is_ending {
            self.nodes[index].1 = Node::text(format!("<{}>", element.name()));
        } else {
            self.push(Node::Close(element));
        }
    }
}
