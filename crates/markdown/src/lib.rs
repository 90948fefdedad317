//! Markdown to HTML that is safe to put in a page, one string for each top-level block.
//!
//! Nothing in the text becomes markup of its own: raw HTML is shown as text, a link keeps only a
//! harmless scheme, and an image is a link until someone clicks it.

mod code;
mod diagram;
mod html;
mod links;
mod maths;
mod memo;
mod stream;
pub mod styled;
mod terminal;

pub use code::diff;
use pulldown_cmark::{Event, Options, Parser, TextMergeWithOffset};
pub use stream::Stream;
pub use terminal::terminal;

use crate::html::Source;

/// The stack size for libraries that recurse on what a model wrote. Only the part that is used
/// costs memory.
const DEEP_STACK: usize = 256 << 20;

/// The Markdown extensions that Telegram's text has too.
const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);
const PAGE_OPTIONS: Options = OPTIONS.union(Options::ENABLE_FOOTNOTES);

/// Renders a reply, for its conversation's page.
pub fn blocks(text: &str) -> Vec<String> {
    located_blocks(text, Setting::Conversation)
        .into_iter()
        .map(|(_, html)| html)
        .collect()
}

/// Where the HTML is shown. Only a conversation's address leads to the files that `MEDIA:` names.
#[derive(Clone, Copy, PartialEq)]
enum Setting {
    Conversation,
    File,
}

/// Renders a file such as SKILL.md, whose YAML header is shown as code.
pub fn document(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let html = |text| {
        located_blocks(text, Setting::File)
            .into_iter()
            .map(|(_, html)| html)
            .collect::<String>()
    };
    match text
        .strip_prefix("---\n")
        .and_then(|rest| rest.split_once("\n---\n"))
    {
        Some((header, body)) => format!(
            "<pre class=\"header\">{}</pre>{}",
            escape(header),
            html(body)
        ),
        None => html(&text),
    }
}

/// Makes text safe as HTML content, or as an attribute in double quotes.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// Each block's HTML, with the offset at which its source starts.
fn located_blocks(text: &str, setting: Setting) -> Vec<(usize, String)> {
    let (masked, formulas) = maths::mask(text);
    let source = Source {
        text,
        formulas: &formulas,
        setting,
    };
    let parser = Parser::new_ext(&masked, PAGE_OPTIONS);
    let mut blocks = Vec::new();
    let mut events = Vec::new();
    let mut depth = 0;
    let mut start = 0;
    for (event, range) in TextMergeWithOffset::new(parser.into_offset_iter()) {
        if depth == 0 {
            start = range.start;
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        events.push((event, range));
        if depth == 0 {
            blocks.push((start, source.render(events.drain(..))));
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_the_text_stays_text() {
        let text = "<script>alert(1)</script>\n\n<b onclick=x>hi</b> [a](javascript:alert(1)) \
            [b]( JaVa&#9;Script:x) \
                    ![c](https://example.com/c.png) \
                    [d](https://example.com/?a=1&b=\"2\")\n\n```\"><img src=x>\n<i>\n```";
        insta::assert_snapshot!(blocks(text).concat());
    }

    #[test]
    fn prices_and_code_stay_literal_and_formulas_do_not() {
        let formulas = |text: &str| blocks(text).concat().matches("<math").count();
        for literal in [
            "$5 to $10",
            "$5-$10",
            "**$5**/$10",
            "$HOME/$USER",
            "`$1` and `$2`",
            r"\$x\$",
            r"see \[1\]",
            "$5, or `a$`",
            "US$ 5, CA$ 6",
            "```\n$x$\n```",
            "| $5 | 6$ |\n|-|-|",
            "[a](https://a.b/$x$)",
        ] {
            assert_eq!(formulas(literal), 0, "{literal}");
        }
        for formula in [
            r"$4\in A$",
            "$5 for $x_1*y_1*z$.",
            r"\(a_1\)",
            r"\[x^2\]",
            "$$\na\n=\nb\n- c\n$$",
            "the $n$th",
            "> \\[\n> x\n> \\]",
        ] {
            assert_eq!(formulas(formula), 1, "{formula}");
        }
        assert!(blocks(r"$\nonsense{<b>}$")[0].contains(r"$\nonsense{&lt;b&gt;}$"));
        assert!(!blocks(r"$\text{<img src=x>}$")[0].contains("<img"));
        assert_eq!(
            formulas(&format!("${}x{}$", "{".repeat(900), "}".repeat(900))),
            0
        );
    }

    #[test]
    fn a_pipe_in_code_or_a_formula_stays_in_its_cell() {
        let html = blocks("| a | b | c |\n|---|---|---|\n| `x | y` | $|z|$ | `p\\|q` |").concat();
        assert!(
            html.contains("<td><code>x | y</code></td><td><math")
                && html.contains("<td><code>p|q</code></td></tr>"),
            "{html}"
        );
    }

    #[test]
    fn footnotes_addresses_media_and_diffs_render() {
        let text = "See https://example.com/a_b_c.[^1]\n\n[^1]: A note.\n\nMEDIA:/tmp/a_b.png \
            MEDIA:\"/tmp/a b.mp3\" \
                    MEDIA:https://example.com/x.png\n\n```diff\n@@ -1 +1 @@\n-old\n+new\n```";
        insta::assert_snapshot!(blocks(text).concat());
    }

    #[test]
    fn a_diagram_is_drawn_and_a_broken_one_says_so() {
        let html = |source: &str| blocks(&format!("```mermaid\n{source}\n```")).concat();
        assert!(html("graph TD\nA-->B").contains("<img src=\"data:image/svg+xml"));
        for broken in [
            "nonsense <b>",
            "graph TD\nsubgraph x\nA-->",
            &"graph TD\nA-->B\n".repeat(2000),
        ] {
            assert!(
                html(broken).contains("could not be drawn") && !html(broken).contains("<b>"),
                "{broken}"
            );
        }
    }

    #[test]
    fn githubs_extensions_render() {
        let text = "| a | b |\n|---|--:|\n| `x\\|y` | ~~2~~ |\n\n- [x] done\n\n> [!NOTE]\n> Mind \
            this.\n\n```rust\nlet x = 1;\n```";
        insta::assert_snapshot!(blocks(text).concat());
    }
}
