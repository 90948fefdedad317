//! Turns one block's events into HTML.

use std::ops::Range;

use pulldown_cmark::{
    BlockQuoteKind, CodeBlockKind, Event, LinkType, Tag, TagEnd, html::push_html,
};

use crate::{
    Setting, code, escape,
    links::{self, is_path, link, opens_file},
    maths::{self, FILLER, PIPE, START},
};

/// The text that the events come from, before it was masked.
pub struct Source<'text> {
    pub text: &'text str,
    pub formulas: &'text [Range<usize>],
    pub setting: Setting,
}

/// An event for HTML that is already safe.
fn markup(html: impl Into<String>) -> Event<'static> {
    Event::InlineHtml(html.into().into())
}

impl Source<'_> {
    pub fn render<'event>(
        &self,
        mut events: impl Iterator<Item = (Event<'event>, Range<usize>)>,
    ) -> String {
        let mut safe = Vec::new();
        let mut links_open = 0;
        while let Some((event, range)) = events.next() {
            match event {
                Event::Start(Tag::Link { .. } | Tag::Image { .. }) => links_open += 1,
                Event::End(TagEnd::Link | TagEnd::Image) => links_open -= 1,
                _ => {}
            }
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    let text = |(event, range)| {
                        if let Event::Text(text) = event {
                            Some(self.unmasked(&text, range, str::to_owned, str::to_owned))
                        } else {
                            None
                        }
                    };
                    let code: String = events.by_ref().map_while(text).collect();
                    safe.push(markup(self.code_block(&kind, &code, range)));
                }
                Event::Text(text) if links_open > 0 => {
                    safe.push(markup(self.unmasked(&text, range, escape, maths::html)))
                }
                Event::Text(text) => {
                    let plain = if self.setting == Setting::Conversation {
                        links::with_media
                    } else {
                        links::linked
                    };
                    safe.push(markup(self.unmasked(&text, range, plain, maths::html)));
                }
                Event::Html(text) | Event::InlineHtml(text) => {
                    safe.push(markup(self.unmasked(&text, range, escape, escape)))
                }
                Event::Code(code) if is_path(&code) && links_open == 0 => {
                    safe.extend([markup(opens_file(&code)), Event::Code(code), markup("</a>")])
                }
                Event::Code(code) => safe.push(Event::Code(
                    self.unmasked(&code, range, str::to_owned, str::to_owned)
                        .into(),
                )),
                other => safe.extend(structure(other)),
            }
        }
        let mut html = String::new();
        push_html(&mut html, safe.into_iter());
        html
    }

    /// Puts back what [`maths::mask`] took out of this range.
    fn unmasked(
        &self,
        text: &str,
        range: Range<usize>,
        plain: fn(&str) -> String,
        formula: fn(&str) -> String,
    ) -> String {
        let first = self
            .formulas
            .partition_point(|found| found.start < range.start);
        let mut formulas = self.formulas[first..].iter();
        let text = text.replace(FILLER, "").replace(PIPE, "|");
        let mut parts = text.split(START).map(plain);
        let mut html = parts.next().unwrap_or_default();
        for part in parts {
            if let Some(found) = formulas.next() {
                html += &formula(&self.text[found.clone()]);
            }
            html += &part;
        }
        html
    }

    fn code_block(&self, kind: &CodeBlockKind<'_>, code: &str, range: Range<usize>) -> String {
        let CodeBlockKind::Fenced(info) = kind else {
            return code::block("", code, true);
        };
        let last_line = self.text[range]
            .trim_end()
            .rsplit_once('\n')
            .map_or("", |(_, last)| last.trim_start_matches([' ', '>']));
        let is_closed = last_line.len() >= 3 && last_line.chars().all(|c| "`~".contains(c));
        let language = info.split([' ', ',']).next().unwrap_or_default();
        code::block(language, code, is_closed)
    }
}

/// The safe events that stand for one that holds no text.
fn structure(event: Event<'_>) -> Vec<Event<'_>> {
    match event {
        Event::Start(Tag::HtmlBlock) => vec![markup("<p class=\"literal\">")],
        Event::End(TagEnd::HtmlBlock) => vec![markup("</p>\n")],
        Event::Start(Tag::Link {
            dest_url,
            link_type: LinkType::Email,
            ..
        }) => {
            vec![markup(link(&format!("mailto:{dest_url}")))]
        }
        Event::Start(Tag::Link { dest_url, .. }) => vec![markup(link(&dest_url))],
        Event::Start(Tag::Image { dest_url, .. }) => vec![markup(link(&dest_url) + "Image: ")],
        Event::End(TagEnd::Link | TagEnd::Image) => vec![markup("</a>")],
        Event::Start(Tag::Table(_)) => {
            vec![markup("<div class=\"scrolls\" tabindex=\"0\">"), event]
        }
        Event::End(TagEnd::Table) => vec![event, markup("</div>")],
        Event::Start(Tag::BlockQuote(Some(kind))) => {
            vec![event, markup(format!("<strong>{}</strong>", alert(kind)))]
        }
        Event::TaskListMarker(true) => vec![markup(
            "<input type=\"checkbox\" disabled checked aria-label=\"Done\"> ",
        )],
        Event::TaskListMarker(false) => vec![markup(
            "<input type=\"checkbox\" disabled aria-label=\"To do\"> ",
        )],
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

fn alert(kind: BlockQuoteKind) -> &'static str {
    match kind {
        BlockQuoteKind::Note => "Note",
        BlockQuoteKind::Tip => "Tip",
        BlockQuoteKind::Important => "Important",
        BlockQuoteKind::Warning => "Warning",
        BlockQuoteKind::Caution => "Caution",
    }
}
