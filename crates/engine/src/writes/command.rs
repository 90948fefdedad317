//! The parts of `/skills` and `/memory` that are about staged writes.

use stoa_hermes::pending::Staged;
use stoa_model::{Result, Subsystem, Topic, Verdict, WriteId, WriteState};

use super::{decision, preview};
use crate::{
    diff,
    profile::{LockKey, Profile},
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
    let arguments = if on { "approval on" } else { "approval off" };
    let output = run_command(scope, subsystem, arguments).await?;
    Ok(output.unwrap_or_default())
}

/// Runs `/skills …` or `/memory …`. `None` when the arguments are not about staged writes.
pub(crate) async fn run_command(
    scope: &Scope<Chat>,
    subsystem: Subsystem,
    arguments: &str,
) -> Result<Option<String>> {
    let words: Vec<_> = arguments.split_whitespace().collect();
    let subcommand = Subcommand::parse(words.first().copied().unwrap_or_default());
    match subcommand {
        Subcommand::Bare if subsystem == Subsystem::Skills => return Ok(None),
        Subcommand::Bare | Subcommand::Pending | Subcommand::Diff => {}
        Subcommand::Decide(_) | Subcommand::Gate => {
            scope.require::<Manage>()?;
        }
        // A word that Stoa does not know may be one that a newer Hermes acts on.
        Subcommand::Unknown if scope.require::<Manage>().is_err() => return Ok(None),
        Subcommand::Unknown => {}
    }

    let _lock = scope.lock(LockKey::Writes).await;
    let staged = preview::list_staged(scope).await?;
    let output = scope
        .worker()
        .await?
        .writes_command(subsystem, &words)
        .await?;
    let Some(mut output) = output else {
        return match (subcommand, words.get(1)) {
            (Subcommand::Diff, Some(id)) => memory_diff(scope, staged, id).await.map(Some),
            _ => Ok(None),
        };
    };
    match subcommand {
        Subcommand::Decide(verdict) => {
            decision::record(scope, staged, verdict).await?;
        }
        Subcommand::Gate if words.len() > 1 => {
            let what = format!("Ran /{} {arguments}", subsystem.as_str());
            scope.audit(what).await;
        }
        _ => output = diff::reveal(&output),
    }
    scope.announce(Topic::Profile);
    Ok(Some(output))
}

/// Answers `/memory diff`, since Hermes has only `/skills diff`.
async fn memory_diff(profile: &Profile, staged: Vec<Staged>, id: &str) -> Result<String> {
    let wanted = WriteId {
        subsystem: Subsystem::Memory,
        id: id.to_owned(),
    };
    let Some(staged) = staged.into_iter().find(|staged| staged.id == wanted) else {
        return Ok(format!("No pending memory write with id '{id}'."));
    };
    let write = preview::describe(profile, staged).await?;
    Ok(match write.state {
        WriteState::Blocked { reason } | WriteState::Unreadable { reason } => reason,
        _ => preview::as_text(&write.files),
    })
}
