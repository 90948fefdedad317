//! Markdown to HTML that is safe to put in a page, one string for each top-level block.
//!
//! Nothing in the text becomes markup of its own: raw HTML is shown as text, a link keeps only a harmless
//! scheme, and an image is a link until someone clicks it.

mod html;
mod stream;
pub mod styled;

use pulldown_cmark::{Event, Options, Parser};
pub use stream::Stream;

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

pub fn blocks(text: &str) -> Vec<String> {
    located_blocks(text).into_iter().map(|(_, html)| html).collect()
}

/// A file such as SKILL.md, whose YAML header is shown as code.
pub fn document(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    match text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")) {
        Some((header, body)) => format!("<pre class=\"header\">{}</pre>{}", escape(header), blocks(body).concat()),
        None => blocks(&text).concat(),
    }
}

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Each block's HTML, with the offset at which its source starts.
fn located_blocks(text: &str) -> Vec<(usize, String)> {
    let (mut blocks, mut events, mut depth, mut start) = (Vec::new(), Vec::new(), 0, 0);
    for (event, range) in Parser::new_ext(text, OPTIONS).into_offset_iter() {
        if depth == 0 {
            start = range.start;
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        events.push(event);
        if depth == 0 {
            blocks.push((start, html::render(events.drain(..))));
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_the_text_stays_text() {
        let text = "<script>alert(1)</script>\n\n<b onclick=x>hi</b> [a](javascript:alert(1)) [b]( JaVa&#9;Script:x) \
                    ![c](https://example.com/c.png) [d](https://example.com/?a=1&b=\"2\")\n\n```\"><img src=x>\n<i>\n```";
        insta::assert_snapshot!(blocks(text).concat());
    }

    #[test]
    fn githubs_extensions_render() {
        let text = "| a | b |\n|---|--:|\n| `x\\|y` | ~~2~~ |\n\n- [x] done\n\n> [!NOTE]\n> Mind this.\n\n```rust\nlet x = 1;\n```";
        insta::assert_snapshot!(blocks(text).concat());
    }
}
