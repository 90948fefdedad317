//! The parts of `/skills` and `/memory` that are about staged writes.
//!
//! They show and decide writes as the panel does. Hermes' own handler has other diffs, and approves
//! without a look at them, so only the gate is left to it.

use stoa_i18n::phrase;
use stoa_model::{PendingWrite, Result, ShownWrite, Subsystem, Topic, Verdict, WriteId};

use super::{decision, preview, sentences, text};
use crate::{
    profile::LockKey,
    scope::{Chat, Manage, Scope},
};

/// What Hermes makes of the first word after `/skills` or `/memory`.
#[derive(Clone, Copy, PartialEq)]
enum Subcommand {
    /// No word was given.
    Bare,
    Pending,
    Diff,
    Decide(Verdict),
    /// Shows or switches the gate that stages writes.
    Gate,
    Unknown,
}

impl Subcommand {
    fn parse(word: &str) -> Self {
        match word.to_lowercase().as_str() {
            "" => Self::Bare,
            "pending" => Self::Pending,
            "diff" => Self::Diff,
            "approve" | "apply" => Self::Decide(Verdict::Approve),
            "reject" | "deny" | "drop" => Self::Decide(Verdict::Reject),
            "approval" | "mode" => Self::Gate,
            _ => Self::Unknown,
        }
    }
}

/// Switches the gate that stages writes, and returns what Hermes said.
pub async fn set_gate(scope: &Scope<Manage>, subsystem: Subsystem, on: bool) -> Result<String> {
    let value = if on { "on" } else { "off" };
    gate(scope, subsystem, &["approval", value]).await
}

/// Runs `/skills …` or `/memory …`. `None` when the arguments are not about staged writes.
pub(crate) async fn run_command(
    scope: &Scope<Chat>,
    subsystem: Subsystem,
    arguments: &str,
) -> Result<Option<String>> {
    let words: Vec<_> = arguments.split_whitespace().collect();
    let target = words.get(1).copied();
    let output = match Subcommand::parse(words.first().copied().unwrap_or_default()) {
        Subcommand::Unknown => return Ok(None),
        Subcommand::Bare if subsystem == Subsystem::Skills => return Ok(None),
        Subcommand::Bare => overview(scope, subsystem).await?,
        Subcommand::Pending => text::listing(subsystem, &look_at(scope, subsystem).await?),
        Subcommand::Diff => diff(scope, subsystem, target).await?,
        Subcommand::Decide(verdict) => {
            decide(&scope.require::<Manage>()?, subsystem, verdict, target).await?
        }
        Subcommand::Gate => gate(&scope.require::<Manage>()?, subsystem, &words).await?,
    };
    Ok(Some(output))
}

async fn gate(scope: &Scope<Manage>, subsystem: Subsystem, words: &[&str]) -> Result<String> {
    let _lock = scope.lock(LockKey::Writes).await;
    let worker = scope.worker().await?;
    let output = worker.writes_command(subsystem, words).await?;
    if words.len() > 1 {
        let command = format!("{} {}", subsystem.as_str(), words.join(" "));
        let what = phrase!("Ran /{command}", command);
        scope.audit(what).await;
        scope.announce(Topic::Profile);
    }
    Ok(output.unwrap_or_default())
}

/// The gate's setting, and the writes that wait.
async fn overview(scope: &Scope<Chat>, subsystem: Subsystem) -> Result<String> {
    let is_on = scope.config().await?.gate_is_on(subsystem);
    let name = subsystem.as_str();
    let value = if is_on { "on" } else { "off" };
    let listing = text::listing(subsystem, &look_at(scope, subsystem).await?);
    Ok(format!("{name}.write_approval = {value}\n\n{listing}"))
}

/// The writes that wait. Until the person looks again, "all" means these.
async fn look_at(scope: &Scope<Chat>, subsystem: Subsystem) -> Result<Vec<PendingWrite>> {
    let mut writes = preview::waiting_writes(scope).await?;
    writes.retain(|write| write.id.subsystem == subsystem);
    let review = &scope.memory.review;
    review.change_look(scope.person(), subsystem, |look| {
        look.waiting = writes.iter().map(|write| write.id.clone()).collect();
    });
    Ok(writes)
}

/// Shows one write. From then on, the person's approval of it covers this diff alone.
async fn diff(scope: &Scope<Chat>, subsystem: Subsystem, id: Option<&str>) -> Result<String> {
    let Some(id) = id else {
        return Ok(sentences::write_diff_usage(subsystem.as_str()).text);
    };
    let writes = preview::waiting_writes(scope).await?;
    let is_it = |write: &&PendingWrite| write.id.subsystem == subsystem && write.id.id == id;
    let Some(write) = writes.iter().find(is_it) else {
        return Ok(sentences::no_pending_write(subsystem.as_str(), id).text);
    };
    let review = &scope.memory.review;
    review.change_look(scope.person(), subsystem, |look| {
        look.waiting.insert(write.id.clone());
        look.diffs
            .insert(write.id.clone(), write.fingerprint.clone());
    });
    Ok(text::diffs(write))
}

/// Decides the write with this id, or all.
async fn decide(
    scope: &Scope<Manage>,
    subsystem: Subsystem,
    verdict: Verdict,
    target: Option<&str>,
) -> Result<String> {
    let name = subsystem.as_str();
    let Some(target) = target else {
        return Ok(sentences::write_decision_usage(name).text);
    };
    let staged = preview::list_staged(scope).await?;
    let mut chosen: Vec<_> = staged.into_iter().map(|staged| staged.id).collect();
    chosen.retain(|write| write.subsystem == subsystem);
    if chosen.is_empty() {
        return Ok(sentences::no_pending_writes(name).text);
    }
    let mut unseen = Vec::new();
    if target.eq_ignore_ascii_case("all") {
        unseen = take_unseen(scope, subsystem, &mut chosen);
    } else {
        chosen.retain(|write| write.id == target);
    }
    if chosen.is_empty() && unseen.is_empty() {
        return Ok(sentences::no_pending_write(name, target).text);
    }
    if chosen.is_empty() {
        return Ok(sentences::writes_left_waiting(unseen.join(", "), name).text);
    }

    let by_id = |id| ShownWrite {
        id,
        fingerprint: None,
    };
    let shown = chosen.into_iter().map(by_id).collect();
    let decisions = decision::decide(scope, shown, verdict).await?;
    let mut lines = vec![text::decisions(subsystem, verdict, &decisions)];
    if !unseen.is_empty() {
        lines.push(sentences::writes_left_waiting(unseen.join(", "), name).text);
    }
    Ok(lines.join("\n"))
}

/// Takes out the writes that the person has not been shown, and returns their ids. For someone who
/// has asked for no list and no diff, "all" means all.
fn take_unseen(
    scope: &Scope<Manage>,
    subsystem: Subsystem,
    writes: &mut Vec<WriteId>,
) -> Vec<String> {
    let review = &scope.memory.review;
    if !review.has_looked(scope.person(), subsystem) {
        return Vec::new();
    }
    let seen = review.look(scope.person(), subsystem).waiting;
    let unseen = writes.extract_if(.., |write| !seen.contains(write));
    unseen.map(|write| write.id).collect()
}
