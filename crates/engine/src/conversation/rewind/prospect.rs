//! Works out what a rewind would do, and changes nothing. Every function blocks.

use std::collections::BTreeSet;

use stoa_hermes::state::Detail;
use stoa_i18n::phrase;
use stoa_model::{
    Message, MessageId, Part, Result, RewindPoint, RewindPreview, RewindSelection, Sentence,
    TakenBack, ToolKind, Window,
};

use super::errors;
use crate::{
    conversation::client::Client,
    review::{self, Cut, Entry, Plan, Record, Rewind},
    scope::Grant,
};

const LISTED_COMMANDS: usize = 50;

pub struct Prospect {
    plan: Plan,
    /// The rows that would move, or why they cannot. `None` if there are none to bring back.
    cut: Option<Result<Cut>>,
    message: TakenBack,
    undoes: Option<i64>,
    last_row: i64,
    limits: Vec<Sentence>,
    commands: Vec<String>,
}

impl Prospect {
    pub fn of(client: &Client, grant: &Grant, point: RewindPoint) -> Result<Self> {
        match point {
            RewindPoint::Message(message) => Self::before_message(client, grant, message),
            RewindPoint::Rewind(rewind) => Self::before_rewind(client, grant, rewind),
        }
    }

    fn before_message(client: &Client, grant: &Grant, message: MessageId) -> Result<Self> {
        let (mut user_rows, context, last_row) = client.state(|db, summary| {
            let lineage = &summary.lineage;
            let user_rows = db.user_rows(lineage, message.0..=i64::MAX, usize::MAX)?;
            Ok((user_rows, db.context_rows(lineage)?, lineage.last_row))
        })?;
        let turns = user_rows.len();
        let own = user_rows.pop().filter(|row| row.id == message.0);
        let own = own.ok_or_else(crate::errors::not_own_message)?;
        let first = match client.profile.store().meta(client.id())?.continued_as {
            Some(_) => Err(crate::errors::conversation_is_closed()),
            None => own.row_to_undo(),
        };
        let cut = first.map(|first| {
            let (kept, gone) = context.split_at(context.partition_point(|row| *row < first));
            Cut {
                user_row: own.id,
                last_row,
                rows: gone.to_vec(),
                after: kept.last().copied().unwrap_or_default(),
                turns,
            }
        });
        let taken_back = match cut {
            Ok(_) => client.as_taken_back(message)?,
            Err(_) => TakenBack::default(),
        };
        let records = records(client, RewindPoint::Message(message))?;
        let plan = plan(client, grant, &records)?;
        let later = client.unrendered(Window::From(message), None, usize::MAX, Detail::Abridged)?;
        let later = later.transcript.messages;
        let mut limits = plan.gaps.clone();
        limits.extend(limits_of(&later, &records));
        Ok(Self {
            plan,
            cut: Some(cut),
            message: taken_back,
            undoes: None,
            last_row,
            limits,
            commands: commands_in(&later).take(LISTED_COMMANDS).collect(),
        })
    }

    fn before_rewind(client: &Client, grant: &Grant, rewind: i64) -> Result<Self> {
        let records = records(client, RewindPoint::Rewind(rewind))?;
        let made = records.first().and_then(|record| record.rewind.as_ref());
        let made = made.ok_or_else(errors::no_rewind_to_undo)?;
        let (context, last_row) = client.state(|db, summary| {
            Ok((db.context_rows(&summary.lineage)?, summary.lineage.last_row))
        })?;
        let is_back = client.state(|db, summary| {
            let row = made.cut.as_ref().map_or(0, |cut| cut.user_row);
            Ok(!db.user_rows(&summary.lineage, row..=row, 1)?.is_empty())
        })?;
        let cut = made.cut.clone().filter(|_| !is_back).map(|cut| {
            if context.last().copied().unwrap_or_default() != cut.after {
                return Err(errors::gone_on_since_rewind());
            }
            Ok(cut)
        });
        let plan = plan(client, grant, &records)?;
        Ok(Self {
            limits: plan.gaps.clone(),
            plan,
            cut,
            message: TakenBack {
                text: made.draft.clone(),
                attachments: made.attachments.clone(),
            },
            undoes: Some(rewind),
            last_row,
            commands: Vec::new(),
        })
    }

    pub fn preview(self, grant: &Grant) -> RewindPreview {
        let (turns, conversation_blocked) = match self.cut {
            Some(Ok(cut)) => (cut.turns, None),
            Some(Err(reason)) => (0, Some(reason.into())),
            None => (0, None),
        };
        RewindPreview {
            turns,
            conversation_blocked,
            files: self.plan.files(grant),
            version: self.plan.version(self.last_row),
            directory: self.plan.directory,
            limits: self.limits,
            commands: self.commands,
        }
    }

    /// The record of a rewind of what is selected. `digest` is that of its request.
    pub fn record(
        self,
        grant: &Grant,
        selection: &RewindSelection,
        digest: &str,
    ) -> Result<Record> {
        let parts = selection.parts.as_deref().unwrap_or(&Part::ALL);
        let could_move = matches!(self.cut, Some(Ok(_)));
        let cut = self.cut.filter(|_| parts.contains(&Part::Conversation));
        let cut = cut.transpose()?;
        let selected = self.plan.select(grant, selection, self.last_row)?;
        let what =
            describe(cut.as_ref(), &selected.entries).ok_or_else(errors::nothing_to_rewind)?;
        let summary = match (self.undoes, selected.lost) {
            (Some(_), _) => errors::rewind_undone(what),
            (None, 0) => errors::rewound(what),
            (None, lost) => errors::rewound_in_part(what, counted_files(lost)),
        };
        let message = if cut.is_some() {
            self.message
        } else {
            TakenBack::default()
        };
        Ok(Record {
            floor: self.last_row,
            last_row: self.last_row,
            started_at: stoa_hermes::now(),
            directory: self.plan.directory,
            entries: selected.entries,
            rewind: Some(Rewind {
                digest: digest.to_owned(),
                is_partial: selected.is_partial || could_move && cut.is_none(),
                cut,
                undoes: self.undoes,
                summary,
                draft: message.text,
                attachments: message.attachments,
            }),
            ..Record::default()
        })
    }
}

/// The records that a rewind to this point takes back, oldest first.
pub fn records(client: &Client, point: RewindPoint) -> Result<Vec<Record>> {
    let store = client.profile.store();
    match point {
        RewindPoint::Message(message) => store.changes_from(client.id(), message.0),
        RewindPoint::Rewind(rewind) => {
            let mut records = store.rewinds_to_undo(client.id())?;
            records.retain(|record| record.id == rewind);
            Ok(records)
        }
    }
}

fn plan(client: &Client, grant: &Grant, records: &[Record]) -> Result<Plan> {
    let start = records.first().map_or(0.0, |first| first.started_at);
    let end = records.last().and_then(|last| last.ended_at).unwrap_or(0.0);
    let run_start = client.profile.engine.0.started_at;
    let store = client.profile.store();
    let others = store.changes_alongside(client.id(), start..=end, run_start)?;
    Plan::of(grant, records, &others)
}

fn commands_in(messages: &[Message]) -> impl Iterator<Item = String> {
    let calls = messages.iter().filter_map(|message| message.tool.as_ref());
    let commands = calls.filter(|call| {
        call.kind() == ToolKind::Command && call.halt != Some(stoa_model::Halt::Denied)
    });
    commands.map(|call| crate::diff::reveal(&call.target))
}

/// What these messages did that their records do not hold.
fn limits_of(messages: &[Message], records: &[Record]) -> Vec<Sentence> {
    let mut limits = Vec::new();
    let is_recorded = |message: &Message| {
        let row = message.id.row().unwrap_or_default();
        records
            .iter()
            .any(|record| record.floor < row && row <= record.last_row)
    };
    let edits = || {
        messages
            .iter()
            .filter(|message| review::may_change_something(message))
    };
    if !edits().all(is_recorded) {
        limits.push(review::turns_not_recorded());
    }
    if commands_in(messages).next().is_some() {
        limits.push(errors::commands_stay());
    }
    let calls = edits().filter_map(|message| message.tool.as_ref());
    let unknown =
        calls.filter(|call| call.kind() == ToolKind::Other && !review::is_predictable(&call.name));
    let names = BTreeSet::from_iter(unknown.map(|call| call.name.as_str()));
    if !names.is_empty() {
        limits.push(errors::tools_stay(Vec::from_iter(names).join(", ")));
    }
    limits
}

/// Such as "2 turns, 3 files and the memory". `None` if it is nothing.
fn describe(cut: Option<&Cut>, entries: &[Entry]) -> Option<String> {
    let count = |part| {
        let own = entries.iter().filter(|entry| entry.area.part() == part);
        own.filter(|entry| entry.is_listed()).count()
    };
    let files = count(Part::Files);
    let (memory, skills) = (count(Part::Memory) > 0, count(Part::Skills) > 0);
    let turns = cut.map(|cut| phrase!("{count} turn" | "{count} turns", count = cut.turns));
    let counted = match turns {
        turns if files == 0 => turns,
        None => Some(counted_files(files)),
        Some(what) if memory || skills => Some(phrase!(
            "{what}, {count} file" | "{what}, {count} files",
            count = files,
            what
        )),
        Some(what) => Some(phrase!(
            "{what} and {count} file" | "{what} and {count} files",
            count = files,
            what
        )),
    };
    match (counted, memory, skills) {
        (counted, false, false) => counted,
        (None, true, false) => Some(phrase!("the memory")),
        (None, false, true) => Some(phrase!("the skills")),
        (None, true, true) => Some(phrase!("the memory and the skills")),
        (Some(what), true, false) => Some(phrase!("{what} and the memory", what)),
        (Some(what), false, true) => Some(phrase!("{what} and the skills", what)),
        (Some(what), true, true) => Some(phrase!("{what}, the memory and the skills", what)),
    }
}

fn counted_files(count: usize) -> String {
    phrase!("{count} file" | "{count} files", count)
}
