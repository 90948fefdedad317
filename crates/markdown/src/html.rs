//! Turns one block's nodes into HTML.

use pulldown_cmark::{BlockQuoteKind, Event, LinkType, Tag, TagEnd, html::push_html};
use stoa_i18n::{Text, msg};

use crate::{
    autolink, code,
    deadline::Deadline,
    emoji, escape,
    links::{self, NOWHERE, is_path, link, opens_file},
    maths, media,
    parse::{Formula, Node, Origin},
};

/// Where the HTML is shown.
#[derive(Clone, Copy)]
pub enum Setting<'a> {
    Conversation,
    /// A conversation in a page of its own, which has no script and no way to Stoa's files.
    Export {
        draw: &'a dyn Fn(&str) -> Option<String>,
        translate: &'a dyn Fn(Text) -> &'static str,
    },
    /// A file with no place that its relative links could start from.
    File,
    WorkspaceFile {
        folder: &'a str,
        raw_url: &'a str,
    },
}

impl Setting<'_> {
    fn is_export(self) -> bool {
        matches!(self, Self::Export { .. })
    }

    /// A label, escaped. Only an export knows its reader. Elsewhere the page translates it, and
    /// finds it by its markup: see `app/src/ui/prose_labels.rs`.
    fn label(self, text: Text) -> String {
        escape(match self {
            Self::Export { translate, .. } => translate(text),
            _ => text.english(),
        })
    }

    pub fn origin(self) -> Origin {
        match self {
            Self::Conversation | Self::Export { .. } => Origin::Reply,
            Self::File | Self::WorkspaceFile { .. } => Origin::File,
        }
    }
}

pub fn render(nodes: Vec<Node>, setting: Setting, deadline: Deadline) -> String {
    let mut writer = Writer {
        setting,
        deadline,
        safe: Vec::new(),
        links_open: 0,
    };
    let mut nodes = nodes.into_iter();
    while let Some(node) = nodes.next() {
        if let Node::Markdown(Event::Start(Tag::Image { dest_url, .. })) = &node
            && let Some(source) = writer.picture_source(dest_url)
        {
            let alt = escape(&description(&mut nodes));
            writer.push(format!(
                "<img src=\"{source}\" alt=\"{alt}\" loading=\"lazy\">"
            ));
            continue;
        }
        writer.add(node);
    }
    // A line of directives leaves an empty paragraph.
    if let [Event::Start(Tag::Paragraph), Event::End(_)] = writer.safe[..] {
        return String::new();
    }
    let mut html = String::new();
    push_html(&mut html, writer.safe.into_iter());
    html
}

/// The plain text of the picture that has just started, whose nodes it takes.
fn description(nodes: &mut impl Iterator<Item = Node>) -> String {
    let mut text = String::new();
    let mut depth = 1;
    while depth > 0
        && let Some(node) = nodes.next()
    {
        match node {
            Node::Markdown(Event::Start(_)) => depth += 1,
            Node::Markdown(Event::End(_)) => depth -= 1,
            Node::Markdown(Event::Text(part) | Event::Code(part)) => text += &part,
            _ => {}
        }
    }
    text
}

/// An event for HTML that is already safe.
fn markup(html: impl Into<String>) -> Event<'static> {
    Event::InlineHtml(html.into().into())
}

struct Writer<'a> {
    setting: Setting<'a>,
    deadline: Deadline,
    /// Events that pulldown-cmark may write as they are.
    safe: Vec<Event<'static>>,
    /// Links and pictures. Only the outermost is an `<a>`, since HTML has none within another.
    links_open: usize,
}

impl Writer<'_> {
    fn push(&mut self, html: impl Into<String>) {
        self.safe.push(markup(html));
    }

    fn add(&mut self, node: Node) {
        match node {
            Node::Markdown(event) => self.add_event(event),
            Node::Open(element) => self.push(format!("<{}>", element.name())),
            Node::Close(element) => self.push(format!("</{}>", element.name())),
            Node::CodeBlock(block) => self.push(code::block(&block, self.setting, self.deadline)),
            Node::Formula(formula) => self.push(formula_html(&formula, self.deadline)),
            Node::Media(tag) if self.links_open > 0 || self.setting.is_export() => {
                self.push(escape(&tag.path))
            }
            Node::Media(tag) => self.push(media::html(&tag.path)),
            Node::DisclosureStart | Node::DisclosureEnd => {}
        }
    }

    fn add_event(&mut self, event: Event<'static>) {
        match event {
            Event::Text(text) if self.links_open > 0 => self.push(escape(&emoji::expand(&text))),
            Event::Text(text) => self.push(linked(&text)),
            Event::Html(text) | Event::InlineHtml(text) => self.push(escape(&text)),
            Event::Code(code)
                if self.links_open == 0 && is_path(&code) && !self.setting.is_export() =>
            {
                self.push(opens_file(&code));
                self.safe.push(Event::Code(code));
                self.push("</a>");
            }
            Event::Start(Tag::Link {
                dest_url,
                link_type: LinkType::Email,
                ..
            }) => self.open_link(&format!("mailto:{dest_url}")),
            Event::Start(Tag::Link { dest_url, .. }) => self.open_link(&dest_url),
            Event::Start(Tag::Image { dest_url, .. }) => {
                self.open_link(&dest_url);
                self.push(self.setting.label(msg!("Image:")) + " ");
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                self.links_open -= 1;
                if self.links_open == 0 {
                    self.push("</a>");
                }
            }
            other => self.safe.extend(structure(other, self.setting)),
        }
    }

    fn open_link(&mut self, url: &str) {
        self.links_open += 1;
        if self.links_open > 1 {
            return;
        }
        let tag = match self.setting {
            Setting::WorkspaceFile { .. } if url.starts_with('#') => links::to_heading(&url[1..]),
            Setting::WorkspaceFile { folder, .. } if links::is_relative(url) => {
                links::resolve(folder, url).map_or(NOWHERE.to_owned(), |path| opens_file(&path))
            }
            Setting::Export { .. } if links::is_relative(url) => NOWHERE.to_owned(),
            _ => link(url),
        };
        self.push(tag);
    }

    /// The escaped address of a picture that is shown in place, which one in the workspace is.
    fn picture_source(&self, url: &str) -> Option<String> {
        let Setting::WorkspaceFile { folder, raw_url } = self.setting else {
            return None;
        };
        if !links::is_relative(url) {
            return None;
        }
        let path = links::resolve(folder, url)?;
        Some(escape(raw_url) + &links::form_encoded(&path))
    }
}

/// A formula that cannot be converted is shown as it was written.
fn formula_html(formula: &Formula, deadline: Deadline) -> String {
    if deadline.has_passed() {
        return escape(&formula.source);
    }
    maths::mathml(&formula.latex, formula.display).unwrap_or_else(|| escape(&formula.source))
}

/// Text in which each bare address is a link.
fn linked(text: &str) -> String {
    let plain = |text| escape(&emoji::expand(text));
    let mut html = String::new();
    let mut end = 0;
    for (range, url) in autolink::find(text) {
        html += &plain(&text[end..range.start]);
        end = range.end;
        html += &format!("{}{}</a>", link(&url), escape(&text[range]));
    }
    html + &plain(&text[end..])
}

/// The safe events that stand for one that holds no text.
fn structure<'event>(event: Event<'event>, setting: Setting) -> Vec<Event<'event>> {
    match event {
        Event::Start(Tag::HtmlBlock) => vec![markup("<p class=\"literal\">")],
        Event::End(TagEnd::HtmlBlock) => vec![markup("</p>\n")],
        Event::Start(Tag::Table(_)) => {
            vec![markup("<div class=\"scrolls\" tabindex=\"0\">"), event]
        }
        Event::End(TagEnd::Table) => vec![event, markup("</div>")],
        Event::Start(Tag::BlockQuote(Some(kind))) => {
            let title = setting.label(alert(kind));
            vec![event, markup(format!("<strong>{title}</strong>"))]
        }
        Event::TaskListMarker(true) => vec![markup(format!(
            "<input type=\"checkbox\" disabled checked aria-label=\"{}\"> ",
            setting.label(msg!("Done" as state))
        ))],
        Event::TaskListMarker(false) => vec![markup(format!(
            "<input type=\"checkbox\" disabled aria-label=\"{}\"> ",
            setting.label(msg!("To do" as state))
        ))],
        // It names its note by an attribute and not by id, which the next reply's first footnote
        // would have too.
        Event::FootnoteReference(name) => {
            vec![markup(format!(
                "<sup><a role=\"button\" tabindex=\"0\" data-cites=\"{0}\">[{0}]</a></sup>",
                escape(&name)
            ))]
        }
        Event::Start(Tag::FootnoteDefinition(name)) => {
            vec![markup(format!(
                "<div class=\"footnote\" tabindex=\"-1\" data-note=\"{0}\"><span>[{0}]</span>",
                escape(&name)
            ))]
        }
        Event::End(TagEnd::FootnoteDefinition) => vec![markup("</div>\n")],
        other => vec![other],
    }
}

fn alert(kind: BlockQuoteKind) -> Text {
    match kind {
        BlockQuoteKind::Note => msg!("Note" as alert),
        BlockQuoteKind::Tip => msg!("Tip" as alert),
        BlockQuoteKind::Important => msg!("Important" as alert),
        BlockQuoteKind::Warning => msg!("Warning" as alert),
        BlockQuoteKind::Caution => msg!("Caution" as alert),
    }
}
