//! The snapshots behind share links.

use rusqlite::Row;
use stoa_model::{ConversationId, Result, Share, ShareContent, SharePreview, Timestamp};

use super::{ProfileStore, Store, from_json};

const COLUMNS: &str = "id, conversation, title, '/share/' || token, made_by, created_at, expires_at, has_tools, has_reasoning";

fn read_share(row: &Row) -> rusqlite::Result<Share> {
    Ok(Share {
        id: row.get(0)?,
        conversation: row.get::<_, String>(1)?.into(),
        title: row.get(2)?,
        path: row.get(3)?,
        made_by: row.get(4)?,
        created_at: row.get(5)?,
        expires_at: row.get(6)?,
        content: ShareContent {
            tools: row.get(7)?,
            reasoning: row.get(8)?,
        },
    })
}

/// What a link shows, and what it is of.
pub struct Snapshot {
    pub profile: stoa_model::ProfileName,
    pub conversation: ConversationId,
    pub title: String,
    pub html: String,
}

impl Store {
    pub fn snapshot(&self, token: &str) -> Result<Option<Snapshot>> {
        let query = "SELECT json_quote(profile), conversation, title, html FROM shares
                     WHERE token = ? AND expires_at > ? AND profile NOT LIKE '%@%'";
        self.one(query, (token, stoa_hermes::now()), |row| {
            Ok(Snapshot {
                profile: from_json(row, 0)?,
                conversation: row.get::<_, String>(1)?.into(),
                title: row.get(2)?,
                html: row.get(3)?,
            })
        })
    }

    pub fn remove_expired_shares(&self) -> Result<()> {
        let now = stoa_hermes::now();
        self.change("DELETE FROM shares WHERE expires_at <= ?", [now])
    }
}

impl ProfileStore<'_> {
    pub fn add_share(
        &self,
        id: &ConversationId,
        token: &str,
        shown: &SharePreview,
        content: ShareContent,
        made_by: &str,
        expires_at: Timestamp,
    ) -> Result<Share> {
        let insert = format!(
            "INSERT INTO shares
             (profile, conversation, token, title, html, made_by, created_at, expires_at, has_tools, has_reasoning)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING {COLUMNS}"
        );
        let (title, html, now) = (&shown.title, &shown.html, stoa_hermes::now());
        let values = (
            self.profile,
            id.as_str(),
            token,
            title,
            html,
            made_by,
            now,
            expires_at,
            content.tools,
            content.reasoning,
        );
        self.store
            .atomically(|sql| sql.query_row(&insert, values, read_share))
    }

    /// Those that have not expired, newest first.
    pub fn shares(&self) -> Result<Vec<Share>> {
        let query = format!(
            "SELECT {COLUMNS} FROM shares WHERE profile = ?1 AND expires_at > ?2 ORDER BY id DESC"
        );
        self.store
            .all(&query, (self.profile, stoa_hermes::now()), read_share)
    }

    /// Returns the conversation that it was of, if there was such a link.
    pub fn remove_share(&self, id: i64) -> Result<Option<String>> {
        let delete = "DELETE FROM shares WHERE profile = ?1 AND id = ?2 RETURNING conversation";
        self.store.one(delete, (self.profile, id), |row| row.get(0))
    }
}
