//! Code blocks, and the fences that stand for something else: a formula or a diagram.

use crate::{
    deadline::Deadline,
    escape, highlight,
    html::Setting,
    maths::{self, Display},
    memo::cached,
    parse::CodeBlock,
    terminal,
};

const PREVIEW_BUTTON: &str = "<button type=\"button\" data-preview>Preview</button>";

impl CodeBlock {
    pub fn is_diagram(&self) -> bool {
        self.is_finished("mermaid")
    }

    fn is_finished(&self, language: &str) -> bool {
        self.is_closed && self.language.eq_ignore_ascii_case(language)
    }
}

pub fn block(block: &CodeBlock, setting: Setting, deadline: Deadline) -> String {
    if block.is_finished("math")
        && !deadline.has_passed()
        && let Some(mathml) = maths::mathml(&block.code, Display::Block)
    {
        return format!("<p>{mathml}</p>\n");
    }
    if block.is_diagram() {
        let drawing = match setting {
            Setting::Export { draw, .. } => draw(&block.code).unwrap_or_default(),
            _ => String::new(),
        };
        let figure = figure(&block.language, "", &escape(&block.code));
        return format!("<div class=\"diagram\">{drawing}{figure}</div>\n");
    }
    let has_preview = matches!(setting, Setting::Conversation)
        && (block.is_finished("html") || block.is_finished("svg"));
    let button = if has_preview { PREVIEW_BUTTON } else { "" };
    figure(&block.language, button, &content(block, deadline)) + "\n"
}

fn figure(language: &str, first_button: &str, content: &str) -> String {
    format!(
        "<figure class=\"code\"><figcaption><span>{}</span>{first_button}\
         <button type=\"button\" data-wrap aria-pressed=\"false\">Wrap</button>\
         <button type=\"button\" data-copy>Copy</button></figcaption><pre tabindex=\"0\">\
         <code>{content}</code></pre></figure>",
        escape(language)
    )
}

/// The code with its colours. Code that is still being written is left plain, so that a token does
/// not cost the whole block again.
fn content(block: &CodeBlock, deadline: Deadline) -> String {
    let code = &block.code;
    match block.language.to_lowercase().as_str() {
        "diff" | "patch" => diff(code),
        _ if code.contains('\x1b') => terminal(code),
        "" => escape(code),
        _ if !block.is_closed || deadline.has_passed() => escape(code),
        language => cached(&["code", language, code], || {
            highlight::fence(language, code, deadline).unwrap_or_else(|| escape(code))
        }),
    }
}

/// Renders a unified diff, with its added and removed lines marked.
pub fn diff(text: &str) -> String {
    text.split_inclusive('\n').map(diff_line).collect()
}

fn diff_line(line: &str) -> String {
    let is_header = ["@@", "+++ ", "--- "]
        .iter()
        .any(|start| line.starts_with(start));
    let html = escape(line);
    if is_header {
        return format!("<span class=\"muted\">{html}</span>");
    }
    match line.chars().next() {
        Some('+') => format!("<ins>{html}</ins>"),
        Some('-') => format!("<del>{html}</del>"),
        _ => html,
    }
}
