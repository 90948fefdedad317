//! Decides what to answer to one request.

use serde_json::{Value, json};

use crate::{Directive, Recorded, Scenes, directive};

/// Of Hermes 0.19, and of later versions.
const TITLE_PROMPTS: [&str; 2] = [
    "Generate a short, descriptive title",
    "You name chat sessions",
];
/// Hermes does not believe a local server that names no size.
const OVERFLOW: &str =
    "This model's maximum context length was exceeded. Your messages resulted in 9999999 tokens.";

/// The answer to a request that Hermes makes for itself.
pub fn chore(body: &Value) -> Option<String> {
    let messages = messages(body);
    let first = text(messages.first()?);
    if TITLE_PROMPTS.iter().any(|start| first.starts_with(start)) {
        let exchange = text(messages.last()?);
        let asked = exchange
            .trim_start_matches("User: ")
            .split("\n\n")
            .next()
            .unwrap_or_default();
        let words: Vec<_> = asked
            .split("[[")
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .take(7)
            .collect();
        return Some(if words.is_empty() {
            "Scripted conversation".to_owned()
        } else {
            words.join(" ")
        });
    }
    if first.starts_with("You are a strict judge") {
        return Some(verdict(&text(messages.last()?)));
    }
    if first.starts_with("Describe everything visible in this image") {
        return Some("A picture, which a scripted model cannot see.".to_owned());
    }
    first
        .starts_with("You are a summarization agent")
        .then(|| "## Goal\nA scripted summary of the earlier turns.".to_owned())
}

/// A goal is reached once a reply says "goal is reached".
fn verdict(question: &str) -> String {
    let reply = question.rsplit("most recent response:").next();
    let (verdict, reason) = if reply.unwrap_or_default().contains("goal is reached") {
        ("done", "The agent says that it is done.")
    } else {
        ("continue", "There is more to do.")
    };
    json!({"verdict": verdict, "reason": reason}).to_string()
}

/// The directives to carry out now, with scenes, results and repeats resolved.
pub fn steps(body: &Value, scenes: &Scenes, earlier: &[Recorded]) -> Vec<Directive> {
    if let Some(answer) = chore(body) {
        // A test gives this as the focus of a compression that it means to stop.
        if messages(body)
            .iter()
            .any(|message| text(message).contains("[[stall-summary]]"))
        {
            return vec![Directive::Sleep(600_000)];
        }
        let asked = body.to_string();
        let is_judge = asked.contains("You are a strict judge");
        if asked.contains(if is_judge {
            "[[slow-judge]]"
        } else {
            "[[slow-title]]"
        }) {
            return vec![Directive::Sleep(3000), Directive::Say(answer)];
        }
        return vec![Directive::Say(answer)];
    }
    let messages = messages(body);
    let was_told = |directive: &str| {
        let holds =
            |message: &Value| message["role"] == "user" && text(message).contains(directive);
        messages.iter().any(holds)
    };
    if was_told("[[cut]]") {
        let words = format!("Part {} of a long answer. ", earlier.len());
        return vec![Directive::Say(words), Directive::Cut];
    }
    if was_told("[[overflow]]") {
        return vec![Directive::Fail {
            status: 400,
            message: OVERFLOW.to_owned(),
        }];
    }
    let asked = prompt(body, scenes);
    let (plain, directives) = directive::parse(&asked);
    let since_prompt = messages
        .iter()
        .rev()
        .take_while(|message| !is_prompt(message));
    let replies_given = since_prompt
        .filter(|message| message["role"] == "assistant")
        .count();
    let seen = || {
        earlier
            .iter()
            .any(|request| request.is_turn() && prompt(&request.body, scenes) == asked)
    };

    let mut replies =
        directives.split_inclusive(|directive| matches!(directive, Directive::Tool { .. }));
    let mut steps: Vec<_> = (replies
        .nth(replies_given)
        .unwrap_or_default()
        .iter()
        .cloned())
    .filter_map(|directive| match directive {
        Directive::Result => messages.last().map(|last| Directive::Say(text(last))),
        Directive::FailOnce { status, message } => {
            (!seen()).then_some(Directive::Fail { status, message })
        }
        Directive::Tool { name, arguments } => Some(as_offered(body, name, arguments)),
        other => Some(other),
    })
    .collect();
    if !steps.iter().any(|step| {
        matches!(
            step,
            Directive::Say(_) | Directive::Stream { .. } | Directive::Tool { .. }
        )
    }) {
        steps.push(Directive::Say(if replies_given > 0 {
            "Done.".to_owned()
        } else {
            unscripted_reply(messages, &plain, scenes)
        }));
    }
    steps
}

/// The answer to a prompt that does not say how to answer.
fn unscripted_reply(messages: &[Value], plain: &str, scenes: &Scenes) -> String {
    if let [instructions, diff] = messages
        && text(instructions).starts_with("You write git commit messages")
    {
        return commit_message(&text(diff));
    }
    match &scenes.fallback {
        Some(fallback) => fallback.clone(),
        None => format!("You said: {plain}"),
    }
}

/// Quotes the first comment that a diff adds.
fn commit_message(diff: &str) -> String {
    let comment = diff.lines().find_map(|line| line.strip_prefix("+# "));
    let subject = comment.unwrap_or("A scripted commit message");
    subject.trim_end_matches('.').to_owned()
}

/// From Hermes 0.21 on, these tools have new names and are called through `tool_call`.
fn as_offered(body: &Value, name: String, arguments: Value) -> Directive {
    let renamed = [
        ("todo", "todo_list"),
        ("process", "process_manage"),
        ("cronjob", "cronjob_manage"),
    ];
    let is_offered = body["tools"]
        .as_array()
        .into_iter()
        .flatten()
        .any(|tool| tool["function"]["name"] == *name);
    match renamed
        .into_iter()
        .find(|(old, _)| *old == name && !is_offered)
    {
        Some((_, new)) => {
            let arguments = json!({"calls": [{"name": new, "arguments": arguments}]});
            Directive::Tool {
                name: "tool_call".to_owned(),
                arguments,
            }
        }
        None => Directive::Tool { name, arguments },
    }
}

/// The last paragraph of the last user message, because Hermes joins unanswered messages into one.
/// If that has a scene, it is the scene's directives.
fn prompt(body: &Value, scenes: &Scenes) -> String {
    let whole = messages(body)
        .iter()
        .rfind(|message| is_prompt(message))
        .map(text)
        .unwrap_or_default();
    // A subagent's report quotes its goal, whose directives must not run again.
    if whole.starts_with("[ASYNC DELEGATION") {
        return "[[say The subagent has reported back.]]".to_owned();
    }
    // A goal's directives run in its first turn. Those after `[[then]]` run in each later one.
    if whole.starts_with("[Continuing toward your standing goal") {
        let goal = whole.lines().find_map(|line| line.strip_prefix("Goal: "));
        let script = goal.and_then(|goal| scenes.get(goal)).unwrap_or(&whole);
        let later = script.split_once("[[then]]").map(|(_, later)| later);
        let steps = later.and_then(|later| later.lines().next());
        return steps.unwrap_or("[[say Still working on it.]]").to_owned();
    }
    if let Some(command) = allowed_command(&whole) {
        return format!("[[tool terminal {}]]", json!({"command": command}));
    }
    let typed = first_turn(&whole)
        .split("\n\n--- Attached Context")
        .next()
        .unwrap_or_default();
    // Hermes adds this to the first message that a home ever gets.
    let typed = typed
        .split("\n\n[System note: This is the user's very first")
        .next()
        .unwrap_or_default();
    let paragraph = typed.trim_end().rsplit("\n\n").next().unwrap_or_default();
    let script = scenes.get(paragraph).map_or(paragraph, first_turn);
    script.trim().to_owned()
}

/// What comes before the directives for a goal's later turns.
fn first_turn(script: &str) -> &str {
    script.split("[[then]]").next().unwrap_or_default()
}

/// The command in a message that allows one whose approval had expired.
fn allowed_command(message: &str) -> Option<&str> {
    let rest = message.strip_prefix("The approval for this command expired")?;
    Some(rest.split_once("\n\n")?.1)
}

/// From Hermes 0.21 on, a steer is a message of the user's too, in the middle of a turn.
fn is_prompt(message: &Value) -> bool {
    message["role"] == "user" && !text(message).starts_with("[OUT-OF-BAND")
}

fn messages(body: &Value) -> &[Value] {
    body["messages"].as_array().map_or(&[], Vec::as_slice)
}

fn text(message: &Value) -> String {
    match &message["content"] {
        Value::Array(parts) => parts
            .iter()
            .filter_map(|part| part["text"].as_str())
            .collect(),
        content => content.as_str().unwrap_or_default().to_owned(),
    }
}
