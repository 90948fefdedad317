//! The plain text that Stoa's own commands show.

use stoa_model::{ContextBreakdown, Role, Skill, Status, Transcript};

/// How much of each message `/history` shows.
const HISTORY_CHARS: usize = 200;

pub(super) fn history(transcript: &Transcript) -> String {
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
        return "Nothing has been said yet.".to_owned();
    }
    lines.join("\n")
}

/// The start of a text, on one line.
fn excerpt(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").chars().take(HISTORY_CHARS).collect()
}

pub(super) fn status(status: &Status) -> String {
    let time = |seconds: f64| jiff::Timestamp::from_second(seconds as i64).unwrap_or_default();
    let lines = [
        format!("Title: {}", status.title),
        format!("Conversation: {}", status.id),
        format!("Model: {}", status.model),
        format!("Directory: {}", status.cwd),
        format!("Home: {}", status.home),
        format!("Created: {}", time(status.created_at)),
        format!("Updated: {}", time(status.updated_at)),
        format!(
            "Tokens: {} in, {} out",
            status.input_tokens, status.output_tokens
        ),
        format!("Running: {}", if status.running { "yes" } else { "no" }),
    ];
    lines.join("\n")
}

pub(super) fn breakdown(breakdown: &ContextBreakdown) -> String {
    let ContextBreakdown { used, limit, .. } = breakdown;
    let mut lines = vec![format!("{used} of {limit} tokens of context are used.")];
    for part in &breakdown.parts {
        lines.push(format!("{:>9}  {}", part.tokens, part.label));
    }
    lines.join("\n")
}

/// The skills that match a query, one a line.
pub(super) fn skills(skills: &[Skill], query: &str) -> String {
    let matching = skills.iter().filter(|skill| skill.matches(query));
    let lines: Vec<_> = matching.map(skill_line).collect();
    if !lines.is_empty() {
        lines.join("\n")
    } else if query.is_empty() {
        "This profile has no skills yet.".to_owned()
    } else {
        format!("No skill matches {query}.")
    }
}

fn skill_line(skill: &Skill) -> String {
    let state = if skill.enabled { "" } else { " (disabled)" };
    format!("{}{state}: {}", skill.name, skill.description)
}
