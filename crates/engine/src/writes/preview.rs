//! Shows staged writes as the changes that they would make, each on top of those before it.
//!
//! It needs no worker. A helper makes the previews, and they are kept until a write or a file that
//! they depend on changes.

use std::sync::Arc;

use stoa_hermes::{
    admin::{Preview, Previews},
    pending::{self, Staged},
    worker::FileChange,
};
use stoa_model::{FileDiff, PendingWrite, Result, WriteState};

use super::fingerprint;
use crate::{diff, profile::Profile};

/// A staged write, what approving it would do, and how that is shown.
#[derive(Clone)]
pub(super) struct Previewed {
    pub staged: Staged,
    pub preview: Preview,
    pub shown: PendingWrite,
}

/// The writes that wait in the profile's home, oldest first.
pub(super) async fn list_staged(profile: &Profile) -> Result<Vec<Staged>> {
    profile
        .blocking(|profile| Ok(pending::list(profile.home())))
        .await
}

/// Every write that waits, oldest first, as it is shown.
pub(super) async fn waiting_writes(profile: &Profile) -> Result<Vec<PendingWrite>> {
    let mut kept = profile.memory.review.previews.lock().await;
    let writes = list_staged(profile).await?;
    if writes.is_empty() {
        *kept = Arc::default();
        return Ok(Vec::new());
    }
    let previews = previews_of(profile, &writes, kept.clone()).await?;
    *kept = previews.clone();
    drop(kept);
    let previewed = describe_each(profile, writes, previews).await?;
    Ok(previewed.into_iter().map(|write| write.shown).collect())
}

/// Previews these writes as if no others waited.
pub(super) async fn preview_only(profile: &Profile, writes: Vec<Staged>) -> Result<Vec<Previewed>> {
    let kept = profile.memory.review.previews.lock().await.clone();
    let previews = previews_of(profile, &writes, kept).await?;
    describe_each(profile, writes, previews).await
}

/// The previews that were kept, if they still hold for these writes, or else new ones.
async fn previews_of(
    profile: &Profile,
    writes: &[Staged],
    kept: Arc<Previews>,
) -> Result<Arc<Previews>> {
    let wanted = writes.to_vec();
    let check = move |_: &Profile| Ok(kept.hold_for(&wanted).then_some(kept));
    if let Some(kept) = profile.blocking(check).await? {
        return Ok(kept);
    }
    // With a broken config Hermes would go by its defaults, and the previews would not be true.
    profile.config().await?;
    let admin = profile.admin().await?;
    Ok(Arc::new(admin.preview_writes(writes).await?))
}

async fn describe_each(
    profile: &Profile,
    writes: Vec<Staged>,
    previews: Arc<Previews>,
) -> Result<Vec<Previewed>> {
    profile
        .blocking(move |profile| {
            let mut described = Vec::new();
            for staged in writes {
                let preview = previews.of(&staged.id).cloned().unwrap_or_default();
                described.push(Previewed {
                    shown: describe(profile, &staged, &preview)?,
                    staged,
                    preview,
                });
            }
            Ok(described)
        })
        .await
}

/// A write with its diffs and its fingerprint. Blocks.
fn describe(profile: &Profile, staged: &Staged, preview: &Preview) -> Result<PendingWrite> {
    let state = state_of(profile, staged, preview);
    let files: Vec<_> = preview.changes.iter().map(file_diff).collect();
    let fingerprint = match state.obstacle() {
        Some(_) => fingerprint::NO_PREVIEW.to_owned(),
        None => fingerprint::of(staged.id.subsystem, preview, &files),
    };
    Ok(PendingWrite {
        id: staged.id.clone(),
        action: diff::reveal(&staged.action),
        target: diff::reveal(&staged.target),
        summary: diff::reveal(&staged.summary),
        origin: diff::reveal(&staged.origin),
        created_at: staged.created_at,
        conversation: profile.store().write_origin(&staged.id)?,
        state,
        files,
        follows: preview.follows.clone(),
        fingerprint,
    })
}

fn state_of(profile: &Profile, staged: &Staged, preview: &Preview) -> WriteState {
    if let Some(reason) = staged.unreadable.as_ref().or(preview.problem.as_ref()) {
        let reason = diff::reveal(reason);
        return WriteState::Unreadable { reason };
    }
    if let Some(reason) = &preview.obstacle {
        let reason = diff::reveal(reason);
        return WriteState::Blocked { reason };
    }
    let review = &profile.memory.review;
    let is_newer = |change| review.last_change(change) > Some(staged.created_at);
    if preview.changes.iter().any(is_newer) {
        WriteState::Stale
    } else {
        WriteState::Ready
    }
}

/// A change's diff. Hermes rewrites the line endings of a file that it patches, so they are left
/// out, unless nothing else changes.
fn file_diff(change: &FileChange) -> FileDiff {
    let unify = |text: &String| text.replace("\r\n", "\n");
    let unified = FileChange {
        path: change.path.clone(),
        before: change.before.as_ref().map(unify),
        after: change.after.as_ref().map(unify),
        modified_at: change.modified_at,
    };
    if unified.before == unified.after {
        diff::file_diff(change)
    } else {
        diff::file_diff(&unified)
    }
}
