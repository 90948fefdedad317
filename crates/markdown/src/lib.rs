//! Markdown to HTML that is safe to put in a page, one string for each top-level block.
//!
//! Nothing in the text becomes markup of its own: raw HTML is shown as text but for a few tags
//! without attributes, a link keeps only a harmless scheme, and a remote picture is a link.

mod autolink;
mod cjk;
mod code;
mod deadline;
mod emoji;
mod highlight;
mod html;
mod links;
mod maths;
mod media;
mod memo;
mod parse;
mod stream;
pub mod styled;
mod terminal;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

pub use code::diff;
pub use highlight::{Run, source_file, source_runs};
pub use media::file_name;
pub use stream::Stream;
pub use terminal::terminal;

use crate::{
    deadline::Deadline,
    html::Setting,
    parse::{Node, Origin, PAGE_OPTIONS, parse},
};

/// Renders a reply, for its conversation's page.
pub fn blocks(text: &str) -> Vec<String> {
    blocks_in(text, Setting::Conversation)
}

/// Renders a reply, for an export. `draw` is given each of [`diagram_sources`], and what it returns
/// is put before that source. It must be safe HTML. `translate` words the labels.
pub fn blocks_with_diagrams(
    text: &str,
    draw: &dyn Fn(&str) -> Option<String>,
    translate: &dyn Fn(stoa_i18n::Text) -> &'static str,
) -> Vec<String> {
    blocks_in(text, Setting::Export { draw, translate })
}

/// The source of each closed `mermaid` fence in a reply, once each.
pub fn diagram_sources(text: &str) -> Vec<String> {
    distinct_in_reply(text, |node| match node {
        Node::CodeBlock(block) if block.is_diagram() => Some(block.code),
        _ => None,
    })
}

/// The local files that a reply names with `MEDIA:`, once each.
pub fn media_paths(text: &str) -> Vec<String> {
    distinct_in_reply(text, |node| match node {
        Node::Media(tag) => Some(tag.path),
        _ => None,
    })
}

/// Renders a file such as SKILL.md, whose YAML header is shown as code.
pub fn document(text: &str) -> String {
    document_in(text, Setting::File)
}

/// Like [`document`], for a file in a folder of the workspace. A relative link opens the file that
/// it names. A relative picture is fetched from `raw_url` followed by its form-encoded path.
pub fn document_at(text: &str, folder: &str, raw_url: &str) -> String {
    document_in(text, Setting::WorkspaceFile { folder, raw_url })
}

/// Makes text safe as HTML content, or as an attribute in double quotes.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

fn document_in(text: &str, setting: Setting) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let parts = text
        .strip_prefix("---\n")
        .and_then(|rest| rest.split_once("\n---\n"));
    let Some((header, body)) = parts else {
        return blocks_in(&text, setting).concat();
    };
    let body = blocks_in(body, setting).concat();
    format!("<pre class=\"header\">{}</pre>{body}", escape(header))
}

fn blocks_in(text: &str, setting: Setting) -> Vec<String> {
    let located = located_blocks(text, setting);
    located.into_iter().map(|(_, html)| html).collect()
}

/// Each block's HTML, with the offset at which its source starts.
fn located_blocks(text: &str, setting: Setting) -> Vec<(usize, String)> {
    let deadline = Deadline::start();
    parse(text, setting.origin(), PAGE_OPTIONS)
        .into_iter()
        .map(|block| (block.start, html::render(block.nodes, setting, deadline)))
        .filter(|(_, html)| !html.is_empty())
        .collect()
}

fn distinct_in_reply(text: &str, pick: impl Fn(Node) -> Option<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    parse(text, Origin::Reply, PAGE_OPTIONS)
        .into_iter()
        .flat_map(|block| block.nodes)
        .filter_map(pick)
        .filter(|found| seen.insert(found.clone()))
        .collect()
}
