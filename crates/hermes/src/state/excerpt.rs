//! The part of a text that a search result shows.

const SNIPPET_BEFORE: usize = 60;
const SNIPPET_LENGTH: usize = 240;

pub(super) struct Excerpt {
    pub snippet: String,
    /// Where the terms start and end in the snippet, in bytes.
    pub marks: Vec<(usize, usize)>,
}

/// The text in lower case, with every character at its old offset.
pub(super) fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let fold = |c: char| match c.to_lowercase().next() {
        Some(lower) if lower.len_utf8() == c.len_utf8() => lower,
        _ => c,
    };
    text.chars().map(fold).collect()
}

/// The text around the first match. `None` unless the text has every term.
pub(super) fn excerpt(text: &str, terms: &[String]) -> Option<Excerpt> {
    let folded = fold_case(text);
    let mut first = usize::MAX;
    for term in terms {
        first = first.min(folded.find(term)?);
    }
    let start = text.floor_char_boundary(first.saturating_sub(SNIPPET_BEFORE));
    let end = text.ceil_char_boundary(first + SNIPPET_LENGTH - SNIPPET_BEFORE);
    let words: Vec<_> = text[start..end].split_whitespace().collect();
    let ellipsis = |cut: bool| if cut { "…" } else { "" };
    let snippet = format!(
        "{}{}{}",
        ellipsis(start > 0),
        words.join(" "),
        ellipsis(end < text.len())
    );
    let marks = marks(&snippet, terms);
    Some(Excerpt { snippet, marks })
}

/// Where the terms are in a snippet. Matches that overlap or touch are joined.
fn marks(snippet: &str, terms: &[String]) -> Vec<(usize, usize)> {
    let folded = fold_case(snippet);
    let mut marks: Vec<_> = terms
        .iter()
        .flat_map(|term| folded.match_indices(term))
        .map(|(at, term)| (at, at + term.len()))
        .collect();
    marks.sort_unstable();
    marks.dedup_by(|next, kept| {
        let overlaps = next.0 <= kept.1;
        if overlaps {
            kept.1 = kept.1.max(next.1);
        }
        overlaps
    });
    marks
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_snippet_marks_what_was_typed(
            before in "\\PC{0,200}",
            term in "[a-cÉİ漢*\"/-]{1,8}",
            after in "\\PC{0,200}",
        ) {
            let text = format!("{before}{term}{after}");
            let Excerpt { snippet, marks } = excerpt(&text, &[fold_case(&term)]).unwrap();
            prop_assert!(!marks.is_empty());
            for (start, end) in marks {
                prop_assert!(fold_case(&snippet[start..end]).contains(&fold_case(&term)));
            }
        }
    }
}
