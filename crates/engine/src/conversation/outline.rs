//! Ways into a long conversation, of which a tab holds only a page or two.

use stoa_hermes::state::Detail;
use stoa_model::{Message, OutlineEntry, Result, Role};

use super::Conversation;
use crate::scope::Level;

const MOST_FOUND: usize = 500;
const CHARS_BEFORE: usize = 30;
const CHARS_SHOWN: usize = 120;

impl<L: Level> Conversation<L> {
    /// The user's turns, or with a query the messages that hold it. The oldest comes first.
    pub async fn outline(&self, query: &str) -> Result<Vec<OutlineEntry>> {
        let query = query.trim().to_lowercase();
        let (detail, limit) = if query.is_empty() {
            (Detail::UserOnly, usize::MAX)
        } else {
            (Detail::Whole, MOST_FOUND)
        };
        let messages = self.all_in(detail).await?.messages;
        crate::blocking(move || {
            let rows = messages.iter().filter(|message| message.id.0 > 0);
            Ok(rows
                .filter_map(|message| entry(message, &query))
                .take(limit)
                .collect())
        })
        .await
    }
}

fn entry(message: &Message, query: &str) -> Option<OutlineEntry> {
    if query.is_empty() && message.role != Role::User {
        return None;
    }
    let lower = message.text.to_lowercase();
    let at = lower.find(query)?;
    let skipped = lower[..at].chars().count().saturating_sub(CHARS_BEFORE);
    let shown: String = message
        .text
        .chars()
        .skip(skipped)
        .take(CHARS_SHOWN)
        .collect();
    let ellipsis = if skipped > 0 { "…" } else { "" };
    Some(OutlineEntry {
        message: message.id,
        words: format!("{ellipsis}{}", shown.trim()),
    })
}
