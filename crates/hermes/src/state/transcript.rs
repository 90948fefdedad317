//! A conversation's messages, a page at a time and without doubles.

use std::ops::RangeInclusive;

use serde_json::Value;
use stoa_model::{Message, MessageId, ModelChoice, Options, Result, Window};

use super::{
    Lineage, Read, Reader, Summary, content, errors, kind,
    row::{Row, messages},
    schema::{KEPT, text},
    walk::{Detail, Direction},
};
use crate::worker::BranchPlan;

/// One page of a transcript.
#[derive(Debug, Default)]
pub struct Rows {
    /// The messages, each with the row that it follows or comes from. Their text is whole, and not
    /// yet rendered.
    pub messages: Vec<(i64, Message)>,
    pub earlier: Option<i64>,
    pub later: Option<i64>,
    /// The rows in which Hermes notes a change of model.
    pub model_switches: Vec<i64>,
}

/// Something that the user said.
#[derive(Debug)]
pub struct UserRow {
    pub id: i64,
    /// The text as Hermes was given it, less the files that a resend attaches again.
    pub text: String,
    /// The row to undo it by, while it is in the agent's context.
    in_context: Option<i64>,
}

impl UserRow {
    pub fn row_to_undo(&self) -> Result<i64> {
        self.in_context
            .ok_or_else(errors::message_compressed_into_summary)
    }
}

/// A conversation's settings and totals, over all of its sessions.
#[derive(Debug, Default)]
pub struct SessionStats {
    pub model: String,
    pub cwd: Option<String>,
    /// What was chosen for it outside Stoa.
    pub options: Options,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Grows whenever something is undone.
    pub rewinds: u64,
    /// Whether `/yolo` is on, which Hermes stores from 0.22 on.
    pub yolo: bool,
}

impl Reader<'_> {
    /// About `size` rows, none of them past `ceiling`. A page never parts a tool's result from its
    /// call.
    pub fn page(
        &self,
        lineage: &Lineage,
        window: Window,
        ceiling: i64,
        size: usize,
        detail: Detail,
    ) -> Read<Rows> {
        let folds = self.folds(lineage)?;
        let ceiling = ceiling.min(lineage.last_row);
        let row_of = |id: MessageId| id.row().ok_or_else(errors::not_a_stored_message_id);
        let mut rows: Vec<Row> = Vec::new();
        let mut page = Rows::default();
        let mut wanted = size;
        let newest = match window {
            Window::Newest => ceiling,
            Window::Before(id) => ceiling.min(row_of(id)? - 1),
            Window::From(id) => {
                let first = row_of(id)?;
                self.walk(
                    lineage,
                    &folds,
                    first..=ceiling,
                    Direction::Forward,
                    detail,
                    |row| {
                        if rows.len() >= size && row.role != "tool" {
                            page.later = Some(row.id);
                            return false;
                        }
                        rows.push(row);
                        true
                    },
                )?;
                rows.reverse();
                wanted = rows.len().max(1);
                ceiling.min(first - 1)
            }
        };
        self.walk(
            lineage,
            &folds,
            0..=newest,
            Direction::Back,
            detail,
            |row| {
                if let Some(oldest) = rows.last()
                    && rows.len() >= wanted
                    && oldest.role != "tool"
                {
                    page.earlier = Some(oldest.id);
                    return false;
                }
                rows.push(row);
                true
            },
        )?;
        rows.reverse();
        page.model_switches = rows
            .iter()
            .filter(|row| row.kind == kind::MODEL_SWITCH)
            .map(|row| row.id)
            .collect();
        page.messages = messages(rows, &folds);
        Ok(page)
    }

    /// What the user said, newest first, among the rows in `range`.
    pub fn user_rows(
        &self,
        lineage: &Lineage,
        range: RangeInclusive<i64>,
        limit: usize,
    ) -> Read<Vec<UserRow>> {
        let folds = self.folds(lineage)?;
        let mut found = Vec::new();
        self.walk(
            lineage,
            &folds,
            range,
            Direction::Back,
            Detail::UserOnly,
            |row| {
                if let Some(own) = row.own_text(&folds)
                    && kind::begins_turn(&row.kind, &own)
                {
                    found.push(UserRow {
                        id: row.id,
                        text: content::as_sent(&own).trim().to_owned(),
                        in_context: row.undo_row(&folds),
                    });
                }
                found.len() < limit
            },
        )?;
        Ok(found)
    }

    pub fn was_compressed_after(&self, lineage: &Lineage, row: i64) -> Read<bool> {
        let folds = self.folds(lineage)?;
        Ok(folds.summaries.iter().any(|summary| *summary > row))
    }

    pub fn stats(&self, lineage: &Lineage) -> Read<SessionStats> {
        let query = "SELECT model, cwd, model_config, input_tokens, output_tokens, rewind_count \
            FROM session WHERE id = ?";
        let mut query = self.open.sql.prepare_cached(query)?;
        let mut stats = SessionStats::default();
        for session in &lineage.sessions {
            query.query_row([&**session], |row| {
                let count = |column| row.get::<_, i64>(column).unwrap_or_default().unsigned_abs();
                let config: Value = serde_json::from_str(&text(row, 2)?).unwrap_or_default();
                stats.model = text(row, 0)?;
                let cwd = text(row, 1)?;
                if !cwd.is_empty() {
                    stats.cwd = Some(cwd);
                }
                if let Some(provider) = config["provider"].as_str()
                    && !provider.is_empty()
                {
                    stats.options.model = Some(ModelChoice {
                        provider: provider.to_owned(),
                        model: stats.model.clone(),
                    });
                }
                stats.input_tokens += count(3);
                stats.output_tokens += count(4);
                stats.rewinds += count(5);
                stats.yolo = config["yolo_mode"] == true;
                Ok(())
            })?;
        }
        Ok(stats)
    }

    /// The history up to a message, with the results of the calls that it makes or answers.
    pub fn branch_plan(
        &self,
        summary: &Summary,
        through: Option<MessageId>,
        ceiling: i64,
    ) -> Read<BranchPlan> {
        let lineage = &summary.lineage;
        let mut last = ceiling.min(lineage.last_row);
        if let Some(message) = through {
            let page = self.page(lineage, Window::From(message), last, 1, Detail::Abridged)?;
            if page.messages.iter().all(|(_, found)| found.id != message) {
                return Err(errors::branch_point_not_in_conversation().into());
            }
            last = page.later.map_or(last, |later| later - 1);
        }
        let generations = self.generations(lineage, last)?;
        if generations.is_empty() {
            return Err(errors::nothing_to_branch_from().into());
        }
        Ok(BranchPlan {
            sessions: lineage.sessions(),
            generations,
            title: summary.title.clone(),
            cwd: self.stats(lineage)?.cwd,
        })
    }

    /// Pairs each of the user's rows that a branch has copied with its copy there.
    pub fn copied_user_rows(&self, plan: &BranchPlan, branch: &Lineage) -> Read<Vec<(i64, i64)>> {
        let ids = |query: &str, list: String| -> Read<Vec<i64>> {
            let mut query = self.open.sql.prepare_cached(query)?;
            let rows = query.query_map([list], |row| row.get(0))?;
            Ok(rows.collect::<Result<_, _>>()?)
        };
        let originals = ids(
            "SELECT id FROM message WHERE id IN (SELECT value FROM json_each(?)) \
             AND role = 'user' ORDER BY id",
            Value::from(plan.generations.concat()).to_string(),
        )?;
        let copies = ids(
            "SELECT id FROM message WHERE session_id IN (SELECT value FROM json_each(?)) \
             AND role = 'user' ORDER BY id",
            branch.session_list(),
        )?;
        Ok(originals.into_iter().zip(copies).collect())
    }

    /// The rows up to `last`, split where each compaction begins.
    pub(super) fn generations(&self, lineage: &Lineage, last: i64) -> Read<Vec<Vec<i64>>> {
        let folds = self.folds(lineage)?;
        let mut query = self.open.sql.prepare_cached(&format!(
            "SELECT id, {KEPT} FROM message WHERE session_id IN (SELECT value FROM json_each(?)) \
             AND id <= ? ORDER BY id"
        ))?;
        let rows = query.query_map((lineage.session_list(), last), |row| {
            Ok((row.get(0)?, row.get(1)?))
        })?;
        let mut rows = rows.collect::<Result<Vec<(i64, bool)>, _>>()?;
        rows.retain(|(id, flagged)| folds.keeps(*id, *flagged) && !folds.dropped.contains(id));
        let ids: Vec<_> = rows.into_iter().map(|(id, _)| id).collect();
        let generation = |id: &i64| folds.block_starts.partition_point(|start| start <= id);
        Ok(ids
            .chunk_by(|a, b| generation(a) == generation(b))
            .map(<[i64]>::to_vec)
            .collect())
    }
}
