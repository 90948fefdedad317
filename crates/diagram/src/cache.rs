//! The most recently used replies, within a budget of bytes.

use lru::LruCache;

use crate::{Reply, Request};

/// Counted for each entry beside its source and SVG. It covers an error's message too.
const ENTRY_OVERHEAD: usize = 1024;

pub struct Cache {
    replies: LruCache<Request, Reply>,
    bytes: usize,
    max_bytes: usize,
}

impl Cache {
    pub fn new(max_bytes: usize) -> Self {
        Self {
            replies: LruCache::unbounded(),
            bytes: 0,
            max_bytes,
        }
    }

    pub fn get(&mut self, request: &Request) -> Option<Reply> {
        self.replies.get(request).cloned()
    }

    pub fn insert(&mut self, request: Request, reply: Reply) {
        self.bytes += size(&request, &reply);
        if let Some((request, replaced)) = self.replies.push(request, reply) {
            self.bytes -= size(&request, &replaced);
        }
        while self.bytes > self.max_bytes
            && let Some((request, evicted)) = self.replies.pop_lru()
        {
            self.bytes -= size(&request, &evicted);
        }
    }
}

fn size(request: &Request, reply: &Reply) -> usize {
    let svg_bytes = reply.as_ref().map_or(0, |drawing| drawing.svg.len());
    ENTRY_OVERHEAD + request.source.len() + svg_bytes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{DrawError, Theme};

    fn request(source: &str) -> Request {
        Request {
            source: source.to_owned(),
            theme: Theme::Light,
        }
    }

    #[test]
    fn the_least_recently_used_reply_makes_room() {
        let mut cache = Cache::new(2 * (ENTRY_OVERHEAD + 1));
        for source in ["a", "b", "a", "c"] {
            cache.insert(request(source), Err(DrawError::TooSlow));
        }

        assert!(cache.get(&request("a")).is_some());
        assert!(cache.get(&request("b")).is_none());
        assert!(cache.get(&request("c")).is_some());
    }
}
