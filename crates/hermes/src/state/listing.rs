//! A page of conversations: the catalog gives the order, and the page's own rows are read fresh.

use std::{cmp::Reverse, collections::BTreeSet, ops::Bound, sync::atomic::Ordering};

use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};
use stoa_model::{ConversationId, ErrorCode, Origin, ProfileName, Timestamp};

use super::{
    Lineage, Read, Reader,
    catalog::{Catalog, Key, Place, Relation},
    content,
    schema::{KEPT, column_names, text, time},
};

/// How many conversations a list looks at before it lets Hermes commit, where a reader keeps it from that.
const ROWS_UNDER_ONE_LOCK: usize = 2048;
const PREVIEW_CHARS: usize = 80;
/// How far past a conversation's first row to look for what the user first said.
const PREVIEW_ROWS: i64 = 200;

#[derive(Clone, Debug)]
pub enum Selection {
    Chats,
    Automation,
    Archived,
    Job(String),
    Subagents(ConversationId),
    These(Vec<ConversationId>),
}

/// A place in the list as it stood when its first page was read, so that later activity neither skips nor repeats a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    high_water: i64,
    after: Option<(i64, String)>,
}

impl Position {
    /// Later positions are greater, in any profile.
    pub fn rank(&self) -> Reverse<i64> {
        Reverse(self.after.as_ref().map_or(i64::MAX, |(at, _)| *at))
    }
}

#[derive(Clone, Debug)]
pub struct Summary {
    pub lineage: Lineage,
    /// The stored title, or else how the conversation begins.
    pub title: String,
    pub archived: bool,
    pub marks: HermesMarks,
    pub origin: Option<Origin>,
    pub subagents: usize,
    /// For a cron run, its job and how many runs that has.
    pub job: Option<(String, usize)>,
    titled: bool,
}

/// What Hermes itself keeps of a conversation's standing, from 0.21 on.
#[derive(Clone, Copy, Debug, Default)]
pub struct HermesMarks {
    pub pinned: bool,
    /// It is left out of lists.
    hidden: bool,
    /// When it was last read in one of Hermes' own apps.
    pub read_at: Option<Timestamp>,
}

/// What is read fresh of a conversation's sessions.
struct Stored {
    title: Option<String>,
    archived: bool,
    marks: HermesMarks,
}

impl Summary {
    pub fn stored_title(&self) -> Option<&str> {
        self.titled.then_some(&self.title)
    }
}

#[derive(Debug)]
pub struct Page {
    pub start: Position,
    pub rows: Vec<(Position, Summary)>,
    pub more: bool,
}

impl Reader<'_> {
    pub fn high_water(&self) -> i64 {
        self.db.catalog.lock().high_water()
    }

    /// The conversation that holds this session.
    pub fn summary(&self, session: &str) -> Read<Summary> {
        let found = self.with_catalog(|catalog| match catalog.index_of(session) {
            Some(index) => Ok(self.summarise(catalog, index)?.map(Some)),
            None => Ok(Some(None)),
        })?;
        let missing = || {
            format!(
                "there is no conversation {session}. It may have been deleted, or be in another profile."
            )
        };
        Ok(found.ok_or_else(|| self.home.error(ErrorCode::NotFound, missing()))?)
    }

    pub fn list(&self, selection: &Selection, from: Option<&Position>, limit: usize) -> Read<Page> {
        self.with_catalog(|catalog| {
            let start = from.cloned().unwrap_or(Position {
                high_water: catalog.high_water(),
                after: None,
            });
            let mut rows = Vec::new();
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
                // Hermes' terminal leaves a row behind each time that it is opened and nothing is said.
                let ghost = summary.lineage.last_row == 0
                    && !summary.titled
                    && &*summary.lineage.source != "webui";
                let filtered = summary.archived
                    && !matches!(selection, Selection::Archived | Selection::Subagents(_));
                let hidden = summary.marks.hidden
                    && !matches!(selection, Selection::These(_) | Selection::Subagents(_));
                if ghost || filtered || hidden {
                    continue;
                }
                if rows.len() == limit {
                    return Ok(Some(Page {
                        start,
                        rows,
                        more: true,
                    }));
                }
                rows.push((
                    Position {
                        high_water: start.high_water,
                        after: Some((at, id.to_string())),
                    },
                    summary,
                ));
            }
            Ok(Some(Page {
                start,
                rows,
                more: false,
            }))
        })
    }

    /// Leaving out subagents, and sessions in which nothing was said.
    pub fn count(&self) -> usize {
        let counts = |lineage: &&Lineage| {
            lineage.last_row > 0 && !matches!(lineage.parent, Some((_, Relation::Subagent)))
        };
        self.db
            .catalog
            .lock()
            .lineages
            .iter()
            .filter(counts)
            .count()
    }

    /// The Telegram topics that Hermes' own gateway has bound, each with the profile that answers there.
    pub fn topic_bindings(&self) -> Read<Vec<(stoa_model::Place, ProfileName, ConversationId)>> {
        const TABLE: &str = "telegram_dm_topic_bindings";
        if !self.open.tables.contains(TABLE) {
            return Ok(Vec::new());
        }
        // A gateway that serves several profiles keeps all their bindings, and calls its own profile `default`.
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
            Ok(stoa_model::Place::of_binding(&text(row, 0)?)
                .map(|place| (place, profile, conversation)))
        })?;
        Ok(rows
            .filter_map(Result::transpose)
            .collect::<Result<_, _>>()?)
    }

    /// Whether Hermes has a place for pins in this database.
    pub fn keeps_pins(&self) -> bool {
        self.open.is_current
    }

    /// The sessions that are pinned in Hermes. The column has no index, so the answer is kept until the next write.
    pub fn pinned(&self) -> Read<Vec<ConversationId>> {
        let writes = self.db.writes_seen.load(Ordering::Relaxed);
        let mut cached = self.db.pinned.lock();
        if self.keeps_pins() && cached.0 != writes {
            let ids = self.column("SELECT id FROM session WHERE pinned", [])?;
            *cached = (writes, ids.into_iter().map(Into::into).collect());
        }
        Ok(if self.keeps_pins() {
            cached.1.clone()
        } else {
            Vec::new()
        })
    }

    /// Every conversation, each after the one that it came from.
    pub fn all_ids(&self) -> Vec<ConversationId> {
        self.db
            .catalog
            .lock()
            .lineages
            .iter()
            .map(Lineage::id)
            .collect()
    }

    /// `look` gives `None` when it meets a deleted session, and then looks again at a rebuilt catalog.
    fn with_catalog<Value>(&self, look: impl Fn(&Catalog) -> Read<Option<Value>>) -> Read<Value> {
        let mut catalog = self.db.catalog.lock();
        loop {
            let one_snapshot = self.open.brief_snapshot()?;
            if let Some(value) = look(&catalog)? {
                return Ok(value);
            }
            drop(one_snapshot);
            catalog.rebuild(self.open)?;
        }
    }

    /// The keys after `start`, in order. What has had a message since then keeps the key that it had.
    fn candidates<'c>(
        &self,
        catalog: &'c Catalog,
        selection: &Selection,
        start: &Position,
    ) -> Read<impl Iterator<Item = Key> + use<'c>> {
        let named = |ids: &mut dyn Iterator<Item = &str>| {
            ids.filter_map(|id| catalog.lineage_of(id))
                .collect::<Vec<_>>()
        };
        let (place, mut loose) = match selection {
            Selection::Chats => (Some(Place::Chats), vec![]),
            Selection::Automation => (Some(Place::Automation), self.newest_runs(catalog)?),
            Selection::Job(job) => (Some(Place::Job(job.clone())), vec![]),
            Selection::Subagents(parent) => {
                (catalog.index_of(parent.as_str()).map(Place::Under), vec![])
            }
            Selection::These(ids) => (None, named(&mut ids.iter().map(ConversationId::as_str))),
            Selection::Archived => {
                let ids = self.column("SELECT id FROM session WHERE archived", [])?;
                (None, named(&mut ids.iter().map(String::as_str)))
            }
        };
        let high_water = start.high_water;
        if high_water < catalog.high_water() {
            let ids = self.column(
                "SELECT DISTINCT +session_id FROM message WHERE id > ?",
                [high_water],
            )?;
            let moved = named(&mut ids.iter().map(String::as_str));
            loose.extend(
                moved
                    .into_iter()
                    .filter(|lineage| Some(lineage.place()) == place),
            );
        }
        let after = start
            .after
            .as_ref()
            .map(|(at, id)| Reverse((*at, id.as_str().into())));
        let range = (
            after.map_or(Bound::Unbounded, Bound::Excluded),
            Bound::Unbounded,
        );
        let loose = loose
            .into_iter()
            .map(|lineage| self.key_as_of(lineage, high_water))
            .collect::<Read<BTreeSet<_>>>()?;
        let mut loose = loose
            .range(range.clone())
            .cloned()
            .collect::<Vec<_>>()
            .into_iter()
            .peekable();
        let placed = place
            .and_then(|place| catalog.places.get(&place))
            .map(|keys| keys.range(range));
        let unmoved = move |Reverse((_, id)): &Key| {
            catalog
                .lineage_of(id)
                .is_some_and(|lineage| lineage.last_row <= high_water)
        };
        let mut placed = placed
            .into_iter()
            .flatten()
            .filter(move |key| unmoved(key))
            .cloned()
            .peekable();
        Ok(std::iter::from_fn(move || {
            match (placed.peek(), loose.peek()) {
                (Some(first), Some(second)) if second < first => loose.next(),
                _ => placed.next().or_else(|| loose.next()),
            }
        }))
    }

    fn newest_runs<'c>(&self, catalog: &'c Catalog) -> Read<Vec<&'c Lineage>> {
        let mut newest = Vec::new();
        for (_, runs) in catalog
            .places
            .iter()
            .filter(|(place, _)| matches!(place, Place::Job(_)))
        {
            for Reverse((_, id)) in runs {
                if self
                    .column("SELECT id FROM session WHERE id = ? AND archived", [&**id])?
                    .is_empty()
                {
                    newest.extend(catalog.lineage_of(id));
                    break;
                }
            }
        }
        Ok(newest)
    }

    fn key_as_of(&self, lineage: &Lineage, high_water: i64) -> Read<Key> {
        if lineage.last_row <= high_water {
            return Ok(lineage.key());
        }
        let query = "SELECT max(timestamp) FROM message WHERE session_id IN (SELECT value FROM json_each(?)) AND id <= ?";
        let at = self
            .open
            .sql
            .prepare_cached(query)?
            .query_row((lineage.session_list(), high_water), |row| Ok(time(row, 0)))?;
        Ok(lineage.key_at(at.max(lineage.started_at)))
    }

    fn column(&self, query: &str, params: impl rusqlite::Params) -> Read<Vec<String>> {
        Ok(self
            .open
            .sql
            .prepare_cached(query)?
            .query_map(params, |row| text(row, 0))?
            .collect::<Result<_, _>>()?)
    }

    fn summarise(&self, catalog: &Catalog, index: usize) -> Read<Option<Summary>> {
        let lineage = &catalog.lineages[index];
        let Some(Stored {
            title,
            archived,
            marks,
        }) = self.stored(lineage)?
        else {
            return Ok(None);
        };
        let mut origin = None;
        if let Some((parent, relation)) = lineage.parent {
            let parent = &catalog.lineages[parent];
            let Some(Stored { title, .. }) = self.stored(parent)? else {
                return Ok(None);
            };
            let title = title.map_or_else(|| self.opening_words(parent), Ok)?;
            origin = Some(Origin {
                id: parent.id(),
                title,
                subagent: relation == Relation::Subagent,
            });
        }
        let count = |place: &Place| catalog.places.get(place).map_or(0, BTreeSet::len);
        let job = match lineage.place() {
            Place::Job(job) => Some((job.clone(), count(&Place::Job(job)))),
            _ => None,
        };
        let (titled, title) = (
            title.is_some(),
            title.map_or_else(|| self.opening_words(lineage), Ok)?,
        );
        let subagents = count(&Place::Under(index));
        Ok(Some(Summary {
            lineage: lineage.clone(),
            title,
            archived,
            marks,
            origin,
            subagents,
            job,
            titled,
        }))
    }

    /// `None` if one of its sessions is gone.
    fn stored(&self, lineage: &Lineage) -> Read<Option<Stored>> {
        let query = "SELECT title, archived IS 1, pinned IS 1, hidden IS 1, last_read_at FROM session WHERE id = ?";
        let mut query = self.open.sql.prepare_cached(query)?;
        let mut found = Stored {
            title: None,
            archived: false,
            marks: HermesMarks::default(),
        };
        for session in &lineage.sessions {
            let row = query.query_row([&**session], |row| {
                found.archived = row.get(1)?;
                found.marks.pinned |= row.get::<_, bool>(2)?;
                found.marks.hidden = row.get(3)?;
                found.marks.read_at = row.get(4).unwrap_or(None).or(found.marks.read_at);
                text(row, 0)
            });
            let Some(title) = row.optional()? else {
                return Ok(None);
            };
            // Titles are unique, so Hermes numbers a continuation's.
            let renumbered = found
                .title
                .as_deref()
                .is_some_and(|first| without_number(first) == without_number(&title));
            if !title.is_empty() && !renumbered && !title.starts_with(content::IMAGE_NOTE) {
                found.title = Some(title);
            }
        }
        Ok(Some(found))
    }

    fn opening_words(&self, lineage: &Lineage) -> Read<String> {
        let query = format!(
            "SELECT content FROM message WHERE id BETWEEN ? AND ? AND +session_id = ? AND role = 'user' AND {KEPT}
             AND coalesce(display_kind, '') IN ('', 'skill_invocation') LIMIT 1"
        );
        let last = lineage.last_row.min(lineage.first_row + PREVIEW_ROWS);
        let first = self
            .column(&query, (lineage.first_row, last, &*lineage.sessions[0]))?
            .pop()
            .unwrap_or_default();
        let words = content::without_attachment_lines(&content::as_typed(&content::plain(&first)))
            .split_whitespace()
            .take(PREVIEW_CHARS)
            .collect::<Vec<_>>()
            .join(" ");
        Ok(if words.is_empty() {
            "New conversation".to_owned()
        } else {
            words.chars().take(PREVIEW_CHARS).collect()
        })
    }
}

fn without_number(title: &str) -> &str {
    title
        .rsplit_once(" #")
        .filter(|(_, number)| number.parse::<u32>().is_ok())
        .map_or(title, |(name, _)| name)
}
