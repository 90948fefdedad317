//! Reads both versions of a changed file, with no filter of the repository's.

use std::os::unix::ffi::OsStringExt;

use git2::{AttrCheckFlags, AttrValue, FileMode};
use stoa_model::Result;

use super::{
    changes::{Change, Checkout, Entry, Side},
    errors::{self, unreadable},
};
use crate::workspace::MAX_TEXT_BYTES;

/// A file before and after a change. `None` is where it does not exist.
pub struct Contents {
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

impl Contents {
    pub fn size(&self) -> usize {
        self.before.iter().chain(&self.after).map(Vec::len).sum()
    }
}

impl Checkout<'_> {
    pub fn contents(&self, change: &Change) -> Result<Contents> {
        let stored = |entry: Option<Entry>| entry.map(|entry| self.stored(entry)).transpose();
        let before = stored(change.before)?;
        let after = match change.side {
            Side::Staged => stored(change.after)?,
            Side::Unstaged => {
                let on_disk = self.on_disk(change)?;
                on_disk.map(|bytes| self.as_git_would_store(change, before.as_deref(), bytes))
            }
        };
        Ok(Contents { before, after })
    }

    fn stored(&self, entry: Entry) -> Result<Vec<u8>> {
        if entry.mode == FileMode::Commit {
            return Ok(format!("Subproject commit {}\n", entry.id).into_bytes());
        }
        let objects = self.repository.odb().map_err(unreadable)?;
        let (size, _) = objects.read_header(entry.id).map_err(unreadable)?;
        if size as u64 > MAX_TEXT_BYTES {
            return Err(errors::change_too_large());
        }
        let blob = self.repository.find_blob(entry.id).map_err(unreadable)?;
        Ok(blob.content().to_vec())
    }

    /// The file's bytes. Those of a link are where it leads, which is never read.
    pub fn on_disk(&self, change: &Change) -> Result<Option<Vec<u8>>> {
        let workspace = self.workspace;
        let path = &change.path;
        let metadata = match workspace.handle.symlink_metadata(path) {
            Ok(metadata) if change.after.is_some() => metadata,
            _ => return Ok(None),
        };
        if let Ok(target) = workspace.handle.read_link_contents(path) {
            return Ok(Some(target.into_os_string().into_vec()));
        }
        if metadata.len() > MAX_TEXT_BYTES {
            return Err(errors::change_too_large());
        }
        workspace.start_of(path, &change.name()).map(Some)
    }

    /// Takes out Windows line endings where git would, or else every line would seem changed.
    fn as_git_would_store(
        &self,
        change: &Change,
        before: Option<&[u8]>,
        bytes: Vec<u8>,
    ) -> Vec<u8> {
        let had_them = before.is_none_or(|before| before.contains(&b'\r'));
        if had_them || !bytes.contains(&b'\r') || !self.converts_line_endings(change) {
            return bytes;
        }
        match String::from_utf8(bytes) {
            Ok(text) => text.replace("\r\n", "\n").into_bytes(),
            Err(error) => error.into_bytes(),
        }
    }

    fn converts_line_endings(&self, change: &Change) -> bool {
        let repository = &self.repository;
        let attribute = |name| {
            let value = repository.get_attr(&change.full_path, name, AttrCheckFlags::default());
            AttrValue::from_string(value.ok().flatten())
        };
        match (attribute("text"), attribute("eol")) {
            (AttrValue::False, _) => false,
            (AttrValue::Unspecified, AttrValue::Unspecified) => {
                let config = repository.config();
                let setting = config.and_then(|config| config.get_string("core.autocrlf"));
                setting.is_ok_and(|setting| setting == "input" || setting == "true")
            }
            _ => true,
        }
    }
}
