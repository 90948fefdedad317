//! Folds each finished run of tool calls to one line.

use leptos::prelude::*;
use stoa_model::{Halt, Message, MessageId, Role, ToolState};

use super::{Thread, card, rows::Row};
use crate::{
    i18n::t,
    ui::{self, icons},
};

/// The longest text between two calls that is folded with them. A longer one may be an answer.
const LONGEST_REMARK: usize = 300;

#[derive(Clone, PartialEq)]
pub struct Run {
    /// The keys of its rows.
    pub keys: Vec<MessageId>,
    summary: String,
}

/// What a message can be in a run.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Call,
    /// Reasoning, with no text.
    Thought,
    /// A few words, which belong to a run only between two of its calls.
    Remark,
    Break,
}

fn part_of(message: &Message) -> Part {
    let text = message.text.trim();
    match message.role {
        _ if message.id.is_live() || message.footer.is_some() => Part::Break,
        Role::Tool => Part::Call,
        Role::Assistant if text.is_empty() => Part::Thought,
        Role::Assistant if is_remark(text) => Part::Remark,
        _ => Part::Break,
    }
}

fn is_remark(text: &str) -> bool {
    text.len() <= LONGEST_REMARK && !text.contains('\n') && !text.contains("MEDIA:")
}

/// The runs of two calls or more.
pub fn find(rows: &[Row]) -> Vec<Run> {
    let part = |row: &Row| row.message.with_untracked(part_of);
    let mut runs = Vec::new();
    let mut begins_turn = false;
    for stretch in rows.split_inclusive(|row| part(row) == Part::Break) {
        let end = stretch[stretch.len() - 1].message.read_untracked();
        // For a run that is its whole turn, the card also knows what the commands changed.
        let changed = if begins_turn {
            card::file_count(&end)
        } else {
            0
        };
        begins_turn = end.role == Role::User && end.notice.is_none();
        drop(end);
        if let Some(first) = stretch.iter().position(|row| part(row) != Part::Remark)
            && let Some(last) = stretch.iter().rposition(|row| part(row) == Part::Call)
            && let Some(summary) = summary(&stretch[first..=last], changed)
        {
            let keys = stretch[first..=last].iter().map(|row| row.key).collect();
            runs.push(Run { keys, summary });
        }
    }
    runs
}

/// Such as `Worked 2 min · 30 steps · 7 files`. `None` for a single call, which is a line already.
fn summary(rows: &[Row], known_changed: usize) -> Option<String> {
    let start = rows.first()?.message.with_untracked(|message| message.at);
    let mut end = start;
    let mut steps = 0_usize;
    let mut failed = 0;
    let mut denied = 0;
    let mut files = Vec::new();
    for row in rows {
        let message = row.message.read_untracked();
        let Some(call) = &message.tool else { continue };
        end = end.max(message.at + call.seconds.unwrap_or_default());
        steps += 1;
        denied += usize::from(call.halt == Some(Halt::Denied));
        failed += usize::from(call.halt.is_none() && call.state == ToolState::Failed);
        if let Some(path) = call.edited_path().map(str::to_owned)
            && !files.contains(&path)
        {
            files.push(path);
        }
    }
    if steps < 2 {
        return None;
    }
    let mut parts = vec![
        t!(
            "Worked {duration}",
            duration = ui::rough_duration(end - start)
        ),
        t!("{count} step" | "{count} steps", count = steps),
    ];
    let changed = files.len().max(known_changed);
    for (count, words) in [
        (
            changed,
            t!("{count} file" | "{count} files", count = changed),
        ),
        (
            failed,
            t!("{count} failed" | "{count} failed", count = failed),
        ),
        (
            denied,
            t!("{count} denied" | "{count} denied", count = denied),
        ),
    ] {
        if count > 0 {
            parts.push(words);
        }
    }
    Some(parts.join(" · "))
}

/// Where a row stands in its run.
#[derive(Clone, PartialEq)]
pub struct Step {
    pub is_folded: bool,
    /// The run's line, which its first row shows.
    pub summary: Option<String>,
}

/// `None` for a row that is in no run.
pub fn step_of(thread: Thread, key: MessageId) -> Option<Step> {
    let runs = thread.runs.read();
    let run = runs.iter().find(|run| run.keys.contains(&key))?;
    let unfolded = thread.unfolded.read();
    Some(Step {
        is_folded: !unfolded.iter().any(|key| run.keys.contains(key)),
        summary: (run.keys[0] == key).then(|| run.summary.clone()),
    })
}

/// The line that folds and unfolds the run which begins with the row `key`.
pub fn toggle(thread: Thread, key: MessageId, summary: String, is_folded: Memo<bool>) -> AnyView {
    let flip = move |_| {
        if is_folded.get_untracked() {
            return thread.unfolded.write().push(key);
        }
        let runs = thread.runs.read_untracked();
        if let Some(run) = runs.iter().find(|run| run.keys[0] == key) {
            let mut unfolded = thread.unfolded.write();
            unfolded.retain(|key| !run.keys.contains(key));
        }
    };
    view! {
        <button
            class="run-toggle"
            aria-expanded=move || (!is_folded.get()).to_string()
            on:click=flip
        >
            {ui::icon(icons::LuChevronRight)}
            {summary}
        </button>
    }
    .into_any()
}

#[cfg(test)]
mod tests {
    use stoa_model::ToolCall;

    use super::*;

    /// Rows a minute apart: `U` is the user, `c` a command, `x` one that failed, `e` an edit, `t` a
    /// thought, `r` a remark, `A` an answer, and `L` a call of a turn that is going on.
    fn runs_in(letters: &str) -> Vec<(Vec<i64>, String)> {
        let row = |(index, letter): (usize, char)| {
            let (role, text) = match letter {
                'U' => (Role::User, "Go"),
                't' => (Role::Assistant, ""),
                'r' => (Role::Assistant, "Now the tests."),
                'A' => (Role::Assistant, "Found:\n\n- one"),
                _ => (Role::Tool, ""),
            };
            let id = match letter {
                'L' => MessageId::live(index as i64),
                _ => MessageId(index as i64 + 1),
            };
            let mut message = Message::new(id, role, text, index as f64 * 60.0);
            message.tool = (role == Role::Tool).then(|| ToolCall {
                name: if letter == 'e' { "patch" } else { "terminal" }.to_owned(),
                target: "a.txt".to_owned(),
                state: if letter == 'x' {
                    ToolState::Failed
                } else {
                    ToolState::Done
                },
                ..ToolCall::default()
            });
            Row::new(message, 0)
        };
        let rows: Vec<_> = letters.chars().enumerate().map(row).collect();
        let ids = |run: &Run| run.keys.iter().map(|key| key.0).collect();
        let runs = find(&rows).into_iter();
        runs.map(|run| (ids(&run), run.summary)).collect()
    }

    #[test]
    fn a_run_holds_its_calls_and_what_is_between_them_and_no_answer() {
        let summary = "Worked 5 min · 4 steps · 1 file · 1 failed".to_owned();

        assert_eq!(runs_in("Urtcrexer"), [(vec![3, 4, 5, 6, 7, 8], summary)]);
        assert_eq!(runs_in("UccAcc").len(), 2);
    }

    #[test]
    fn a_single_call_and_a_turn_that_is_going_on_are_not_folded() {
        assert_eq!(runs_in("UtcrUcULLL"), []);
    }
}
