//! The errors and the notices of review and rewind.

stoa_model::errors! {
    NotFound not_among_changes(path) = "{path} is not among these changes.";
    Conflict rewind_conflict(paths, cause) =
        "Nothing was rewound, because of a conflict in {paths}. {cause} Preview the rewind to leave \
         a file out, or to overwrite it.";
    Conflict rewind_preview_outdated() =
        "Something has changed since the preview was made, so nothing was rewound. Look at it again.";
    Invalid rewind_needs_version() =
        "To overwrite or to merge a file, send the version of the preview that showed it.";
    Invalid rewind_cannot_merge(path) =
        "The two changes to {path} cannot be told apart. Leave it out, or overwrite it.";
    Unavailable rewind_failed(path, cause) = "Cannot put {path} back, so nothing was rewound: {cause}.";
    Unavailable rewind_half_done(paths) =
        "The rewind failed half way, and {paths} could not be put back either. Check the disk, and \
         restart Stoa, which then finishes it.";
    Unavailable snapshots_failed(cause) = "Stoa cannot use its folder of snapshots: {cause}.";
}

stoa_model::sentences! {
    review_off_remote() = "Review is off: the files are on a container or a remote back end.";
    review_off_home(path) =
        "Review is off: {path} is your home folder, or holds it. Choose a project's directory.";
    review_off_private(path) = "Review is off: {path} is a Hermes home, or Stoa's own data.";
    review_off_too_many(path, limit) =
        "Review is off: {path} has more than {limit} files and folders. List some in a .gitignore, \
         or work in a smaller directory.";
    review_off_too_large(path, limit) =
        "Review is off: the files in {path} come to more than {limit} MB. List some in a \
         .gitignore, or work in a smaller directory.";
    review_off_too_slow(path, limit) = "Review is off: {path} took more than {limit} seconds to read.";
    review_off_failed(path, cause) = "Review is off: no snapshot of {path} could be made: {cause}.";
    files_not_covered(paths) =
        "No snapshot covers {paths}, being ignored or outside the working directory.";
    turns_not_recorded() =
        "A turn that ran outside this Stoa, or in the conversation that this one was branched \
         from, has no snapshot of what it changed.";
    files_hidden(count) =
        "Files outside this profile's workspace are left out ({count} in all). Only the owner is \
         shown them.";
    content_not_kept() =
        "No copy of it is kept. It is over 10 MB, was ignored or unreadable, or its snapshot has \
         been pruned.";
    needs_manage_to_rewind() = "Only somebody who may manage this profile can take it back.";
    changed_since() = "Somebody else has changed it since.";
    changed_between_turns() = "Somebody else changed it in between, and that change would go too.";
    changed_alongside() = "Another conversation was working on it at the same time.";
    permissions_changed(before, after) = "Its permissions go from {before} to {after}.";
    moved_in() = "It was moved here from elsewhere, so this may be its only copy.";
    may_be_last_copy(path) = "It may hold all that is left of {path}, which cannot come back.";
    changed_while_stopped() =
        "Stoa was stopped during the turn, so the change may be somebody else's.";
}

/// The first few of some names, for a sentence.
pub fn listed(names: &[String]) -> String {
    const SHOWN: usize = 5;
    if names.len() <= SHOWN {
        return names.join(", ");
    }
    let others = names.len() - SHOWN;
    format!("{} and {others} more", names[..SHOWN].join(", "))
}
