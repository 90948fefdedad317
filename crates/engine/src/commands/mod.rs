//! The one router for slash commands.
//!
//! Stoa handles a command only when it is one of its own operations, or would not work through Hermes' worker.
//! Everything else goes to the conversation's profile with its arguments intact.

mod completion;
mod own;

use std::path::Path;

use stoa_hermes::worker::{CommandCatalog, Dispatched};
use stoa_model::{Access, Delivery, Error, Notice, Result, Submitted};

use crate::submit::Context;

const ALIAS_DEPTH: usize = 8;
const SUGGESTION_LIKENESS: f64 = 0.6;
/// They take over a terminal, and would hang the worker's helper.
const TERMINAL_ONLY: [&str; 10] = [
    "quit", "prompt", "redraw", "copy", "paste", "image", "update", "resume", "sessions", "handoff",
];
/// Those of Hermes' own that stay within their conversation. Every other needs the right to manage, a new one too.
const CHANGE_NOTHING: [&str; 10] = [
    "help", "commands", "status", "version", "usage", "agents", "stop", "goal", "subgoal", "moa",
];

#[derive(Debug, PartialEq)]
struct Command {
    name: String,
    arguments: String,
}

/// What a command came to.
enum Outcome {
    /// Shown in the conversation.
    Output(String),
    /// The command has dealt with the conversation itself.
    Done(Submitted),
    Alias(String),
    NotACommand,
}

/// A path such as `/etc/hosts` has characters that no command's name has.
fn parse(text: &str) -> Option<Command> {
    let line = text.trim().strip_prefix('/')?;
    let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let plain = name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_:".contains(c));
    plain.then(|| Command {
        name: name.to_owned(),
        arguments: arguments.trim().to_owned(),
    })
}

/// `None` when the text is a message.
pub(crate) async fn route(context: &mut Context<'_>) -> Result<Option<Submitted>> {
    let typed = context.submission.text.trim();
    let Some(mut command) = parse(typed) else {
        return Ok(None);
    };
    for _ in 0..ALIAS_DEPTH {
        let outcome =
            match own::run(context, &command.name.to_lowercase(), &command.arguments).await? {
                Some(outcome) => outcome,
                None => pass_on(context, &command).await?,
            };
        match outcome {
            Outcome::NotACommand => return Ok(None),
            Outcome::Done(reply) => return Ok(Some(reply)),
            Outcome::Output(output) => return show(context, output).await.map(Some),
            Outcome::Alias(target) => {
                let line = format!(
                    "/{} {}",
                    target.trim().trim_start_matches('/'),
                    command.arguments
                );
                command = parse(&line).ok_or_else(|| {
                    Error::invalid(format!(
                        "The quick command's target, {target}, is no command."
                    ))
                })?;
            }
        }
    }
    Err(Error::invalid(format!(
        "{typed} is a quick command that leads back to itself. Mend quick_commands in config.yaml."
    )))
}

async fn show(context: &Context<'_>, output: String) -> Result<Submitted> {
    if let Some(conversation) = &context.conversation {
        conversation
            .add_note(
                Notice::Output {
                    command: context.submission.text.trim().to_owned(),
                },
                output.clone(),
            )
            .await?;
    }
    let conversation = context
        .conversation
        .as_ref()
        .map(|conversation| conversation.id().clone());
    Ok(Submitted {
        conversation,
        output: Some(output),
        draft: None,
    })
}

async fn pass_on(
    context: &mut Context<'_>,
    Command { name, arguments }: &Command,
) -> Result<Outcome> {
    let worker = context.scope.worker().await?;
    let catalog = worker.command_catalog().await?;
    let known = catalog.find(name).map(|command| command.name.clone());
    match known.as_deref() {
        Some(known) if !known.eq_ignore_ascii_case(name) => {
            return Ok(Outcome::Alias(known.to_owned()));
        }
        Some(known) if TERMINAL_ONLY.contains(&known) => {
            return Ok(Outcome::Output(format!(
                "/{known} works only in Hermes' terminal."
            )));
        }
        Some(known)
            if !CHANGE_NOTHING.contains(&known)
                && catalog.find(known).is_some_and(|found| found.built_in) =>
        {
            context.scope.require(Access::Manage)?;
            context.scope.audit(format!("Ran /{known}")).await;
        }
        // It may be a plugin's, and could do anything.
        None if context.scope.require(Access::Manage).is_err() => {
            return not_known(context, name, &catalog).await;
        }
        // A goal is kept with its session, and a blank session is not stored.
        Some("goal" | "moa") if !arguments.is_empty() => drop(context.begun().await?),
        _ => {}
    }
    let session = match &context.conversation {
        Some(conversation) => conversation.session().await?,
        None => worker.blank_session().await?.clone(),
    };
    let dispatched = match (
        session
            .dispatch(known.as_deref().unwrap_or(name), arguments)
            .await?,
        &known,
    ) {
        (Some(dispatched), _) => dispatched,
        (None, Some(known)) => session.execute(known, arguments).await?,
        (None, None) => return not_known(context, name, &catalog).await,
    };
    Ok(match dispatched {
        Dispatched::Output(output) => Outcome::Output(output),
        Dispatched::Alias(target) => Outcome::Alias(target),
        Dispatched::Prompt { text, notice } => {
            let output = if notice.is_empty() {
                format!("Running /{name}.")
            } else {
                notice
            };
            Outcome::Done(context.send(text, Delivery::Queue, Some(output)).await?)
        }
    })
}

async fn not_known(context: &Context<'_>, name: &str, catalog: &CommandCatalog) -> Result<Outcome> {
    if Path::new(&format!("/{name}")).exists() {
        return Ok(Outcome::NotACommand);
    }
    let reply = show(context, unknown(name, catalog)).await?;
    Ok(Outcome::Done(Submitted {
        draft: Some(context.submission.text.clone()),
        ..reply
    }))
}

fn unknown(name: &str, catalog: &CommandCatalog) -> String {
    let typed = name.to_lowercase();
    let likeness = |known: &str| {
        strsim::normalized_damerau_levenshtein(&typed, known)
            + f64::from(u8::from(known.starts_with(&typed)))
    };
    let known = catalog
        .commands
        .iter()
        .map(|command| command.name.as_str())
        .chain(own::ADDED.iter().map(|(name, _)| *name));
    match known
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .filter(|nearest| likeness(nearest) >= SUGGESTION_LIKENESS)
    {
        Some(nearest) => format!("There is no command /{name}. Did you mean /{nearest}?"),
        None => format!("There is no command /{name}. /help lists them."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_a_message() {
        for text in [
            "/etc/hosts is wrong",
            "/a.txt",
            "// comment",
            "/",
            "/ x",
            "/* c */",
            "see /help",
            "/tmp/",
        ] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::prelude::ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), ..Default::default() })]

        #[test]
        fn a_command_loses_nothing_but_spaces(text in "\\s?/[a-zé:/.-]{0,6}\\s{0,2}\\PC{0,20}") {
            let visible = |text: &str| text.split_whitespace().collect::<String>();
            if let Some(Command { name, arguments }) = parse(&text) {
                proptest::prop_assert_eq!(visible(&format!("/{name}{arguments}")), visible(&text));
                proptest::prop_assert!(!name.contains(['/', '.']));
            }
        }
    }

    #[test]
    fn arguments_stay_as_they_were_typed() {
        let expected = Command {
            name: "My-Skill".into(),
            arguments: "Two  Words\n/and more".into(),
        };
        assert_eq!(parse("  /My-Skill\tTwo  Words\n/and more "), Some(expected));
    }
}
