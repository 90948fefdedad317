//! Remembers the latest messages, to tell which edits are worth passing on.
//!
//! Telegram also reports a reaction, or a live location that has moved, as an edit. So an edit of
//! a message that is not remembered is passed over.

use std::num::NonZeroUsize;

use frankenstein::types::Message;
use lru::LruCache;
use parking_lot::Mutex;

use super::content;

const REMEMBERED: NonZeroUsize = NonZeroUsize::new(2000).unwrap();

/// By chat and message, a digest of its text. `None` for one that may hold a secret.
pub struct Edits(Mutex<LruCache<(i64, i32), Option<String>>>);

impl Default for Edits {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(REMEMBERED)))
    }
}

impl Edits {
    /// Notes a message, and returns whether it is new or its text has changed.
    pub fn is_news(&self, message: &Message) -> bool {
        let text = content::typed(message);
        let digest = Some(stoa_engine::digest(&[text]));
        let mut known = self.0.lock();
        let name = (message.chat.id, message.message_id);
        let is_changed = known
            .get(&name)
            .is_some_and(|last| last.is_some() && *last != digest);
        let is_news = message.edit_date.is_none() || is_changed && !text.is_empty();
        if is_news {
            known.put(name, digest);
        }
        is_news
    }

    /// No edit of this message is to reach the model.
    pub fn withhold(&self, message: &Message) {
        let name = (message.chat.id, message.message_id);
        self.0.lock().put(name, None);
    }
}
