//! The diff of a source file: numbered lines, with colours and with the changed words marked.

use std::{
    borrow::Cow,
    ops::Range,
    time::{Duration, Instant},
};

use similar::{ChangeTag, DiffOp, InlineChange, TextDiff};
use stoa_hermes::hidden::{self, Piece};
use stoa_markdown::{Run, escape};
use stoa_model::{LineChange, LineCounts, Patch, PatchLine};

use super::CONTEXT_LINES;

const MAX_TEXT_BYTES: usize = 2 << 20;
const MAX_SHOWN_LINES: usize = 3000;
const MAX_LINE_BYTES: usize = 2000;
/// After this the diff is still true, but no longer the shortest.
const TIME_LIMIT: Duration = Duration::from_millis(500);

/// A file's bytes as text, unless it is binary or too large to compare by lines.
pub fn text_of(bytes: &[u8]) -> Option<Cow<'_, str>> {
    if bytes.len() > MAX_TEXT_BYTES || bytes.contains(&0) {
        return None;
    }
    let text = String::from_utf8_lossy(bytes);
    // Text in an older encoding is not UTF-8 either, but it has no control characters.
    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let is_binary = matches!(text, Cow::Owned(_)) && bytes.iter().any(is_control);
    (!is_binary).then_some(text)
}

/// Counts lines as git does. `None` is a file that is absent.
///
/// After the deadline, a line that was only moved may be counted as removed and added.
pub fn line_counts(before: Option<&[u8]>, after: Option<&[u8]>, deadline: Instant) -> LineCounts {
    let mut counts = LineCounts::default();
    if let Some(before) = text_of(before.unwrap_or_default())
        && let Some(after) = text_of(after.unwrap_or_default())
    {
        for operation in compare(&before, &after, deadline).ops() {
            if !matches!(operation, DiffOp::Equal { .. }) {
                counts.removed += operation.old_range().len();
                counts.added += operation.new_range().len();
            }
        }
    }
    counts
}

/// The lines that differ, with some context. The language is told by `path`.
pub fn patch(path: &str, before: Option<&[u8]>, after: Option<&[u8]>) -> Patch {
    let before_bytes = before.unwrap_or_default();
    let after_bytes = after.unwrap_or_default();
    let mut patch = Patch::default();
    let (Some(before), Some(after)) = (text_of(before_bytes), text_of(after_bytes)) else {
        let note = sentences::patch_not_text(before_bytes.len(), after_bytes.len());
        patch.notes.push(note);
        return patch;
    };
    let diff = compare(&before, &after, Instant::now() + TIME_LIMIT);
    let groups = diff.grouped_ops(CONTEXT_LINES);
    let last = groups.last().and_then(|group| group.last());
    let Some(last) = last else {
        patch.notes.push(sentences::patch_has_no_lines());
        return patch;
    };
    let colours = Colours {
        before: runs_of(path, &before, last.old_range().end),
        after: runs_of(path, &after, last.new_range().end),
    };
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            patch.lines.push(gap());
        }
        for change in group.iter().flat_map(|step| diff.iter_inline_changes(step)) {
            if patch.lines.len() >= MAX_SHOWN_LINES {
                patch.notes.push(sentences::patch_cut(MAX_SHOWN_LINES));
                return patch;
            }
            patch.lines.push(line(&change, &colours));
        }
    }
    let has_both = !before.is_empty() && !after.is_empty();
    if has_both && before.ends_with('\n') != after.ends_with('\n') {
        patch.notes.push(sentences::patch_last_line_break());
    }
    if has_both && before.contains("\r\n") != after.contains("\r\n") {
        patch.notes.push(sentences::patch_line_endings());
    }
    patch
}

fn compare<'a>(before: &'a str, after: &'a str, deadline: Instant) -> TextDiff<'a, 'a, str> {
    let before = Vec::from_iter(before.split_inclusive('\n'));
    let after = Vec::from_iter(after.split_inclusive('\n'));
    TextDiff::configure()
        .deadline(deadline)
        .diff_slices(&before, &after)
}

/// The coloured runs of each line, on each side. A side that is not highlighted has none.
struct Colours {
    before: Vec<Vec<Run>>,
    after: Vec<Vec<Run>>,
}

/// Highlights the first lines of a text, since those after the last change are not shown.
fn runs_of(path: &str, text: &str, lines: usize) -> Vec<Vec<Run>> {
    let end = text.split_inclusive('\n').take(lines).map(str::len).sum();
    stoa_markdown::source_runs(path, &text[..end]).unwrap_or_default()
}

fn gap() -> PatchLine {
    PatchLine {
        change: LineChange::Gap,
        old: None,
        new: None,
        text: String::new(),
        html: String::new(),
    }
}

fn line(change: &InlineChange<'_, str>, colours: &Colours) -> PatchLine {
    let mut whole = String::new();
    let mut marks = Vec::new();
    for (is_marked, piece) in change.iter_strings_lossy() {
        if is_marked {
            marks.push(whole.len()..whole.len() + piece.len());
        }
        whole.push_str(&piece);
    }
    let whole = whole.lines().next().unwrap_or_default();
    let text = &whole[..whole.floor_char_boundary(MAX_LINE_BYTES)];
    let runs = match (change.old_index(), change.new_index()) {
        (_, Some(new)) => colours.after.get(new),
        (Some(old), None) => colours.before.get(old),
        (None, None) => None,
    };
    let mut html = line_html(text, runs.map_or(&[], Vec::as_slice), &marks);
    if text.len() < whole.len() {
        html.push_str("<abbr title=\"The rest of this line is not shown\">…</abbr>");
    }
    PatchLine {
        change: match change.tag() {
            ChangeTag::Equal => LineChange::Same,
            ChangeTag::Insert => LineChange::Added,
            ChangeTag::Delete => LineChange::Removed,
        },
        old: change.old_index().map(|index| index + 1),
        new: change.new_index().map(|index| index + 1),
        text: text.to_owned(),
        html,
    }
}

/// Cuts a line wherever its colour or its mark changes, and writes each piece with both.
fn line_html(text: &str, runs: &[Run], marks: &[Range<usize>]) -> String {
    let mut colour_ends = Vec::new();
    for run in runs {
        colour_ends.push(colour_ends.last().unwrap_or(&0) + run.text.len());
    }
    let mut cuts = vec![0, text.len()];
    cuts.extend(&colour_ends);
    cuts.extend(marks.iter().flat_map(|mark| [mark.start, mark.end]));
    cuts.retain(|cut| text.is_char_boundary(*cut));
    cuts.sort_unstable();
    cuts.dedup();

    let mut html = String::new();
    for (&start, &end) in cuts.iter().zip(&cuts[1..]) {
        let mut piece = visible_html(&text[start..end]);
        let run = runs.get(colour_ends.partition_point(|end| *end <= start));
        if let Some(run) = run.filter(|run| !run.class.is_empty()) {
            piece = format!("<span class=\"{}\">{piece}</span>", run.class);
        }
        if marks.iter().any(|mark| mark.contains(&start)) {
            piece = format!("<mark>{piece}</mark>");
        }
        html.push_str(&piece);
    }
    html
}

/// Escapes a text, and spells out each character that could hide in it.
fn visible_html(text: &str) -> String {
    let html = |piece| match piece {
        Piece::Visible(text) => escape(text),
        Piece::Hidden(code) => {
            format!("<abbr title=\"An invisible or direction-changing character\">{code}</abbr>")
        }
    };
    hidden::pieces(text).into_iter().map(html).collect()
}

mod sentences {
    stoa_model::sentences! {
        patch_not_text(before, after) =
            "This file is binary or over 2 MB, so its lines are not shown. It had {before} bytes, \
             and now has {after}.";
        patch_has_no_lines() = "No line differs. The file is empty, or only its permissions changed.";
        patch_cut(lines) = "Only the first {lines} lines of this change are shown.";
        patch_last_line_break() = "The line break at the end of the file was added or removed.";
        patch_line_endings() = "The line endings changed between CRLF and LF.";
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(path: &str, before: &str, after: &str) -> Patch {
        patch(path, Some(before.as_bytes()), Some(after.as_bytes()))
    }

    #[test]
    fn a_line_has_its_number_its_colours_and_its_changed_word() {
        let patch = of("a.py", "x = 1\nreturn a < 2\n", "x = 1\nreturn a < 3\n");
        let added = &patch.lines[2];
        assert_eq!((added.old, added.new), (None, Some(2)));
        assert_eq!(
            added.html,
            "<span class=\"magenta\">return</span> a &lt; <mark><span class=\"yellow\">3</span></mark>"
        );
    }

    #[test]
    fn a_change_that_draws_nothing_is_still_told() {
        let reasons =
            |patch: Patch| Vec::from_iter(patch.notes.into_iter().map(|note| note.reason));
        assert_eq!(reasons(of("a", "é\r\n", "é\n")), ["patch_line_endings"]);
        assert_eq!(reasons(of("a", "é", "é\n")), ["patch_last_line_break"]);
        assert_eq!(reasons(of("a", "é", "\0")), ["patch_not_text"]);
        assert_eq!(
            reasons(patch("a", None, Some(b"\xff\x03"))),
            ["patch_not_text"]
        );

        assert!(
            of("a", "f(a, x)", "f(b, x)").lines[1]
                .html
                .contains("f(<mark>b</mark>,")
        );
        assert!(of("a", "", "a\u{202e}").lines[0].html.contains("U+202E"));
    }

    #[test]
    fn lines_are_counted_as_git_counts_them() {
        let deadline = Instant::now() + Duration::from_secs(60);
        let lines = line_counts(Some(b"a\nb\rb\nc"), Some(b"a\nc\nd\n"), deadline);
        assert_eq!((lines.added, lines.removed), (2, 2));
    }
}
