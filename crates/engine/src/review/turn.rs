//! The snapshots at the two ends of a turn. Every function blocks.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use stoa_hermes::{Config, Logged, WorkingDir};
use stoa_i18n::phrase;
use stoa_model::{ConversationId, Result, Sentence};

use super::{
    changes::Counter,
    errors,
    objects::{Objects, read_json, write_json},
    record::{Area, Record},
    scan::{Scan, TIME_LIMIT},
    snapshot::Snapshot,
    tools::Calls,
};
use crate::{adoption::ignore_missing, digest, profile::Profile, scope::Grant, workspace};

/// How long a directory that was too large is taken to be so still.
const REFUSED_FOR: Duration = Duration::from_secs(60);

/// What is known of a turn at its end.
pub(crate) struct TurnEnd {
    pub last_row: i64,
    /// The row that holds its message, if it has one.
    pub own_row: Option<i64>,
    pub calls: Calls,
}

/// Takes the snapshots that a turn begins with. `floor` is the last row before the turn.
pub(crate) fn begin_turn(owner: &Grant, id: &ConversationId, floor: i64, cwd: &str) -> Result<()> {
    let profile = owner.profile();
    // The worker holds the turn for a limited time, which all that follows shares.
    let deadline = Instant::now() + TIME_LIMIT;
    // A turn that Hermes began itself has no other end after a restart.
    let left_open = TurnEnd {
        last_row: floor,
        own_row: None,
        calls: Calls::among(&[]),
    };
    end_turn(profile, id, &left_open)?;
    let snapshots = profile.snapshots();
    let _in_use = snapshots.in_use.read();
    let mut record = Record {
        floor,
        last_row: floor,
        started_at: stoa_hermes::now(),
        directory: cwd.to_owned(),
        ..Record::default()
    };
    let mut taken = Vec::new();
    match directory_to_cover(owner, cwd).and_then(|root| first_of_files(profile, &root, deadline)) {
        Ok(snapshot) => {
            record.directory = snapshot.root.display().to_string();
            taken.push(snapshot);
        }
        Err(reason) => record.off = Some(reason),
    }
    for area in [Area::Memory, Area::Skills] {
        match take(profile, area, &area.root(profile.home()), None, deadline) {
            Ok(snapshot) => taken.push(snapshot),
            Err(reason) => record.off = record.off.or(Some(reason)),
        }
    }
    let record_id = profile.store().add_changes(id, &record, None)?;
    write_json(&open_path(&profile.objects(), record_id), &taken).map_err(errors::snapshots_failed)
}

/// Stores what the conversation's turn changed. Returns false if it began with no snapshots.
pub(crate) fn end_turn(profile: &Profile, id: &ConversationId, end: &TurnEnd) -> Result<bool> {
    let Some(mut record) = profile.store().open_turn(id)? else {
        return Ok(false);
    };
    let snapshots = profile.snapshots();
    let _in_use = snapshots.in_use.read();
    let objects = profile.objects();
    let open = open_path(&objects, record.id);
    let firsts: Vec<Snapshot> = read_json(&open).unwrap_or_else(|| {
        let cause = phrase!("the one that the turn began with is missing");
        record.off = Some(errors::review_off_failed(&record.directory, cause));
        Vec::new()
    });
    let written = end.calls.written_from(&record.directory);
    let mut not_covered = written.clone();
    let deadline = Instant::now() + TIME_LIMIT;
    let mut entries = Vec::new();
    for first in &firsts {
        match take(profile, first.area, &first.root, Some(first), deadline) {
            Ok(second) => {
                not_covered.retain(|path| !second.covers(path));
                entries.extend(first.differences(&second).into_iter().filter(|entry| {
                    let path = first.root.join(&entry.path);
                    end.calls.may_have_changed(entry.area, &path, &written)
                }));
            }
            Err(reason) => record.off = Some(reason),
        }
    }
    let counter = Counter::new(&objects);
    record.entries = Vec::from_iter(entries.into_iter().map(|entry| counter.counted(entry)));
    if record.off.is_none() {
        not_covered.retain(|path| path.exists());
        record.not_covered =
            Vec::from_iter(not_covered.iter().map(|path| path.display().to_string()));
    }
    record.last_row = end.last_row;
    record.own_row = end.own_row;
    record.ended_late = record.started_at < profile.engine.0.started_at;
    profile.store().end_changes(&record)?;
    ignore_missing(fs::remove_file(open)).map_err(errors::snapshots_failed)?;
    Ok(true)
}

fn open_path(objects: &Objects, record: i64) -> PathBuf {
    objects.open_folder().join(record.to_string())
}

/// The directory with its links followed, or why review is off there.
fn directory_to_cover(owner: &Grant, cwd: &str) -> Result<PathBuf, Sentence> {
    let failed = |cause: &dyn std::fmt::Display| errors::review_off_failed(cwd, cause);
    let directory = Config::read(owner.home()).and_then(|config| config.working_dir_at(cwd));
    let WorkingDir::Local(path) = directory.map_err(|error| failed(&error))? else {
        return Err(errors::review_off_remote());
    };
    let root = fs::canonicalize(path).map_err(|error| failed(&error))?;
    let home = std::env::home_dir().and_then(|home| fs::canonicalize(home).ok());
    if home.is_some_and(|home| home.starts_with(&root)) {
        return Err(errors::review_off_home(root.display()));
    }
    workspace::require_visible(owner, &root)
        .map_err(|_| errors::review_off_private(root.display()))?;
    Ok(root)
}

fn first_of_files(profile: &Profile, root: &Path, deadline: Instant) -> Result<Snapshot, Sentence> {
    let snapshots = profile.snapshots();
    let mut refused = snapshots.refused.lock();
    refused.retain(|_, (at, _)| at.elapsed() < REFUSED_FOR);
    if let Some((_, reason)) = refused.get(root) {
        return Err(reason.clone());
    }
    drop(refused);
    take(profile, Area::Files, root, None, deadline).inspect_err(|reason| {
        let refusal = (Instant::now(), reason.clone());
        snapshots.refused.lock().insert(root.to_owned(), refusal);
    })
}

/// Takes a turn's first snapshot of a directory or, given that, its second.
fn take(
    profile: &Profile,
    area: Area,
    root: &Path,
    first: Option<&Snapshot>,
    deadline: Instant,
) -> Result<Snapshot, Sentence> {
    let objects = profile.objects();
    let index = objects.indexes_folder();
    let index = index.join(digest(&[&root.to_string_lossy()]));
    let mut scan = Scan {
        area,
        root,
        private: &workspace::private_paths(profile.engine.settings()),
        objects: &objects,
        deadline,
        bytes_read: 0,
    };
    let snapshot = match first {
        Some(first) => scan.second(first),
        None => scan.first(read_json(&index).as_ref()),
    };
    profile.snapshots().pruning.lock().add(scan.bytes_read);
    let snapshot = snapshot?;
    write_json(&index, &snapshot)
        .map_err(errors::snapshots_failed)
        .or_log("the next snapshot reads every file again");
    Ok(snapshot)
}
