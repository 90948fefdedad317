//! Every title in one text, since Hermes has no full-text index of them. It is read again after any
//! write.

use std::sync::{Arc, atomic::Ordering};

use super::{Read, Reader, UntilWrite, fold::fold, schema::text};

#[derive(Default)]
pub(super) struct Titles {
    /// The titles, newest first, one on each line, folded.
    lines: String,
    /// Where each line ends, and the session that it belongs to.
    ends: Vec<(usize, i64)>,
}

impl Titles {
    /// The serial of each session whose title has all of the terms, of which there is at least one.
    pub fn holding<'a>(&'a self, terms: &'a [String]) -> impl Iterator<Item = i64> + 'a {
        memchr::memmem::find_iter(self.lines.as_bytes(), &terms[0]).filter_map(move |at| {
            let line = self.ends.partition_point(|(end, _)| *end <= at);
            let start = line.checked_sub(1).map_or(0, |before| self.ends[before].0);
            let (end, serial) = self.ends[line];
            let title = &self.lines[start..end];
            terms
                .iter()
                .all(|term| title.contains(term))
                .then_some(serial)
        })
    }
}

impl Reader<'_> {
    pub(super) fn titles(&self) -> Read<Arc<Titles>> {
        let writes_seen = self.db.writes_seen.load(Ordering::Relaxed);
        let mut cached = self.db.titles.lock();
        if cached.writes_seen != writes_seen {
            let value = Arc::new(self.read_titles()?);
            *cached = UntilWrite { writes_seen, value };
        }
        Ok(cached.value.clone())
    }

    fn read_titles(&self) -> Read<Titles> {
        let query = "SELECT serial, title FROM session WHERE title > ''";
        let mut statement = self.open.sql.prepare_cached(query)?;
        let rows = statement.query_map([], |row| Ok((row.get(0)?, text(row, 1)?)))?;
        let mut rows: Vec<(i64, String)> = rows.collect::<Result<_, _>>()?;
        rows.sort_unstable_by_key(|(serial, _)| -serial);
        let mut titles = Titles::default();
        for (serial, title) in rows {
            titles.lines.extend([&fold(&title), "\n"]);
            titles.ends.push((titles.lines.len(), serial));
        }
        Ok(titles)
    }
}
