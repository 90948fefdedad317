//! Reads a tool call's arguments and result, the same way for a live turn and a stored one.

use serde_json::Value;
use stoa_model::{StyledOutput, Subsystem, ToolCall, ToolState, WriteId};

use crate::without_escapes;

const TARGET_ARGUMENTS: [&str; 11] = [
    "command", "pattern", "query", "path", "url", "name", "goal", "question", "code", "content",
    "action",
];
const TARGET_CHARS: usize = 160;
const STEER_MARKER: &str = "\n\n[OUT-OF-BAND USER MESSAGE";
/// From 0.21 on, the model calls its less used tools through this one.
const BRIDGE: &str = "tool_call";

pub fn call(name: &str, arguments: &Value) -> ToolCall {
    if name == BRIDGE
        && let [only] = arguments["calls"]
            .as_array()
            .map_or(std::slice::from_ref(arguments), Vec::as_slice)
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
    let target = target
        .trim()
        .lines()
        .next()
        .unwrap_or_default()
        .chars()
        .take(TARGET_CHARS)
        .collect();
    ToolCall {
        name: name.to_owned(),
        target,
        input,
        ..ToolCall::default()
    }
}

fn target_of(arguments: &Value) -> Option<&str> {
    TARGET_ARGUMENTS
        .iter()
        .find_map(|argument| arguments[argument].as_str())
}

/// From 0.21 on, one call can hold several questions, writes or other calls.
fn targets_in_batch(arguments: &Value) -> String {
    let steps = ["questions", "operations", "calls"]
        .iter()
        .find_map(|list| arguments[list].as_array());
    let mut targets: Vec<_> = steps.into_iter().flatten().filter_map(target_of).collect();
    targets.dedup();
    targets.join(" · ")
}

/// Hermes keeps arguments and results as JSON inside a string.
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
    let coloured = result["output"]
        .as_str()
        .filter(|output| output.contains('\x1b') && error.is_none());
    let diff = result["diff"]
        .as_str()
        .filter(|diff| !diff.is_empty() && !failed);
    let text = output(result, error, exit_code);
    let exit = exit_code
        .map(|code| format!("\nExit code {code}"))
        .unwrap_or_default();
    let is_diff = text.starts_with("diff --git ").then_some(&*text);
    call.styled = (coloured.map(|output| StyledOutput::Terminal(format!("{output}{exit}"))))
        .or(diff
            .or(is_diff)
            .map(|diff| StyledOutput::Diff(diff.to_owned())));
    text
}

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

        assert_eq!(
            (&*bridged.name, &*bridged.target),
            ("clarify", "Who? · Why?")
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 1000, ..ProptestConfig::default() })]

        #[test]
        fn any_call_has_a_target_of_one_short_line_and_an_output_with_no_escape(command: String, output in "(\\PC|\x1b\\[[0-9;]*m?|\n){0,40}") {
            let mut call = call("terminal", &decode(&serde_json::json!({"command": command}).to_string()));
            prop_assert!(!call.target.contains('\n') && call.target.chars().count() <= TARGET_CHARS);
            prop_assert!(!finish(&mut call, &decode(&output)).contains('\x1b'));
        }
    }
}
