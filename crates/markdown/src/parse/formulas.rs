//! Finds the formulas in a text, and tells them from prices and escaped brackets.

use std::ops::Range;

use super::mask::restore;
use crate::maths::{Display, MAX_BYTES};

const DELIMITERS: [(&str, &str); 5] = [
    ("$$", "$$"),
    ("$`", "`$"),
    ("$", "$"),
    (r"\(", r"\)"),
    (r"\[", r"\]"),
];

#[derive(Clone, Debug)]
pub struct Formula {
    /// As it was written, with its delimiters.
    pub source: String,
    pub latex: String,
    pub display: Display,
}

impl Formula {
    fn new(source: &str, (open, close): (&str, &str)) -> Self {
        let inside = restore(&source[open.len()..source.len() - close.len()]);
        Self {
            source: restore(source),
            latex: without_quote_markers(&inside),
            display: match open {
                "$$" | r"\[" => Display::Block,
                _ => Display::Inline,
            },
        }
    }
}

/// Takes the `>` off the lines of a formula in a quote, where every later line has one.
fn without_quote_markers(latex: &str) -> String {
    let mut lines: Vec<&str> = latex.split('\n').collect();
    let is_quoted = |line: &&str| line.trim_start().starts_with('>');
    while lines.len() > 1 && lines[1..].iter().all(is_quoted) {
        for line in &mut lines[1..] {
            *line = &line.trim_start()[1..];
        }
    }
    lines.join("\n")
}

/// The formulas outside the `taken` ranges, which are in the order of their starts.
pub fn find(text: &str, taken: &[Range<usize>]) -> Vec<(Range<usize>, Formula)> {
    let mut formulas = Vec::new();
    let mut from = 0;
    for (index, range) in taken.iter().enumerate() {
        if range.start >= from {
            let found = find_in(text, from..range.start, &mut formulas);
            let free_until = taken.get(index + 1).map_or(text.len(), |next| next.start);
            if found < range.start
                && range.end < free_until
                && let Some(whole) = around_code_span(text, range)
            {
                from = whole.end;
                formulas.push((whole.clone(), Formula::new(&text[whole], DELIMITERS[1])));
            }
        }
        from = from.max(range.end);
    }
    find_in(text, from..text.len(), &mut formulas);
    formulas
}

/// GitHub's formula in backticks and dollar signs, if `range` is the code span in one.
fn around_code_span(text: &str, range: &Range<usize>) -> Option<Range<usize>> {
    let whole = range.start.checked_sub(1)?..range.end + 1;
    let (open, close) = DELIMITERS[1];
    let inside = text
        .get(whole.clone())?
        .strip_prefix(open)?
        .strip_suffix(close)?;
    (!inside.contains('`')).then_some(whole)
}

/// Adds the formulas in one part of the text. Returns where the last ends, or else the part begins.
fn find_in(text: &str, part: Range<usize>, formulas: &mut Vec<(Range<usize>, Formula)>) -> usize {
    let mut scanner = Scanner {
        text: &text[..part.end],
        closers: [0; DELIMITERS.len()],
        blank_line: 0,
    };
    let mut at = part.start;
    let mut end = at;
    while let Some(found) = scanner.text[at..].find(['$', '\\']) {
        at += found;
        if let Some((range, formula)) = scanner.formula_at(at) {
            at = range.end;
            end = at;
            formulas.push((range, formula));
            continue;
        }
        let is_pair = [r"\$", r"\\", "$$"]
            .iter()
            .any(|pair| scanner.text[at..].starts_with(pair));
        at += if is_pair { 2 } else { 1 };
    }
    end
}

/// Remembers what it found ahead, so that thousands of openers do not each search the text.
struct Scanner<'text> {
    text: &'text str,
    /// Where each kind of delimiter next closes, or the text's length.
    closers: [usize; DELIMITERS.len()],
    /// Where the next blank line is, or the text's length.
    blank_line: usize,
}

impl Scanner<'_> {
    fn formula_at(&mut self, at: usize) -> Option<(Range<usize>, Formula)> {
        let text = self.text;
        let kind = DELIMITERS
            .iter()
            .position(|(open, _)| text[at..].starts_with(open))?;
        let (open, close) = DELIMITERS[kind];
        let start = at + open.len();
        if self.closers[kind] < start {
            self.closers[kind] = first(text, start, close, |end| !text[..end].ends_with('\\'));
        }
        if self.blank_line < start {
            let is_blank = |end: usize| {
                let next_line = text[end + 1..].trim_start_matches([' ', '\t', '\r']);
                next_line.starts_with('\n')
            };
            self.blank_line = first(text, start, "\n", is_blank);
        }
        let end = self.closers[kind];
        if end >= self.blank_line || end - start > MAX_BYTES {
            return None;
        }
        let range = at..end + close.len();
        if !is_plausible(open, &text[start..end], &text[range.end..]) {
            return None;
        }
        Some((range.clone(), Formula::new(&text[range], (open, close))))
    }
}

/// The first accepted offset of `pattern` from `start` on, or the text's length.
fn first(text: &str, start: usize, pattern: &str, accepts: impl Fn(usize) -> bool) -> usize {
    text[start..]
        .match_indices(pattern)
        .map(|(at, _)| start + at)
        .find(|at| accepts(*at))
        .unwrap_or(text.len())
}

fn is_plausible(open: &str, inside: &str, after: &str) -> bool {
    if inside.trim().is_empty() || open.starts_with('$') && is_between_prices(inside.trim()) {
        return false;
    }
    match open {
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
    }
}

/// Whether a text is only what stands between two dollar signs that mean money or variables, as in
/// `cost ($) and price ($)`, `| $$ | $$$ |` or `${A}/${B}`.
fn is_between_prices(inside: &str) -> bool {
    let count = |mark| inside.matches(mark).count();
    let is_cut_off = inside.starts_with([')', ',']) || inside.ends_with(['(', '/', ':']);
    let leaves_open = count('(') > count(')') + count(']');
    let crosses_cell = inside.starts_with('|') && count('|') == 1;
    let has_command = inside.contains('\\');
    !has_command && (is_cut_off || leaves_open || crosses_cell || inside.contains("**"))
}
