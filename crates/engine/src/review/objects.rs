//! One profile's folder of snapshots. The bytes of a file are kept once, under their hash.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};
use stoa_hermes::private;

use super::record::Content;

pub struct Objects(PathBuf);

impl Objects {
    pub fn at(folder: PathBuf) -> Self {
        Self(folder)
    }

    pub fn objects_folder(&self) -> PathBuf {
        self.0.join("objects")
    }

    /// Holds the latest snapshot of each directory, from which the next knows what to read.
    pub fn indexes_folder(&self) -> PathBuf {
        self.0.join("indexes")
    }

    /// Holds the snapshots that turns began with, until those turns end.
    pub fn open_folder(&self) -> PathBuf {
        self.0.join("open")
    }

    fn path(&self, hash: &str) -> PathBuf {
        self.objects_folder().join(hash)
    }

    /// Stores some bytes, and returns their hash.
    pub fn keep(&self, bytes: &[u8]) -> io::Result<String> {
        let hash = hash_of(bytes);
        // A power cut can leave an object short, as it is not flushed.
        if self.size(&hash) != Some(bytes.len() as u64) {
            write_whole(&self.path(&hash), bytes)?;
        }
        Ok(hash)
    }

    pub fn size(&self, hash: &str) -> Option<u64> {
        Some(fs::metadata(self.path(hash)).ok()?.len())
    }

    /// Makes an object outlast a power cut.
    pub fn flush(&self, hash: &str) -> io::Result<()> {
        fs::File::open(self.path(hash))?.sync_all()
    }

    /// A file's bytes, or a link's target. `None` if they are not kept, or are damaged.
    pub fn read(&self, content: &Content) -> Option<Vec<u8>> {
        match content {
            Content::File { hash, .. } => {
                let bytes = fs::read(self.path(hash)).ok()?;
                (hash_of(&bytes) == *hash).then_some(bytes)
            }
            Content::Link { target } => Some(target.clone().into_bytes()),
            Content::Folder { .. } | Content::NotKept { .. } => None,
        }
    }
}

fn hash_of(bytes: &[u8]) -> String {
    crate::hex(&Sha256::digest(bytes))
}

/// `None` for a file that is missing or damaged.
pub fn read_json<Value: DeserializeOwned>(path: &Path) -> Option<Value> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

pub fn write_json(path: &Path, value: &impl Serialize) -> io::Result<()> {
    write_whole(path, &serde_json::to_vec(value)?)
}

/// Writes a private file that no reader sees half of.
fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    private::create_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
