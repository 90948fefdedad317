//! Shows a staged write as the changes that it would make.

use stoa_hermes::{
    pending::{self, Staged},
    worker::{FileChange, Preview},
};
use stoa_model::{FileDiff, PendingWrite, Result, WriteState};

use crate::{diff, digest, profile::Profile};

/// The writes that wait in the profile's home, oldest first.
pub(super) async fn list_staged(profile: &Profile) -> Result<Vec<Staged>> {
    profile
        .blocking(|profile| Ok(pending::list(profile.home())))
        .await
}

pub(super) async fn describe_all(profile: &Profile) -> Result<Vec<PendingWrite>> {
    let mut writes = Vec::new();
    for staged in list_staged(profile).await? {
        writes.push(describe(profile, staged).await?);
    }
    Ok(writes)
}

/// A write with its diffs, and the fingerprint by which an approval names what was shown.
pub(super) async fn describe(profile: &Profile, staged: Staged) -> Result<PendingWrite> {
    let (state, changes) = preview(profile, &staged).await?;
    profile
        .blocking(move |profile| {
            let files: Vec<_> = changes.iter().map(diff::file_diff).collect();
            Ok(PendingWrite {
                conversation: profile.store().write_origin(&staged.id)?,
                fingerprint: digest(&[&staged.action, &as_text(&files)]),
                id: staged.id,
                action: diff::reveal(&staged.action),
                target: diff::reveal(&staged.target),
                summary: diff::reveal(&staged.summary),
                origin: diff::reveal(&staged.origin),
                created_at: staged.created_at,
                state,
                files,
            })
        })
        .await
}

/// Asks the worker whether a write can be applied, and what it would change.
async fn preview(profile: &Profile, staged: &Staged) -> Result<(WriteState, Vec<FileChange>)> {
    let unreadable = |reason: String| (WriteState::Unreadable { reason }, Vec::new());
    if let Some(reason) = &staged.unreadable {
        return Ok(unreadable(reason.clone()));
    }
    let worker = profile.worker().await?;
    let Preview { changes, obstacle } = match worker.preview(staged).await {
        Ok(preview) => preview,
        Err(error) => return Ok(unreadable(error.message)),
    };
    let is_stale = changes
        .iter()
        .any(|change| change.modified_at > Some(staged.created_at));
    let state = match obstacle {
        Some(reason) => WriteState::Blocked {
            reason: diff::reveal(&reason),
        },
        None if is_stale => WriteState::Stale,
        None => WriteState::Ready,
    };
    Ok((state, changes))
}

/// Each file's path and diff, as plain text.
pub(super) fn as_text(files: &[FileDiff]) -> String {
    let file_as_text = |file: &FileDiff| format!("{}\n{}", file.path, diff::as_text(&file.lines));
    files.iter().map(file_as_text).collect()
}
