//! Writes the files of a rewind. It can be run again after a kill, and can be turned round.
//! Every function blocks.

use std::{
    fs::{self, Permissions},
    io::{self, ErrorKind, Write},
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
};

use stoa_i18n::phrase;
use stoa_model::{ErrorCode, Result};

use super::{
    errors,
    objects::Objects,
    plan::is_same,
    record::{Area, Content, Entry},
    scan::{content_of, look_at},
};
use crate::{adoption::ignore_missing, profile::Profile};

/// A file is written under this name, and then renamed. A second run removes one that was left.
const TEMPORARY_NAME: &str = ".stoa-rewind";

/// Brings each path from its `before` to its `after`. It stops at one that is at neither.
pub(crate) fn apply(profile: &Profile, entries: &[Entry]) -> Result<()> {
    let objects = profile.objects();
    for hash in entries.iter().flat_map(Entry::hashes) {
        objects.flush(hash).map_err(errors::snapshots_failed)?;
    }
    in_order(entries).try_for_each(|(entry, phase)| change(profile, entry, phase))
}

/// Takes back as much of [`apply`] as was done.
pub(crate) fn revert(profile: &Profile, entries: &[Entry]) -> Result<()> {
    let turned_round = |entry: &Entry| Entry {
        before: entry.after.clone(),
        after: entry.before.clone(),
        ..entry.clone()
    };
    let entries = Vec::from_iter(entries.iter().map(turned_round));
    let mut failed = Vec::new();
    for (entry, phase) in in_order(&entries) {
        // With a conflict the file is somebody else's by now, and rightly stays.
        if let Err(error) = change(profile, entry, phase)
            && error.code != ErrorCode::Conflict
        {
            tracing::warn!("{error}");
            failed.push(entry.path.clone());
        }
    }
    if failed.is_empty() {
        return Ok(());
    }
    Err(errors::rewind_half_done(errors::listed(&failed)))
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Remove,
    Write,
}

/// What goes is removed first, from the leaves up. Then what comes is written, from the root down.
fn in_order(entries: &[Entry]) -> impl Iterator<Item = (&Entry, Phase)> {
    let removals = entries.iter().rev().filter(|entry| needs_removal(entry));
    let writes = entries.iter().filter(|entry| entry.after.is_some());
    let removals = removals.map(|entry| (entry, Phase::Remove));
    removals.chain(writes.map(|entry| (entry, Phase::Write)))
}

/// A rename replaces a file, but neither makes nor replaces a folder.
fn needs_removal(entry: &Entry) -> bool {
    match (&entry.before, &entry.after) {
        (None, _) => false,
        (Some(_), None) => true,
        (Some(before), Some(after)) => before.is_folder() || after.is_folder(),
    }
}

fn change(profile: &Profile, entry: &Entry, phase: Phase) -> Result<()> {
    let objects = profile.objects();
    let path = entry.area.root(profile.home()).join(&entry.path);
    let failed = |error: io::Error| errors::rewind_failed(path.display(), error);
    let is_memory = entry.area == Area::Memory;
    let lock = is_memory.then(|| profile.home().lock_memory(&entry.path));
    let _lock = lock.transpose().map_err(failed)?;

    let now = content_at(&path, &objects).map_err(failed)?;
    let was_removed = now.is_none() && needs_removal(entry);
    if is_same(&now, &entry.after) || was_removed && phase == Phase::Remove {
        return Ok(());
    }
    if !is_same(&now, &entry.before) && !was_removed {
        return Err(errors::rewind_conflict(
            path.display(),
            errors::changed_since().text,
        ));
    }
    match (phase, &entry.after) {
        (Phase::Write, Some(content)) => write(&path, content, &objects),
        _ => remove(&path, now.as_ref().is_some_and(Content::is_folder)),
    }
    .map_err(failed)
}

/// What is at a path now. A copy of it is kept, so that the rewind can be undone.
pub fn content_at(path: &Path, objects: &Objects) -> io::Result<Option<Content>> {
    match look_at(path)? {
        Some(file) => content_of(path, &file, objects),
        None => Ok(None),
    }
}

fn remove(path: &Path, is_folder: bool) -> io::Result<()> {
    if !is_folder {
        return fs::remove_file(path);
    }
    match fs::remove_dir(path) {
        // It holds files that are ignored, were left out, or are somebody else's.
        Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => Ok(()),
        other => other,
    }
}

fn write(path: &Path, content: &Content, objects: &Objects) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    create_real_folder(folder)?;
    let temporary = folder.join(TEMPORARY_NAME);
    ignore_missing(fs::remove_file(&temporary))?;
    let written = match content {
        Content::Folder { mode } => {
            fs::create_dir(path)?;
            // Its files are still to be written.
            return fs::set_permissions(path, Permissions::from_mode(mode | 0o700));
        }
        Content::Link { target } => symlink(target, &temporary),
        Content::File { mode, .. } => write_file(&temporary, objects.read(content), *mode),
        Content::NotKept { .. } => write_file(&temporary, None, 0),
    };
    let renamed = written.and_then(|()| fs::rename(&temporary, path));
    ignore_missing(fs::remove_file(&temporary))?;
    renamed
}

fn write_file(path: &Path, bytes: Option<Vec<u8>>, mode: u32) -> io::Result<()> {
    let bytes = bytes.ok_or_else(|| io::Error::other(phrase!("no copy of it is kept")))?;
    let mut file = fs::File::create_new(path)?;
    file.set_permissions(Permissions::from_mode(mode))?;
    file.write_all(&bytes)?;
    file.sync_all()
}

/// Makes a folder if it is missing. It refuses to go through a link, which could lead anywhere.
fn create_real_folder(folder: &Path) -> io::Result<()> {
    let mut above = folder.ancestors();
    let existing = above.find(|folder| folder.symlink_metadata().is_ok());
    if let Some(existing) = existing
        && fs::canonicalize(existing)? != existing
    {
        let cause = phrase!(
            "the way to {path} goes through a link",
            path = existing.display()
        );
        return Err(io::Error::other(cause));
    }
    fs::create_dir_all(folder)
}
