//! `/skills`, which decides staged writes, reaches Hermes' hub, or searches the profile's skills.

use stoa_hermes::worker::Dispatched;
use stoa_i18n::phrase;
use stoa_model::{Result, Sentence, Subsystem, Topic};

use super::{output, sentences};
use crate::{
    knowledge,
    scope::{Chat, Manage, Scope},
    writes,
};

/// The subcommands that Hermes' hub takes.
pub(super) const HUB_SUBCOMMANDS: [&str; 12] = [
    "browse",
    "install",
    "inspect",
    "check",
    "update",
    "audit",
    "uninstall",
    "reset",
    "list-modified",
    "publish",
    "snapshot",
    "tap",
];

pub(super) async fn run(scope: &Scope<Chat>, arguments: &str) -> Result<Sentence> {
    if let Some(output) = writes::run_command(scope, Subsystem::Skills, arguments).await? {
        return Ok(Sentence::verbatim(output));
    }
    let (verb, rest) = arguments
        .split_once(char::is_whitespace)
        .unwrap_or((arguments, ""));
    let verb = verb.to_lowercase();
    if HUB_SUBCOMMANDS.contains(&verb.as_str()) {
        return run_in_hermes(&scope.require()?, &verb, rest).await;
    }
    let is_verb = verb == "list" || verb == "search" && !rest.is_empty();
    let query = if is_verb { rest } else { arguments };
    Ok(output::skills(&knowledge::skills(scope).await?, query))
}

async fn run_in_hermes(scope: &Scope<Manage>, verb: &str, rest: &str) -> Result<Sentence> {
    // Hermes would ask about each skill, and wait for an answer.
    if verb == "snapshot" && rest.trim_start().starts_with("import") {
        return Ok(sentences::terminal_only("skills snapshot import"));
    }
    let entry = phrase!("Ran /{command}", command = format!("skills {verb}"));
    scope.audit(entry).await;
    let worker = scope.worker().await?;
    worker.keep_skills(rest).await?;
    let session = worker.blank_session().await?;
    let (Dispatched::Output(said)
    | Dispatched::Alias(said)
    | Dispatched::Prompt { text: said, .. }) =
        session.execute("skills", &format!("{verb} {rest}")).await?;
    worker.forget_skills().await?;
    scope.announce(Topic::Profile);
    Ok(Sentence::verbatim(said))
}
