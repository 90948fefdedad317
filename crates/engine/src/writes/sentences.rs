//! What is said about staged writes. A function's name is its sentence's reason, and never changes.

stoa_model::sentences! {
    // Why a write was not decided.
    write_changed_since_shown() = "What was shown is stale: the write, or its target, has changed \
        since. Look at it again.";
    write_stale_and_unseen(subsystem, id) = "It is stale: its target has changed since the agent \
        wrote it. Look at it first, with /{subsystem} diff {id} or under Approvals.";
    write_needs_earlier(earlier) = "It was shown on top of the earlier write {earlier}, and would \
        do something else without it. Approve or reject that one first.";
    write_decided_already() = "It had been decided already.";
    write_named_all() = "A pending file cannot be named all.json. Remove it by hand.";

    // What a typed command says of one write.
    write_is_stale() = "Stale: its target has changed since the agent wrote this. The diff is \
        against the file as it is now.";
    write_is_blocked(reason) = "Hermes would refuse it, so it cannot be approved. {reason}";
    write_has_no_preview(reason) = "It has no preview, so it cannot be approved. {reason}";
    write_follows(earlier) = "Shown on top of the earlier write {earlier}.";
    write_changes_nothing() = "It would change nothing.";

    // The other replies to typed commands. They begin as Hermes' own do, which scripts may read.
    no_pending_writes(subsystem) = "No pending {subsystem} writes.";
    no_pending_write(subsystem, id) = "No pending {subsystem} write with id '{id}'.";
    pending_writes_heading(subsystem, count) = "Pending {subsystem} writes ({count}):";
    pending_writes_hint(subsystem) = "Review: /{subsystem} diff <id>   \
        Apply: /{subsystem} approve <id>   Reject: /{subsystem} reject <id>";
    pending_write_heading(subsystem, id, summary) = "# Pending {subsystem} write {id}: {summary}";
    write_diff_usage(subsystem) = "Usage: /{subsystem} diff <id>";
    write_decision_usage(subsystem) = "Usage: /{subsystem} approve|reject <id>  (or 'all')";
    writes_approved(count, subsystem) = "Approved {count} {subsystem} write(s).";
    writes_rejected(count, subsystem) = "Rejected {count} pending {subsystem} write(s).";
    write_rejected(subsystem, id) = "Rejected pending {subsystem} write '{id}'.";
    writes_failed_heading() = "Failed:";
    writes_left_waiting(ids, subsystem) =
        "Left waiting, since you have not been shown them: {ids}. See /{subsystem} pending.";
}
