//! Suggests a commit message: at once from the changes, or on request from the model.

use similar::TextDiff;
use stoa_model::{ChangeStatus, ConversationId, Result};

use super::{
    changes::{Change, Checkout, last_commit},
    errors,
    reading::status_of,
};
use crate::{
    scope::{Chat, Scope},
    workspace::in_workspace,
};

/// How many files a subject names before it counts them instead.
const MAX_NAMED_FILES: usize = 3;
/// How many earlier commits show the model the repository's style.
const RECENT_COMMITS: usize = 10;
/// How much of the diff the model gets, in all and of one file.
const MAX_DIFF_BYTES: usize = 12_000;
const MAX_FILE_DIFF_BYTES: usize = 4000;
const DIFF_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(1);

/// Has the profile's model describe what a commit would hold. No conversation sees the exchange.
pub async fn write_message(scope: &Scope<Chat>, id: ConversationId) -> Result<String> {
    let (diff, recent) = in_workspace(scope, Some(id), |workspace| {
        let checkout = Checkout::open(workspace)?;
        let changes = checkout.changes()?;
        let held = checkout.to_commit(&changes);
        if held.is_empty() {
            return Err(errors::nothing_to_commit());
        }
        Ok((checkout.diff_text(held), checkout.recent_subjects()))
    })
    .await?;
    let message = scope.worker().await?.commit_message(diff, &recent).await?;
    if message.trim().is_empty() {
        return Err(errors::no_message_written());
    }
    Ok(message.trim().to_owned())
}

impl Checkout<'_> {
    /// The message that git has prepared, as for a merge, or else one that names the files.
    pub fn suggestion(&self, changes: &[Change]) -> String {
        let Ok(prepared) = self.repository.message() else {
            return subject_for(changes);
        };
        let lines = prepared.lines().filter(|line| !line.starts_with('#'));
        Vec::from_iter(lines).join("\n").trim().to_owned()
    }

    fn recent_subjects(&self) -> Vec<String> {
        let last = last_commit(&self.repository).ok().flatten();
        std::iter::successors(last, |commit| commit.parent(0).ok())
            .take(RECENT_COMMITS)
            .filter_map(|commit| Some(commit.summary().ok()??.to_owned()))
            .collect()
    }

    fn diff_text(&self, changes: &[Change]) -> String {
        let mut text = String::new();
        for change in changes {
            if text.len() > MAX_DIFF_BYTES {
                break;
            }
            let lines = self.changed_lines(change).unwrap_or_default();
            let lines = &lines[..lines.floor_char_boundary(MAX_FILE_DIFF_BYTES)];
            let verb = verb_for(status_of(change));
            text.push_str(&format!("{verb} {}\n{lines}\n", change.name()));
        }
        text
    }

    /// A unified diff, if both versions are text.
    fn changed_lines(&self, change: &Change) -> Option<String> {
        let contents = self.contents(change).ok()?;
        let text = |bytes: Option<Vec<u8>>| {
            let text = String::from_utf8(bytes.unwrap_or_default()).ok()?;
            (!text.contains('\0')).then_some(text)
        };
        let before = text(contents.before)?;
        let after = text(contents.after)?;
        let diff = TextDiff::configure()
            .timeout(DIFF_TIMEOUT)
            .diff_lines(&before, &after);
        Some(diff.unified_diff().to_string())
    }
}

/// A subject such as "Add a.txt and b.txt", or "Update 12 files in src".
fn subject_for(changes: &[Change]) -> String {
    let Some((last, others)) = changes.split_last() else {
        return String::new();
    };
    let status = status_of(last);
    let verb = if others.iter().all(|other| status_of(other) == status) {
        verb_for(status)
    } else {
        verb_for(ChangeStatus::Modified)
    };
    if others.is_empty() {
        return format!("{verb} {}", last.name());
    }
    if changes.len() <= MAX_NAMED_FILES {
        let names: Vec<_> = others.iter().map(Change::name).collect();
        return format!("{verb} {} and {}", names.join(", "), last.name());
    }
    let mut folders = last.path.ancestors();
    let shared = folders.find(|folder| others.iter().all(|other| other.path.starts_with(folder)));
    match shared.filter(|folder| folder.file_name().is_some()) {
        Some(folder) => format!("{verb} {} files in {}", changes.len(), folder.display()),
        None => format!("{verb} {} files", changes.len()),
    }
}

fn verb_for(status: ChangeStatus) -> &'static str {
    match status {
        ChangeStatus::Added => "Add",
        ChangeStatus::Modified => "Update",
        ChangeStatus::Deleted => "Delete",
    }
}
