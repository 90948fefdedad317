//! Ways into a long conversation, of which a tab holds only a page or two.

use stoa_model::{Message, OutlineEntry, Result, Role};

use super::Conversation;

const MOST_FOUND: usize = 500;
const WORDS_BEFORE: usize = 30;
const WORDS_SHOWN: usize = 120;

impl Conversation {
    /// The user's turns, or with a query the messages that hold it. Oldest first.
    pub async fn outline(&self, query: &str) -> Result<Vec<OutlineEntry>> {
        let (messages, query) = (self.whole().await?.messages, query.trim().to_lowercase());
        crate::blocking(move || {
            let found = messages
                .iter()
                .filter(|message| message.id.0 > 0)
                .filter_map(|message| landmark(message, &query));
            Ok(found
                .take(if query.is_empty() {
                    usize::MAX
                } else {
                    MOST_FOUND
                })
                .collect())
        })
        .await
    }
}

fn landmark(message: &Message, query: &str) -> Option<OutlineEntry> {
    let lower = message.text.to_lowercase();
    let at = lower
        .find(query)
        .filter(|_| !query.is_empty() || message.role == Role::User)?;
    let skipped = lower[..at].chars().count().saturating_sub(WORDS_BEFORE);
    let words: String = message
        .text
        .chars()
        .skip(skipped)
        .take(WORDS_SHOWN)
        .collect();
    Some(OutlineEntry {
        message: message.id,
        words: format!("{}{}", if skipped > 0 { "…" } else { "" }, words.trim()),
    })
}
