//! The commands that are Stoa's own operations, so that a command and its button cannot disagree.

use stoa_model::{
    Access, ContextBreakdown, Delivery, EFFORTS, Error, ModelChoice, Options, Result, Role, Skill,
    Status, Submitted, Subsystem, Transcript,
};

use super::Outcome;
use crate::{Conversation, submit::Context};

/// Those that Hermes' catalog does not list.
pub(super) const ADDED: [(&str, &str); 2] = [
    ("context", "Show what fills the model's context"),
    ("cwd", "Show or set this conversation's working directory"),
];
const HISTORY_CHARS: usize = 200;

/// `None` leaves the command to Hermes.
pub(super) async fn run(
    context: &mut Context<'_>,
    name: &str,
    arguments: &str,
) -> Result<Option<Outcome>> {
    let open = context.conversation.clone();
    let open = || {
        open.as_ref().ok_or_else(|| {
            Error::invalid(format!(
                "/{name} needs a conversation. Send a message first."
            ))
        })
    };
    let given = Some(arguments).filter(|arguments| !arguments.is_empty());
    let needs = |what: &str| given.ok_or_else(|| Error::invalid(format!("/{name} needs {what}.")));
    let output = match name {
        "new" | "reset" | "clear" => return new(context, given).await.map(Some),
        "branch" | "fork" => return Ok(Some(done(open()?.branch(None, given).await?.into(), "Branched.", None))),
        "undo" => return undo(open()?, given).await.map(Some),
        "retry" => return Ok(Some(done(open()?.retry_as(context.request).await?.conversation, "Retrying.", None))),
        "queue" | "q" => return send(context, needs("a message")?, Delivery::Queue).await,
        "steer" => return send(context, needs("a message")?, Delivery::Steer).await,
        "title" | "rename" => match given {
            Some(title) => format!("The title is now: {}", context.begun().await?.rename(title).await?),
            None => format!("The title is: {}", open()?.status().await?.title),
        },
        "cwd" => match given {
            Some(path) => format!("Working in {}.", context.begun().await?.set_cwd(path).await?),
            None => format!("Working in {}.", open()?.status().await?.cwd),
        },
        "history" => history(&open()?.whole().await?),
        "status" if context.conversation.is_some() => status(&open()?.status().await?),
        "context" => breakdown(&open()?.context().await?),
        "compress" | "compact" => open()?.compress(arguments).await?,
        "background" | "bg" | "btw" => {
            let text = needs("something to do")?;
            format!("Started the background task {}.", context.begun().await?.start_task(text).await?)
        }
        "model" if !arguments.contains("--global") => model(context, arguments).await?,
        "reasoning" if EFFORTS.contains(&arguments.to_lowercase().as_str()) => {
            let (conversation, effort) = (context.begun().await?, arguments.to_lowercase());
            conversation.set_options(Options { effort: Some(effort.clone()), ..conversation.options().await? }).await?;
            format!("Reasoning effort is now {effort} in this conversation.")
        }
        "reasoning"
            if let (None, Ok(conversation)) = (given, open())
                && let Some(effort) = conversation.options().await?.effort =>
        {
            format!("Reasoning effort is {effort} in this conversation.")
        }
        "yolo" if let Err(refusal) = context.scope.require(Access::Manage) => return Err(refusal),
        "yolo" => match context.begun().await?.session().await?.toggle_yolo().await? {
            true => {
                "Commands now run without approval in this conversation, maybe even after a restart. /yolo ends that."
                    .to_owned()
            }
            false => "Commands need approval again.".to_owned(),
        },
        "stop" if let Ok(conversation) = open() => {
            conversation.stop().await?;
            return Ok(None);
        }
        "skills" => match context.scope.writes_command(Subsystem::Skills, arguments).await? {
            Some(output) => output,
            None => skills(&context.scope.skills().await?, arguments),
        },
        "memory" => (context.scope.writes_command(Subsystem::Memory, arguments).await?).unwrap_or_else(|| {
            "/memory takes pending, diff <id>, approve <id>, reject <id> and approval <on|off>.".to_owned()
        }),
        _ => return Ok(None),
    };
    Ok(Some(Outcome::Output(output)))
}

fn done(
    conversation: Option<stoa_model::ConversationId>,
    output: &str,
    draft: Option<String>,
) -> Outcome {
    Outcome::Done(Submitted {
        conversation,
        output: Some(output.to_owned()),
        draft,
    })
}

async fn new(context: &Context<'_>, title: Option<&str>) -> Result<Outcome> {
    let conversation = context
        .scope
        .create_conversation(title, None, &Options::default(), context.submission.channel)
        .await?;
    Ok(done(
        Some(conversation.id().clone()),
        "Started a new conversation.",
        None,
    ))
}

async fn undo(conversation: &Conversation, turns: Option<&str>) -> Result<Outcome> {
    let turns = turns
        .map_or(Ok(1), str::parse)
        .map_err(|_| Error::invalid("/undo takes a number of turns, as in /undo 2."))?;
    Ok(done(
        Some(conversation.id().clone()),
        "Undone.",
        Some(conversation.undo(turns).await?),
    ))
}

async fn send(
    context: &mut Context<'_>,
    text: &str,
    delivery: Delivery,
) -> Result<Option<Outcome>> {
    Ok(Some(Outcome::Done(
        context
            .send(text.to_owned(), delivery, Some("Sent.".to_owned()))
            .await?,
    )))
}

/// `/model`, `/model default`, or `/model NAME [--provider PROVIDER]`.
async fn model(context: &mut Context<'_>, arguments: &str) -> Result<String> {
    let config = context.scope.config().await?;
    let options = match &context.conversation {
        Some(conversation) => conversation.options().await?,
        None => Options::default(),
    };
    let profiles = ModelChoice {
        provider: config.provider(),
        model: config.model().unwrap_or_default(),
    };
    let current = options.model.clone().unwrap_or(profiles.clone());
    let words: Vec<_> = arguments
        .split_whitespace()
        .filter(|word| *word != "--session")
        .collect();
    let chosen = match words[..] {
        [] => {
            return Ok(format!(
                "The model is {} from {}.",
                current.model, current.provider
            ));
        }
        ["default"] => None,
        [model, "--provider", provider] | ["--provider", provider, model] => {
            Some((provider.to_owned(), model))
        }
        [model] => Some((provider_of(context, model, current.provider).await?, model)),
        _ => {
            return Err(Error::invalid(
                "Use /model NAME, /model NAME --provider PROVIDER, or /model default.",
            ));
        }
    };
    let chosen = chosen.map(|(provider, model)| ModelChoice {
        provider,
        model: model.to_owned(),
    });
    context
        .begun()
        .await?
        .set_options(Options {
            model: chosen.clone(),
            ..options
        })
        .await?;
    let ModelChoice { provider, model } = chosen.unwrap_or(profiles);
    Ok(format!("The model is now {model} from {provider}."))
}

/// The provider stays unless it lacks the model and exactly one other has it.
async fn provider_of(context: &Context<'_>, model: &str, current: String) -> Result<String> {
    let providers = context.scope.providers().await?.into_iter();
    let offering: Vec<_> = providers
        .filter(|provider| provider.models.iter().any(|id| id == model))
        .map(|provider| provider.id)
        .collect();
    match &offering[..] {
        _ if offering.is_empty() || offering.contains(&current) => Ok(current),
        [only] => Ok(only.clone()),
        _ => Err(Error::invalid(format!(
            "{model} is offered by {}. Add --provider and one of them.",
            offering.join(" and ")
        ))),
    }
}

fn history(transcript: &Transcript) -> String {
    let said = transcript.messages.iter().filter(|message| {
        matches!(message.role, Role::User | Role::Assistant) && !message.text.is_empty()
    });
    let lines: Vec<_> = said
        .map(|message| {
            let start: String = message
                .text
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
                .chars()
                .take(HISTORY_CHARS)
                .collect();
            format!(
                "{}: {start}",
                if message.role == Role::User {
                    "You"
                } else {
                    "Hermes"
                }
            )
        })
        .collect();
    if lines.is_empty() {
        "Nothing has been said yet.".to_owned()
    } else {
        lines.join("\n")
    }
}

fn status(status: &Status) -> String {
    let time = |seconds: f64| jiff::Timestamp::from_second(seconds as i64).unwrap_or_default();
    let Status {
        id,
        title,
        model,
        cwd,
        home,
        input_tokens,
        output_tokens,
        ..
    } = status;
    format!(
        "Title: {title}\nConversation: {id}\nModel: {model}\nDirectory: {cwd}\nHome: {home}\nCreated: {}\nUpdated: {}\n\
         Tokens: {input_tokens} in, {output_tokens} out\nRunning: {}",
        time(status.created_at),
        time(status.updated_at),
        if status.running { "yes" } else { "no" },
    )
}

fn breakdown(context: &ContextBreakdown) -> String {
    let parts: String = context
        .parts
        .iter()
        .map(|part| format!("\n{:>9}  {}", part.tokens, part.label))
        .collect();
    format!(
        "{} of {} tokens of context are used.{parts}",
        context.used, context.limit
    )
}

fn skills(skills: &[Skill], arguments: &str) -> String {
    let query = match arguments
        .split_once(char::is_whitespace)
        .unwrap_or((arguments, ""))
    {
        (verb, rest)
            if verb.eq_ignore_ascii_case("list")
                || verb.eq_ignore_ascii_case("search") && !rest.is_empty() =>
        {
            rest
        }
        _ => arguments,
    };
    let line = |skill: &Skill| {
        format!(
            "{}{}: {}",
            skill.name,
            if skill.enabled { "" } else { " (disabled)" },
            skill.description
        )
    };
    let found: Vec<_> = skills
        .iter()
        .filter(|skill| skill.matches(query))
        .map(line)
        .collect();
    match (found.is_empty(), query.is_empty()) {
        (true, true) => "This profile has no skills yet.".to_owned(),
        (true, false) => format!("No skill matches {query}."),
        (false, _) => found.join("\n"),
    }
}
