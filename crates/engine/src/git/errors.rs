//! Git's errors. A function's name is its error's reason, and never changes.

stoa_model::errors! {
    Conflict not_a_repository(path) = "{path} is not in a git repository.";
    Conflict repository_unreadable(cause) = "The git repository cannot be read: {cause}.";
    Unavailable git_not_started(cause) =
        "Stoa cannot run git: {cause}. Install it on the machine that Stoa runs on.";
    Conflict git_busy() = "Git is still at work in this repository. Try again when it is done.";
    Conflict git_failed(output) = "Git could not do that:\n{output}";
    Conflict git_timed_out(minutes, output) =
        "Git was stopped after {minutes} minutes. A hook may be waiting for a terminal.\n{output}";

    NotFound no_such_change(path) = "{path} has no such change any more.";
    TooLarge change_too_large() = "This file is over 2 MB, so its lines are not shown.";
    Conflict changed_since_shown(path) =
        "{path} has changed since it was shown, so nothing was discarded. Look at it again.";
    Conflict discard_conflicted(path) =
        "{path} has a conflict, so it has no one version to go back to. Edit it, and stage it.";
    Conflict discard_obstructed(path) =
        "{path} cannot be put back, because something else is in its place. Move that first.";
    Conflict conflict_marks_left(path) =
        "{path} still has the marks of a conflict. Edit it, and then stage it.";

    Invalid empty_commit_message() = "Write a commit message.";
    TooLarge commit_message_too_large() = "The commit message is over 64 kB.";
    Conflict nothing_to_commit() = "There is nothing to commit.";
    Conflict commit_outdated() =
        "The changes are no longer those that were shown, so nothing was committed. Look at them again.";
    Conflict conflicts_unresolved() = "Resolve each conflict and stage its file before you commit.";
    Conflict operation_unfinished(operation) =
        "A {operation} is in progress. Finish it with git before you commit here.";
    Conflict staged_elsewhere(root) =
        "A commit would also hold staged files that are not shown here. Unstage them, or work in {root}.";
    Conflict no_git_identity() =
        "Git does not know who is committing. Run git config --global user.name \"Your Name\" and \
         git config --global user.email you@example.com in the terminal.";
    Conflict commit_refused(output) = "Nothing was committed. Git or one of its hooks said:\n{output}";
    Unavailable no_message_written() = "The model wrote no commit message. Try again.";

    Conflict worktree_is_remote() = "A worktree needs a profile whose terminal is on this machine.";
    Conflict worktree_needs_commit(path) = "{path} has no commit yet for a worktree to begin from.";
    Forbidden worktree_would_copy_private(path) =
        "{path} has a Hermes home or Stoa's own data committed in it, which a worktree would copy.";
    Unavailable worktree_folder_failed(path, cause) = "Cannot make worktrees in {path}: {cause}.";
}

pub fn unreadable(error: git2::Error) -> stoa_model::Error {
    repository_unreadable(error.message().trim_end_matches('.'))
}
