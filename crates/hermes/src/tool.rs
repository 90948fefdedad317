//! Reads a tool call's arguments and result, the same way for a live turn and a stored one.

use serde_json::{Deserializer, Value};
use stoa_model::{
    Halt, LineCounts, StyledOutput, Subsystem, ToolCall, ToolKind, ToolState, WriteId,
};

use crate::{edits, without_escapes};

/// The arguments that may say what a call is about, the best first.
const TARGET_ARGUMENTS: [&str; 11] = [
    "command", "pattern", "query", "path", "url", "name", "goal", "question", "code", "content",
    "action",
];
const TARGET_CHARS: usize = 160;
const PATH_CHARS: usize = 4096;
/// How much of a call's input and of its output a page shows, until it asks for all.
const SHOWN_BYTES: usize = 4000;
/// How the result begins of a call that a stop kept from running.
const NOT_STARTED: [&str; 2] = ["[Tool execution cancelled", "[Tool execution skipped"];
const STEER_MARKER: &str = "\n\n[OUT-OF-BAND USER MESSAGE";
/// The tool through which the model calls its less used tools, from 0.21 on.
const BRIDGE: &str = "tool_call";

/// Describes a call from its tool's name and its arguments.
pub fn call(name: &str, arguments: &Value) -> ToolCall {
    if name == BRIDGE
        && let [only] = bridged_calls(arguments)
        && let Some(inner) = only["name"].as_str()
    {
        return call(inner, &only["arguments"]);
    }
    let target = target_of(arguments).unwrap_or_default();
    let input = match arguments {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Object(only) if only.len() == 1 && !target.is_empty() => target.to_owned(),
        _ => pretty(arguments),
    };
    let target = if target.is_empty() {
        targets_in_batch(arguments)
    } else {
        target.to_owned()
    };
    let first_line = target.trim().lines().next().unwrap_or_default();
    let mut call = ToolCall {
        name: name.to_owned(),
        input,
        ..ToolCall::default()
    };
    // An edit's target is used as a path, and so is not shortened.
    call.target = match call.kind() {
        ToolKind::WriteFile | ToolKind::Patch => first_line.chars().take(PATH_CHARS).collect(),
        _ if first_line.chars().nth(TARGET_CHARS).is_none() => first_line.to_owned(),
        _ => first_line
            .chars()
            .take(TARGET_CHARS - 1)
            .chain(['…'])
            .collect(),
    };
    // Its result has no diff, so what it writes is taken from its arguments.
    if call.kind() == ToolKind::WriteFile
        && let Some(content) = arguments["content"].as_str()
    {
        call.lines = Some(LineCounts {
            added: content.lines().count(),
            removed: 0,
        });
        call.styled = Some(StyledOutput::Diff(edits::as_added(content)));
    }
    call
}

/// JSON with its keys in order, so that a live call reads as its stored row does.
fn pretty(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    serde_json::to_string_pretty(&sorted).unwrap_or_default()
}

/// The calls that the bridge was given, which are a single one or a batch.
fn bridged_calls(arguments: &Value) -> &[Value] {
    match arguments["calls"].as_array() {
        Some(calls) => calls,
        None => std::slice::from_ref(arguments),
    }
}

fn target_of(arguments: &Value) -> Option<&str> {
    TARGET_ARGUMENTS
        .iter()
        .find_map(|argument| arguments[argument].as_str())
}

/// The targets of a batch. From 0.21 on, one call can hold several questions, writes or other
/// calls.
fn targets_in_batch(arguments: &Value) -> String {
    let steps = ["questions", "operations", "calls"]
        .iter()
        .find_map(|list| arguments[list].as_array());
    let mut targets: Vec<_> = steps.into_iter().flatten().filter_map(target_of).collect();
    targets.dedup();
    targets.join(" · ")
}

/// Parses arguments or a result, which Hermes keeps as JSON inside a string.
pub fn decode(text: &str) -> Value {
    let text = text.split(STEER_MARKER).next().unwrap_or_default();
    serde_json::from_str(text).unwrap_or_else(|_| Value::String(text.to_owned()))
}

/// Records how the call ended, and returns its output as a person would want to read it.
pub fn finish(call: &mut ToolCall, result: &Value) -> String {
    ToolResult::read(result).finish(call)
}

/// What a call came to.
#[derive(Clone, Default)]
pub(crate) struct ToolResult {
    state: ToolState,
    halt: Option<Halt>,
    text: String,
    styled: Option<StyledOutput>,
    lines: Option<LineCounts>,
    pending_id: Option<String>,
    /// The size of the whole text, if this holds only its start.
    cut_from: Option<usize>,
}

impl ToolResult {
    pub fn read(result: &Value) -> Self {
        let error = result["error"].as_str().filter(|error| !error.is_empty());
        let exit_code = result["exit_code"].as_i64().filter(|code| *code != 0);
        let failed = error.is_some() || exit_code.is_some() || result["success"] == false;
        let text = output(result, error, exit_code);
        let diff = result["diff"]
            .as_str()
            .filter(|diff| !diff.is_empty() && !failed);
        let styled = if let Some(output) = result["output"].as_str()
            && output.contains('\x1b')
            && error.is_none()
        {
            Some(terminal_output(output, exit_code))
        } else if let Some(diff) = diff {
            Some(StyledOutput::Diff(
                edits::without_lone_header(diff).to_owned(),
            ))
        } else if text.starts_with("diff --git ") {
            Some(StyledOutput::Diff(text.clone()))
        } else {
            None
        };
        let state = if failed {
            ToolState::Failed
        } else {
            ToolState::Done
        };
        Self {
            state,
            halt: halt_of(result),
            text,
            styled,
            lines: diff.map(edits::count_lines),
            pending_id: result["pending_id"].as_str().map(str::to_owned),
            cut_from: None,
        }
    }

    /// Keeps only what a page shows.
    pub fn abridge(&mut self) {
        self.cut_from = abridge(&mut self.text);
        abridge_styled(&mut self.styled);
    }

    /// Records it in its call, and returns its text.
    pub fn finish(self, call: &mut ToolCall) -> String {
        let subsystem = if call.name == "memory" {
            Subsystem::Memory
        } else {
            Subsystem::Skills
        };
        call.state = self.state;
        call.halt = self.halt;
        call.staged = self.pending_id.map(|id| WriteId { subsystem, id });
        let had_effect = self.state == ToolState::Done && self.halt.is_none();
        call.styled = self.styled.or(call.styled.take().filter(|_| had_effect));
        call.lines = self.lines.or(call.lines.filter(|_| had_effect));
        call.cut_from = call.cut_from.max(self.cut_from);
        self.text
    }
}

/// Cuts all that a call holds to what a page shows.
pub fn abridge_call(call: &mut ToolCall) {
    let input = abridge(&mut call.input);
    let styled = abridge_styled(&mut call.styled);
    call.cut_from = call.cut_from.max(input.or(styled));
}

fn abridge_styled(styled: &mut Option<StyledOutput>) -> Option<usize> {
    let (StyledOutput::Terminal(text) | StyledOutput::Diff(text)) = styled.as_mut()?;
    abridge(text)
}

/// Cuts a call's input or output to what a page shows. Returns its whole size, if that was more.
pub fn abridge(text: &mut String) -> Option<usize> {
    let size = text.len();
    if size <= SHOWN_BYTES {
        return None;
    }
    *text = text[..text.floor_char_boundary(SHOWN_BYTES)].to_owned();
    Some(size)
}

/// What kept a call from coming to an end of its own. Hermes says so only in words.
fn halt_of(result: &Value) -> Option<Halt> {
    if let Some(text) = result.as_str() {
        if NOT_STARTED.iter().any(|start| text.starts_with(start)) {
            return Some(Halt::Stopped);
        }
        // Hermes may have put a hint for the model after the JSON.
        let first: Value = Deserializer::from_str(text).into_iter().next()?.ok()?;
        return halt_of(first.is_object().then_some(&first)?);
    }
    let status = result["status"].as_str().unwrap_or_default();
    let error = result["error"].as_str().unwrap_or_default();
    let output = result["output"].as_str().unwrap_or_default();
    let last_line = output.trim_end().rsplit('\n').next().unwrap_or_default();
    let was_killed = match status {
        "interrupted" => last_line.starts_with("[execution interrupted"),
        _ => result["exit_code"] == 130 && last_line.starts_with("[Command interrupted"),
    };
    let is_blocked = error.starts_with("BLOCKED");
    if was_killed
        || error.starts_with("Tool execution cancelled")
        || is_blocked && error.contains("approval was withdrawn")
    {
        return Some(Halt::Stopped);
    }
    let is_denied = is_blocked && (status == "blocked" || error.contains("NOT consented"));
    is_denied.then_some(Halt::Denied)
}

fn terminal_output(output: &str, exit_code: Option<i64>) -> StyledOutput {
    match exit_code {
        Some(code) => StyledOutput::Terminal(format!("{output}\nExit code {code}")),
        None => StyledOutput::Terminal(output.to_owned()),
    }
}

/// A result as plain text: its output, its error and its exit code, or else its JSON.
fn output(result: &Value, error: Option<&str>, exit_code: Option<i64>) -> String {
    let text = result
        .as_str()
        .or(result["output"].as_str())
        .or(result["content"].as_str());
    if text.is_none() && error.is_none() {
        return pretty(result);
    }
    let exit = exit_code.map(|code| format!("Exit code {code}"));
    let parts: Vec<_> = [text, error, exit.as_deref()]
        .into_iter()
        .flatten()
        .filter(|part| !part.is_empty())
        .collect();
    without_escapes(&parts.join("\n"))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_bridged_call_and_a_batch_are_named_by_what_they_hold() {
        let asked = serde_json::json!({"questions": [{"question": "Who?"}, {"question": "Why?"}]});
        let bridged = call(
            BRIDGE,
            &serde_json::json!({"calls": [{"name": "clarify", "arguments": asked}]}),
        );

        assert_eq!(bridged.name, "clarify");
        assert_eq!(bridged.target, "Who? · Why?");
    }

    #[test]
    fn a_call_is_denied_or_stopped_only_where_hermes_says_so() {
        let denied = r#"{"error": "BLOCKED: Command denied by user.", "status": "blocked"}"#;
        let hinted = format!("{denied}\n\n[Tool loop warning: again]");
        for (result, halt) in [
            (denied, Some(Halt::Denied)),
            (&hinted, Some(Halt::Denied)),
            (
                r#"{"output": "a\n[Command interrupted]", "exit_code": 130}"#,
                Some(Halt::Stopped),
            ),
            ("[Tool execution skipped — patch]", Some(Halt::Stopped)),
            (r#"{"output": "", "exit_code": 130}"#, None),
            (r#"{"error": "BLOCKED: read 4 times"}"#, None),
            (
                r#"{"output": "[Command interrupted]", "exit_code": 0}"#,
                None,
            ),
        ] {
            assert_eq!(halt_of(&decode(result)), halt, "{result}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            cases: 1000,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_call_has_a_target_of_one_short_line_and_an_output_with_no_escape(
            command: String,
            output in "(\\PC|\x1b\\[[0-9;]*m?|\n){0,40}",
        ) {
            let arguments = serde_json::json!({"command": command}).to_string();
            let mut call = call("terminal", &decode(&arguments));
            prop_assert!(!call.target.contains('\n'));
            prop_assert!(call.target.chars().count() <= TARGET_CHARS);
            prop_assert!(!finish(&mut call, &decode(&output)).contains('\x1b'));
        }
    }
}
