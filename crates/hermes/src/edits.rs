//! The diffs that the agent's edits are shown as.

use stoa_model::LineCounts;

/// A file's whole text as the lines of a diff that adds it.
pub fn as_added(text: &str) -> String {
    text.lines().map(|line| format!("+{line}\n")).collect()
}

/// A diff without its header, if it covers one file, which its call names already.
pub fn without_lone_header(diff: &str) -> &str {
    match diff.splitn(3, '\n').collect::<Vec<_>>()[..] {
        [old, new, hunks]
            if old.starts_with("--- ") && new.starts_with("+++ ") && !hunks.contains("\n+++ ") =>
        {
            hunks
        }
        _ => diff,
    }
}

/// Counts the added and removed lines of a unified diff, which may cover several files.
pub fn count_lines(diff: &str) -> LineCounts {
    let mut counts = LineCounts::default();
    let mut lines = diff.lines().peekable();
    while let Some(line) = lines.next() {
        // A removed `-- comment` looks like the first half of a file's header.
        if line.starts_with("--- ") && lines.next_if(|next| next.starts_with("+++ ")).is_some() {
            continue;
        }
        counts.added += usize::from(line.starts_with('+'));
        counts.removed += usize::from(line.starts_with('-'));
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_files_header_is_not_counted_and_lines_that_resemble_one_are() {
        let diff = "--- a/q.sql\n+++ b/q.sql\n@@ -1,2 +1,2 @@\n--- old note\n+-- new note\n keep\n\
                    --- a/n.c\n+++ b/n.c\n@@ -0,0 +1 @@\n+++ i;\n";
        let counts = count_lines(diff);

        assert_eq!((counts.added, counts.removed), (2, 1));
    }

    #[test]
    fn headers_are_kept_only_to_tell_files_apart() {
        let one = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n";
        let two = one.repeat(2);

        assert_eq!(without_lone_header(one), "@@ -1 +1 @@\n-a\n+b\n");
        assert_eq!(without_lone_header(&two), two);
    }
}
