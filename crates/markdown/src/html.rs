//! Turns one block's events into HTML.

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd, html::push_html};

use crate::escape;

pub fn render<'text>(events: impl Iterator<Item = Event<'text>>) -> String {
    let mut html = String::new();
    push_html(&mut html, events.flat_map(make_safe));
    html
}

fn make_safe(event: Event<'_>) -> Vec<Event<'_>> {
    let markup = |html: &'static str| Event::InlineHtml(html.into());
    match event {
        Event::Html(text) | Event::InlineHtml(text) => vec![Event::Text(text)],
        Event::Start(Tag::HtmlBlock) => vec![markup("<p class=\"literal\">")],
        Event::End(TagEnd::HtmlBlock) => vec![markup("</p>\n")],
        Event::Start(Tag::Link { dest_url, link_type: pulldown_cmark::LinkType::Email, .. }) => {
            vec![link(&format!("mailto:{dest_url}"))]
        }
        Event::Start(Tag::Link { dest_url, .. }) => vec![link(&dest_url)],
        Event::Start(Tag::Image { dest_url, .. }) => vec![link(&dest_url), Event::Text("Image: ".into())],
        Event::End(TagEnd::Link | TagEnd::Image) => vec![markup("</a>")],
        Event::Start(Tag::Table(_)) => vec![markup("<div class=\"scrolls\" tabindex=\"0\">"), event],
        Event::End(TagEnd::Table) => vec![event, markup("</div>")],
        Event::Start(Tag::CodeBlock(kind)) => vec![code_header(&kind)],
        Event::End(TagEnd::CodeBlock) => vec![markup("</code></pre></figure>\n")],
        other => vec![other],
    }
}

fn link(url: &str) -> Event<'static> {
    let harmless = ["http://", "https://", "mailto:"].iter().any(|scheme| url.to_lowercase().starts_with(scheme));
    let attributes = format!(" href=\"{}\" target=\"_blank\" rel=\"noopener noreferrer\"", escape(url));
    Event::InlineHtml(format!("<a{}>", if harmless { &attributes } else { "" }).into())
}

fn code_header(kind: &CodeBlockKind<'_>) -> Event<'static> {
    let language = match kind {
        CodeBlockKind::Fenced(info) => info.split_whitespace().next().unwrap_or_default(),
        CodeBlockKind::Indented => "",
    };
    let caption = format!("<span>{}</span><button type=\"button\" data-copy>Copy</button>", escape(language));
    Event::InlineHtml(
        format!("<figure class=\"code\"><figcaption>{caption}</figcaption><pre tabindex=\"0\"><code>").into(),
    )
}
