//! Reads a tool call's arguments and result, the same way for a live turn and a stored one.

use serde_json::Value;
use stoa_model::{StyledOutput, Subsystem, ToolCall, ToolState, WriteId};

use crate::without_escapes;

/// The arguments that may say what a call is about, the best first.
const TARGET_ARGUMENTS: [&str; 11] = [
    "command", "pattern", "query", "path", "url", "name", "goal", "question", "code", "content",
    "action",
];
const TARGET_CHARS: usize = 160;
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
        _ => serde_json::to_string_pretty(arguments).unwrap_or_default(),
    };
    let target = if target.is_empty() {
        targets_in_batch(arguments)
    } else {
        target.to_owned()
    };
    let first_line = target.trim().lines().next().unwrap_or_default();
    ToolCall {
        name: name.to_owned(),
        target: first_line.chars().take(TARGET_CHARS).collect(),
        input,
        ..ToolCall::default()
    }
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
    let error = result["error"].as_str().filter(|error| !error.is_empty());
    let exit_code = result["exit_code"].as_i64().filter(|code| *code != 0);
    let failed = error.is_some() || exit_code.is_some() || result["success"] == false;
    call.state = if failed {
        ToolState::Failed
    } else {
        ToolState::Done
    };
    let subsystem = if call.name == "memory" {
        Subsystem::Memory
    } else {
        Subsystem::Skills
    };
    call.staged = result["pending_id"].as_str().map(|id| WriteId {
        subsystem,
        id: id.to_owned(),
    });
    let text = output(result, error, exit_code);
    call.styled = if let Some(output) = result["output"].as_str()
        && output.contains('\x1b')
        && error.is_none()
    {
        Some(terminal_output(output, exit_code))
    } else if let Some(diff) = result["diff"].as_str()
        && !diff.is_empty()
        && !failed
    {
        Some(StyledOutput::Diff(diff.to_owned()))
    } else if text.starts_with("diff --git ") {
        Some(StyledOutput::Diff(text.clone()))
    } else {
        None
    };
    text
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
        return serde_json::to_string_pretty(result).unwrap_or_default();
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
