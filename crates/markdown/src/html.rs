//! Turns one block's events into HTML.

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd, html::push_html};

use crate::escape;

const FILE_ENDINGS: &str = "md txt csv tsv json jsonl yaml yml toml ini html css js ts tsx jsx py rs go c h cpp java rb sh sql \
                            png jpg jpeg gif webp svg pdf";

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
        Event::Code(ref code) if is_path(code) => vec![opens_file(code), event, markup("</a>")],
        Event::Start(Tag::Table(_)) => vec![markup("<div class=\"scrolls\" tabindex=\"0\">"), event],
        Event::End(TagEnd::Table) => vec![event, markup("</div>")],
        Event::Start(Tag::CodeBlock(kind)) => vec![code_header(&kind)],
        Event::End(TagEnd::CodeBlock) => vec![markup("</code></pre></figure>\n")],
        other => vec![other],
    }
}

/// A name with a slash, or with the ending of a common kind of file.
fn is_path(text: &str) -> bool {
    let plain = text.chars().all(|c| c.is_alphanumeric() || "/._-~+".contains(c)) && !text.starts_with("//");
    let ending = text.rsplit_once('.').map_or("", |(_, ending)| ending);
    let has_folder = text.trim_start_matches('/').contains('/') && text.contains(char::is_alphabetic);
    plain && (has_folder || FILE_ENDINGS.split(' ').any(|known| known == ending))
}

fn opens_file(path: &str) -> Event<'static> {
    Event::InlineHtml(format!("<a role=\"button\" tabindex=\"0\" data-path=\"{}\">", escape(path)).into())
}

fn link(url: &str) -> Event<'static> {
    if is_path(url) {
        return opens_file(url);
    }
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
