//! Staged writes and decisions as plain text, for the replies to typed commands.

use stoa_model::{Decision, FileDiff, Outcome, PendingWrite, Subsystem, Verdict, WriteState};

use super::sentences;
use crate::diff;

/// The writes of one subsystem, one a line.
pub(super) fn listing(subsystem: Subsystem, writes: &[PendingWrite]) -> String {
    let name = subsystem.as_str();
    if writes.is_empty() {
        return sentences::no_pending_writes(name).text;
    }
    let mut lines = vec![sentences::pending_writes_heading(name, writes.len()).text];
    lines.extend(writes.iter().map(listing_line));
    lines.push(String::new());
    lines.push(sentences::pending_writes_hint(name).text);
    lines.join("\n")
}

fn listing_line(write: &PendingWrite) -> String {
    let origin = match write.origin.as_str() {
        "background_review" => " [auto]",
        _ => "",
    };
    let state = match write.state {
        WriteState::Ready => "",
        WriteState::Stale => " [stale]",
        WriteState::Blocked { .. } => " [blocked]",
        WriteState::Unreadable { .. } => " [no preview]",
    };
    let summary = one_line(&write.summary);
    format!("  {}{origin}{state}  {summary}", write.id.id)
}

/// One write with its diffs, as its card shows it.
pub(super) fn diffs(write: &PendingWrite) -> String {
    let subsystem = write.id.subsystem.as_str();
    let summary = one_line(&write.summary);
    let heading = sentences::pending_write_heading(subsystem, &write.id.id, summary);
    let mut notes = vec![heading];
    notes.extend(write.follows.as_ref().map(sentences::write_follows));
    notes.extend(match &write.state {
        WriteState::Ready if write.files.is_empty() => Some(sentences::write_changes_nothing()),
        WriteState::Ready => None,
        WriteState::Stale => Some(sentences::write_is_stale()),
        WriteState::Blocked { reason } => Some(sentences::write_is_blocked(reason)),
        WriteState::Unreadable { reason } => Some(sentences::write_has_no_preview(reason)),
    });
    let mut parts: Vec<_> = notes.into_iter().map(|note| note.text).collect();
    parts.extend(write.files.iter().map(file));
    parts.join("\n")
}

fn file(file: &FileDiff) -> String {
    let note = if file.created {
        "new"
    } else if file.deleted {
        "deleted"
    } else {
        "changed"
    };
    let lines = diff::as_text(&file.lines);
    let lines = lines.strip_suffix('\n').unwrap_or_default();
    format!("\n{} ({note})\n{lines}", one_line(&file.path))
}

/// How many writes were decided, and why each of the others was not.
pub(super) fn decisions(subsystem: Subsystem, verdict: Verdict, decisions: &[Decision]) -> String {
    let name = subsystem.as_str();
    let is_done =
        |decision: &&Decision| matches!(decision.outcome, Outcome::Approved | Outcome::Rejected);
    let (done, failed): (Vec<_>, Vec<_>) = decisions.iter().partition(is_done);
    let count = match (verdict, done.as_slice()) {
        (Verdict::Approve, _) => sentences::writes_approved(done.len(), name),
        (Verdict::Reject, [only]) => sentences::write_rejected(name, &only.id.id),
        (Verdict::Reject, _) => sentences::writes_rejected(done.len(), name),
    };
    let mut lines = vec![count.text];
    if !failed.is_empty() {
        lines.push(sentences::writes_failed_heading().text);
    }
    for decision in failed {
        lines.push(format!("  {}: {}", decision.id.id, decision.detail));
    }
    lines.join("\n")
}

/// The agent's own words on one line, so that they cannot pass for lines of a diff.
fn one_line(text: &str) -> String {
    text.replace('\n', " ")
}
