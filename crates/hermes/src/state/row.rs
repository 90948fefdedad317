//! Turns rows of Hermes' `messages` table into the messages that are shown.

use std::collections::HashMap;

use serde_json::Value;
use stoa_model::{Message, MessageId, Notice, Role, ToolCall, ToolState};

use super::{
    content,
    folds::CompactionMap,
    kind,
    reasoning::Reply,
    schema::{text, time},
};
use crate::{
    text_of,
    tool::{self, ToolResult},
};

/// The part number in the id of a summary that shares its row with a message.
const SUMMARY_PART: usize = 255;

/// A row of the `message` view.
#[derive(Clone)]
pub(super) struct Row {
    pub id: i64,
    pub role: String,
    /// Empty in a tool's row, which has a `result`.
    content: String,
    result: ToolResult,
    at: f64,
    call_id: String,
    /// The calls that it makes, each with its id.
    calls: Vec<(String, ToolCall)>,
    tool_name: String,
    reasoning: String,
    in_context: bool,
    pub kind: String,
}

impl Row {
    pub fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        let role = text(row, 1)?;
        let mut content = content::plain(&text(row, 2)?).into_owned();
        let mut result = ToolResult::default();
        if role == "tool" {
            result = ToolResult::read(&tool::decode(&std::mem::take(&mut content)));
        }
        let calls: Vec<Value> = serde_json::from_str(&text(row, 5)?).unwrap_or_default();
        let with_id = |call: &Value| (text_of(&call["id"]), interrupted_call(call));
        Ok(Self {
            id: row.get(0)?,
            role,
            content,
            result,
            at: time(row, 3),
            call_id: text(row, 4)?,
            calls: calls.iter().map(with_id).collect(),
            tool_name: text(row, 6)?,
            reasoning: text(row, 7)?,
            in_context: row.get(8)?,
            kind: text(row, 10)?,
        })
    }

    /// Keeps only what a page shows of its calls and its result.
    pub fn abridge(&mut self) {
        self.result.abridge();
        for (_, call) in &mut self.calls {
            tool::abridge_call(call);
        }
    }

    /// The compaction's summary in this row.
    fn summary(&self) -> Option<content::Summary<'_>> {
        content::summary(&self.content)
    }

    /// The message that this row adds to the history, apart from any summary.
    pub fn own_text(&self, folds: &CompactionMap) -> Option<String> {
        let own = match self.summary() {
            Some(summary) => summary.carried?,
            None => &self.content,
        };
        let hidden = content::is_scaffolding(own) || kind::is_hidden(&self.role, &self.kind, own);
        if hidden || folds.copies.contains(&self.id) {
            return None;
        }
        Some(own.to_owned())
    }

    /// The row by which this message can be undone, if any. Undoing a row that holds a summary, or
    /// that stands before one, would take the summary with it.
    pub fn undo_row(&self, folds: &CompactionMap) -> Option<i64> {
        let after_summaries = folds.summaries.iter().all(|summary| *summary < self.id);
        if self.in_context && after_summaries {
            return Some(self.id);
        }
        folds.stand_ins.get(&self.id).copied()
    }
}

/// The messages in these rows, each with the id of the last row that it comes from.
pub(super) fn messages(rows: Vec<Row>, folds: &CompactionMap) -> Vec<(i64, Message)> {
    let mut list = MessageList::default();
    for row in rows {
        let own = row.own_text(folds);
        if let Some(summary) = row.summary() {
            let id = if own.is_some() {
                MessageId::part_of(row.id, SUMMARY_PART)
            } else {
                MessageId(row.id)
            };
            let notice = Message::notice(id, Notice::Summary, summary.text, row.at);
            list.messages.push((row.id, notice));
        }
        let Some(own) = own else { continue };
        match row.role.as_str() {
            "user" => list.add_user(&row, &own, folds),
            "assistant" => list.add_assistant(row, own),
            "tool" => list.add_tool_result(row),
            _ => {}
        }
    }
    list.messages
}

#[derive(Default)]
struct MessageList {
    messages: Vec<(i64, Message)>,
    /// The index of each call that has no result yet, by the call's id.
    unanswered: HashMap<String, usize>,
}

impl MessageList {
    fn add_user(&mut self, row: &Row, text: &str, folds: &CompactionMap) {
        let id = MessageId(row.id);
        let message = match kind::notice(&row.kind, text) {
            Some((notice, words)) => Message::saying(id, notice, words, row.at),
            None => Message {
                editable: row.undo_row(folds).is_some(),
                warnings: content::warnings(text),
                ..Message::new(id, Role::User, content::as_typed(text), row.at)
            },
        };
        self.messages.push((row.id, message));
    }

    /// Adds a reply and its calls. Each call is listed where it is made, and stays interrupted
    /// unless its result follows.
    fn add_assistant(&mut self, row: Row, text: String) {
        let Reply { text, reasoning } = Reply::new(text, row.reasoning);
        if !text.trim().is_empty() || !reasoning.trim().is_empty() {
            let mut message = Message::new(MessageId(row.id), Role::Assistant, text, row.at);
            message.reasoning = reasoning;
            self.messages.push((row.id, message));
        }
        for (index, (call_id, call)) in row.calls.into_iter().enumerate() {
            self.unanswered.insert(call_id, self.messages.len());
            let id = MessageId::part_of(row.id, index);
            let mut message = Message::new(id, Role::Tool, "", row.at);
            message.tool = Some(call);
            self.messages.push((row.id, message));
        }
    }

    /// Finishes the call that a row answers, or lists the result alone if the call is not here.
    fn add_tool_result(&mut self, row: Row) {
        let id = MessageId(row.id);
        let index = self.unanswered.remove(&row.call_id).unwrap_or_else(|| {
            let message = Message::new(id, Role::Tool, "", row.at);
            self.messages.push((row.id, message));
            self.messages.len() - 1
        });
        let (anchor, message) = &mut self.messages[index];
        let call = message
            .tool
            .get_or_insert_with(|| tool::call(&row.tool_name, &Value::Null));
        let seconds = row.at - message.at;
        call.seconds = (seconds > 1e-3).then_some(seconds);
        message.text = row.result.finish(call);
        message.id = id;
        *anchor = row.id;
    }
}

/// One entry of a row's `tool_calls`, as a call that has no result.
fn interrupted_call(call: &Value) -> ToolCall {
    let function = call.get("function").unwrap_or(call);
    let arguments = match &function["arguments"] {
        Value::String(json) => tool::decode(json),
        other => other.clone(),
    };
    ToolCall {
        state: ToolState::Interrupted,
        ..tool::call(&text_of(&function["name"]), &arguments)
    }
}
