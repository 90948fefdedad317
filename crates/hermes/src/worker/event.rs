//! A session's events in Stoa's own terms, made from those of the protocol.

use stoa_i18n::phrase;
use stoa_model::{Ask, Footer, Sentence, Task, Todo, ToolCall, Usage};

use super::{errors, processes::without_overwritten};
use crate::{
    protocol::events::{
        Complete, Event, FailureCode, SessionUsage, Subagent, TurnReport, TurnStatus,
    },
    text_of, tool, without_escapes,
};

#[derive(Debug)]
pub enum SessionEvent {
    /// A prompt is about to be sent. Every event of earlier turns has come before this.
    Submitting,
    /// Hermes has taken the prompt, and no turn of its own stands before it.
    Submitted,
    Started,
    Text(String),
    Reasoning(String),
    /// The turn's first tool waits, in this directory, for [`Session::release_tools`].
    ///
    /// [`Session::release_tools`]: super::Session::release_tools
    ToolsHeld(String),
    ToolStarted {
        id: String,
        call: ToolCall,
    },
    /// The end of what a running command has printed, with its colours.
    CommandProgress {
        id: String,
        output: String,
        seconds: f64,
    },
    ToolFinished {
        id: String,
        call: ToolCall,
        output: String,
        todos: Option<Vec<Todo>>,
    },
    Todos(Vec<Todo>),
    Compressing,
    Asked(Ask),
    AskClosed {
        id: String,
        expired: bool,
    },
    Task(Task),
    /// `result` is set for a background task. A subagent's goes to the agent.
    TaskEnded {
        task: Task,
        status: TaskStatus,
        result: Option<String>,
    },
    /// The turn that has just ended is being held against the conversation's goal.
    GoalJudging,
    GoalJudged(Judgement),
    Titled,
    Ended(TurnEnd),
}

#[derive(Clone, Debug)]
pub struct TurnEnd {
    pub ending: Ending,
    pub footer: Option<Footer>,
    /// A steer that came too late for the agent to see.
    pub unused_steer: Option<String>,
}

impl TurnEnd {
    /// An end of which nothing more is known.
    pub fn of(ending: Ending) -> Self {
        Self {
            ending,
            footer: None,
            unused_steer: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Complete,
    Stopped,
    Failed(Sentence),
    /// The context overflows, and compression can free no more of it.
    Exhausted,
}

/// What came of holding a turn against the goal.
#[derive(Clone, Debug, PartialEq)]
pub enum Judgement {
    /// The goal goes on with this prompt, which Stoa is to send.
    Continue(String),
    /// It is done, paused or waiting, as `state.db` now says.
    Halt,
    /// Someone paused, dropped or replaced the goal meanwhile.
    Void,
}

/// How a subagent or a background task ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TaskStatus {
    /// It was stopped, so it has nothing to report.
    Interrupted,
    Failed,
    Completed,
}

/// What one session's earlier events say about its later ones.
#[derive(Default)]
pub(super) struct Translator {
    report: Option<TurnReport>,
    /// As of the last turn.
    usage: SessionUsage,
}

impl Translator {
    pub fn translate(&mut self, event: Event) -> Option<SessionEvent> {
        Some(match event {
            Event::Start(_) => SessionEvent::Started,
            Event::Delta(delta) => SessionEvent::Text(delta.text),
            Event::Interim(interim) if !interim.already_streamed => {
                SessionEvent::Text(interim.text)
            }
            Event::Reasoning(delta) => SessionEvent::Reasoning(delta.text),
            Event::ToolStart(start) => {
                let spelled_out = || tool::decode(&start.args_text.unwrap_or_default());
                let mut call = tool::call(
                    &start.name,
                    &if start.args.is_null() {
                        spelled_out()
                    } else {
                        start.args
                    },
                );
                if call.target.is_empty() {
                    call.target = start.context.unwrap_or_default();
                }
                SessionEvent::ToolStarted {
                    id: start.tool_id,
                    call,
                }
            }
            Event::CommandProgress(progress) => SessionEvent::CommandProgress {
                id: progress.tool_id,
                output: without_overwritten(&progress.output),
                seconds: progress.seconds,
            },
            Event::ToolComplete(done) => {
                let mut call = tool::call(&done.name, &done.args);
                let output = tool::finish(&mut call, &done.result);
                call.seconds = done.duration_s;
                SessionEvent::ToolFinished {
                    id: done.tool_id,
                    call,
                    output,
                    todos: done.todos,
                }
            }
            Event::Todos(list) => SessionEvent::Todos(list.todos),
            Event::Status(status) if status.kind == "compacting" => SessionEvent::Compressing,
            Event::SubagentStart(agent) | Event::TaskStarted(agent) => {
                SessionEvent::Task(task(agent, phrase!("Working")))
            }
            Event::SubagentTool(mut agent) | Event::TaskProgress(mut agent) => {
                // A Hermes that was installed without its translations gives their keys.
                let preview = agent
                    .text
                    .take()
                    .filter(|text| !text.starts_with("display.preview."));
                let doing = [agent.tool_name.take(), preview]
                    .map(Option::unwrap_or_default)
                    .join(" ");
                SessionEvent::Task(task(agent, doing))
            }
            Event::SubagentComplete(agent) => task_ended(agent, None),
            Event::TaskEnded(mut agent) => {
                let result = Some(agent.summary.take().unwrap_or_default());
                task_ended(agent, result)
            }
            Event::GoalJudging(_) => SessionEvent::GoalJudging,
            Event::GoalJudged(judged) => SessionEvent::GoalJudged(match judged.next_prompt {
                Some(prompt) => Judgement::Continue(prompt),
                None if judged.stands => Judgement::Halt,
                None => Judgement::Void,
            }),
            Event::Titled(_) => SessionEvent::Titled,
            Event::ToolsHeld(held) => SessionEvent::ToolsHeld(held.cwd),
            Event::TurnReport(report) => {
                self.report = Some(report);
                return None;
            }
            Event::Complete(complete) => SessionEvent::Ended(self.turn_end(complete)),
            Event::Error(failure) => SessionEvent::Ended(TurnEnd::of(Ending::Failed(
                errors::turn_failed(failure.message),
            ))),
            Event::Interim(_) | Event::Status(_) | Event::Cancel(_) | Event::Reclaimed(_) => {
                return None;
            }
        })
    }

    fn turn_end(&mut self, complete: Complete) -> TurnEnd {
        let report = self.report.take();
        let code = complete.error_surface.map(|surface| surface.code);
        let overflowed = matches!(
            code,
            Some(FailureCode::ContextOverflow | FailureCode::PayloadTooLarge)
        );
        // An overflow is only a failure when compression is switched off, or when it was really an outage.
        let exhausted = overflowed && report.as_ref().is_none_or(|report| report.exhausted);
        let ending = match complete.status {
            None | Some(TurnStatus::Complete) => Ending::Complete,
            Some(TurnStatus::Interrupted) => Ending::Stopped,
            Some(TurnStatus::Error) if exhausted => Ending::Exhausted,
            Some(TurnStatus::Error) => {
                let said = match (complete.partial, complete.error) {
                    (Some(true), Some(reason)) => reason,
                    _ => text_of(&complete.text),
                };
                Ending::Failed(errors::turn_failed(without_escapes(&said)))
            }
            Some(TurnStatus::Unknown) => Ending::Failed(errors::unknown_ending()),
        };
        let usage = complete.usage.unwrap_or_default();
        let before = std::mem::replace(&mut self.usage, usage.clone());
        let Some(report) = report else {
            return TurnEnd::of(ending);
        };
        let footer = Footer {
            model: usage.model.unwrap_or_default(),
            usage: Usage {
                input_tokens: spent(before.prompt, usage.prompt),
                output_tokens: spent(before.completion, usage.completion),
                context_used: usage.context_used.unwrap_or_default(),
                context_limit: usage.context_max.unwrap_or_default(),
            },
            cwd: report.cwd,
            home: report.paths.home,
            database: report.paths.database,
            changed: Vec::new(),
        };
        TurnEnd {
            ending,
            footer: Some(footer),
            unused_steer: report.unused_steer,
        }
    }
}

/// A count that has fallen is that of a new agent, which began at zero.
fn spent(before: Option<u64>, after: Option<u64>) -> u64 {
    let after = after.unwrap_or_default();
    after
        .checked_sub(before.unwrap_or_default())
        .unwrap_or(after)
}

fn task(agent: Subagent, progress: String) -> Task {
    Task {
        id: agent.subagent_id.unwrap_or_default(),
        goal: agent.goal,
        conversation: agent.child_session_id.map(Into::into),
        running: true,
        progress,
    }
}

fn task_ended(mut agent: Subagent, result: Option<String>) -> SessionEvent {
    let word = agent.status.take().unwrap_or_default();
    let status = match word.as_str() {
        "interrupted" => TaskStatus::Interrupted,
        "failed" | "error" | "timeout" => TaskStatus::Failed,
        _ => TaskStatus::Completed,
    };
    let task = Task {
        running: false,
        ..task(agent, word)
    };
    SessionEvent::TaskEnded {
        task,
        status,
        result,
    }
}
