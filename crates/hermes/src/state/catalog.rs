//! Which sessions make up each conversation, and the conversations in order of their last activity.
//!
//! Not every Hermes stores the last activity, so the order is derived once and then advanced from the highest ids
//! seen. It holds nothing that Hermes edits in place: titles and flags are read fresh for each page.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet},
    ops::RangeInclusive,
    sync::Arc,
};

use rusqlite::{OptionalExtension, Result};
use stoa_model::{Channel, ConversationId, Timestamp};

use super::schema::{Open, text, time};
use crate::cron;

const AUTOMATION_SOURCES: [&str; 3] = ["cron", "kanban", "webhook"];
/// So that no one statement keeps a database without a write-ahead log locked for long.
const SESSIONS_AT_A_TIME: usize = 500;

#[derive(Clone, Debug)]
pub struct Lineage {
    /// Oldest first, and never empty.
    pub(super) sessions: Vec<Arc<str>>,
    pub source: Arc<str>,
    pub started_at: Timestamp,
    pub updated_at: Timestamp,
    /// Both are 0 while it has no message.
    pub(super) first_row: i64,
    pub last_row: i64,
    pub(super) parent: Option<(usize, Relation)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Relation {
    Continuation,
    Branch,
    Subagent,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Chats,
    Automation,
    Job(String),
    Under(usize),
}

/// Sorts newest first.
pub(super) type Key = Reverse<(i64, Arc<str>)>;

impl Lineage {
    pub fn id(&self) -> ConversationId {
        (*self.sessions[0]).into()
    }

    /// The channel that it began on, if that is one of Stoa's, and otherwise the web.
    pub fn channel(&self) -> Channel {
        [Channel::Api, Channel::Telegram]
            .into_iter()
            .find(|channel| *self.source == *crate::source_of(*channel))
            .unwrap_or_default()
    }

    /// The session that the conversation goes on in.
    pub fn tip(&self) -> &str {
        &self.sessions[self.sessions.len() - 1]
    }

    pub fn sessions(&self) -> Vec<String> {
        self.sessions
            .iter()
            .map(|session| session.to_string())
            .collect()
    }

    pub(super) fn key(&self) -> Key {
        self.key_at(self.updated_at)
    }

    pub(super) fn key_at(&self, at: Timestamp) -> Key {
        Reverse(((at * 1e6) as i64, self.sessions[0].clone()))
    }

    pub(super) fn place(&self) -> Place {
        match (self.parent, cron::job_of(&self.sessions[0])) {
            (Some((parent, Relation::Subagent)), _) => Place::Under(parent),
            (_, Some(job)) if &*self.source == "cron" => Place::Job(job.to_owned()),
            _ if AUTOMATION_SOURCES.contains(&&*self.source) => Place::Automation,
            _ => Place::Chats,
        }
    }

    /// A JSON array of its session ids, for `IN (SELECT value FROM json_each(?))`.
    pub(super) fn session_list(&self) -> String {
        serde_json::Value::from(self.sessions()).to_string()
    }
}

#[derive(Default)]
pub(super) struct Catalog {
    file: Option<(u64, u64)>,
    /// The newest row of each table, and what it held. If it holds something else now, rows were deleted or replaced.
    last_session: (i64, String),
    last_message: (i64, String),
    sources: HashSet<Arc<str>>,
    pub lineages: Vec<Lineage>,
    by_session: HashMap<Arc<str>, usize>,
    pub places: HashMap<Place, BTreeSet<Key>>,
}

#[derive(PartialEq)]
pub(super) enum Refresh {
    Advanced,
    Rebuilt,
}

struct NewSession {
    id: Arc<str>,
    source: Arc<str>,
    started_at: Timestamp,
    parent: Option<(String, Relation)>,
}

const SESSION_MARK: &str = "SELECT serial, id FROM session";
const MESSAGE_MARK: &str = "SELECT id, session_id || timestamp FROM message";

impl Catalog {
    pub fn index_of(&self, session: &str) -> Option<usize> {
        self.by_session.get(session).copied()
    }

    pub fn lineage_of(&self, session: &str) -> Option<&Lineage> {
        Some(&self.lineages[self.index_of(session)?])
    }

    pub fn high_water(&self) -> i64 {
        self.last_message.0
    }

    pub fn refresh(&mut self, open: &Open) -> Result<Refresh> {
        let _one_snapshot = open.snapshot()?;
        let still = |query: String, mark: &(i64, String)| -> Result<bool> {
            Ok(mark.0 == 0 || row_mark(open, &query, [mark.0])? == *mark)
        };
        let intact = self.file == open.stamp.map(|stamp| stamp.identity)
            && still(
                format!("{SESSION_MARK} WHERE serial = ?"),
                &self.last_session,
            )?
            && still(format!("{MESSAGE_MARK} WHERE id = ?"), &self.last_message)?;
        if !intact {
            *self = Self::default();
        }
        self.advance(open)
            .inspect_err(|_| *self = Self::default())?;
        Ok(if intact {
            Refresh::Advanced
        } else {
            Refresh::Rebuilt
        })
    }

    /// For when a session that it names turns out to be gone.
    pub fn rebuild(&mut self, open: &Open) -> Result<()> {
        *self = Self::default();
        self.refresh(open).map(drop)
    }

    fn advance(&mut self, open: &Open) -> Result<()> {
        // Messages first: with no snapshot, Hermes may write between the two, and a message comes after its session.
        let last_message = row_mark(
            open,
            &format!("{MESSAGE_MARK} ORDER BY id DESC LIMIT 1"),
            [],
        )?;
        let last_session = row_mark(
            open,
            &format!("{SESSION_MARK} ORDER BY serial DESC LIMIT 1"),
            [],
        )?;
        let known = self.lineages.len();
        if last_session.0 > self.last_session.0 {
            let sessions = self.new_sessions(open, last_session.0)?;
            self.link(sessions);
        }
        if last_message.0 > self.last_message.0 {
            self.note_activity(open, known, last_message.0)?;
        }
        for lineage in &self.lineages[known..] {
            self.places
                .entry(lineage.place())
                .or_default()
                .insert(lineage.key());
        }
        (self.file, self.last_session, self.last_message) = (
            open.stamp.map(|stamp| stamp.identity),
            last_session,
            last_message,
        );
        Ok(())
    }

    /// A row holds a long system prompt, so the first reading takes each column from an index that covers it.
    fn new_sessions(&mut self, open: &Open, last: i64) -> Result<Vec<NewSession>> {
        let after = self.last_session.0;
        let newer = if after == 0 {
            "+serial > ?1 AND +serial <= ?2"
        } else {
            "serial > ?1 AND serial <= ?2"
        };
        let mut starts = open.sql.prepare_cached(&format!(
            "SELECT serial, started_at FROM session WHERE {newer}"
        ))?;
        let starts: HashMap<i64, f64> = starts
            .query_map([after, last], |row| Ok((row.get(0)?, time(row, 1))))?
            .collect::<Result<_>>()?;
        let mut parents = relations(open, newer, after, last)?;
        let mut names = open.sql.prepare_cached(&format!(
            "SELECT serial, id, source FROM session WHERE {newer}"
        ))?;
        let sessions = names.query_map([after, last], |row| {
            let (serial, source) = (row.get(0)?, text(row, 2)?);
            let source = self
                .sources
                .get(source.as_str())
                .cloned()
                .unwrap_or_else(|| source.into());
            self.sources.insert(source.clone());
            Ok(NewSession {
                id: text(row, 1)?.into(),
                source,
                started_at: starts.get(&serial).copied().unwrap_or_default(),
                parent: parents.remove(&serial),
            })
        })?;
        sessions.collect()
    }

    /// Parents go first, in whatever order they were stored. A cycle is cut where it closes.
    fn link(&mut self, mut sessions: Vec<NewSession>) {
        sessions.sort_by(|a, b| a.started_at.total_cmp(&b.started_at));
        self.lineages.reserve(sessions.len());
        self.by_session.reserve(sessions.len());
        let named: HashSet<_> = sessions
            .iter()
            .filter_map(|session| Some(session.parent.as_ref()?.0.as_str()))
            .collect();
        let parents = sessions
            .iter()
            .enumerate()
            .filter(|(_, session)| named.contains(&*session.id));
        let place_of: HashMap<_, _> = parents
            .map(|(place, session)| (session.id.clone(), place))
            .collect();
        let mut waiting: Vec<_> = sessions.into_iter().map(Some).collect();
        for place in 0..waiting.len() {
            let mut chain = Vec::from_iter(waiting[place].take());
            while let Some(parent) = chain
                .last()
                .and_then(|child| waiting[*place_of.get(child.parent.as_ref()?.0.as_str())?].take())
            {
                chain.push(parent);
            }
            chain
                .into_iter()
                .rev()
                .for_each(|session| self.add(session));
        }
    }

    fn add(
        &mut self,
        NewSession {
            id,
            source,
            started_at,
            parent,
        }: NewSession,
    ) {
        let parent =
            parent.and_then(|(parent, relation)| Some((self.index_of(&parent)?, relation)));
        if let Some((lineage, Relation::Continuation)) = parent {
            self.by_session.insert(id.clone(), lineage);
            self.lineages[lineage].sessions.push(id);
            return;
        }
        self.by_session.insert(id.clone(), self.lineages.len());
        let sessions = vec![id];
        self.lineages.push(Lineage {
            sessions,
            source,
            started_at,
            updated_at: started_at,
            first_row: 0,
            last_row: 0,
            parent,
        });
    }

    /// The lineages before `placed` are in `places` already, and move there.
    fn note_activity(&mut self, open: &Open, placed: usize, last: i64) -> Result<()> {
        let after = self.last_message.0;
        // The first reading goes through an index by session, and later ones through the new rows alone.
        let (id, session) = if after == 0 {
            ("+id", "session_id")
        } else {
            ("id", "+session_id")
        };
        let mut statement = open.sql.prepare_cached(&format!(
            "SELECT session_id, min(id), max(id), max(timestamp) FROM message
             WHERE {id} > ?1 AND {id} <= ?2 AND {session} > ?3
             GROUP BY {session} ORDER BY {session} LIMIT {SESSIONS_AT_A_TIME}"
        ))?;
        let mut reached = String::new();
        loop {
            let read =
                |row: &rusqlite::Row| Ok((text(row, 0)?, row.get(1)?..=row.get(2)?, time(row, 3)));
            let batch = statement
                .query_map((after, last, &reached), read)?
                .collect::<Result<Vec<_>>>()?;
            let is_last = batch.len() < SESSIONS_AT_A_TIME;
            for (session, rows, at) in batch {
                self.note_rows(&session, rows, at, placed);
                reached = session;
            }
            if is_last {
                return Ok(());
            }
        }
    }

    fn note_rows(
        &mut self,
        session: &str,
        rows: RangeInclusive<i64>,
        at: Timestamp,
        placed: usize,
    ) {
        let Some(index) = self.index_of(session) else {
            return;
        };
        let lineage = &mut self.lineages[index];
        let old_key = lineage.key();
        lineage.first_row = if lineage.first_row == 0 {
            *rows.start()
        } else {
            lineage.first_row.min(*rows.start())
        };
        lineage.last_row = lineage.last_row.max(*rows.end());
        lineage.updated_at = lineage.updated_at.max(at);
        if let Some(place) = self
            .places
            .get_mut(&lineage.place())
            .filter(|_| index < placed)
        {
            place.remove(&old_key);
            place.insert(lineage.key());
        }
    }
}

fn row_mark(open: &Open, query: &str, params: impl rusqlite::Params) -> Result<(i64, String)> {
    let mark = open
        .sql
        .prepare_cached(query)?
        .query_row(params, |row| Ok((row.get(0)?, text(row, 1)?)));
    Ok(mark.optional()?.unwrap_or_default())
}

/// A child that is none of the three kinds, such as a reset, is a conversation of its own.
fn relations(
    open: &Open,
    newer: &str,
    after: i64,
    last: i64,
) -> Result<HashMap<i64, (String, Relation)>> {
    let has_parent = if after == 0 {
        "parent_session_id > ''"
    } else {
        "+parent_session_id > ''"
    };
    let mut children = open.sql.prepare_cached(&format!(
        "SELECT serial, parent_session_id, source, model_config,
                (SELECT end_reason FROM session AS parent WHERE parent.id = child.parent_session_id)
         FROM session AS child WHERE {has_parent} AND {newer}"
    ))?;
    let children = children.query_map([after, last], |row| {
        let config: serde_json::Value = serde_json::from_str(&text(row, 3)?).unwrap_or_default();
        let (serial, parent) = (row.get(0)?, text(row, 1)?);
        let parents_end = text(row, 4)?;
        // A continuation inherits its parent's marks, which then name another session.
        let marked = |mark: &str| {
            config[mark] == *parent || !config[mark].is_null() && parents_end != "compression"
        };
        let relation = match (text(row, 2)?.as_str(), parents_end.as_str()) {
            _ if config["_reset_from"] == *parent => None,
            _ if marked("_branched_from") => Some(Relation::Branch),
            _ if marked("_delegate_from") => Some(Relation::Subagent),
            (_, "compression") if !config["_delegate_from"].is_null() => {
                Some(Relation::Continuation)
            }
            ("subagent" | "tool", _) => Some(Relation::Subagent),
            (_, "compression") => Some(Relation::Continuation),
            (_, "branched") => Some(Relation::Branch),
            _ => None,
        };
        Ok(relation.map(|relation| (serial, (parent, relation))))
    })?;
    children.filter_map(Result::transpose).collect()
}
