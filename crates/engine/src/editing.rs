//! Compares and merges two edits of one text, for an editor that has met a conflict.

use stoa_model::{Comparison, MemoryFile, OVERLAP_START, Result};

use crate::{
    blocking, diff, merge,
    scope::{Chat, Scope},
};

/// Compares two edits of `base`. It reads and writes nothing, but is work for editors alone.
pub async fn compare(
    _scope: &Scope<Chat>,
    base: String,
    mine: String,
    theirs: String,
    memory: Option<MemoryFile>,
) -> Result<Comparison> {
    blocking(move || Ok(comparison(&base, &mine, &theirs, memory))).await
}

/// Merges a memory file's entries one by one, and any other text line by line.
pub(crate) fn comparison(
    base: &str,
    mine: &str,
    theirs: &str,
    memory: Option<MemoryFile>,
) -> Comparison {
    let merged = match memory {
        None | Some(MemoryFile::Soul) => merge::lines(base, mine, theirs),
        Some(file) => merge_entries(base, mine, theirs, file.separator()),
    };
    let marks = |text: &str| text.matches(OVERLAP_START).count();
    Comparison {
        theirs: diff::lines(base, theirs),
        overlaps: marks(&merged) > marks(mine).max(marks(theirs)),
        merged,
    }
}

/// My entries without those that they removed, and then those that they added.
fn merge_entries(base: &str, mine: &str, theirs: &str, separator: &str) -> String {
    let base = entries(base, separator);
    let mine = entries(mine, separator);
    let theirs = entries(theirs, separator);
    let kept = mine
        .iter()
        .filter(|entry| theirs.contains(entry) || !base.contains(entry));
    let added = theirs
        .iter()
        .filter(|entry| !base.contains(entry) && !mine.contains(entry));
    let merged: Vec<_> = kept.chain(added).copied().collect();
    merged.join(separator)
}

fn entries<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    text.split(separator)
        .map(str::trim)
        .filter(|entry| !entry.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_loses_neither_side() {
        assert_eq!(
            merge_entries("a|b|c", "a|B mine|c|d", "B theirs|c|e", "|"),
            "B mine|c|d|B theirs|e"
        );
    }

    #[test]
    fn only_changes_to_the_same_lines_overlap() {
        let overlaps = |base, mine, theirs| comparison(base, mine, theirs, None).overlaps;

        assert!(overlaps("a\nb\nc", "A\nb\nc", "Á\nb\nc"));
        assert!(!overlaps("a\nb\nc", "A\nb\nc", "a\nb\nC"));
        assert!(!overlaps("a\nb\nc", "<<<<<<< yours\nb\nc", "a\nb\nC"));
    }
}
