//! The errors that the editor raises itself.

stoa_model::errors! {
    Conflict edit_outdated() = "Not saved: it has changed since you began.";
    Invalid merge_marks_left() = "Not saved: the marks of a merge are still in the text.";
    Conflict edits_overlap() =
        "Not saved: both versions change the same lines. Merge them, or choose one.";
}
