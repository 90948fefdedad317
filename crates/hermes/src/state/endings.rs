//! How turns and jobs have ended that Stoa did not run, as far as their rows tell.

use rusqlite::OptionalExtension;
use stoa_model::{ConversationId, Role, Timestamp, Window};

use super::{
    Detail, Lineage, Read, Reader, kind,
    lineage::{List, Relation},
    schema::{KEPT, text, time},
};

/// The last row of a turn that is over.
pub struct TurnEnding {
    pub row: i64,
    pub at: Timestamp,
    /// `None` if the turn failed.
    pub reply: Option<String>,
}

impl Reader<'_> {
    /// The conversations that have a row after this one. A subagent's counts for its parent.
    pub fn written_after(&self, row: i64) -> Vec<ConversationId> {
        let catalog = self.db.catalog.lock();
        let mut ids = Vec::new();
        for mut lineage in catalog.lineages.iter().filter(|each| each.last_row > row) {
            while let Some((parent, Relation::Subagent)) = lineage.parent {
                lineage = &catalog.lineages[parent];
            }
            if !ids.contains(&lineage.id()) {
                ids.push(lineage.id());
            }
        }
        ids
    }

    /// How a conversation's last turn ended. `None` while it is going on.
    pub fn last_ending(&self, lineage: &Lineage) -> Read<Option<TurnEnding>> {
        let query = "SELECT display_kind, content, timestamp FROM message \
                     WHERE id = ? AND role = 'assistant'";
        let mut query = self.open.sql.prepare_cached(query)?;
        let failed_at = query.query_row([lineage.last_row], |row| {
            Ok(kind::marks_failure(&text(row, 0)?, &text(row, 1)?).then(|| time(row, 2)))
        });
        if let Some(at) = failed_at.optional()?.flatten() {
            return Ok(Some(TurnEnding {
                row: lineage.last_row,
                at,
                reply: None,
            }));
        }
        self.reply_through(lineage, i64::MAX)
    }

    /// The reply with which a conversation ended at that time, whatever was said in it later.
    pub fn reply_at(&self, lineage: &Lineage, at: Timestamp) -> Read<Option<String>> {
        let query = format!(
            "SELECT max(id) FROM message WHERE session_id IN (SELECT value FROM json_each(?)) \
             AND timestamp <= ? AND {KEPT}"
        );
        let mut query = self.open.sql.prepare_cached(&query)?;
        let row: Option<i64> = query.query_row((lineage.session_list(), at), |row| row.get(0))?;
        let ending = self.reply_through(lineage, row.unwrap_or_default())?;
        Ok(ending.and_then(|ending| ending.reply))
    }

    fn reply_through(&self, lineage: &Lineage, row: i64) -> Read<Option<TurnEnding>> {
        let mut page = self.page(lineage, Window::Newest, row, 1, Detail::Abridged)?;
        let last = page.messages.pop();
        let reply = last.filter(|(_, message)| message.role == Role::Assistant);
        Ok(reply.map(|(row, message)| TurnEnding {
            row,
            at: message.at,
            reply: Some(message.text),
        }))
    }

    /// The conversation of the job's run that began between two times.
    pub fn run_of_job(&self, job: &str, from: Timestamp, until: Timestamp) -> Option<Lineage> {
        let catalog = self.db.catalog.lock();
        let runs = catalog.lists.get(&List::Job(job.to_owned()))?;
        let mut lineages = runs.iter().filter_map(|key| catalog.lineage_of(&key.0.1));
        let found = lineages.find(|lineage| (from..=until).contains(&lineage.started_at));
        found.cloned()
    }
}
