//! The fingerprint by which an approval names what was shown.
//!
//! A write is shown on top of the pending writes before it, and each of those may be approved or
//! not. So a fingerprint is two digests, and it is enough that one of them still holds:
//!
//! 1. The files before and after the write. It holds when the earlier writes have been applied.
//! 2. The lines that the write adds and removes, and the files as they are on disk. It holds when
//!    the earlier writes are left out, if this one does the same without them.

use stoa_hermes::admin::Preview;
use stoa_model::{FileDiff, LineChange, MemoryFile, Subsystem};

use crate::{diff, digest};

/// The fingerprint of a write that has no preview. It matches no other.
pub(super) const NO_PREVIEW: &str = "no-preview";

pub(super) fn of(subsystem: Subsystem, preview: &Preview, files: &[FileDiff]) -> String {
    let mut whole = Vec::new();
    for change in &preview.changes {
        whole.push(change.path.as_str());
        for text in [&change.before, &change.after] {
            whole.push(if text.is_some() { "file" } else { "none" });
            whole.push(text.as_deref().unwrap_or_default());
        }
    }
    let edits: String = files.iter().map(|file| edits(subsystem, file)).collect();
    let on_disk: Vec<_> = preview.on_disk.values().map(String::as_str).collect();
    format!(
        "{}.{}",
        digest(&whole),
        digest(&[&edits, &digest(&on_disk)])
    )
}

/// Whether the write that has the second fingerprint does what was shown with the first.
pub(super) fn matches(shown: &str, current: &str) -> bool {
    let mut halves = shown.split('.').zip(current.split('.'));
    halves.any(|(shown, current)| shown == current)
}

/// A file's path, whether it is deleted, and the lines that change. In a skill, the lines around
/// them count too, since they give a line its meaning. A memory's entries stand alone.
fn edits(subsystem: Subsystem, file: &FileDiff) -> String {
    let mut lines = file.lines.clone();
    if subsystem == Subsystem::Memory {
        lines.retain(|line| matches!(line.change, LineChange::Added | LineChange::Removed));
    }
    let text = diff::as_text(&lines);
    // Whether an entry of a memory comes with a separator depends on the other entries.
    let separator = MemoryFile::Memory.separator().trim();
    let is_edit = |line: &&str| subsystem == Subsystem::Skills || &line[1..] != separator;
    let mut parts = vec![file.path.as_str()];
    parts.push(if file.deleted { "deleted" } else { "kept" });
    parts.extend(text.lines().filter(is_edit));
    digest(&parts)
}
