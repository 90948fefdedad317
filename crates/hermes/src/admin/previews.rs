//! What approving the staged writes would do.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::json;
use stoa_model::{Result, Subsystem, WriteId};

use super::Admin;
use crate::{pending::Staged, worker::FileChange};

/// What approving one write would do, once those before it have been applied.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Preview {
    pub changes: Vec<FileChange>,
    /// Why Hermes would refuse it.
    pub obstacle: Option<String>,
    /// Why nobody can tell what it would do.
    pub problem: Option<String>,
    /// The id of the latest write before it that changes the same skill or memory file.
    pub follows: Option<String>,
    /// A digest of each changed file as the write expects to find it.
    pub(crate) base: BTreeMap<String, String>,
    /// A digest of each changed file as it is now, without the writes before this one.
    pub on_disk: BTreeMap<String, String>,
}

/// A file's inode, its size, and its last change in nanoseconds.
type Stamp = (u64, u64, i64);

/// The previews of several writes, with all that they depend on.
#[derive(Debug, Default)]
pub struct Previews {
    writes: Vec<Staged>,
    by_id: HashMap<WriteId, Preview>,
    /// Each file and folder that was read or looked for, as it was then.
    stamps: HashMap<PathBuf, Option<Stamp>>,
}

impl Previews {
    pub fn of(&self, write: &WriteId) -> Option<&Preview> {
        self.by_id.get(write)
    }

    /// Whether previewing these writes now would give the same for each. Blocks.
    pub fn hold_for(&self, writes: &[Staged]) -> bool {
        // A preview depends on the writes before it in its subsystem, and on none after it.
        let starts_alike = |subsystem: Subsystem| {
            let previewed = readable(&self.writes, subsystem);
            previewed.starts_with(&readable(writes, subsystem))
        };
        let is_unchanged = |(path, stamp): (&PathBuf, &Option<Stamp>)| stamp_of(path) == *stamp;
        Subsystem::ALL.into_iter().all(starts_alike) && self.stamps.iter().all(is_unchanged)
    }
}

fn readable(writes: &[Staged], subsystem: Subsystem) -> Vec<&Staged> {
    let is_wanted = |write: &&Staged| write.id.subsystem == subsystem && write.unreadable.is_none();
    writes.iter().filter(is_wanted).collect()
}

fn stamp_of(path: &Path) -> Option<Stamp> {
    let file = fs::metadata(path).ok()?;
    let changed = file.ctime() * 1_000_000_000 + file.ctime_nsec();
    Some((file.ino(), file.len(), changed))
}

impl Admin<'_> {
    /// Previews the readable ones of these writes in order, each on top of those before it.
    pub async fn preview_writes(&self, writes: &[Staged]) -> Result<Previews> {
        #[derive(Deserialize)]
        struct Reply {
            previews: Vec<Preview>,
            stamps: HashMap<PathBuf, Option<Stamp>>,
        }
        let mut writes = writes.to_vec();
        writes.retain(|write| write.unreadable.is_none());
        let as_json = |Staged { id, payload, .. }: &Staged| json!({"subsystem": id.subsystem, "id": id.id, "payload": payload});
        let request = json!({"writes": Vec::from_iter(writes.iter().map(as_json))});
        let reply: Reply = self.call("preview.of_writes", request).await?;
        let ids = writes.iter().map(|write| write.id.clone());
        Ok(Previews {
            by_id: ids.zip(reply.previews).collect(),
            writes,
            stamps: reply.stamps,
        })
    }
}
