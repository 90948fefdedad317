//! What has happened in a profile, who has seen it, and how far Stoa has looked.

use rusqlite::{Params, Row, params};
use stoa_model::{
    ActivityItem, ChangeCounts, ConversationId, LineCounts, ProfileName, PushTopic, Result,
    Sentence, Spend, Timestamp, WorkKind, WorkOutcome,
};

use super::{
    PersonId, ProfileStore, Store,
    formats::{decode, encode},
    from_json,
    spending::read_spend,
    to_json,
};

/// How many items a profile keeps.
const KEPT_ITEMS: u32 = 1000;
/// Holds for the items that the person `?2` has not seen.
const UNSEEN: &str = "?2 NOT IN (SELECT value FROM json_each(seen_by))";

#[derive(Clone)]
pub struct NewItem {
    pub conversation: Option<ConversationId>,
    /// Names the event, if it can be noticed more than once.
    pub origin: Option<String>,
    pub kind: WorkKind,
    pub outcome: WorkOutcome,
    pub at: Timestamp,
    pub title: String,
    pub summary: Sentence,
    pub changes: Option<ChangeCounts>,
    pub spend: Option<Spend>,
    pub command: Option<String>,
    /// The topic under which it is pushed, if it is.
    pub topic: Option<PushTopic>,
}

impl NewItem {
    /// Its columns `files`, `added`, `removed`, `knowledge` and `tokens`.
    fn counts(&self) -> [Option<i64>; 5] {
        let count = |of: fn(ChangeCounts) -> usize| self.changes.map(|changes| of(changes) as i64);
        [
            count(|changes| changes.files),
            count(|changes| changes.lines.added),
            count(|changes| changes.lines.removed),
            count(|changes| changes.knowledge),
            self.spend.map(|spend| spend.tokens.cast_signed()),
        ]
    }
}

pub struct StoredItem {
    /// It has no source yet, a turn's has no title, and it is unread.
    pub item: ActivityItem,
    pub seen_by: Vec<PersonId>,
    pub to_push: Option<PushTopic>,
}

/// How far Stoa has looked for what other programs did.
#[derive(Clone, Copy, PartialEq)]
pub struct Watermark {
    /// A row of `state.db`, and when it was the last.
    pub row: i64,
    pub at: Timestamp,
    /// When the latest run of a job ended.
    pub run_at: Timestamp,
}

impl Store {
    pub fn profiles_to_push(&self) -> Result<Vec<ProfileName>> {
        let query = "SELECT DISTINCT profile FROM activity INDEXED BY activity_to_push
                     WHERE to_push NOT NULL";
        let names = self.all(query, [], |row| row.get::<_, String>(0))?;
        Ok(names.iter().flat_map(|name| name.parse()).collect())
    }
}

impl ProfileStore<'_> {
    /// Returns false if its origin is listed already.
    pub fn add_item(&self, item: &NewItem, seen_by: &[PersonId]) -> Result<bool> {
        let insert = "INSERT OR IGNORE INTO activity
                          (profile, conversation, origin, kind, outcome, at, title, summary, files,
                           added, removed, knowledge, tokens, cost, command, seen_by, to_push)
                      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let prune = "DELETE FROM activity WHERE profile = ?1 AND at <
                     (SELECT at FROM activity WHERE profile = ?1 ORDER BY at DESC LIMIT 1 OFFSET ?2)";
        let [files, added, removed, knowledge, tokens] = item.counts();
        let values = params![
            self.profile,
            item.conversation.as_ref().map(ConversationId::as_str),
            item.origin,
            encode(&item.kind),
            encode(&item.outcome),
            item.at,
            item.title,
            encode(&item.summary),
            files,
            added,
            removed,
            knowledge,
            tokens,
            item.spend.and_then(|spend| spend.cost),
            item.command,
            to_json(&Vec::from_iter(seen_by.iter().map(|person| person.0))),
            item.topic.as_ref().map(encode),
        ];
        self.store.unflushed(|sql| {
            let added = sql.prepare_cached(insert)?.execute(values)?;
            let mut prune = sql.prepare_cached(prune)?;
            prune.execute((self.profile, KEPT_ITEMS - 1))?;
            Ok(added > 0)
        })
    }

    /// The newest items.
    pub fn items(&self, limit: u32) -> Result<Vec<StoredItem>> {
        self.select_items("ORDER BY at DESC, id DESC LIMIT ?2", (self.profile, limit))
    }

    pub fn unseen_items(&self, person: PersonId, limit: u32) -> Result<Vec<StoredItem>> {
        let rest = format!("AND {UNSEEN} ORDER BY at DESC, id DESC LIMIT ?3");
        self.select_items(&rest, (self.profile, person.0, limit))
    }

    pub fn item(&self, id: i64) -> Result<Option<StoredItem>> {
        Ok(self.select_items("AND id = ?2", (self.profile, id))?.pop())
    }

    /// The items that are still to be pushed, which from now on they are not.
    pub fn take_items_to_push(&self) -> Result<Vec<StoredItem>> {
        let items = self.select_items("AND to_push NOT NULL ORDER BY id", [self.profile])?;
        let last = items.last().map(|last| last.item.id);
        let update = "UPDATE activity SET to_push = NULL
                      WHERE profile = ?1 AND to_push NOT NULL AND id <= ?2";
        self.store
            .unflushed(|sql| sql.execute(update, (self.profile, last)))?;
        Ok(items)
    }

    fn select_items(&self, rest: &str, values: impl Params) -> Result<Vec<StoredItem>> {
        let query = format!(
            "SELECT json_quote(profile), kind, outcome, summary, seen_by, to_push, tokens, cost, *
             FROM activity WHERE profile = ?1 {rest}"
        );
        self.store.all(&query, values, read_item)
    }

    pub fn count_unseen(&self, person: PersonId) -> Result<usize> {
        let query = format!("SELECT count(*) FROM activity WHERE profile = ?1 AND {UNSEEN}");
        let count = |row: &Row| row.get::<_, u32>(0);
        let found = self.store.one(&query, (self.profile, person.0), count)?;
        Ok(found.unwrap_or_default() as usize)
    }

    /// Marks the items with these ids, and those of this conversation that offer no retry.
    /// Returns whether any was unseen.
    pub fn mark_seen(
        &self,
        person: PersonId,
        ids: &[i64],
        conversation: Option<&ConversationId>,
    ) -> Result<bool> {
        let update = format!(
            "UPDATE activity SET seen_by = json_insert(seen_by, '$[#]', ?2)
             WHERE profile = ?1 AND {UNSEEN} AND (id IN (SELECT value FROM json_each(?3))
                 OR conversation = ?4 AND (command IS NULL OR retried))"
        );
        let conversation = conversation.map(ConversationId::as_str);
        let values = (self.profile, person.0, to_json(&ids), conversation);
        Ok(self.store.unflushed(|sql| sql.execute(&update, values))? > 0)
    }

    /// Gives an item the changes and the cost that were not known when it was added.
    pub fn complete_item(&self, item: &NewItem) -> Result<()> {
        let update = "UPDATE activity SET files = ?3, added = ?4, removed = ?5, knowledge = ?6,
                                          tokens = ?7, cost = ?8
                      WHERE profile = ?1 AND origin = ?2";
        let [files, added, removed, knowledge, tokens] = item.counts();
        let cost = item.spend.and_then(|spend| spend.cost);
        let values = (
            self.profile,
            &item.origin,
            files,
            added,
            removed,
            knowledge,
            tokens,
            cost,
        );
        self.store
            .unflushed(|sql| sql.execute(update, values).map(drop))
    }

    pub fn mark_retried(&self, id: i64) -> Result<()> {
        let update = "UPDATE activity SET retried = 1 WHERE profile = ?1 AND id = ?2";
        self.store.change(update, (self.profile, id))
    }

    pub fn remove_item(&self, id: i64) -> Result<()> {
        let delete = "DELETE FROM activity WHERE profile = ?1 AND id = ?2";
        self.store.change(delete, (self.profile, id))
    }

    /// `None` until the first look.
    pub fn watermark(&self) -> Result<Option<Watermark>> {
        let query = "SELECT watched_row, watched_at, watched_run_at FROM profiles
                     WHERE profile = ?1 AND watched_row NOT NULL";
        self.store.one(query, [self.profile], |row| {
            Ok(Watermark {
                row: row.get(0)?,
                at: row.get(1)?,
                run_at: row.get(2)?,
            })
        })
    }

    pub fn set_watermark(&self, mark: Watermark) -> Result<()> {
        let update = "UPDATE profiles SET watched_row = ?2, watched_at = ?3, watched_run_at = ?4
                      WHERE profile = ?1";
        let values = (self.profile, mark.row, mark.at, mark.run_at);
        self.store
            .unflushed(|sql| sql.execute(update, values).map(drop))
    }
}

fn read_item(row: &Row) -> rusqlite::Result<StoredItem> {
    let count = |column: &str| row.get::<_, i64>(column).map(|count| count as usize);
    let mut changes = None;
    if row.get::<_, Option<i64>>("files")?.is_some() {
        changes = Some(ChangeCounts {
            files: count("files")?,
            lines: LineCounts {
                added: count("added")?,
                removed: count("removed")?,
            },
            knowledge: count("knowledge")?,
        });
    }
    let has_spend = row.get::<_, Option<i64>>(6)?.is_some();
    let item = ActivityItem {
        id: row.get("id")?,
        profile: from_json(row, 0)?,
        conversation: row
            .get::<_, Option<String>>("conversation")?
            .map(Into::into),
        kind: decode(row, 1)?,
        outcome: decode(row, 2)?,
        at: row.get("at")?,
        title: row.get("title")?,
        source: String::new(),
        summary: decode::<Sentence>(row, 3)?.text,
        changes,
        spend: has_spend.then(|| read_spend(row, 6)).transpose()?,
        command: row.get("command")?,
        retried: row.get("retried")?,
        read: false,
    };
    let seen_by: Vec<i64> = from_json(row, 4)?;
    Ok(StoredItem {
        item,
        seen_by: seen_by.into_iter().map(PersonId).collect(),
        to_push: decode(row, 5)?,
    })
}
