//! The text that Hermes leaves out of its full-text indexes from 0.21 on, which a search has to
//! read itself.
//!
//! That is most of a real history. So each such row is sketched when a search first meets it, and
//! later searches read only the rows whose sketch does not rule them out.

use std::ops::{ControlFlow, RangeInclusive};

use parking_lot::Mutex;
use rusqlite::OptionalExtension;

use super::{
    Read, ReadError, Reader,
    fold::fold,
    scan,
    schema::{KIND, text},
    search::shown_text,
    sketch::{Sketch, Wanted},
};

/// The rows of which the word index has only the start. That start is this many characters and at
/// least as many bytes.
pub(super) const LONG_TOOL_OUTPUT: &str = "role = 'tool' AND octet_length(content) > 8192";
/// The rows that the trigram index leaves out.
pub(super) const NOT_BY_TRIGRAM: &str =
    "role = 'tool' OR (SELECT source IN ('cron', 'subagent') OR model_config LIKE \
     '%\"_delegate_from\"%'
                       FROM session WHERE session.id = session_id)";

/// A kind of row that the indexes leave out. No row is of both kinds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gap {
    /// The word index has their start, and the trigram index nothing.
    LongOutputs,
    /// Short tool outputs, and the messages of jobs and subagents. Only the word index has them.
    Others,
}

impl Gap {
    fn condition(self) -> String {
        match self {
            Self::LongOutputs => LONG_TOOL_OUTPUT.to_owned(),
            Self::Others => format!("({LONG_TOOL_OUTPUT}) IS NOT TRUE AND ({NOT_BY_TRIGRAM})"),
        }
    }
}

/// What is known of the rows in each gap.
#[derive(Default)]
pub(super) struct Unindexed {
    long_outputs: Mutex<KnownRows>,
    others: Mutex<KnownRows>,
}

#[derive(Default)]
struct KnownRows {
    /// Oldest first, each with its sketch once it has been read.
    rows: Vec<(i64, Option<Sketch>)>,
    listed_up_to: i64,
}

impl Unindexed {
    fn rows_in(&self, gap: Gap) -> &Mutex<KnownRows> {
        match gap {
            Gap::LongOutputs => &self.long_outputs,
            Gap::Others => &self.others,
        }
    }
}

impl Reader<'_> {
    /// Offers `take` the rows of a gap after `floor` that may hold what is wanted, newest first.
    pub(super) fn candidates_in(
        &self,
        gap: Gap,
        floor: i64,
        wanted: &Wanted,
        mut take: impl FnMut(i64) -> Read<ControlFlow<()>>,
    ) -> Read<()> {
        // Another connection may have listed newer rows, which this one cannot read yet.
        let mut newest = scan::newest(&self.open.sql)?;
        self.list_rows(gap, newest)?;
        while let Some(id) = self.newest_candidate(gap, floor + 1..=newest, wanted)?
            && take(id)?.is_continue()
        {
            newest = id - 1;
        }
        Ok(())
    }

    /// Sketches every row that has no sketch yet. A search can go on meanwhile.
    pub(super) fn sketch_all(&self) -> Read<()> {
        for gap in [Gap::LongOutputs, Gap::Others] {
            let go_on = |_| Ok(ControlFlow::Continue(()));
            self.candidates_in(gap, 0, &Wanted::default(), go_on)?;
        }
        Ok(())
    }

    /// Adds the rows up to `newest` to those that are known.
    fn list_rows(&self, gap: Gap, newest: i64) -> Read<()> {
        let mut known = self.unindexed.rows_in(gap).lock();
        let mut added = Vec::new();
        let unlisted = known.listed_up_to + 1..=newest;
        scan::matching(&self.open.sql, &gap.condition(), unlisted, |id| {
            added.push((id, None));
            Ok::<_, ReadError>(ControlFlow::Continue(()))
        })?;
        known.rows.extend(added.into_iter().rev());
        known.listed_up_to = known.listed_up_to.max(newest);
        Ok(())
    }

    fn newest_candidate(
        &self,
        gap: Gap,
        ids: RangeInclusive<i64>,
        wanted: &Wanted,
    ) -> Read<Option<i64>> {
        let mut known = self.unindexed.rows_in(gap).lock();
        let end = known.rows.partition_point(|(id, _)| id <= ids.end());
        let newest_first = known.rows[..end].iter_mut().rev();
        for (id, sketch) in newest_first.take_while(|(id, _)| ids.contains(id)) {
            if sketch.is_none() {
                *sketch = self.sketch_of(*id)?;
            }
            if sketch.as_ref().is_some_and(|own| own.may_hold(wanted)) {
                return Ok(Some(*id));
            }
        }
        Ok(None)
    }

    /// The sketch of a row's text as a search sees it. A deleted row has no text.
    ///
    /// A blank reply gets none yet, since Hermes fills in one that was interrupted.
    fn sketch_of(&self, id: i64) -> Read<Option<Sketch>> {
        let query =
            format!("SELECT role, {KIND}, content, tool_calls IS NULL FROM message WHERE id = ?");
        let mut query = self.open.sql.prepare_cached(&query)?;
        let sketch = query.query_row([id], |row| {
            let (role, content) = (text(row, 0)?, text(row, 2)?);
            if role == "assistant" && content.trim().is_empty() && row.get(3)? {
                return Ok(None);
            }
            let shown = shown_text(&role, &text(row, 1)?, &content).map(|(_, shown)| shown);
            Ok(Some(Sketch::of(&fold(&shown.unwrap_or_default()), id)))
        });
        Ok(sketch
            .optional()?
            .unwrap_or_else(|| Some(Sketch::of("", id))))
    }
}

#[cfg(test)]
mod tests {
    use rusqlite::Connection;

    use super::{
        super::{StateDb, query::terms},
        *,
    };
    use crate::{Home, Root};

    /// An empty database, with a connection that writes to it.
    struct Stored {
        writer: Connection,
        db: StateDb,
        home: Home,
        _folder: tempfile::TempDir,
    }

    impl Stored {
        fn new() -> Self {
            let folder = tempfile::tempdir().unwrap();
            let root = Root::new(folder.path().to_owned());
            let home = root.resolve(&"default".parse().unwrap()).unwrap();
            let writer = Connection::open(home.database()).unwrap();
            let tables = "PRAGMA synchronous = OFF;
                CREATE TABLE sessions (id TEXT PRIMARY KEY, source, started_at);
                CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, timestamp);
                INSERT INTO sessions VALUES ('s', 'cron', 1);";
            writer.execute_batch(tables).unwrap();
            Self {
                writer,
                db: StateDb::default(),
                home,
                _folder: folder,
            }
        }

        fn add(&self, role: &str, content: &str) {
            let insert = "INSERT INTO messages VALUES (NULL, 's', ?, ?, 1)";
            self.writer.execute(insert, [role, content]).unwrap();
        }

        fn read_for(&self, gap: Gap, query: &str) -> Vec<i64> {
            let mut read = Vec::new();
            let wanted = Wanted::of(&terms(query));
            let take = |id| {
                read.push(id);
                Ok(ControlFlow::Continue(()))
            };
            self.db
                .read(&self.home, |db| db.candidates_in(gap, 0, &wanted, take))
                .unwrap();
            read
        }
    }

    #[test]
    fn a_search_reads_only_the_long_outputs_that_may_hold_its_word() {
        let stored = Stored::new();
        let log: String = (0..500).map(|n| format!("test {n} has passed\n")).collect();
        let store = |ending: &str| stored.add("tool", &format!("{log}{ending}"));
        let read_for = |query| stored.read_for(Gap::LongOutputs, query);

        store("Gooseberry");
        for _ in 0..48 {
            store("");
        }
        assert_eq!(read_for("gooseberry"), [1]);
        store("gooseberries and a gooseberry");
        assert_eq!(read_for("gooseberry"), [50, 1]);
        assert_eq!(read_for("passed").len(), 50);
    }

    #[test]
    fn a_blank_reply_is_found_once_hermes_has_filled_it_in() {
        let stored = Stored::new();
        stored.add("assistant", "");
        stored.add("user", "Go on.");
        assert!(stored.read_for(Gap::Others, "gooseberry").is_empty());

        let fill = "UPDATE messages SET content = 'A gooseberry.' WHERE id = 1";
        stored.writer.execute(fill, []).unwrap();

        assert_eq!(stored.read_for(Gap::Others, "gooseberry"), [1]);
    }
}
