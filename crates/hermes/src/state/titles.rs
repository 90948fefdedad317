//! Every title in one text, since Hermes has no full-text index of them. It is read again after any write.

use std::sync::{Arc, atomic::Ordering};

use super::{Read, Reader, schema::text, search::fold_case};

#[derive(Default)]
pub(super) struct Titles {
    /// Newest first, one on each line, in lower case.
    lines: String,
    /// Where each line ends, and the session that it belongs to.
    ends: Vec<(usize, i64)>,
}

impl Titles {
    /// The serial of each session whose title has all of the terms, of which there is at least one.
    pub fn holding<'a>(&'a self, terms: &'a [String]) -> impl Iterator<Item = i64> + 'a {
        memchr::memmem::find_iter(self.lines.as_bytes(), &terms[0]).filter_map(move |at| {
            let line = self.ends.partition_point(|(end, _)| *end <= at);
            let (start, (end, serial)) = (
                line.checked_sub(1).map_or(0, |before| self.ends[before].0),
                self.ends[line],
            );
            terms
                .iter()
                .all(|term| self.lines[start..end].contains(term))
                .then_some(serial)
        })
    }
}

impl Reader<'_> {
    pub(super) fn titles(&self) -> Read<Arc<Titles>> {
        let (writes, mut cached) = (
            self.db.writes_seen.load(Ordering::Relaxed),
            self.db.titles.lock(),
        );
        if cached.0 != writes {
            let mut query = self
                .open
                .sql
                .prepare_cached("SELECT serial, title FROM session WHERE title > ''")?;
            let rows = query.query_map([], |row| Ok((row.get(0)?, text(row, 1)?)))?;
            let (mut rows, mut titles) = (
                rows.collect::<Result<Vec<(i64, _)>, _>>()?,
                Titles::default(),
            );
            rows.sort_unstable_by_key(|(serial, _)| -serial);
            for (serial, title) in rows {
                titles.lines.extend([&fold_case(&title), "\n"]);
                titles.ends.push((titles.lines.len(), serial));
            }
            *cached = (writes, Arc::new(titles));
        }
        Ok(cached.1.clone())
    }
}
