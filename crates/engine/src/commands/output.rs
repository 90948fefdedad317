//! The plain text that Stoa's own commands show.

use stoa_hermes::worker::CommandInfo;
use stoa_i18n::phrase;
use stoa_model::{ContextBreakdown, Role, Sentence, Skill, Status, Transcript};

use super::sentences;

/// How much of each message `/history` shows.
const HISTORY_CHARS: usize = 200;

pub(super) fn history(transcript: &Transcript) -> Sentence {
    let mut lines = Vec::new();
    for message in &transcript.messages {
        let speaker = match message.role {
            Role::User => "You",
            Role::Assistant => "Hermes",
            Role::Tool | Role::Notice => continue,
        };
        if !message.text.is_empty() {
            lines.push(format!("{speaker}: {}", excerpt(&message.text)));
        }
    }
    if lines.is_empty() {
        return sentences::history_empty();
    }
    Sentence::verbatim(lines.join("\n"))
}

/// The start of a text, on one line.
fn excerpt(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").chars().take(HISTORY_CHARS).collect()
}

pub(super) fn status(status: &Status) -> Sentence {
    let time = |seconds: f64| jiff::Timestamp::from_second(seconds as i64).unwrap_or_default();
    sentences::status_shown(
        &status.title,
        &status.id,
        &status.model,
        &status.cwd,
        &status.home,
        time(status.created_at),
        time(status.updated_at),
        status.input_tokens,
        status.output_tokens,
        if status.running {
            phrase!("yes")
        } else {
            phrase!("no")
        },
    )
}

pub(super) fn breakdown(breakdown: &ContextBreakdown) -> Sentence {
    let mut parts = String::new();
    for part in &breakdown.parts {
        parts.push_str(&format!("\n{:>9}  {}", part.tokens, part.label));
    }
    sentences::context_shown(breakdown.used, breakdown.limit, parts)
}

/// The commands that match a query, one a line. A skill's is listed only if it is searched for.
pub(super) fn help(commands: &[CommandInfo], query: &str) -> Sentence {
    let query = query.trim_start_matches('/').to_lowercase();
    let mut lines = Vec::new();
    for command in commands {
        let line = format!("/{}: {}", command.name, command.description);
        let is_wanted = match query.as_str() {
            "" => command.built_in,
            "skills" => !command.built_in,
            words => line.to_lowercase().contains(words),
        };
        if is_wanted {
            lines.push(line);
        }
    }
    if lines.is_empty() {
        return sentences::no_command_matches(query);
    }
    Sentence::verbatim(lines.join("\n"))
}

/// The skills that match a query, one a line.
pub(super) fn skills(skills: &[Skill], query: &str) -> Sentence {
    let matching = skills.iter().filter(|skill| skill.matches(query));
    let lines: Vec<_> = matching.map(skill_line).collect();
    if !lines.is_empty() {
        Sentence::verbatim(lines.join("\n"))
    } else if query.is_empty() {
        sentences::skills_empty()
    } else {
        sentences::no_skill_matches(query)
    }
}

fn skill_line(skill: &Skill) -> String {
    let state = if skill.enabled { "" } else { " (disabled)" };
    format!("{}{state}: {}", skill.name, skill.description)
}
