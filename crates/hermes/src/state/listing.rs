//! A page of conversations: the catalog gives the order, and the page's own rows are read fresh.

use std::{cmp::Reverse, collections::BTreeSet, ops::Bound, sync::atomic::Ordering};

use serde::{Deserialize, Serialize};
use stoa_model::{ConversationId, Place, ProfileName};

use super::{
    Lineage, Read, Reader, Summary, UntilWrite,
    catalog::Catalog,
    lineage::{Key, List, Relation},
    schema::{column_names, text, time},
};

/// How many conversations a list reads before it lets Hermes commit, where a reader keeps it from
/// that.
const ROWS_UNDER_ONE_LOCK: usize = 2048;

/// Which conversations to list.
#[derive(Clone, Debug)]
pub enum Selection {
    Chats,
    Automation,
    Archived,
    Job(String),
    Subagents(ConversationId),
    These(Vec<ConversationId>),
    /// This one, even if it is archived or hidden.
    One(ConversationId),
}

impl Selection {
    /// Whether one of its candidates is shown.
    fn shows(&self, summary: &Summary) -> bool {
        if matches!(self, Self::One(_)) {
            return true;
        }
        let lineage = &summary.lineage;
        // Hermes' terminal leaves a row behind each time that it is opened and nothing is said.
        let is_unused = lineage.last_row == 0
            && summary.stored_title().is_none()
            && &*lineage.source != "webui";
        if is_unused {
            return false;
        }
        if summary.archived && !matches!(self, Self::Archived | Self::Subagents(_)) {
            return false;
        }
        !summary.marks.hidden || matches!(self, Self::These(_) | Self::Subagents(_))
    }
}

/// A place in the list as it stood when its first page was read, so that later activity neither
/// skips nor repeats a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    high_water: i64,
    after: Option<(i64, String)>,
}

impl Position {
    /// A value to sort by. Later positions are greater, in any profile.
    pub fn rank(&self) -> Reverse<i64> {
        Reverse(self.after.as_ref().map_or(i64::MAX, |(at, _)| *at))
    }
}

/// One page of a list.
#[derive(Debug)]
pub struct Page {
    pub start: Position,
    pub rows: Vec<(Position, Summary)>,
    pub more: bool,
}

impl Reader<'_> {
    /// The directories that the latest sessions worked in, the newest first.
    pub fn recent_directories(&self) -> Read<Vec<String>> {
        let mut query = self.open.sql.prepare_cached(
            "SELECT cwd FROM (SELECT serial, cwd FROM session ORDER BY serial DESC LIMIT 500) \
             WHERE typeof(cwd) = 'text' AND cwd != '' GROUP BY cwd ORDER BY max(serial) DESC",
        )?;
        let rows = query.query_map([], |row| super::schema::text(row, 0))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// The highest message id in the catalog.
    pub fn high_water(&self) -> i64 {
        self.db.catalog.lock().high_water()
    }

    /// Up to `limit` conversations after `from`, by their last activity.
    pub fn list(&self, selection: &Selection, from: Option<&Position>, limit: usize) -> Read<Page> {
        self.with_catalog(|catalog| {
            let start = from.cloned().unwrap_or(Position {
                high_water: catalog.high_water(),
                after: None,
            });
            let mut rows = Vec::new();
            let mut more = false;
            for (seen, key) in (1..).zip(self.candidates(catalog, selection, &start)?) {
                if seen % ROWS_UNDER_ONE_LOCK == 0 {
                    self.open.let_writers_in()?;
                }
                let Reverse((at, id)) = key;
                let Some(index) = catalog.index_of(&id) else {
                    continue;
                };
                let Some(summary) = self.summarise(catalog, index)? else {
                    return Ok(None);
                };
                if !selection.shows(&summary) {
                    continue;
                }
                if rows.len() == limit {
                    more = true;
                    break;
                }
                let position = Position {
                    high_water: start.high_water,
                    after: Some((at, id.to_string())),
                };
                rows.push((position, summary));
            }
            let counts_others =
                |(_, summary): &(_, Summary)| summary.subagents > 0 || summary.job.is_some();
            if rows.iter().any(counts_others) && self.has_lost_sessions(catalog)? {
                return Ok(None);
            }
            Ok(Some(Page { start, rows, more }))
        })
    }

    /// How many conversations there are, leaving out subagents, and sessions in which nothing was
    /// said.
    pub fn count(&self) -> Read<usize> {
        let counts = |lineage: &&Lineage| {
            lineage.last_row > 0 && !matches!(lineage.parent, Some((_, Relation::Subagent)))
        };
        self.with_catalog(|catalog| {
            if self.has_lost_sessions(catalog)? {
                return Ok(None);
            }
            Ok(Some(catalog.lineages.iter().filter(counts).count()))
        })
    }

    /// Whether the catalog holds sessions that have been deleted. A page notices that of its own
    /// rows, but not of those that it only counts.
    fn has_lost_sessions(&self, catalog: &Catalog) -> Read<bool> {
        let lineages = catalog.lineages.iter();
        let known: usize = lineages.map(|lineage| lineage.sessions.len()).sum();
        let mut query = self
            .open
            .sql
            .prepare_cached("SELECT count(*) FROM sessions")?;
        let stored: i64 = query.query_row([], |row| row.get(0))?;
        Ok(stored < known as i64)
    }

    /// The Telegram topics that Hermes' own gateway has bound, each with the profile that answers
    /// there.
    pub fn topic_bindings(&self) -> Read<Vec<(Place, ProfileName, ConversationId)>> {
        const TABLE: &str = "telegram_dm_topic_bindings";
        if !self.open.tables.contains(TABLE) {
            return Ok(Vec::new());
        }
        // A gateway that serves several profiles keeps all their bindings, and calls its own
        // profile `default`.
        let is_named = column_names(&self.open.sql, TABLE)?.contains("profile_name");
        let profile = if is_named {
            "nullif(profile_name, 'default')"
        } else {
            "NULL"
        };
        let query = format!(
            "SELECT 'telegram:' || chat_id || ':' || thread_id, {profile}, session_id FROM {TABLE}"
        );
        let mut query = self.open.sql.prepare(&query)?;
        let rows = query.query_map([], |row| {
            let profile = text(row, 1)?
                .parse()
                .unwrap_or_else(|_| self.home.name().clone());
            let conversation = ConversationId::from(text(row, 2)?);
            Ok(Place::of_binding(&text(row, 0)?).map(|place| (place, profile, conversation)))
        })?;
        Ok(rows
            .filter_map(Result::transpose)
            .collect::<Result<_, _>>()?)
    }

    /// Whether Hermes has a place for pins in this database.
    pub fn keeps_pins(&self) -> bool {
        self.open.is_current
    }

    /// The sessions that are pinned in Hermes. The column has no index, so the answer is kept until
    /// the next write.
    pub fn pinned(&self) -> Read<Vec<ConversationId>> {
        if !self.keeps_pins() {
            return Ok(Vec::new());
        }
        let writes_seen = self.db.writes_seen.load(Ordering::Relaxed);
        let mut cached = self.db.pinned.lock();
        if cached.writes_seen != writes_seen {
            let ids = self.column("SELECT id FROM session WHERE pinned", [])?;
            let value = ids.into_iter().map(Into::into).collect();
            *cached = UntilWrite { writes_seen, value };
        }
        Ok(cached.value.clone())
    }

    /// Every conversation, each after the one that it came from.
    pub fn all_ids(&self) -> Vec<ConversationId> {
        let catalog = self.db.catalog.lock();
        catalog.lineages.iter().map(Lineage::id).collect()
    }

    /// Runs `read` on the catalog. It gives `None` when it meets a deleted session, and is then run
    /// again on a rebuilt catalog.
    pub(super) fn with_catalog<Value>(
        &self,
        read: impl Fn(&Catalog) -> Read<Option<Value>>,
    ) -> Read<Value> {
        let mut catalog = self.db.catalog.lock();
        loop {
            let one_snapshot = self.open.brief_snapshot()?;
            if let Some(value) = read(&catalog)? {
                return Ok(value);
            }
            drop(one_snapshot);
            catalog.rebuild(self.open)?;
        }
    }

    /// The keys after `start`, in order. What has had a message since then keeps the key that it
    /// had.
    fn candidates<'c>(
        &self,
        catalog: &'c Catalog,
        selection: &Selection,
        start: &Position,
    ) -> Read<impl Iterator<Item = Key> + use<'c>> {
        let list = match selection {
            Selection::Chats => Some(List::Chats),
            Selection::Automation => Some(List::Automation),
            Selection::Job(job) => Some(List::Job(job.clone())),
            Selection::Subagents(parent) => catalog.index_of(parent.as_str()).map(List::Under),
            Selection::These(_) | Selection::One(_) | Selection::Archived => None,
        };
        let high_water = start.high_water;
        let after = match &start.after {
            Some((at, id)) => Bound::Excluded(Reverse((*at, id.as_str().into()))),
            None => Bound::Unbounded,
        };
        let range = (after, Bound::Unbounded);

        // These are not in the catalog's list, or have moved in it, so their keys are worked out
        // here.
        let mut loose = self.unlisted(catalog, selection)?;
        if high_water < catalog.high_water() {
            let query = "SELECT DISTINCT +session_id FROM message WHERE id > ?";
            let ids = self.column(query, [high_water])?;
            let moved = ids.iter().filter_map(|id| catalog.lineage_of(id));
            loose.extend(moved.filter(|lineage| Some(lineage.list()) == list));
        }
        let loose: BTreeSet<Key> = loose
            .into_iter()
            .map(|lineage| self.key_as_of(lineage, high_water))
            .collect::<Read<_>>()?;
        let loose: Vec<Key> = loose.range(range.clone()).cloned().collect();

        let is_unmoved = move |Reverse((_, id)): &&Key| {
            let lineage = catalog.lineage_of(id);
            lineage.is_some_and(|lineage| lineage.last_row <= high_water)
        };
        let keys = list.and_then(|list| catalog.lists.get(&list));
        let listed = keys.map(|keys| keys.range(range)).unwrap_or_default();
        Ok(merged(
            listed.filter(is_unmoved).cloned(),
            loose.into_iter(),
        ))
    }

    /// The conversations of a selection that are not in the catalog's list for it.
    fn unlisted<'c>(&self, catalog: &'c Catalog, selection: &Selection) -> Read<Vec<&'c Lineage>> {
        let lineage_of = |id: &str| catalog.lineage_of(id);
        Ok(match selection {
            Selection::Chats | Selection::Job(_) | Selection::Subagents(_) => Vec::new(),
            Selection::Automation => self.newest_runs(catalog)?,
            Selection::These(ids) => ids
                .iter()
                .filter_map(|id| lineage_of(id.as_str()))
                .collect(),
            Selection::One(id) => Vec::from_iter(lineage_of(id.as_str())),
            Selection::Archived => {
                let ids = self.column("SELECT id FROM session WHERE archived", [])?;
                ids.iter().filter_map(|id| lineage_of(id)).collect()
            }
        })
    }

    /// The newest run of each job that is not archived.
    fn newest_runs<'c>(&self, catalog: &'c Catalog) -> Read<Vec<&'c Lineage>> {
        let mut newest = Vec::new();
        for (list, runs) in &catalog.lists {
            if !matches!(list, List::Job(_)) {
                continue;
            }
            for Reverse((_, id)) in runs {
                let query = "SELECT id FROM session WHERE id = ? AND archived";
                if self.column(query, [&**id])?.is_empty() {
                    newest.extend(catalog.lineage_of(id));
                    break;
                }
            }
        }
        Ok(newest)
    }

    /// The key that a conversation had when `high_water` was the newest message.
    fn key_as_of(&self, lineage: &Lineage, high_water: i64) -> Read<Key> {
        if lineage.last_row <= high_water {
            return Ok(lineage.key());
        }
        let query = "SELECT max(timestamp) FROM message WHERE session_id IN (SELECT value \
            FROM json_each(?)) AND id <= ?";
        let at = self
            .open
            .sql
            .prepare_cached(query)?
            .query_row((lineage.session_list(), high_water), |row| Ok(time(row, 0)))?;
        Ok(lineage.key_at(at.max(lineage.started_at)))
    }

    /// The first column of each row that a query finds.
    pub(super) fn column(&self, query: &str, params: impl rusqlite::Params) -> Read<Vec<String>> {
        let mut statement = self.open.sql.prepare_cached(query)?;
        let values = statement.query_map(params, |row| text(row, 0))?;
        Ok(values.collect::<Result<_, _>>()?)
    }
}

/// Merges two sorted sequences into one.
fn merged(
    left: impl Iterator<Item = Key>,
    right: impl Iterator<Item = Key>,
) -> impl Iterator<Item = Key> {
    let mut left = left.peekable();
    let mut right = right.peekable();
    std::iter::from_fn(move || match (left.peek(), right.peek()) {
        (Some(first), Some(second)) if second < first => right.next(),
        _ => left.next().or_else(|| right.next()),
    })
}
