//! The commands that are Stoa's own operations, so that a command and its button cannot disagree.

use stoa_hermes::state::{Detail, escaped};
use stoa_i18n::phrase;
use stoa_model::{
    Access, ConversationId, Delivery, EFFORTS, GoalAction, GoalStatus, Options, Result, Sentence,
    Submitted, Subsystem,
};

use super::{Outcome, built_in, errors, model, output, rollback, running, sentences, skills};
use crate::{
    conversation::{self, Context, Conversation},
    scope::{Chat, Manage, Scope},
    tools, writes,
};

/// Runs a command if it is one of Stoa's own. `None` leaves it to Hermes.
pub(super) async fn run(
    context: &mut Context<'_>,
    name: &str,
    arguments: &str,
) -> Result<Option<Outcome>> {
    let given = if arguments.is_empty() {
        None
    } else {
        Some(arguments)
    };
    let outcome = match name {
        "new" | "reset" | "clear" => new(context, given).await?,
        "branch" | "fork" => {
            let branch = current(context, name)?.branch(None, given).await?;
            done(Some(branch), phrase!("Branched."))
        }
        "undo" => undo(context, given).await?,
        "rollback" => rollback::run(context, arguments).await?,
        "retry" => {
            let reply = current(context, name)?.retry_as(context.request).await?;
            done(reply.conversation, phrase!("Retrying."))
        }
        "queue" | "q" => send(context, name, arguments, Delivery::Queue).await?,
        "steer" => send(context, name, arguments, Delivery::Steer).await?,
        "title" | "rename" => Outcome::Output(title(context, name, given).await?),
        "cwd" => Outcome::Output(cwd(context, given).await?),
        "history" => {
            let transcript = current(context, name)?.all_in(Detail::Abridged).await?;
            Outcome::Output(output::history(&transcript))
        }
        "status" if context.conversation.is_some() => {
            let status = current(context, name)?.status().await?;
            Outcome::Output(output::status(&status))
        }
        "context" => {
            let breakdown = current(context, name)?.context().await?;
            Outcome::Output(output::breakdown(&breakdown))
        }
        "compress" | "compact" => {
            Outcome::Output(current(context, name)?.compress(arguments).await?)
        }
        "background" | "bg" | "btw" => Outcome::Output(background(context, name, arguments).await?),
        "model" if !arguments.contains("--global") => {
            Outcome::Output(model::run(context, arguments).await?)
        }
        "reasoning" => return Ok(reasoning(context, arguments).await?.map(Outcome::Output)),
        "goal" => return Ok(goal(context, arguments).await?.map(Outcome::Output)),
        "yolo" => Outcome::Output(yolo(context).await?),
        "agents" | "tasks" => Outcome::Output(running::list(context.conversation.as_ref()).await?),
        "stop" => Outcome::Output(running::stop(context.conversation.as_ref()).await?),
        "usage" if arguments.is_empty() => Outcome::Output(usage(context).await?),
        "help" => {
            let catalog = context.scope.worker().await?.command_catalog().await?;
            let offered = built_in::offered(context.scope.name(), &catalog);
            Outcome::Output(output::help(&offered, arguments))
        }
        "whoami" => {
            let scope = context.scope;
            Outcome::Output(sentences::person_shown(
                scope.person(),
                access_in_words(scope.access()),
                scope.name(),
            ))
        }
        "reload" | "reload-mcp" | "reload-skills" => Outcome::Output(reload(context.scope).await?),
        "skills" => Outcome::Output(skills::run(context.scope, arguments).await?),
        "memory" => Outcome::Output(memory(context.scope, arguments).await?),
        _ => return Ok(None),
    };
    Ok(Some(outcome))
}

/// The conversation in which the command was typed, for a command that needs one.
fn current<'a>(context: &'a Context<'_>, name: &str) -> Result<&'a Conversation<Chat>> {
    let conversation = context.conversation.as_ref();
    conversation.ok_or_else(|| errors::command_needs_conversation(name))
}

fn access_in_words(access: Access) -> String {
    match access {
        Access::Read => phrase!("read"),
        Access::Chat => phrase!("chat"),
        Access::Manage => phrase!("manage"),
        Access::Own => phrase!("own"),
    }
}

fn done(conversation: Option<ConversationId>, output: String) -> Outcome {
    Outcome::Done(Submitted {
        conversation,
        output: Some(output),
        ..Submitted::default()
    })
}

async fn new(context: &Context<'_>, title: Option<&str>) -> Result<Outcome> {
    let options = Options::default();
    let channel = context.submission.channel;
    let created = conversation::create(context.scope, title, None, &options, channel).await?;
    Ok(done(
        Some(created.id().clone()),
        phrase!("Started a new conversation."),
    ))
}

async fn undo(context: &Context<'_>, turns: Option<&str>) -> Result<Outcome> {
    let conversation = current(context, "undo")?;
    let turns: usize = match turns {
        Some(turns) => turns.parse().map_err(|_| errors::bad_undo_count())?,
        None => 1,
    };
    let undone = conversation.undo_as(context.request, turns).await?;
    Ok(Outcome::Done(Submitted {
        conversation: Some(conversation.id().clone()),
        output: Some(phrase!("Undone.")),
        draft: Some(undone.text),
        attachments: undone.attachments,
        page: None,
    }))
}

async fn send(
    context: &mut Context<'_>,
    name: &str,
    text: &str,
    delivery: Delivery,
) -> Result<Outcome> {
    if text.is_empty() {
        return Err(errors::command_needs_message(name));
    }
    let output = Some(phrase!("Sent."));
    let reply = context.send(escaped(text), delivery, output).await?;
    Ok(Outcome::Done(reply))
}

async fn title(context: &mut Context<'_>, name: &str, title: Option<&str>) -> Result<Sentence> {
    let Some(title) = title else {
        let status = current(context, name)?.status().await?;
        return Ok(sentences::title_shown(status.title));
    };
    let stored = context.get_or_create().await?.rename(title).await?;
    Ok(sentences::title_set(stored))
}

async fn cwd(context: &mut Context<'_>, path: Option<&str>) -> Result<Sentence> {
    let path = match path {
        Some(path) => context.get_or_create().await?.set_cwd(path).await?,
        None => current(context, "cwd")?.status().await?.cwd,
    };
    Ok(sentences::working_in(path))
}

async fn background(context: &mut Context<'_>, name: &str, text: &str) -> Result<Sentence> {
    if text.is_empty() {
        return Err(errors::command_needs_task(name));
    }
    let task = context.get_or_create().await?.start_task(text).await?;
    Ok(sentences::task_started(task))
}

/// Sets or shows the conversation's own effort. `None` leaves anything else to Hermes.
async fn reasoning(context: &mut Context<'_>, arguments: &str) -> Result<Option<Sentence>> {
    let effort = arguments.to_lowercase();
    if EFFORTS.contains(&effort.as_str()) {
        let conversation = context.get_or_create().await?;
        let mut options = conversation.options().await?;
        options.effort = Some(effort.clone());
        conversation.set_options(options).await?;
        return Ok(Some(sentences::effort_set(effort)));
    }
    if arguments.is_empty()
        && let Some(conversation) = &context.conversation
        && let Some(effort) = conversation.options().await?.effort
    {
        return Ok(Some(sentences::effort_shown(effort)));
    }
    Ok(None)
}

/// Does what a button of the goal's banner does. `None` leaves anything else to Hermes.
async fn goal(context: &Context<'_>, arguments: &str) -> Result<Option<Sentence>> {
    let (action, output) = match arguments.to_lowercase().as_str() {
        "pause" => (GoalAction::Pause, sentences::goal_paused()),
        "resume" | "continue" | "unpause" => (GoalAction::Resume, sentences::goal_resumed()),
        "clear" | "stop" | "done" => (GoalAction::Stop, sentences::goal_cleared()),
        _ => return Ok(None),
    };
    let Some(conversation) = &context.conversation else {
        return Ok(Some(sentences::no_goal_set()));
    };
    let goal = conversation.goal().await?;
    if goal.is_none_or(|goal| goal.status == GoalStatus::Done) {
        return Ok(Some(sentences::no_goal_set()));
    }
    conversation.act_on_goal(action).await?;
    Ok(Some(output))
}

async fn yolo(context: &mut Context<'_>) -> Result<Sentence> {
    context.scope.require::<Manage>()?;
    if context.get_or_create().await?.toggle_yolo().await? {
        return Ok(sentences::yolo_on());
    }
    Ok(sentences::yolo_off())
}

/// The worker reads its keys, MCP servers and plugins at its start.
async fn reload(scope: &Scope<Chat>) -> Result<Sentence> {
    tools::reconnect(&scope.require::<Manage>()?).await;
    Ok(sentences::reloading())
}

async fn usage(context: &Context<'_>) -> Result<Sentence> {
    let Some(conversation) = &context.conversation else {
        return Ok(sentences::usage_shown(0, 0));
    };
    let status = conversation.status().await?;
    Ok(sentences::usage_shown(
        status.input_tokens,
        status.output_tokens,
    ))
}

async fn memory(scope: &Scope<Chat>, arguments: &str) -> Result<Sentence> {
    let output = writes::run_command(scope, Subsystem::Memory, arguments).await?;
    Ok(output.map_or_else(sentences::memory_usage, Sentence::verbatim))
}
