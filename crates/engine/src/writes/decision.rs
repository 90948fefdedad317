//! Decides staged writes, and records who did.

use stoa_hermes::pending::{self, Staged};
use stoa_i18n::phrase;
use stoa_model::{Decision, Outcome, Result, ShownWrite, Topic, Verdict, WriteId};

use super::{approval, preview::list_staged, sentences};
use crate::{
    diff,
    profile::LockKey,
    scope::{Manage, Scope},
};

/// Decides exactly these writes, oldest first, and says what became of each.
pub async fn decide(
    scope: &Scope<Manage>,
    shown: Vec<ShownWrite>,
    verdict: Verdict,
) -> Result<Vec<Decision>> {
    let _lock = scope.lock(LockKey::Writes).await;
    let mut chosen = list_staged(scope).await?;
    chosen.retain(|staged| shown.iter().any(|write| write.id == staged.id));

    let mut left_out = Vec::new();
    for write in &shown {
        if chosen.iter().all(|staged| staged.id != write.id) {
            left_out.push(gone(scope, &write.id));
        }
    }
    // Hermes reads this id as "every pending write".
    for staged in chosen.extract_if(.., |staged| staged.id.id.eq_ignore_ascii_case("all")) {
        left_out.push(failure(scope, &staged, &sentences::write_named_all().text));
    }

    let decided = match verdict {
        Verdict::Approve => approval::approve(scope, chosen, &shown).await,
        Verdict::Reject => reject(scope, chosen).await,
    };
    // Also after an error, which may have come between two writes.
    scope.announce(Topic::Profile);
    Ok([decided?, left_out].concat())
}

async fn reject(scope: &Scope<Manage>, writes: Vec<Staged>) -> Result<Vec<Decision>> {
    let mut decisions = Vec::new();
    for staged in writes {
        let worker = scope.worker().await?;
        let output = worker
            .writes_command(staged.id.subsystem, &["reject", &staged.id.id])
            .await?;
        let output = output.unwrap_or_default();
        decisions.push(conclude(scope, &staged, Outcome::Rejected, &output).await?);
    }
    Ok(decisions)
}

/// Records what came of a verdict that Hermes was given. `output` is what it said.
///
/// Hermes removes a write's file when it has applied or rejected it, and not otherwise.
pub(super) async fn conclude(
    scope: &Scope<Manage>,
    staged: &Staged,
    intended: Outcome,
    output: &str,
) -> Result<Decision> {
    let done = decision(scope, &staged.id, &staged.summary, intended, "");
    let recorded = scope.blocking(move |profile| {
        if pending::is_waiting(profile.home(), &done.id) {
            return Ok(None);
        }
        profile.store().add_decision(&done)?;
        Ok(Some(done))
    });
    let Some(done) = recorded.await? else {
        let prefix = format!("{}: ", staged.id.id);
        let reason = output.split_once(&prefix).map_or(output, |(_, rest)| rest);
        return Ok(failure(scope, staged, reason));
    };
    let id = &staged.id.id;
    let what = match intended {
        Outcome::Rejected => phrase!("Rejected the staged write {id}", id),
        _ => phrase!("Approved the staged write {id}", id),
    };
    scope.audit(what).await;
    Ok(done)
}

pub(super) fn failure(scope: &Scope<Manage>, staged: &Staged, reason: &str) -> Decision {
    decision(scope, &staged.id, &staged.summary, Outcome::Failed, reason)
}

fn gone(scope: &Scope<Manage>, id: &WriteId) -> Decision {
    let detail = sentences::write_decided_already().text;
    decision(scope, id, "", Outcome::Gone, &detail)
}

fn decision(
    scope: &Scope<Manage>,
    id: &WriteId,
    summary: &str,
    outcome: Outcome,
    detail: &str,
) -> Decision {
    Decision {
        id: id.clone(),
        summary: diff::reveal(summary),
        outcome,
        detail: diff::reveal(detail),
        by: scope.person().to_string(),
        at: stoa_hermes::now(),
    }
}
