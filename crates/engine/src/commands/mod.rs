//! The one router for slash commands.
//!
//! Stoa handles a command only when it is one of its own operations, or would not work through
//! Hermes' worker. Everything else goes to the conversation's profile with its arguments intact.

mod built_in;
mod completion;
mod errors;
mod model;
mod output;
mod own;
mod rollback;
mod running;
mod sentences;
mod skills;

use std::path::Path;

pub use completion::complete;
use stoa_hermes::{
    Logged,
    worker::{CommandCatalog, CommandInfo, Dispatched},
};
use stoa_i18n::phrase;
use stoa_model::{Delivery, Notice, Result, Sentence, Submitted};

use crate::{conversation::Context, scope::Manage};

const MAX_ALIAS_DEPTH: usize = 8;
/// How similar a command's name must be to a mistyped one, to be suggested.
const MIN_SIMILARITY: f64 = 0.6;
/// Hermes' commands that stay within their conversation. Every other needs the right to manage, a
/// new one too.
const CONVERSATION_ONLY: [&str; 7] = [
    "commands", "status", "version", "usage", "goal", "subgoal", "moa",
];

#[derive(Debug, PartialEq)]
struct Command {
    name: String,
    arguments: String,
}

/// What a command came to.
enum Outcome {
    /// Text to show in the conversation.
    Output(Sentence),
    /// The command has dealt with the conversation itself.
    Done(Submitted),
    /// Another command to run in its place.
    Alias(String),
    /// The reply that says that there is no such command.
    Unknown(Submitted),
    NotACommand,
}

/// Reads a slash command. A path such as `/etc/hosts` is none: no name has such characters.
fn parse(text: &str) -> Option<Command> {
    let line = text.trim().strip_prefix('/')?;
    let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let is_allowed = |c: char| c.is_alphanumeric() || "-_:".contains(c);
    if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_allowed) {
        return None;
    }
    Some(Command {
        name: name.to_owned(),
        arguments: arguments.trim().to_owned(),
    })
}

/// Runs the submission as a command. `None` when it is a message.
pub(crate) async fn route(context: &mut Context<'_>) -> Result<Option<Submitted>> {
    let typed = context.submission.text.trim();
    let Some(mut command) = parse(typed) else {
        return Ok(None);
    };
    for _ in 0..MAX_ALIAS_DEPTH {
        let name = command.name.to_lowercase();
        let outcome = match own::run(context, &name, &command.arguments).await? {
            Some(outcome) => outcome,
            None => run_in_hermes(context, &command).await?,
        };
        if matches!(outcome, Outcome::Done(_) | Outcome::Output(_)) {
            count_use(context, name).await;
        }
        match outcome {
            Outcome::Unknown(reply) => return Ok(Some(reply)),
            Outcome::NotACommand => return Ok(None),
            Outcome::Done(reply) => return Ok(Some(reply)),
            Outcome::Output(output) => return show(context, output).await.map(Some),
            Outcome::Alias(target) => command = expand_alias(&target, &command.arguments)?,
        }
    }
    Err(errors::quick_command_loop(typed))
}

async fn count_use(context: &Context<'_>, name: String) {
    let counted = context
        .scope
        .blocking(move |profile| profile.store().count_command(&name));
    counted.await.or_log("a command's use was not counted");
}

fn expand_alias(target: &str, arguments: &str) -> Result<Command> {
    let start = target.trim().trim_start_matches('/');
    parse(&format!("/{start} {arguments}")).ok_or_else(|| errors::bad_quick_command(target))
}

/// Replies with a command's output, and keeps it in the conversation if there is one.
async fn show(context: &Context<'_>, output: Sentence) -> Result<Submitted> {
    let mut id = None;
    if let Some(conversation) = &context.conversation {
        let command = context.submission.text.trim().to_owned();
        conversation
            .add_note(Notice::Output { command }, output.clone())
            .await?;
        id = Some(conversation.id().clone());
    }
    Ok(Submitted {
        conversation: id,
        output: Some(output.text),
        ..Submitted::default()
    })
}

async fn run_in_hermes(context: &mut Context<'_>, command: &Command) -> Result<Outcome> {
    let Command { name, arguments } = command;
    let scope = context.scope;
    let worker = scope.worker().await?;
    let catalog = worker.command_catalog().await?;
    let listed = catalog.find(name);
    if let Some(listed) = listed {
        let listed_name = listed.name.as_str();
        if !listed_name.eq_ignore_ascii_case(name) {
            return Ok(Outcome::Alias(listed_name.to_owned()));
        }
        if listed.built_in
            && let Some(advice) = built_in::advice_for(listed_name)
        {
            return Ok(Outcome::Output(advice));
        }
        if listed.built_in
            && let Some(page) = built_in::page_for(scope.name(), listed_name, arguments)
        {
            return Ok(open(context, page));
        }
        if listed.built_in && !CONVERSATION_ONLY.contains(&listed_name) {
            scope.require::<Manage>()?;
            let entry = phrase!("Ran /{command}", command = listed_name);
            scope.audit(entry).await;
        }
        // A goal is kept with its session, and a blank session is not stored.
        if matches!(listed_name, "goal" | "moa") && !arguments.is_empty() {
            context.get_or_create().await?;
        }
    } else if scope.require::<Manage>().is_err() {
        // It may be a plugin's, and could do anything.
        return reply_to_unknown(context, name, &catalog).await;
    }

    let session = match &context.conversation {
        Some(conversation) => conversation.session().await?,
        None => worker.blank_session().await?.clone(),
    };
    let hermes_name = listed.map_or(name, |listed| &listed.name);
    let dispatched = match session.dispatch(hermes_name, arguments).await? {
        Some(dispatched) => dispatched,
        None if listed.is_some() => session.execute(hermes_name, arguments).await?,
        None => return reply_to_unknown(context, name, &catalog).await,
    };
    match dispatched {
        Dispatched::Output(output) => Ok(Outcome::Output(Sentence::verbatim(output))),
        Dispatched::Alias(target) => Ok(Outcome::Alias(target)),
        Dispatched::Prompt { text, mut notice } => {
            if notice.is_empty() {
                notice = phrase!("Running /{name}.", name);
            }
            let reply = context.send(text, Delivery::Queue, Some(notice)).await?;
            Ok(Outcome::Done(reply))
        }
    }
}

fn open(context: &Context<'_>, page: built_in::Page) -> Outcome {
    Outcome::Done(Submitted {
        conversation: context.conversation.as_ref().map(|open| open.id().clone()),
        output: Some(sentences::see_page(page.title, &page.address).text),
        page: Some(page.address),
        ..Submitted::default()
    })
}

/// Says that there is no such command, and gives the text back to edit. A path is a message.
async fn reply_to_unknown(
    context: &Context<'_>,
    name: &str,
    catalog: &CommandCatalog,
) -> Result<Outcome> {
    if Path::new(&format!("/{name}")).exists() {
        return Ok(Outcome::NotACommand);
    }
    let offered = built_in::offered(context.scope.name(), catalog);
    let output = match nearest_command(name, &offered) {
        Some(nearest) => sentences::mistyped_command(name, nearest),
        None => sentences::unknown_command(name),
    };
    let mut reply = show(context, output).await?;
    reply.draft = Some(context.submission.text.clone());
    Ok(Outcome::Unknown(reply))
}

/// The command that was most likely meant. One that starts with what was typed comes first.
fn nearest_command<'a>(name: &str, offered: &'a [CommandInfo]) -> Option<&'a str> {
    let typed = name.to_lowercase();
    let similarity = |known: &str| {
        let bonus = if known.starts_with(&typed) { 1.0 } else { 0.0 };
        strsim::normalized_damerau_levenshtein(&typed, known) + bonus
    };
    offered
        .iter()
        .map(|command| command.name.as_str())
        .filter(|known| similarity(known) >= MIN_SIMILARITY)
        .max_by(|a, b| similarity(a).total_cmp(&similarity(b)))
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
        #![proptest_config(proptest::prelude::ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(7),
            ..Default::default()
        })]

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
