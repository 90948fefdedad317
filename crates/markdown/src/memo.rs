//! Keeps what was slow to render, since a reply is rendered as it streams, when it ends, and each time that it is read.

use std::collections::VecDeque;

use parking_lot::Mutex;

const KEPT_BYTES: usize = 2 << 20;
const KEPT_ENTRIES: usize = 1000;

/// The one that was used last is at the back.
static KEPT: Mutex<VecDeque<(String, String)>> = Mutex::new(VecDeque::new());

pub fn remembered(key: &[&str], render: impl FnOnce() -> String) -> String {
    let key = key.join("\n");
    let known = {
        let mut kept = KEPT.lock();
        kept.iter()
            .rposition(|(known, _)| *known == key)
            .and_then(|index| kept.remove(index))
    };
    let html = known.map_or_else(render, |(_, html)| html);
    let mut kept = KEPT.lock();
    kept.push_back((key, html.clone()));
    while kept.len() > KEPT_ENTRIES
        || kept
            .iter()
            .map(|(key, html)| key.len() + html.len())
            .sum::<usize>()
            > KEPT_BYTES
    {
        kept.pop_front();
    }
    html
}
