//! Code blocks, in the six colours that a terminal's output has too.

use std::sync::LazyLock;

use syntect::{
    easy::ScopeRegionIterator,
    parsing::{ParseState, Scope, ScopeStack, SyntaxSet},
};

use crate::{diagram, escape, memo::cached, terminal};

const MAX_BYTES: usize = 50_000;
/// The longest line that is highlighted. A grammar's patterns can take very long over minified
/// code.
const MAX_LINE_BYTES: usize = 2000;
/// The class for each of a grammar's scopes. The first that matches counts.
const COLOURS: [(&str, &str); 11] = [
    ("comment", "muted"),
    ("entity.name.function", "blue"),
    ("entity.name.tag", "blue"),
    ("entity", "cyan"),
    ("support", "blue"),
    ("string", "green"),
    ("constant", "yellow"),
    ("keyword.operator", ""),
    ("keyword", "magenta"),
    ("storage", "magenta"),
    ("markup.heading", "bold"),
];

/// Renders a code block. One that is still being written is left plain, so that a token does not
/// cost the whole block again.
pub fn block(language: &str, code: &str, is_closed: bool) -> String {
    let figure = |inside: String| {
        format!(
            "<figure class=\"code\"><figcaption><span>{}</span>\
             <button type=\"button\" data-wrap aria-pressed=\"false\">Wrap</button>\
             <button type=\"button\" data-copy>Copy</button></figcaption><pre tabindex=\"0\">\
             <code>{inside}</code></pre></figure>\n",
            escape(language)
        )
    };
    match language.to_lowercase().as_str() {
        "diff" | "patch" => figure(diff(code)),
        _ if code.contains('\x1b') => figure(terminal(code)),
        "mermaid" if is_closed => diagram::html(code, &figure(escape(code))),
        name if is_closed && !name.is_empty() => cached(&["code", language, code], || {
            figure(highlighted(name, code).unwrap_or_else(|| escape(code)))
        }),
        _ => figure(escape(code)),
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

/// The code with its colours, or `None` if it is too long or its language is unknown.
fn highlighted(language: &str, code: &str) -> Option<String> {
    static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
    if code.len() > MAX_BYTES || code.lines().any(|line| line.len() > MAX_LINE_BYTES) {
        return None;
    }
    let language = if matches!(language, "shell" | "console") {
        "sh"
    } else {
        language
    };
    let colours: Vec<_> = COLOURS
        .iter()
        .filter_map(|(scope, class)| Some((Scope::new(scope).ok()?, *class)))
        .collect();
    let mut parser = ParseState::new(SYNTAXES.find_syntax_by_token(language)?);
    let mut scopes = ScopeStack::new();
    let mut runs = Vec::<(&str, String)>::new();
    for line in code.split_inclusive('\n') {
        let changes = parser.parse_line(line, &SYNTAXES).ok()?;
        for (text, change) in ScopeRegionIterator::new(&changes, line) {
            scopes.apply(change).ok()?;
            let colour_of =
                |scope: &Scope| colours.iter().find(|(known, _)| known.is_prefix_of(*scope));
            let class = scopes
                .as_slice()
                .iter()
                .rev()
                .find_map(colour_of)
                .map_or("", |(_, class)| *class);
            match runs.last_mut() {
                Some((last, run)) if *last == class || text.is_empty() => run.push_str(text),
                _ => runs.push((class, text.to_owned())),
            }
        }
    }
    let html = |(class, run): (&str, String)| {
        if class.is_empty() {
            escape(&run)
        } else {
            format!("<span class=\"{class}\">{}</span>", escape(&run))
        }
    };
    Some(runs.into_iter().map(html).collect())
}
