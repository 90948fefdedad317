//! Caches HTML that was slow to render.
//!
//! A reply is rendered as it streams, when it ends, and each time that it is read.

use std::{num::NonZeroUsize, sync::LazyLock};

use lru::LruCache;
use parking_lot::Mutex;

const MAX_BYTES: usize = 2 << 20;
const MAX_ENTRIES: NonZeroUsize = NonZeroUsize::new(1000).unwrap();

static CACHE: LazyLock<Cache> = LazyLock::new(|| Cache::new(MAX_BYTES));

/// The HTML for `key`, which is rendered only if it is not in the cache.
pub fn cached(key: &[&str], render: impl FnOnce() -> String) -> String {
    let key = key.join("\n");
    if let Some(html) = CACHE.get(&key) {
        return html;
    }
    let html = render();
    CACHE.insert(&key, &html);
    html
}

/// HTML by key, within a bound in bytes. What was used least recently is evicted first.
struct Cache(Mutex<Entries>);

struct Entries {
    lru: LruCache<String, String>,
    /// The length of all keys and values.
    bytes: usize,
    max_bytes: usize,
}

impl Cache {
    fn new(max_bytes: usize) -> Self {
        Self(Mutex::new(Entries {
            lru: LruCache::new(MAX_ENTRIES),
            bytes: 0,
            max_bytes,
        }))
    }

    fn get(&self, key: &str) -> Option<String> {
        self.0.lock().lru.get(key).cloned()
    }

    /// Adds or replaces an entry. One that is larger than the whole cache changes nothing.
    fn insert(&self, key: &str, html: &str) {
        self.0.lock().insert(key, html);
    }
}

impl Entries {
    fn insert(&mut self, key: &str, html: &str) {
        let size = key.len() + html.len();
        if size > self.max_bytes {
            return;
        }
        self.bytes += size;
        if let Some((key, html)) = self.lru.push(key.to_owned(), html.to_owned()) {
            self.bytes -= key.len() + html.len();
        }
        while self.bytes > self.max_bytes
            && let Some((key, html)) = self.lru.pop_lru()
        {
            self.bytes -= key.len() + html.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_entry_goes_when_the_bytes_run_out() {
        let cache = Cache::new(10);
        cache.insert("a", "1234");
        cache.insert("b", "1234");
        cache.get("a");
        cache.insert("c", "1234");

        let present = ["a", "b", "c"].map(|key| cache.get(key).is_some());
        assert_eq!(present, [true, false, true]);
    }

    #[test]
    fn a_replaced_entry_is_counted_once() {
        let cache = Cache::new(10);
        cache.insert("a", "1234");
        cache.insert("b", "1234");
        cache.insert("b", "5678");

        assert_eq!(cache.get("a").unwrap(), "1234");
        assert_eq!(cache.get("b").unwrap(), "5678");
    }

    #[test]
    fn an_entry_larger_than_the_cache_evicts_nothing() {
        let cache = Cache::new(10);
        cache.insert("a", "1234");
        cache.insert("b", "1234567890");

        assert!(cache.get("a").is_some());
        assert_eq!(cache.get("b"), None);
    }
}
