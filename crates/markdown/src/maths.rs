//! Finds formulas before Markdown can read their `*`, `_` and `|` as its own, and turns them into
//! MathML.

use std::{ops::Range, sync::LazyLock, thread};

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use pulldown_cmark::{Event, Parser, Tag};

use crate::{escape, memo::cached};

/// Stands for the first byte of a formula. [`FILLER`] stands for each of the others, so that every
/// offset stays true.
pub const START: char = '\u{1}';
pub const FILLER: char = '\u{2}';
/// Stands for a `|` in a code span, which models seldom escape in a table.
pub const PIPE: char = '\u{3}';
const MAX_BYTES: usize = 4000;
const MAX_DEPTH: usize = 32;
const DELIMITERS: [(&str, &str); 4] = [("$$", "$$"), ("$", "$"), (r"\(", r"\)"), (r"\[", r"\]")];

/// The text with its formulas, and the pipes in its code spans, hidden from Markdown. Also where
/// each formula is.
pub fn mask(text: &str) -> (String, Vec<Range<usize>>) {
    let mut masked = text.to_owned();
    let mut formulas = Vec::new();
    let mut from = 0;
    if !text.contains(['$', '\\', '|']) {
        return (masked, formulas);
    }
    for (event, range) in Parser::new(text).into_offset_iter() {
        let is_literal = matches!(
            event,
            Event::Code(_)
                | Event::Start(
                    Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::Link { .. } | Tag::Image { .. }
                )
        );
        if matches!(event, Event::Code(_)) && !text[range.clone()].contains('\n') {
            let hidden: Vec<_> = text[range.clone()]
                .split(r"\|")
                .map(|part| part.replace('|', "\u{3}"))
                .collect();
            masked.replace_range(range.clone(), &hidden.join(r"\|"));
        }
        if is_literal && range.start >= from {
            find(text, from..range.start, &mut formulas);
            from = range.end;
        }
    }
    find(text, from..text.len(), &mut formulas);
    for formula in &formulas {
        masked.replace_range(
            formula.clone(),
            &format!("{START}{}", FILLER.to_string().repeat(formula.len() - 1)),
        );
    }
    (masked, formulas)
}

/// Adds the formulas in one part of the text to `formulas`.
fn find(text: &str, within: Range<usize>, formulas: &mut Vec<Range<usize>>) {
    let text = &text[..within.end];
    let mut at = within.start;
    while let Some(found) = text[at..].find(['$', '\\']) {
        at += found;
        if let Some(length) = length_at(text, at) {
            formulas.push(at..at + length);
            at += length;
            continue;
        }
        let is_pair = [r"\$", r"\\", "$$"]
            .iter()
            .any(|pair| text[at..].starts_with(pair));
        at += if is_pair { 2 } else { 1 };
    }
}

/// The length of the formula that starts at `at`, with its delimiters, if one does.
fn length_at(text: &str, at: usize) -> Option<usize> {
    let (open, close) = DELIMITERS
        .into_iter()
        .find(|(open, _)| text[at..].starts_with(open))?;
    let rest = &text[at + open.len()..text.floor_char_boundary(at + MAX_BYTES)];
    let (end, _) = rest
        .match_indices(close)
        .find(|(end, _)| !rest[..*end].ends_with('\\'))?;
    let inside = &rest[..end];
    let after = &rest[end + close.len()..];
    let plausible = match open {
        // Pandoc's rule for prices, and the same for `$HOME/$USER`.
        "$" => {
            let runs_on = after.starts_with(|c: char| c.is_ascii_alphanumeric())
                && !(inside.len() == 1 && inside > "9");
            let spans_cells =
                inside.starts_with(|c: char| c.is_ascii_digit()) && inside.contains(" | ");
            inside.trim() == inside && !inside.contains('\n') && !runs_on && !spans_cells
        }
        // It is also how Markdown escapes a bracket.
        r"\[" => {
            inside.starts_with([' ', '\n'])
                || inside.contains(['\\', '^', '_', '=', '+', '<', '>', '{'])
        }
        _ => true,
    };
    let spans_blocks = inside.contains("\n\n") || inside.contains("\n\r\n");
    if !plausible || spans_blocks || inside.trim().is_empty() {
        return None;
    }
    Some(open.len() + end + close.len())
}

/// Renders a formula, given with its delimiters. What cannot be converted is shown as it was
/// written.
pub fn html(formula: &str) -> String {
    cached(&["maths", formula], || convert(formula))
}

fn convert(formula: &str) -> String {
    static CONVERTER: LazyLock<Option<LatexToMathML>> =
        LazyLock::new(|| LatexToMathML::new(MathCoreConfig::default()).ok());
    let (open, _) = DELIMITERS
        .into_iter()
        .find(|(open, _)| formula.starts_with(open))
        .unwrap_or_default();
    let latex = formula[open.len()..formula.len() - open.len()].replace("\n>", "\n");
    let display = if matches!(open, "$$" | r"\[") {
        MathDisplay::Block
    } else {
        MathDisplay::Inline
    };
    // The converter recurses, and an overflow of the stack would end the server.
    if depth(&latex) > MAX_DEPTH {
        return escape(formula);
    }
    let convert = || {
        CONVERTER
            .as_ref()?
            .convert_with_local_state(&latex, display)
            .ok()
    };
    match on_deep_stack(convert).flatten() {
        Some(converted) => converted.mathml,
        None => escape(formula),
    }
}

/// Runs `work` on a thread with a deep stack. `None` if it could not start, or panicked.
fn on_deep_stack<Value: Send>(work: impl FnOnce() -> Value + Send) -> Option<Value> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(crate::DEEP_STACK);
        let thread = builder.spawn_scoped(scope, work).ok()?;
        thread.join().ok()
    })
}

/// How deeply the braces nest.
fn depth(latex: &str) -> usize {
    let mut depth: usize = 0;
    let mut deepest = 0;
    for c in latex.chars() {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
