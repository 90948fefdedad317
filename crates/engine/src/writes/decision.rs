//! Approves and rejects staged writes, and records who did.

use stoa_hermes::pending::{self, Staged};
use stoa_model::{Decision, Outcome, Result, ShownWrite, Topic, Verdict, WriteId};

use super::preview::{describe, list_staged};
use crate::{
    diff,
    person::Person,
    profile::LockKey,
    scope::{Chat, Manage, Scope},
};

const CHANGED_SINCE_SHOWN: &str =
    "It, or its target, has changed since it was shown. Look at it again.";
const DECIDED_ALREADY: &str = "It had been decided already.";
const NAMED_ALL: &str = "A pending file cannot be named all.json. Remove it by hand.";

/// Decides exactly these writes, oldest first, and says what became of each.
pub async fn decide(
    scope: &Scope<Manage>,
    mut shown: Vec<ShownWrite>,
    verdict: Verdict,
) -> Result<Vec<Decision>> {
    let _lock = scope.lock(LockKey::Writes).await;
    let person = scope.person();
    let mut chosen = Vec::new();
    let mut decisions = Vec::new();
    // All are checked before any is applied, since applying one can change the target of the next.
    for staged in list_staged(scope).await? {
        let Some(write) = shown.extract_if(.., |write| write.id == staged.id).last() else {
            continue;
        };
        if verdict == Verdict::Approve && has_changed(scope, &staged, &write).await? {
            decisions.push(failure(person, staged, CHANGED_SINCE_SHOWN));
        } else {
            chosen.push(staged);
        }
    }
    for staged in chosen {
        decisions.push(decide_one(scope, staged, verdict).await?);
    }
    for write in shown {
        decisions.push(decision(
            person,
            write.id,
            "",
            Outcome::Gone,
            DECIDED_ALREADY,
        ));
    }
    scope.announce(Topic::Profile);
    Ok(decisions)
}

/// Whether a write would now do something other than what was shown.
async fn has_changed(scope: &Scope<Manage>, staged: &Staged, shown: &ShownWrite) -> Result<bool> {
    let Some(expected) = &shown.fingerprint else {
        return Ok(false);
    };
    let current = describe(scope, staged.clone()).await?;
    Ok(current.fingerprint != *expected)
}

async fn decide_one(scope: &Scope<Manage>, staged: Staged, verdict: Verdict) -> Result<Decision> {
    let output = send_verdict(scope, &staged.id, verdict).await?;
    if let Some(decision) = record(scope, vec![staged.clone()], verdict).await?.pop() {
        return Ok(decision);
    }
    let prefix = format!("{}: ", staged.id.id);
    let reason = match output.split_once(&prefix) {
        Some((_, reason)) => reason,
        None => output.as_str(),
    };
    Ok(failure(scope.person(), staged, reason))
}

/// Has Hermes apply or reject one write, and returns what it said.
async fn send_verdict(scope: &Scope<Manage>, write: &WriteId, verdict: Verdict) -> Result<String> {
    // Hermes reads this id as "every pending write".
    if write.id.eq_ignore_ascii_case("all") {
        return Ok(NAMED_ALL.to_owned());
    }
    let verb = match verdict {
        Verdict::Approve => "approve",
        Verdict::Reject => "reject",
    };
    let worker = scope.worker().await?;
    let output = worker
        .writes_command(write.subsystem, &[verb, &write.id])
        .await?;
    Ok(output.unwrap_or_default())
}

/// Records a decision for each of these writes that is no longer pending.
///
/// Hermes removes a write's file when it has applied or rejected it, and not otherwise.
pub(super) async fn record(
    scope: &Scope<Chat>,
    before: Vec<Staged>,
    verdict: Verdict,
) -> Result<Vec<Decision>> {
    let outcome = match verdict {
        Verdict::Approve => Outcome::Approved,
        Verdict::Reject => Outcome::Rejected,
    };
    let person = scope.person().clone();
    let recorded = scope.blocking(move |profile| {
        let still_pending = pending::ids(profile.home());
        let mut decisions = Vec::new();
        for staged in before {
            if !still_pending.contains(&staged.id) {
                let decision = decision(&person, staged.id, &staged.summary, outcome, "");
                profile.store().add_decision(&decision)?;
                decisions.push(decision);
            }
        }
        Ok(decisions)
    });
    let decisions: Vec<Decision> = recorded.await?;
    for decision in &decisions {
        let what = format!("{outcome:?} the staged write {}", decision.id.id);
        scope.audit(what).await;
    }
    Ok(decisions)
}

fn failure(by: &Person, staged: Staged, reason: &str) -> Decision {
    decision(by, staged.id, &staged.summary, Outcome::Failed, reason)
}

fn decision(by: &Person, id: WriteId, summary: &str, outcome: Outcome, detail: &str) -> Decision {
    Decision {
        id,
        summary: diff::reveal(summary),
        outcome,
        detail: diff::reveal(detail),
        by: by.to_string(),
        at: stoa_hermes::now(),
    }
}
