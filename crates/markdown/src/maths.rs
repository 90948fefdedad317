//! Finds formulas before Markdown can read their `*`, `_` and `|` as its own, and turns them into MathML.

use std::{ops::Range, sync::LazyLock, thread};

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use pulldown_cmark::{Event, Parser, Tag};

use crate::{escape, memo::cached};

/// A formula is masked by one of these and then the other, to its own length, so that every offset stays true.
pub const START: char = '\u{1}';
pub const FILLER: char = '\u{2}';
/// Stands for a `|` in a code span, which models seldom escape in a table.
pub const PIPE: char = '\u{3}';
const LONGEST: usize = 4000;
const DEEPEST: usize = 32;
const DELIMITERS: [(&str, &str); 4] = [("$$", "$$"), ("$", "$"), (r"\(", r"\)"), (r"\[", r"\]")];

pub fn mask(text: &str) -> (String, Vec<Range<usize>>) {
    let (mut masked, mut formulas, mut from) = (text.to_owned(), Vec::new(), 0);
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

fn find(text: &str, within: Range<usize>, formulas: &mut Vec<Range<usize>>) {
    let (text, mut at) = (&text[..within.end], within.start);
    while let Some(found) = text[at..].find(['$', '\\']) {
        at += found;
        let length = length_at(text, at);
        formulas.extend(length.map(|length| at..at + length));
        at += length.unwrap_or(
            if [r"\$", r"\\", "$$"]
                .iter()
                .any(|pair| text[at..].starts_with(pair))
            {
                2
            } else {
                1
            },
        );
    }
}

fn length_at(text: &str, at: usize) -> Option<usize> {
    let (open, close) = DELIMITERS
        .into_iter()
        .find(|(open, _)| text[at..].starts_with(open))?;
    let rest = &text[at + open.len()..text.floor_char_boundary(at + LONGEST)];
    let (end, _) = rest
        .match_indices(close)
        .find(|(end, _)| !rest[..*end].ends_with('\\'))?;
    let (inside, after) = (&rest[..end], &rest[end + close.len()..]);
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
    (plausible && !spans_blocks && !inside.trim().is_empty())
        .then_some(open.len() + end + close.len())
}

/// `formula` has its delimiters. What cannot be converted is shown as it was written.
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
    let convert = || {
        CONVERTER
            .as_ref()?
            .convert_with_local_state(&latex, display)
            .ok()
    };
    match (depth(&latex) <= DEEPEST)
        .then(|| on_deep_stack(convert))
        .flatten()
        .flatten()
    {
        Some(converted) => converted.mathml,
        None => escape(formula),
    }
}

fn on_deep_stack<Value: Send>(work: impl FnOnce() -> Value + Send) -> Option<Value> {
    thread::scope(|scope| {
        thread::Builder::new()
            .stack_size(crate::DEEP_STACK)
            .spawn_scoped(scope, work)
            .ok()?
            .join()
            .ok()
    })
}

fn depth(latex: &str) -> usize {
    let step = |depth: &mut usize, c| {
        *depth = (*depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
        Some(*depth)
    };
    latex.chars().scan(0, step).max().unwrap_or(0)
}
