//! The events that Stoa reads. Any other is ignored.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use stoa_model::Todo;

use super::{Fields, Ignored, contract::Use, extensions::WorkerPaths, objects};

/// Defines [`Event`], and lists those of Hermes' own.
macro_rules! events {
    (
        declared { $($name:literal => $variant:ident($payload:ty),)* }
        added { $($own_name:literal => $own_variant:ident($own_payload:ty),)* }
    ) => {
        #[derive(Debug)]
        pub enum Event {
            $($variant($payload),)*
            $($own_variant($own_payload),)*
        }

        impl Event {
            /// Parses an event. `None` for a kind that Stoa does not read.
            pub fn parse(kind: &str, payload: Value) -> Option<serde_json::Result<Self>> {
                match kind {
                    $($name => Some(serde_json::from_value(payload).map(Self::$variant)),)*
                    $($own_name => Some(serde_json::from_value(payload).map(Self::$own_variant)),)*
                    _ => None,
                }
            }
        }

        pub const USED: &[Use] = &[
            $(Use { feature: "Chat", name: $name, sends: &[], reads: <$payload>::FIELDS },)*
        ];
    };
}

events! {
    declared {
        "message.start" => Start(Ignored),
        "message.delta" => Delta(Text),
        "message.interim" => Interim(Interim),
        "message.complete" => Complete(Complete),
        "reasoning.delta" => Reasoning(Text),
        "tool.start" => ToolStart(ToolStart),
        "tool.complete" => ToolComplete(ToolComplete),
        "todo.updated" => Todos(Todos),
        "status.update" => Status(Status),
        "request.cancel" => Cancel(Cancel),
        "subagent.start" => SubagentStart(Subagent),
        "subagent.tool" => SubagentTool(Subagent),
        "subagent.complete" => SubagentComplete(Subagent),
        "session.title" => Titled(Ignored),
        "session.reclaimed" => Reclaimed(Reclaimed),
        "error" => Error(Failure),
    }
    added {
        "stoa.tools_held" => ToolsHeld(ToolsHeld),
        "stoa.turn_report" => TurnReport(TurnReport),
        "stoa.command_progress" => CommandProgress(CommandProgress),
        "stoa.task_started" => TaskStarted(Subagent),
        "stoa.goal_judging" => GoalJudging(Ignored),
        "stoa.goal_judged" => GoalJudged(GoalJudged),
        "stoa.task_progress" => TaskProgress(Subagent),
        "stoa.task_ended" => TaskEnded(Subagent),
    }
}

/// The event that ends a turn.
pub const TURN_END: &str = "message.complete";

objects! {
    Text { text: String }
    Interim { text: String, #[serde(default)] already_streamed: bool }
    Complete {
        /// A reply can be a list of parts. Stoa reads it only as the reason for a failure.
        #[serde(default)] text: Value,
        status: Option<TurnStatus>,
        /// When it is set, `text` is what the model had said so far, and `error` is the reason.
        partial: Option<bool>,
        error: Option<String>,
        usage: Option<SessionUsage>,
        error_surface: Option<ErrorSurface>,
    }
    /// What a session has used. The token counts are those of the agent's whole life.
    #[derive(Default)]
    SessionUsage {
        model: Option<String>,
        prompt: Option<u64>,
        completion: Option<u64>,
        context_used: Option<u64>,
        context_max: Option<u64>,
    }
    ErrorSurface { code: FailureCode }
    ToolStart {
        tool_id: String,
        name: String,
        context: Option<String>,
        args_text: Option<String>,
        #[serde(default)] args: Value,
    }
    ToolComplete {
        tool_id: String,
        name: String,
        #[serde(default)] args: Value,
        #[serde(default)] result: Value,
        duration_s: Option<f64>,
        todos: Option<Vec<Todo>>,
    }
    /// The end of what a running command has printed, and how long it has run.
    CommandProgress { tool_id: String, output: String, seconds: f64 }
    Todos { todos: Vec<Todo> }
    Status { kind: String }
    Cancel { id: String, reason: String }
    Subagent {
        subagent_id: Option<String>,
        child_session_id: Option<String>,
        goal: String,
        tool_name: Option<String>,
        text: Option<String>,
        status: Option<String>,
        summary: Option<String>,
    }
    /// Hermes has closed a session that it took to be abandoned.
    Reclaimed { session_id: String }
    Failure { message: String }
    /// The judge has ruled on a turn. That does not stand if someone changed the goal meanwhile.
    GoalJudged { stands: bool, next_prompt: Option<String> }
    /// A turn is about to run its first tool, in this directory.
    ToolsHeld { cwd: String }
    /// Where a turn ran, and what it left over. It comes just before the end of the turn.
    TurnReport { paths: WorkerPaths, cwd: String, exhausted: bool, unused_steer: Option<String> }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnStatus {
    Complete,
    Interrupted,
    Error,
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureCode {
    ContextOverflow,
    PayloadTooLarge,
    #[serde(other)]
    Other,
}
