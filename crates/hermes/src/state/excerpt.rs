//! The part of a text that a search result shows.

use super::{
    fold::{fold, unfolded_offset},
    query::{Term, single_spaced},
};

const SNIPPET_BEFORE: usize = 60;
const SNIPPET_LENGTH: usize = 240;

pub(super) struct Excerpt {
    pub snippet: String,
    /// Where the terms start and end in the snippet, in bytes.
    pub marks: Vec<(usize, usize)>,
}

/// The text around the first match. `None` unless the text has every term.
pub(super) fn excerpt(text: &str, terms: &[Term]) -> Option<Excerpt> {
    let folded = fold(text);
    let mut first = folded.len();
    for term in terms {
        first = first.min(term.matches(&folded).next()?.start);
    }
    let first = unfolded_offset(text, first);
    let start = text.floor_char_boundary(first.saturating_sub(SNIPPET_BEFORE));
    let end = text.ceil_char_boundary(first + SNIPPET_LENGTH - SNIPPET_BEFORE);
    let ellipsis = |cut: bool| if cut { "…" } else { "" };
    let snippet = format!(
        "{}{}{}",
        ellipsis(start > 0),
        single_spaced(&text[start..end]),
        ellipsis(end < text.len())
    );
    let marks = marks(&snippet, terms);
    Some(Excerpt { snippet, marks })
}

/// Where the terms are in a snippet. Matches that overlap or touch are joined.
fn marks(snippet: &str, terms: &[Term]) -> Vec<(usize, usize)> {
    let folded = fold(snippet);
    let unfolded = |offset| unfolded_offset(snippet, offset);
    let mut marks: Vec<_> = terms
        .iter()
        .flat_map(|term| term.matches(&folded))
        .map(|found| (unfolded(found.start), unfolded(found.end)))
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

    use super::{super::query::terms, *};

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
            let terms = terms(&term);
            let Excerpt { snippet, marks } = excerpt(&text, &terms).unwrap();
            prop_assert!(!marks.is_empty());
            for (start, end) in marks {
                prop_assert!(fold(&snippet[start..end]).contains(&terms[0].folded));
            }
        }
    }
}
