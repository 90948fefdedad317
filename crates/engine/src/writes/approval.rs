//! Applies the writes that would still do what they were shown to do, and no others.

use stoa_hermes::pending::Staged;
use stoa_model::{Decision, Outcome, PendingWrite, Result, ShownWrite, WriteId, WriteState};

use super::{
    decision::{conclude, failure},
    fingerprint,
    preview::{self, Previewed},
    sentences,
};
use crate::scope::{Manage, Scope};

/// Approves writes, oldest first. The caller holds the lock on writes.
pub(super) async fn approve(
    scope: &Scope<Manage>,
    mut remaining: Vec<Staged>,
    shown: &[ShownWrite],
) -> Result<Vec<Decision>> {
    let mut decisions = Vec::new();
    if remaining.is_empty() {
        return Ok(decisions);
    }
    let listing = preview::waiting_writes(scope).await?;
    while !remaining.is_empty() {
        let mut previewed = preview::preview_only(scope, remaining).await?.into_iter();
        for write in previewed.by_ref() {
            let id = &write.staged.id;
            let listed = listing.iter().find(|listed| listed.id == *id);
            let listed = listed.unwrap_or(&write.shown);
            let seen = fingerprint_seen(scope, shown, id);
            let decision = match objection(seen.as_deref(), listed, &write.shown) {
                Some(reason) => failure(scope, &write.staged, &reason),
                None => apply(scope, &write).await?,
            };
            let has_failed = decision.outcome == Outcome::Failed;
            decisions.push(decision);
            // The rest were previewed on top of this one, so they have to be previewed again.
            if has_failed && !write.preview.changes.is_empty() {
                break;
            }
        }
        remaining = previewed.map(|write| write.staged).collect();
    }
    Ok(decisions)
}

/// The fingerprint that the approval carries, or else that of the last diff that the person typed.
fn fingerprint_seen(scope: &Scope<Manage>, shown: &[ShownWrite], id: &WriteId) -> Option<String> {
    let named = shown.iter().find(|write| write.id == *id)?;
    if named.fingerprint.is_some() {
        return named.fingerprint.clone();
    }
    let mut look = scope.memory.review.look(scope.person(), id.subsystem);
    look.diffs.remove(id)
}

/// Why a write must not be applied.
///
/// `listed` is the write on top of all that wait before it, as it is shown. `chosen` is the write
/// on top of those that are approved with it, which is what would happen.
fn objection(seen: Option<&str>, listed: &PendingWrite, chosen: &PendingWrite) -> Option<String> {
    let seen = match seen {
        Some(seen) => seen,
        None if listed.state == WriteState::Stale => {
            let WriteId { subsystem, id } = &listed.id;
            return Some(sentences::write_stale_and_unseen(subsystem.as_str(), id).text);
        }
        None => &listed.fingerprint,
    };
    if chosen.state.obstacle().is_none() && fingerprint::matches(seen, &chosen.fingerprint) {
        return None;
    }
    if let Some(obstacle) = listed.state.obstacle() {
        return Some(obstacle.to_owned());
    }
    if !fingerprint::matches(seen, &listed.fingerprint) {
        return Some(sentences::write_changed_since_shown().text);
    }
    Some(match (&listed.follows, chosen.state.obstacle()) {
        (Some(earlier), _) => sentences::write_needs_earlier(earlier).text,
        (None, Some(obstacle)) => obstacle.to_owned(),
        (None, None) => sentences::write_changed_since_shown().text,
    })
}

/// Has the worker apply a write, since it must forget the skills that it has cached.
async fn apply(scope: &Scope<Manage>, write: &Previewed) -> Result<Decision> {
    let Previewed {
        staged, preview, ..
    } = write;
    let worker = scope.worker().await?;
    let Some(tried) = worker.approve(staged, preview).await? else {
        let reason = sentences::write_changed_since_shown().text;
        return Ok(failure(scope, staged, &reason));
    };
    let decision = conclude(scope, staged, Outcome::Approved, &tried.output).await?;
    if decision.outcome == Outcome::Approved {
        let review = &scope.memory.review;
        for change in &preview.changes {
            if let Some(modified_at) = tried.modified_at.get(&change.path) {
                review.note_approved(change, staged.created_at, *modified_at);
            }
        }
    }
    Ok(decision)
}
