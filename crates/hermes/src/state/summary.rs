//! What a list shows of one conversation. Its title and flags are read fresh each time.

use std::collections::BTreeSet;

use rusqlite::OptionalExtension;
use stoa_model::{Origin, Timestamp};

use super::{
    Lineage, Read, Reader,
    catalog::Catalog,
    content, errors,
    lineage::{List, Relation},
    schema::{KEPT, text},
};

pub const PREVIEW_CHARS: usize = 80;
/// How far past a conversation's first row to look for what the user first said.
const PREVIEW_ROWS: i64 = 200;

/// A conversation, without its messages.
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
    /// Whether it is left out of lists.
    pub(super) hidden: bool,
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

impl Reader<'_> {
    /// The conversation that holds this session.
    pub fn summary(&self, session: &str) -> Read<Summary> {
        self.with_catalog(|catalog| {
            let Some(index) = catalog.index_of(session) else {
                let error = errors::conversation_not_in_state_db(session);
                return Err(error.in_profile(self.home.name()).into());
            };
            self.summarise(catalog, index)
        })
    }

    /// The summary of a lineage in the catalog, or `None` if a session that it needs is gone.
    pub(super) fn summarise(&self, catalog: &Catalog, index: usize) -> Read<Option<Summary>> {
        let lineage = &catalog.lineages[index];
        let Some(stored) = self.stored(lineage)? else {
            return Ok(None);
        };
        let mut origin = None;
        if let Some((parent, relation)) = lineage.parent {
            let parent = &catalog.lineages[parent];
            let Some(Stored { title, .. }) = self.stored(parent)? else {
                return Ok(None);
            };
            let title = self.title_or_opening(title, parent)?;
            origin = Some(Origin {
                id: parent.id(),
                title,
                subagent: relation == Relation::Subagent,
            });
        }
        let count = |list: &List| catalog.lists.get(list).map_or(0, BTreeSet::len);
        let job = match lineage.list() {
            List::Job(job) => Some((job.clone(), count(&List::Job(job)))),
            _ => None,
        };
        let titled = stored.title.is_some();
        let title = self.title_or_opening(stored.title, lineage)?;
        let subagents = count(&List::Under(index));
        Ok(Some(Summary {
            lineage: lineage.clone(),
            title,
            archived: stored.archived,
            marks: stored.marks,
            origin,
            subagents,
            job,
            titled,
        }))
    }

    /// Reads a conversation's title and flags. `None` if one of its sessions is gone.
    fn stored(&self, lineage: &Lineage) -> Read<Option<Stored>> {
        let query = "SELECT title, archived IS 1, pinned IS 1, hidden IS 1, last_read_at \
            FROM session WHERE id = ?";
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

    fn title_or_opening(&self, title: Option<String>, lineage: &Lineage) -> Read<String> {
        match title {
            Some(title) => Ok(title),
            None => self.opening_words(lineage),
        }
    }

    /// The start of what the user first said, which stands in for a title.
    fn opening_words(&self, lineage: &Lineage) -> Read<String> {
        let query = format!(
            "SELECT content FROM message WHERE id BETWEEN ? AND ? AND +session_id = ? \
             AND role = 'user' AND {KEPT}
             AND coalesce(display_kind, '') IN ('', 'skill_invocation') LIMIT 1"
        );
        let last = lineage.last_row.min(lineage.first_row + PREVIEW_ROWS);
        let first = self
            .column(&query, (lineage.first_row, last, &*lineage.sessions[0]))?
            .pop()
            .unwrap_or_default();
        let typed = content::as_typed(&content::plain(&first));
        let words = content::without_attachment_lines(&typed)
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

/// A title without the ` #2` at its end.
fn without_number(title: &str) -> &str {
    match title.rsplit_once(" #") {
        Some((name, number)) if number.parse::<u32>().is_ok() => name,
        _ => title,
    }
}
