//! Highlights code, in the six colours that a terminal's output has too.

use std::sync::LazyLock;

use syntect::{
    easy::ScopeRegionIterator,
    parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet},
};

use crate::{deadline::Deadline, escape, links::ending_of, memo::cached};

const MAX_BYTES: usize = 256 << 10;
/// A longer line is left plain. A grammar's patterns can take very long over minified code.
const MAX_LINE_BYTES: usize = 1000;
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

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// A piece of a line that has one colour.
pub struct Run {
    /// The colour's class, which is empty for plain text.
    pub class: &'static str,
    pub text: String,
}

/// Highlights a source file, whose language is told by its name or its first line. `None` if the
/// language is unknown or the file too long.
pub fn source_file(file_name: &str, text: &str) -> Option<String> {
    if text.len() > MAX_BYTES {
        return None;
    }
    // An open file is read again after each tool call. A failure is cached as the empty string.
    let html = cached(&["file", file_name, text], || {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        source_lines(file_name, &text)
            .unwrap_or_default()
            .join("\n")
    });
    (!html.is_empty()).then_some(html)
}

/// Balanced HTML for each line, without its end.
fn source_lines(file_name: &str, text: &str) -> Option<Vec<String>> {
    let lines = source_runs(file_name, text.trim_start_matches('\u{feff}'))?;
    Some(lines.iter().map(|runs| line_html(runs)).collect())
}

/// The coloured runs of each line of a source file. `None` as for [`source_file`].
pub fn source_runs(file_name: &str, text: &str) -> Option<Vec<Vec<Run>>> {
    let name = file_name.rsplit('/').next().unwrap_or_default();
    let first_line = text.lines().next().unwrap_or_default();
    let first_line = &first_line[..first_line.floor_char_boundary(MAX_LINE_BYTES)];
    // The grammars list whole names, such as Makefile, among their extensions.
    let syntax = SYNTAXES
        .find_syntax_by_extension(name)
        .or_else(|| SYNTAXES.find_syntax_by_extension(ending_of(name)))
        .or_else(|| SYNTAXES.find_syntax_by_first_line(first_line))?;
    if syntax.name == SYNTAXES.find_syntax_plain_text().name {
        return None;
    }
    lines(syntax, text, Deadline::start())
}

/// Highlights a fence's code. `None` if its language is unknown, or it is past a limit.
pub fn fence(language: &str, code: &str, deadline: Deadline) -> Option<String> {
    let language = match language {
        "shell" | "console" => "sh",
        other => other,
    };
    let lines = lines(SYNTAXES.find_syntax_by_token(language)?, code, deadline)?;
    let mut html = Vec::from_iter(lines.iter().map(|runs| line_html(runs))).join("\n");
    if code.ends_with('\n') {
        html.push('\n');
    }
    Some(html)
}

fn lines(syntax: &SyntaxReference, text: &str, deadline: Deadline) -> Option<Vec<Vec<Run>>> {
    if text.len() > MAX_BYTES {
        return None;
    }
    let mut parser = ParseState::new(syntax);
    let mut scopes = ScopeStack::new();
    let mut lines = Vec::new();
    for line in text.lines() {
        if deadline.has_passed() {
            return None;
        }
        lines.push(line_runs(line, &mut parser, &mut scopes)?);
    }
    Some(lines)
}

fn line_runs(line: &str, parser: &mut ParseState, scopes: &mut ScopeStack) -> Option<Vec<Run>> {
    if line.len() > MAX_LINE_BYTES {
        let text = line.to_owned();
        return Some(vec![Run { class: "", text }]);
    }
    let line = format!("{line}\n");
    let changes = parser.parse_line(&line, &SYNTAXES).ok()?;
    let mut runs = Vec::<Run>::new();
    for (text, change) in ScopeRegionIterator::new(&changes, &line) {
        scopes.apply(change).ok()?;
        let text = text.trim_end_matches('\n');
        if text.is_empty() {
            continue;
        }
        let class = class_of(scopes);
        match runs.last_mut() {
            Some(last) if last.class == class => last.text.push_str(text),
            _ => runs.push(Run {
                class,
                text: text.to_owned(),
            }),
        }
    }
    Some(runs)
}

fn line_html(runs: &[Run]) -> String {
    let html = |Run { class, text }: &Run| match *class {
        "" => escape(text),
        _ => format!("<span class=\"{class}\">{}</span>", escape(text)),
    };
    runs.iter().map(html).collect()
}

/// The class of the innermost scope that has one.
fn class_of(scopes: &ScopeStack) -> &'static str {
    static CLASSES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
        let parsed = |(scope, class)| Some((Scope::new(scope).ok()?, class));
        COLOURS.into_iter().filter_map(parsed).collect()
    });
    let entry = |scope: &Scope| CLASSES.iter().find(|(known, _)| known.is_prefix_of(*scope));
    let innermost = scopes.as_slice().iter().rev().find_map(entry);
    innermost.map_or("", |(_, class)| class)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_of_a_file_is_balanced_and_has_no_end() {
        let lines = source_lines("src/a.rs", "/* a <b>\r\n\r\nc */ 1\r\n").unwrap();
        let expected = [
            "<span class=\"muted\">/* a &lt;b&gt;</span>",
            "",
            "<span class=\"muted\">c */</span> <span class=\"yellow\">1</span>",
        ];
        assert_eq!(lines, expected);
    }

    #[test]
    fn a_language_is_told_by_the_name_or_the_first_line() {
        for (name, text) in [
            ("Makefile", "# a"),
            ("deploy/Dockerfile", "# a"),
            ("A.TOML", "# a"),
            ("run", "#!/usr/bin/env python3"),
        ] {
            assert!(
                source_lines(name, text).unwrap()[0].contains("muted"),
                "{name}"
            );
        }
        for name in ["notes.txt", "notes", "a.unknown"] {
            assert_eq!(source_lines(name, "words"), None, "{name}");
        }
    }

    #[test]
    fn what_is_past_a_limit_is_not_highlighted() {
        let long_line = "1,".repeat(MAX_LINE_BYTES);
        assert_eq!(source_lines("a.json", &long_line), Some(vec![long_line]));
        assert_eq!(source_lines("a.json", &"1\n".repeat(MAX_BYTES)), None);
        assert_eq!(fence("json", "1\n", Deadline::passed()), None);
    }
}
