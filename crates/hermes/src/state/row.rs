//! Turns rows of Hermes' `messages` table into the messages that are shown.

use std::collections::HashMap;

use serde_json::Value;
use stoa_model::{Message, MessageId, Notice, Role, ToolCall, ToolState};

use super::{
    content,
    folds::CompactionMap,
    kind,
    schema::{text, time},
};
use crate::{text_of, tool};

const SUMMARY_PART: usize = 255;

pub(super) struct Row {
    pub id: i64,
    pub role: String,
    content: String,
    at: f64,
    call_id: String,
    calls: String,
    tool_name: String,
    reasoning: String,
    in_context: bool,
    pub kind: String,
}

impl Row {
    pub fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            role: text(row, 1)?,
            content: content::plain(&text(row, 2)?).into_owned(),
            at: time(row, 3),
            call_id: text(row, 4)?,
            calls: text(row, 5)?,
            tool_name: text(row, 6)?,
            reasoning: text(row, 7)?,
            in_context: row.get(8)?,
            kind: text(row, 10)?,
        })
    }

    /// The message that this row adds to the history, apart from any summary.
    pub fn own_text(&self, folds: &CompactionMap) -> Option<String> {
        let own = match content::summary(&self.content).filter(|_| self.role != "tool") {
            Some(summary) => summary.carried?,
            None => &self.content,
        };
        let hidden = content::is_scaffolding(own) || kind::is_hidden(&self.role, &self.kind, own);
        (!folds.copies.contains(&self.id) && !hidden).then(|| own.to_owned())
    }

    /// Undoing a row that holds a summary, or that stands before one, would take the summary with it.
    pub fn undo_row(&self, folds: &CompactionMap) -> Option<i64> {
        let after_summaries = folds.summaries.iter().all(|summary| *summary < self.id);
        (self.in_context && after_summaries)
            .then_some(self.id)
            .or_else(|| folds.stand_ins.get(&self.id).copied())
    }
}

pub(super) fn messages(rows: Vec<Row>, folds: &CompactionMap) -> Vec<(i64, Message)> {
    let mut messages: Vec<(i64, Message)> = Vec::new();
    // Each call is listed where it is made, and stays interrupted unless its result follows.
    let mut unanswered = HashMap::<String, usize>::new();
    for row in rows {
        let (id, own) = (MessageId(row.id), row.own_text(folds));
        if let Some(summary) = content::summary(&row.content).filter(|_| row.role != "tool") {
            let id = if own.is_some() {
                MessageId::part_of(row.id, SUMMARY_PART)
            } else {
                id
            };
            messages.push((
                row.id,
                Message::notice(id, Notice::Summary, summary.text, row.at),
            ));
        }
        let Some(own) = own else { continue };
        match row.role.as_str() {
            "user" => messages.push((
                row.id,
                match kind::notice(&row.kind, &own) {
                    Some((notice, text)) => Message::notice(id, notice, text, row.at),
                    None => Message {
                        editable: row.undo_row(folds).is_some(),
                        ..Message::new(id, Role::User, content::as_typed(&own), row.at)
                    },
                },
            )),
            "assistant" => {
                if !own.trim().is_empty() || !row.reasoning.trim().is_empty() {
                    messages.push((
                        row.id,
                        Message {
                            reasoning: row.reasoning,
                            ..Message::new(id, Role::Assistant, own, row.at)
                        },
                    ));
                }
                for (index, (call_id, call)) in calls(&row.calls).enumerate() {
                    unanswered.insert(call_id, messages.len());
                    let message =
                        Message::new(MessageId::part_of(row.id, index), Role::Tool, "", row.at);
                    messages.push((
                        row.id,
                        Message {
                            tool: Some(call),
                            ..message
                        },
                    ));
                }
            }
            "tool" => {
                let index = unanswered.remove(&row.call_id).unwrap_or_else(|| {
                    messages.push((row.id, Message::new(id, Role::Tool, "", row.at)));
                    messages.len() - 1
                });
                let (anchor, message) = &mut messages[index];
                let call = message
                    .tool
                    .get_or_insert_with(|| tool::call(&row.tool_name, &Value::Null));
                call.seconds = Some(row.at - message.at).filter(|seconds| *seconds > 1e-3);
                (*anchor, message.id, message.text) =
                    (row.id, id, tool::finish(call, &tool::decode(&own)));
            }
            _ => {}
        }
    }
    messages
}

fn calls(json: &str) -> impl Iterator<Item = (String, ToolCall)> {
    serde_json::from_str::<Vec<Value>>(json)
        .unwrap_or_default()
        .into_iter()
        .map(|call| {
            let function = call.get("function").unwrap_or(&call);
            let arguments = function["arguments"]
                .as_str()
                .map_or_else(|| function["arguments"].clone(), tool::decode);
            (
                text_of(&call["id"]),
                ToolCall {
                    state: ToolState::Interrupted,
                    ..tool::call(&text_of(&function["name"]), &arguments)
                },
            )
        })
}
