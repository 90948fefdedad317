//! Who a stored row is from. From 0.21 on, Hermes marks those that it wrote itself with a `display_kind`.

use stoa_model::Notice;

const STEER_START: &str = "[OUT-OF-BAND USER MESSAGE";
const STEER_END: &str = "[/OUT-OF-BAND USER MESSAGE]";
pub(super) const MODEL_SWITCH: &str = "model_switch";
/// What Hermes stores in the agent's name when a turn fails, so that the roles go on alternating.
const FILLERS: [&str; 2] = [
    "Your request was not processed. Send it again if you still want me to carry it out.",
    "This turn did not complete. Some actions may already have run; verify their effects before resending.",
];
/// How rows began before they had a kind, and still do where Hermes gives none.
const KINDS_BY_START: [(&str, &str); 6] = [
    (STEER_START, "steer"),
    ("[System: ", "system_note"),
    ("[System note: ", "system_note"),
    ("[ASYNC DELEGATION", "async_delegation_complete"),
    ("[IMPORTANT: Background process", "process_complete"),
    ("Cronjob Response:", "cron_response"),
];

/// Whether only the model is meant to see it.
pub(super) fn is_hidden(role: &str, kind: &str, text: &str) -> bool {
    role != "tool" && (matches!(kind, "hidden" | "failed_turn") || role == "assistant" && FILLERS.contains(&text))
}

/// For a row in the user's role that does not begin a turn of the user's.
pub(super) fn notice(kind: &str, text: &str) -> Option<(Notice, String)> {
    let by_start = || KINDS_BY_START.iter().find(|(start, _)| text.starts_with(start)).map(|(_, kind)| *kind);
    let report = |title: &str| (Notice::Report { title: title.to_owned() }, text.to_owned());
    Some(match if kind.is_empty() { by_start()? } else { kind } {
        "skill_invocation" => return None,
        "steer" => (Notice::Steer, steered(text).to_owned()),
        "system_note" | "personality_switch" | MODEL_SWITCH => (Notice::Info, first_sentence(text)),
        "auto_continue" => (Notice::Info, "Hermes took up a turn that had been interrupted.".to_owned()),
        "async_delegation_complete" => report("A subagent reported back"),
        "process_complete" => report("A background process reported back"),
        "cron_response" => report("A scheduled job reported back"),
        _ => report("A note from Hermes"),
    })
}

/// What the user said, without the marker around it.
fn steered(text: &str) -> &str {
    let inside = text.strip_prefix(STEER_START).and_then(|rest| rest.split_once('\n'));
    inside.map_or(text, |(_, said)| said.trim_end().trim_end_matches(STEER_END)).trim()
}

fn first_sentence(note: &str) -> String {
    let body = note.split_once(": ").filter(|_| note.starts_with('[')).map_or(note, |(_, body)| body);
    format!("{}.", body.split(". ").next().unwrap_or_default().trim_end_matches([']', '.']))
}
