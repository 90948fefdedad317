//! Which sessions make up each conversation, and the conversations in order of their last activity.
//!
//! Not every Hermes stores the last activity, so the order is derived once and then advanced from
//! the highest ids seen. It holds nothing that Hermes edits in place: titles and flags are read
//! fresh for each page.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ops::RangeInclusive,
    sync::Arc,
};

use rusqlite::{OptionalExtension, Result};
use stoa_model::Timestamp;

use super::{
    lineage::{Key, Lineage, List, Relation},
    schema::{Open, text, time},
};

/// How many sessions one statement reads, so that none keeps a database without a write-ahead log
/// locked for long.
const SESSIONS_AT_A_TIME: usize = 500;

/// Every conversation in a database, and the lists that they are in.
#[derive(Default)]
pub(super) struct Catalog {
    /// The identity of the file that it was read from.
    file: Option<(u64, u64)>,
    last_session: RowMark,
    last_message: RowMark,
    sources: HashSet<Arc<str>>,
    pub lineages: Vec<Lineage>,
    by_session: HashMap<Arc<str>, usize>,
    pub lists: HashMap<List, BTreeSet<Key>>,
}

/// The newest row of a table, and what it held. If it holds something else now, rows were deleted
/// or replaced.
#[derive(Default, PartialEq)]
struct RowMark {
    id: i64,
    held: String,
}

impl RowMark {
    /// The mark of the row that a query finds, or an empty one.
    fn read(open: &Open, query: &str, params: impl rusqlite::Params) -> Result<Self> {
        let mark = open.sql.prepare_cached(query)?.query_row(params, |row| {
            Ok(Self {
                id: row.get(0)?,
                held: text(row, 1)?,
            })
        });
        Ok(mark.optional()?.unwrap_or_default())
    }

    /// Whether its row, which `query` finds by id, still holds the same.
    fn is_intact(&self, open: &Open, query: &str) -> Result<bool> {
        Ok(self.id == 0 || Self::read(open, query, [self.id])? == *self)
    }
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

impl NewSession {
    fn parent_id(&self) -> Option<&str> {
        self.parent.as_ref().map(|(id, _)| id.as_str())
    }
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

    /// The highest message id that it has seen.
    pub fn high_water(&self) -> i64 {
        self.last_message.id
    }

    /// Takes in the new rows, or starts again if rows that it had seen are gone.
    pub fn refresh(&mut self, open: &Open) -> Result<Refresh> {
        let _one_snapshot = open.snapshot()?;
        let mut refresh = Refresh::Advanced;
        if !self.is_intact(open)? {
            *self = Self::default();
            refresh = Refresh::Rebuilt;
        }
        if let Err(error) = self.advance(open) {
            *self = Self::default();
            return Err(error);
        }
        Ok(refresh)
    }

    fn is_intact(&self, open: &Open) -> Result<bool> {
        let session = format!("{SESSION_MARK} WHERE serial = ?");
        let message = format!("{MESSAGE_MARK} WHERE id = ?");
        Ok(self.file == open.stamp.map(|stamp| stamp.identity)
            && self.last_session.is_intact(open, &session)?
            && self.last_message.is_intact(open, &message)?)
    }

    /// Reads everything again, for when a session that it names turns out to be gone.
    pub fn rebuild(&mut self, open: &Open) -> Result<()> {
        *self = Self::default();
        self.refresh(open)?;
        Ok(())
    }

    fn advance(&mut self, open: &Open) -> Result<()> {
        // Messages first: with no snapshot, Hermes may write between the two, and a message comes
        // after its session.
        let query = format!("{MESSAGE_MARK} ORDER BY id DESC LIMIT 1");
        let last_message = RowMark::read(open, &query, [])?;
        let query = format!("{SESSION_MARK} ORDER BY serial DESC LIMIT 1");
        let last_session = RowMark::read(open, &query, [])?;
        let known = self.lineages.len();
        if last_session.id > self.last_session.id {
            let sessions = self.new_sessions(open, last_session.id)?;
            self.link(sessions);
        }
        if last_message.id > self.last_message.id {
            self.note_activity(open, known, last_message.id)?;
        }
        for lineage in &self.lineages[known..] {
            self.lists
                .entry(lineage.list())
                .or_default()
                .insert(lineage.key());
        }
        self.file = open.stamp.map(|stamp| stamp.identity);
        self.last_session = last_session;
        self.last_message = last_message;
        Ok(())
    }

    /// Reads the sessions up to `last` that are not known yet. A row holds a long system prompt, so
    /// the first reading takes each column from an index that covers it.
    fn new_sessions(&mut self, open: &Open, last: i64) -> Result<Vec<NewSession>> {
        let after = self.last_session.id;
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
            let serial = row.get(0)?;
            let source = text(row, 2)?;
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

    /// Adds sessions to the lineages. Parents go first, in whatever order they were stored. A cycle
    /// is cut where it closes.
    fn link(&mut self, mut sessions: Vec<NewSession>) {
        sessions.sort_by(|a, b| a.started_at.total_cmp(&b.started_at));
        self.lineages.reserve(sessions.len());
        self.by_session.reserve(sessions.len());
        let named: HashSet<_> = sessions.iter().filter_map(NewSession::parent_id).collect();
        let parents = sessions
            .iter()
            .enumerate()
            .filter(|(_, session)| named.contains(&*session.id));
        let position_of: HashMap<_, _> = parents
            .map(|(position, session)| (session.id.clone(), position))
            .collect();
        let mut waiting: Vec<_> = sessions.into_iter().map(Some).collect();
        for position in 0..waiting.len() {
            let mut chain = Vec::from_iter(waiting[position].take());
            while let Some(parent_id) = chain.last().and_then(NewSession::parent_id)
                && let Some(position) = position_of.get(parent_id)
                && let Some(parent) = waiting[*position].take()
            {
                chain.push(parent);
            }
            for session in chain.into_iter().rev() {
                self.add(session);
            }
        }
    }

    fn add(&mut self, session: NewSession) {
        let NewSession {
            id,
            source,
            started_at,
            parent,
        } = session;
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

    /// Takes in the messages up to `last`. The lineages before `listed` are in `lists` already, and
    /// move there.
    fn note_activity(&mut self, open: &Open, listed: usize, last: i64) -> Result<()> {
        let after = self.last_message.id;
        // The first reading goes through an index by session, and later ones through the new rows
        // alone.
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
                self.note_rows(&session, rows, at, listed);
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
        listed: usize,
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
        if index < listed
            && let Some(keys) = self.lists.get_mut(&lineage.list())
        {
            keys.remove(&old_key);
            keys.insert(lineage.key());
        }
    }
}

/// The parent of each new session that has one, and how the two are related, by the child's serial.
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
        let serial = row.get(0)?;
        let parent = text(row, 1)?;
        let relation = Relation::of(&config, &text(row, 2)?, &parent, &text(row, 4)?);
        Ok(relation.map(|relation| (serial, (parent, relation))))
    })?;
    children.filter_map(Result::transpose).collect()
}
