//! Who a stored row is from. From 0.21 on, Hermes marks those that it wrote itself with a
//! `display_kind`.

use stoa_model::{Notice, Sentence};

use super::content;

const STEER_START: &str = "[OUT-OF-BAND USER MESSAGE";
const STEER_END: &str = "[/OUT-OF-BAND USER MESSAGE]";
pub(super) const MODEL_SWITCH: &str = "model_switch";
/// What Hermes stores in the agent's name when a turn fails, so that the roles go on alternating.
const FILLERS: [&str; 2] = [
    "Your request was not processed. Send it again if you still want me to carry it out.",
    "This turn did not complete. Some actions may already have run; verify their effects before \
     resending.",
];
/// How the prompt begins with which a goal goes on.
const GOAL_START: &str = "[Continuing toward your standing goal";
/// How rows began before they had a kind, and still do where Hermes gives none.
const KINDS_BY_START: [(&str, &str); 4] = [
    (GOAL_START, "goal_continuation"),
    (STEER_START, "steer"),
    ("[ASYNC DELEGATION", "async_delegation_complete"),
    ("[IMPORTANT: Background process", "process_complete"),
];
/// How a job's result begins and ends. People paste these with a question of their own, so both
/// must match.
const JOB_RESULT_START: &str = "Cronjob Response: ";
const JOB_RESULT_END: &str = "To stop or manage this job, send me a new message";

/// Whether only the model is meant to see a row.
pub(super) fn is_hidden(role: &str, kind: &str, text: &str) -> bool {
    match role {
        "tool" => false,
        "assistant" if FILLERS.contains(&text) => true,
        _ => matches!(kind, "hidden" | "failed_turn"),
    }
}

/// The notice and its words, for a row in the user's role that does not begin a turn of the user's.
pub fn notice(kind: &str, text: &str) -> Option<(Notice, Sentence)> {
    // A report's reason is that of its title. Its text is Hermes' own.
    let report = |title: Sentence| {
        let words = Sentence::new(&title.reason, &[], text.to_owned());
        (Notice::Report { title: title.text }, words)
    };
    let kind = if kind.is_empty() { guess(text)? } else { kind };
    Some(match kind {
        "skill_invocation" => return None,
        "steer" => (Notice::Steer, Sentence::verbatim(steered(text))),
        "system_note" | "personality_switch" | MODEL_SWITCH => {
            (Notice::Info, Sentence::verbatim(first_sentence(text)))
        }
        "auto_continue" => (Notice::Info, sentences::turn_taken_up()),
        "async_delegation_complete" => report(sentences::subagent_report()),
        "process_complete" => report(sentences::process_report()),
        "goal_continuation" => report(sentences::goal_continued()),
        "cron_response" => report(sentences::job_report()),
        _ => report(sentences::hermes_note()),
    })
}

mod sentences {
    stoa_model::sentences! {
        turn_taken_up() = "Hermes took up a turn that had been interrupted.";
        subagent_report() = "A subagent reported back";
        process_report() = "A background process reported back";
        job_report() = "A scheduled job reported back";
        goal_continued() = "Continuing toward the goal";
        hermes_note() = "A note from Hermes";
    }
}

/// Whether a row in the user's role begins a turn. A job's result may be one that the user
/// forwarded, and Stoa sends a goal's continuation as it does a message.
pub(super) fn begins_turn(kind: &str, text: &str) -> bool {
    let was_sent = is_job_result(text) || text.starts_with(GOAL_START);
    notice(kind, text).is_none() || kind.is_empty() && was_sent
}

/// Whether a row is what Hermes leaves in the agent's name when a turn fails.
pub(super) fn marks_failure(kind: &str, text: &str) -> bool {
    kind == "failed_turn" || FILLERS.contains(&text)
}

/// The kind of a row that has none.
fn guess(text: &str) -> Option<&'static str> {
    if is_job_result(text) {
        return Some("cron_response");
    }
    if is_system_note(text) {
        return Some("system_note");
    }
    KINDS_BY_START
        .iter()
        .find(|(start, _)| text.starts_with(start))
        .map(|(_, kind)| *kind)
}

/// Whether the whole text is one bracketed note. Words after the bracket are a person's.
fn is_system_note(text: &str) -> bool {
    if !text.starts_with("[System: ") && !text.starts_with("[System note: ") {
        return false;
    }
    let mut depth = 0;
    let closing = text.bytes().position(|byte| {
        depth += i32::from(byte == b'[') - i32::from(byte == b']');
        depth == 0
    });
    closing == Some(text.trim_end().len() - 1)
}

fn is_job_result(text: &str) -> bool {
    if !text.starts_with(JOB_RESULT_START) {
        return false;
    }
    let last_line = text.lines().next_back().unwrap_or_default();
    last_line.starts_with(JOB_RESULT_END)
}

/// What the user said, without the marker around it.
fn steered(text: &str) -> String {
    let inside = text
        .strip_prefix(STEER_START)
        .and_then(|rest| rest.split_once('\n'));
    content::unescaped(match inside {
        Some((_, said)) => said.trim_end().trim_end_matches(STEER_END).trim(),
        None => text.trim(),
    })
}

/// The first sentence of a note, without its `[System: ` marker.
fn first_sentence(note: &str) -> String {
    let body = match note.split_once(": ") {
        Some((_, body)) if note.starts_with('[') => body,
        _ => note,
    };
    let sentence = body.split(". ").next().unwrap_or_default();
    format!("{}.", sentence.trim_end_matches([']', '.']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_own_words_beside_hermes_marks_stay_the_users() {
        let result = format!(
            "{}backup\n\nDone.\n\n{} (e.g. \"stop reminder backup\").",
            JOB_RESULT_START, JOB_RESULT_END
        );
        let noted = "[System note: Your turn was cut. Go on.]\n\nAnd what about the logs?";

        assert!(notice("", &result).is_some() && begins_turn("", &result));
        assert_eq!(
            notice("", &format!("{result}\nWhy did it take so long?")),
            None
        );
        assert_eq!(
            (notice("", noted), content::as_typed(noted)),
            (None, "And what about the logs?".to_owned())
        );
    }
}
