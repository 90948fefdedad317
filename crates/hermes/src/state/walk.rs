//! Goes through a conversation's rows in order, and reads no more of each than is wanted.

use std::{collections::HashMap, ops::RangeInclusive, sync::LazyLock};

use super::{
    Lineage, Read, Reader,
    folds::CompactionMap,
    row::Row,
    schema::{KEPT, KIND},
};

/// How many ids are tried before the index is, since a conversation's rows mostly lie together.
const NEARBY_IDS: i64 = 1024;
const BATCH: usize = 64;
/// The size of a row's tool calls or tool output, from which on its abridged form is cached.
const LONG_BYTES: i64 = 16 << 10;
const CACHED_ROWS: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Back,
    Forward,
}

/// How much of a conversation is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Whole,
    /// Of a long tool call or tool output, only the start that a page shows.
    Abridged,
    /// Only the rows in the user's role.
    UserOnly,
}

/// What SQLite can tell of a row without reading its text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Heading {
    id: i64,
    is_users: bool,
    /// The size of its tool calls or its tool output.
    tool_bytes: i64,
}

/// The abridged forms of long rows. SQLite reaches the columns after a long text only by going
/// through all of it, so even a row's time would cost as much as its output.
pub(super) type LongRows = HashMap<Heading, Row>;

impl Reader<'_> {
    /// Offers each shown row in `range` to `take`, until it returns false.
    pub(super) fn walk(
        &self,
        lineage: &Lineage,
        folds: &CompactionMap,
        range: RangeInclusive<i64>,
        direction: Direction,
        detail: Detail,
        mut take: impl FnMut(Row) -> bool,
    ) -> Read<()> {
        let mut low = lineage.first_row.max(*range.start());
        let mut high = lineage.last_row.min(*range.end());
        let sessions = lineage.session_list();
        let mut nearby = true;
        while low <= high {
            let (from, to) = match (nearby, direction) {
                (true, Direction::Back) => (low.max(high - NEARBY_IDS), high),
                (true, Direction::Forward) => (low, high.min(low + NEARBY_IDS)),
                (false, _) => (low, high),
            };
            let query = headings_query(direction, nearby);
            let mut query = self.open.sql.prepare_cached(&query)?;
            let mut found = query.query((from, to, &sessions))?;
            let mut count = 0;
            let mut reached = 0;
            while let Some(row) = found.next()? {
                let heading = Heading {
                    id: row.get(0)?,
                    is_users: row.get(1)?,
                    tool_bytes: row.get::<_, Option<i64>>(2)?.unwrap_or_default(),
                };
                count += 1;
                reached = heading.id;
                if let Some(row) = self.shown_row(lineage, folds, heading, detail)?
                    && !take(row)
                {
                    return Ok(());
                }
            }
            nearby = count == BATCH;
            match direction {
                Direction::Back if nearby => high = reached - 1,
                Direction::Back => high = from - 1,
                Direction::Forward if nearby => low = reached + 1,
                Direction::Forward => low = to + 1,
            }
        }
        Ok(())
    }

    fn shown_row(
        &self,
        lineage: &Lineage,
        folds: &CompactionMap,
        heading: Heading,
        detail: Detail,
    ) -> Read<Option<Row>> {
        let id = heading.id;
        if !folds.shows(id) || detail == Detail::UserOnly && !heading.is_users {
            return Ok(None);
        }
        if detail == Detail::Whole || heading.tool_bytes < LONG_BYTES {
            return self.kept_row(lineage, folds, id);
        }
        if !folds.keeps(id, !folds.undone.contains(&id)) {
            return Ok(None);
        }
        if let Some(cached) = self.db.long_rows.lock().get(&heading) {
            return Ok(Some(cached.clone()));
        }
        let Some(mut row) = self.kept_row(lineage, folds, id)? else {
            return Ok(None);
        };
        row.abridge();
        let mut cache = self.db.long_rows.lock();
        if cache.len() >= CACHED_ROWS {
            cache.clear();
        }
        cache.insert(heading, row.clone());
        Ok(Some(row))
    }

    /// A whole row, unless it was undone.
    fn kept_row(&self, lineage: &Lineage, folds: &CompactionMap, id: i64) -> Read<Option<Row>> {
        static QUERY: LazyLock<String> = LazyLock::new(|| {
            format!(
                "SELECT id, role, content, timestamp, tool_call_id, tool_calls, tool_name,
                        coalesce(reasoning, reasoning_content),
                        active IS NOT 0 AND session_id = ?2, {KEPT}, {KIND}
                 FROM message WHERE id = ?1"
            )
        });
        let mut query = self.open.sql.prepare_cached(&QUERY)?;
        let row = query.query_row((id, lineage.tip()), |row| {
            let is_kept = folds.keeps(id, row.get(9)?);
            is_kept.then(|| Row::read(row)).transpose()
        })?;
        Ok(row)
    }
}

/// The query for the next batch of [`Heading`]s, by their ids if they are `nearby`, and else by the
/// index of sessions.
fn headings_query(direction: Direction, nearby: bool) -> String {
    let order = match direction {
        Direction::Back => "DESC",
        Direction::Forward => "ASC",
    };
    // A `+` keeps SQLite from using the index on that column.
    let id = if nearby { "id" } else { "+id" };
    let session = if nearby { "+session_id" } else { "session_id" };
    format!(
        "SELECT id, role IS 'user',
                iif(role IS 'tool', octet_length(content), octet_length(tool_calls))
         FROM message WHERE id IN (
             SELECT id FROM message WHERE {id} BETWEEN ?1 AND ?2
             AND {session} IN (SELECT value FROM json_each(?3))
             ORDER BY {id} {order} LIMIT {BATCH})
         ORDER BY id {order}"
    )
}
