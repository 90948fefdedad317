//! Keeps a profile's snapshots within their size and their age. The oldest go first.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use stoa_hermes::Logged;
use stoa_model::{Result, Timestamp};

use super::{
    errors,
    objects::{Objects, read_json},
    record::Entry,
    snapshot::Snapshot,
};
use crate::{adoption::ignore_missing, profile::Profile};

const MAX_BYTES: u64 = 1 << 30;
const MAX_AGE_SECONDS: f64 = 30.0 * 86_400.0;
/// Pruning is due once this much has been read, or this long after the last time.
const DUE_AFTER_BYTES: u64 = 64 << 20;
const DUE_AFTER: Duration = Duration::from_secs(86_400);

#[derive(Default)]
pub struct Schedule {
    bytes_read: u64,
    last: Option<Instant>,
}

impl Schedule {
    pub fn add(&mut self, bytes_read: u64) {
        self.bytes_read += bytes_read;
    }

    /// Whether pruning is due. If so, it is taken to have been done.
    fn take_if_due(&mut self) -> bool {
        let is_recent = self.last.is_some_and(|last| last.elapsed() < DUE_AFTER);
        if is_recent && self.bytes_read < DUE_AFTER_BYTES {
            return false;
        }
        self.bytes_read = 0;
        self.last = Some(Instant::now());
        true
    }
}

/// Something that needs objects.
enum Holder {
    Record(i64),
    Index(PathBuf),
}

/// Prunes in the background, if that is due. It is called after a turn.
pub(crate) fn prune_if_due(profile: &Profile) {
    if profile.snapshots().pruning.lock().take_if_due() {
        let profile = profile.clone();
        tokio::task::spawn_blocking(move || prune(&profile).or_log("snapshots were not pruned"));
    }
}

/// Blocks.
pub(crate) fn prune(profile: &Profile) -> Result<()> {
    let snapshots = profile.snapshots();
    let _alone = snapshots.in_use.write();
    let objects = profile.objects();
    let store = profile.store();
    let mut kept = Kept::new(&objects, MAX_BYTES);
    let oldest = stoa_hermes::now() - MAX_AGE_SECONDS;

    let mut holders = Vec::new();
    let mut open = HashSet::new();
    for (id, ended_at) in store.change_times()? {
        match ended_at {
            Some(ended_at) => holders.push((ended_at, Holder::Record(id))),
            None => open.extend([id]),
        }
    }
    // What is under way keeps its objects, whatever their size.
    for id in &open {
        let entries = store.entries_of(*id)?;
        kept.add(entries.iter().flat_map(Entry::hashes));
    }
    for (written_at, path) in files_in(&objects.open_folder()) {
        let id = name_of(&path).parse();
        if written_at < oldest || !id.is_ok_and(|id| open.contains(&id)) {
            remove(&path)?;
        }
        let snapshots: Vec<Snapshot> = read_json(&path).unwrap_or_default();
        kept.add(snapshots.iter().flat_map(Snapshot::hashes));
    }

    let indexes = files_in(&objects.indexes_folder()).into_iter();
    holders.extend(indexes.map(|(written_at, path)| (written_at, Holder::Index(path))));
    holders.sort_by(|one, other| other.0.total_cmp(&one.0));
    for (at, holder) in holders {
        match holder {
            Holder::Record(id) if at >= oldest => {
                let entries = store.entries_of(id)?;
                kept.add_if_room(entries.iter().flat_map(Entry::hashes));
            }
            Holder::Record(_) => {}
            Holder::Index(path) => {
                let index = read_json::<Snapshot>(&path).filter(|_| at >= oldest);
                // An index must not outlast its objects, or they would never be read again.
                if !index.is_some_and(|index| kept.add_if_room(index.hashes())) {
                    remove(&path)?;
                }
            }
        }
    }
    kept.remove_the_rest()
}

/// The objects that stay.
struct Kept<'a> {
    objects: &'a Objects,
    hashes: HashSet<String>,
    room: u64,
}

impl<'a> Kept<'a> {
    fn new(objects: &'a Objects, room: u64) -> Self {
        Self {
            objects,
            hashes: HashSet::new(),
            room,
        }
    }

    fn add<'b>(&mut self, hashes: impl Iterator<Item = &'b str>) {
        for hash in hashes {
            if self.hashes.insert(hash.to_owned()) {
                self.room = self.room.saturating_sub(self.size(hash));
            }
        }
    }

    /// Keeps all of these objects or, if they do not fit, adds none.
    fn add_if_room<'b>(&mut self, hashes: impl Iterator<Item = &'b str>) -> bool {
        let new = HashSet::<&str>::from_iter(hashes.filter(|hash| !self.hashes.contains(*hash)));
        let fits = new.iter().map(|hash| self.size(hash)).sum::<u64>() <= self.room;
        if fits {
            self.add(new.into_iter());
        }
        fits
    }

    fn size(&self, hash: &str) -> u64 {
        self.objects.size(hash).unwrap_or_default()
    }

    fn remove_the_rest(self) -> Result<()> {
        for (_, path) in files_in(&self.objects.objects_folder()) {
            if !self.hashes.contains(name_of(&path)) {
                remove(&path)?;
            }
        }
        Ok(())
    }
}

/// The files of a folder that may be missing, each with when it was written.
fn files_in(folder: &Path) -> Vec<(Timestamp, PathBuf)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if let Ok(written_at) = entry.metadata().and_then(|file| file.modified()) {
            files.push((stoa_hermes::seconds(written_at), entry.path()));
        }
    }
    files
}

fn name_of(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

fn remove(path: &Path) -> Result<()> {
    ignore_missing(fs::remove_file(path)).map_err(errors::snapshots_failed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_does_not_fit_goes_whole_and_a_shared_object_counts_once() {
        let folder = tempfile::tempdir().unwrap();
        let objects = Objects::at(folder.path().to_owned());
        let [a, b, c, d] =
            ["aaaa", "bbbb", "c", "dddd"].map(|text| objects.keep(text.as_bytes()).unwrap());
        let mut kept = Kept::new(&objects, 10);

        assert!(kept.add_if_room([&*a].into_iter()));
        assert!(kept.add_if_room([&*a, &b].into_iter()));
        assert!(!kept.add_if_room([&*c, &d].into_iter()));
        kept.remove_the_rest().unwrap();

        let sizes = [a, b, c, d].map(|hash| objects.size(&hash));
        assert_eq!(sizes, [Some(4), Some(4), None, None]);
    }
}
