//! The three-way merge of a text that has changed on disk while a person was editing it.

use similar::TextMerge;

/// Applies both sets of changes to `base`, line by line.
///
/// Where they overlap, both versions stand between conflict markers, for the person to choose.
pub fn lines(base: &str, mine: &str, theirs: &str) -> String {
    let [base_lines, my_lines, their_lines] = [base, mine, theirs].map(whole_lines);
    let mut merge = TextMerge::from_lines(&*base_lines, &*my_lines, &*their_lines);
    merge.labels("as opened", "yours", "on disk");
    let mut merged = merge.to_string();
    let is_my_ending = mine.ends_with('\n') != base.ends_with('\n');
    let ending_from = if is_my_ending { mine } else { theirs };
    if !ending_from.ends_with('\n') {
        merged.pop();
    }
    merged
}

/// The same, with every byte kept as it is. `None` if the changes overlap.
pub fn exactly(base: &str, mine: &str, theirs: &str) -> Option<String> {
    let merge = TextMerge::from_lines(base, mine, theirs);
    (!merge.is_conflicted()).then(|| merge.to_string())
}

/// Ends every line with `\n`, as a browser's text area does. Otherwise a line would differ from
/// itself with another ending, or with none.
fn whole_lines(text: &str) -> String {
    text.lines().flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::lines;

    const BASE: &str = "Be brief.\n\n# Never\n\nLie.\n\n# Always\n\nCite.";

    #[test]
    fn each_change_stays_where_it_was_made() {
        let mine = BASE.replace("brief", "kind");
        let theirs = BASE.replace("Lie.", "Lie.\n\nDelete files.");
        let both = theirs.replace("brief", "kind");

        assert_eq!(lines(BASE, &mine, &theirs), both);
        assert_eq!(lines(BASE, &mine, &theirs.replace('\n', "\r\n")), both);
        assert_eq!(lines(BASE, &mine, &format!("{theirs}\n")), both + "\n");
    }

    #[test]
    fn an_overlap_keeps_both_versions_between_markers() {
        let mine = BASE.replace("Lie.", "Guess.");
        let theirs = BASE.replace("Lie.", "Swear.");
        let conflict = "<<<<<<< yours\nGuess.\n=======\nSwear.\n>>>>>>> on disk";

        assert_eq!(lines(BASE, &mine, &theirs), BASE.replace("Lie.", conflict));
        assert_eq!(lines(BASE, &mine, &mine), mine);
    }
}
