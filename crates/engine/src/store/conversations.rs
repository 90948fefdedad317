//! What Stoa keeps about a conversation as a whole.

use std::collections::HashMap;

use rusqlite::Connection;
use stoa_model::{ConversationId, Labels, ListFilter, Marks, Options, Result};

use super::{
    ProfileStore,
    formats::{decode, encode},
    from_json, to_json,
};

#[derive(Debug, Default)]
pub struct ConversationMeta {
    pub options: Option<Options>,
    pub marks: Marks,
    pub read_up_to: i64,
    pub continued_as: Option<ConversationId>,
}

pub(super) const TABLES: [&str; 17] = [
    "shares",
    "unfinished_work",
    "activity",
    "goals",
    "hand_offs",
    "meters",
    "bindings",
    "changes",
    "rewound_notes",
    "conversations",
    "sends",
    "notes",
    "footers",
    "outcomes",
    "undos",
    "reports",
    "write_origins",
];

impl ProfileStore<'_> {
    pub fn meta(&self, id: &ConversationId) -> Result<ConversationMeta> {
        Ok(self
            .meta_of(std::slice::from_ref(id))?
            .remove(id)
            .unwrap_or_default())
    }

    /// In one query, however many they are.
    pub fn meta_of(
        &self,
        ids: &[ConversationId],
    ) -> Result<HashMap<ConversationId, ConversationMeta>> {
        let query = "SELECT options, pinned, tags, project, read_up_to, continued_as, conversation FROM conversations
                     WHERE profile = ?1 AND conversation IN (SELECT value FROM json_each(?2))";
        let kept = self
            .store
            .all(query, (self.profile, to_json(&ids)), |row| {
                let kept = ConversationMeta {
                    options: decode(row, 0)?,
                    marks: Marks {
                        pinned: row.get(1)?,
                        tags: from_json(row, 2)?,
                        project: row.get(3)?,
                    },
                    read_up_to: row.get(4)?,
                    continued_as: row.get::<_, Option<String>>(5)?.map(Into::into),
                };
                Ok((row.get::<_, String>(6)?.into(), kept))
            })?;
        Ok(kept.into_iter().collect())
    }

    pub fn set_options(&self, id: &ConversationId, options: &Options) -> Result<()> {
        let upsert =
            "INSERT INTO conversations (profile, conversation, options) VALUES (?1, ?2, ?3)
                      ON CONFLICT DO UPDATE SET options = ?3";
        self.store
            .change(upsert, (self.profile, id.as_str(), encode(options)))
    }

    pub fn set_marks(&self, marked: &[(ConversationId, Marks)]) -> Result<()> {
        let upsert =
            "INSERT INTO conversations (profile, conversation, pinned, tags, project) VALUES (?1, ?2, ?3, ?4, ?5)
                      ON CONFLICT DO UPDATE SET pinned = ?3, tags = ?4, project = ?5";
        self.store.atomically(|sql| {
            marked.iter().try_for_each(|(id, marks)| {
                sql.execute(
                    upsert,
                    (
                        self.profile,
                        id.as_str(),
                        marks.pinned,
                        to_json(&marks.tags),
                        &marks.project,
                    ),
                )
                .map(drop)
            })
        })
    }

    pub fn mark_read(&self, id: &ConversationId, row: i64) -> Result<()> {
        let upsert =
            "INSERT INTO conversations (profile, conversation, read_up_to) VALUES (?1, ?2, ?3)
                      ON CONFLICT DO UPDATE SET read_up_to = ?3";
        self.store.change(upsert, (self.profile, id.as_str(), row))
    }

    /// The conversations on a shelf that is Stoa's own.
    pub fn filtered(&self, shelf: &ListFilter) -> Result<Vec<ConversationId>> {
        let (condition, label) = match shelf {
            ListFilter::Tag(tag) => ("?2 IN (SELECT value FROM json_each(tags))", tag.as_str()),
            ListFilter::Project(project) => ("project = ?2", project.as_str()),
            _ => ("pinned AND ?2 = ''", ""),
        };
        let query =
            format!("SELECT conversation FROM conversations WHERE profile = ?1 AND {condition}");
        self.store.all(&query, (self.profile, label), |row| {
            row.get::<_, String>(0).map(Into::into)
        })
    }

    pub fn labels(&self) -> Result<Labels> {
        let names = |query| self.store.all(query, [self.profile], |row| row.get(0));
        Ok(Labels {
            tags: names(
                "SELECT DISTINCT value FROM conversations, json_each(tags) WHERE profile = ?1 ORDER BY 1",
            )?,
            projects: names(
                "SELECT DISTINCT project FROM conversations WHERE profile = ?1 AND project NOT NULL ORDER BY 1",
            )?,
        })
    }

    pub fn forget(&self, id: &ConversationId) -> Result<()> {
        let forget = |sql: &Connection, table| {
            sql.execute(
                &format!("DELETE FROM {table} WHERE profile = ?1 AND conversation = ?2"),
                (self.profile, id.as_str()),
            )
        };
        self.store.atomically(|sql| {
            TABLES
                .into_iter()
                .try_for_each(|table| forget(sql, table).map(drop))
        })
    }
}
