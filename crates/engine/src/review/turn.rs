//! The snapshots at the two ends of a turn. Every function blocks.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use stoa_hermes::{Config, Logged, WorkingDir};
use stoa_model::{ConversationId, Message, Result, Sentence, ToolCall, ToolState};

use super::{
    changes::counted,
    errors,
    objects::{Objects, read_json, write_json},
    record::{Area, Entry, Record},
    scan::{Scan, Snapshot},
};
use crate::{adoption::ignore_missing, digest, profile::Profile, scope::Grant, workspace};

/// How long a directory that was too large is taken to be so still.
const REFUSED_FOR: Duration = Duration::from_secs(60);
/// The tools that change only what they name.
const NAMING_TOOLS: [&str; 3] = ["memory", "skill_manage", "write_file"];
/// The tools that change nothing.
const READING_TOOLS: [&str; 9] = [
    "clarify",
    "read_file",
    "search_files",
    "session_search",
    "skill_view",
    "skills_list",
    "todo",
    "web_extract",
    "web_search",
];

/// Whether a tool changes nothing, or only the file, the memory or the skill that it names.
pub(crate) fn is_predictable(tool: &str) -> bool {
    READING_TOOLS.contains(&tool) || NAMING_TOOLS.contains(&tool)
}

/// Whether a message is a call of a tool that does more than read.
pub(crate) fn may_change_something(message: &Message) -> bool {
    let call = message.tool.as_ref();
    call.is_some_and(|call| !READING_TOOLS.contains(&call.name.as_str()))
}

/// What is known of a turn at its end.
pub(crate) struct TurnEnd {
    last_row: i64,
    own_row: Option<i64>,
    /// `None` for a turn whose calls were not all seen to their end.
    tools: Option<Vec<String>>,
    /// The files that its tools say they wrote, as the agent named them.
    written: Vec<String>,
}

impl TurnEnd {
    /// `messages` are those that the page was shown, if this run has shown any.
    pub fn of(messages: Option<&[Message]>, last_row: i64, own_row: Option<i64>) -> Self {
        let messages = messages.unwrap_or_default();
        let calls = || messages.iter().filter_map(|message| message.tool.as_ref());
        let tools = Vec::from_iter(calls().map(|call| call.name.clone()));
        let written = calls().filter_map(|call| call.edited_path());
        // A call that was cut off may have written a file without saying so.
        let has_ended = |call: &ToolCall| call.state != ToolState::Running && call.halt.is_none();
        let are_known = !tools.is_empty() && calls().all(has_ended);
        Self {
            last_row,
            own_row,
            tools: are_known.then_some(tools),
            written: written.map(str::to_owned).collect(),
        }
    }

    /// Whether the turn can have made a change. If not, somebody else did while it ran.
    fn may_have_made(&self, entry: &Entry, written: &[PathBuf]) -> bool {
        let Some(tools) = &self.tools else {
            return true;
        };
        if !tools.iter().all(|tool| is_predictable(tool)) {
            return true;
        }
        let called = |name: &str| tools.iter().any(|tool| tool == name);
        match entry.area {
            Area::Files => written.iter().any(|path| path.starts_with(&entry.path)),
            Area::Memory => called("memory") || called("write_file"),
            Area::Skills => called("skill_manage") || called("write_file"),
        }
    }
}

/// Takes the snapshots that a turn begins with. `floor` is the last row before the turn.
pub(crate) fn begin_turn(owner: &Grant, id: &ConversationId, floor: i64, cwd: &str) -> Result<()> {
    let profile = owner.profile();
    // A turn that Hermes began itself has no other end after a restart.
    end_turn(profile, id, &TurnEnd::of(None, floor, None))?;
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
    match directory_to_cover(owner, cwd).and_then(|root| first_of_files(profile, &root)) {
        Ok(snapshot) => {
            record.directory = snapshot.root.display().to_string();
            taken.push(snapshot);
        }
        Err(reason) => record.off = Some(reason),
    }
    for area in [Area::Memory, Area::Skills] {
        match take(profile, area, &area.root(profile.home()), None) {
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
        let cause = "the one that the turn began with is missing";
        record.off = Some(errors::review_off_failed(&record.directory, cause));
        Vec::new()
    });
    let written = real_paths(&record.directory, &end.written);
    let mut not_covered = written.clone();
    for first in &firsts {
        match take(profile, first.area, &first.root, Some(first)) {
            Ok(second) => {
                not_covered.retain(|path| !covers(&second, path));
                record.entries.extend(entries(first, &second));
            }
            Err(reason) => record.off = Some(reason),
        }
    }
    let own = record.entries.drain(..);
    let own = own.filter(|entry| end.may_have_made(entry, &written));
    record.entries = own.map(|entry| counted(&objects, entry)).collect();
    if record.off.is_none() {
        not_covered.retain(|path| path.exists());
        record.not_covered = Vec::from_iter(not_covered.iter().map(|path| path.display().to_string()));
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
    workspace::require_visible(owner, &root).map_err(|_| errors::review_off_private(root.display()))?;
    Ok(root)
}

fn first_of_files(profile: &Profile, root: &Path) -> Result<Snapshot, Sentence> {
    let snapshots = profile.snapshots();
    let mut refused = snapshots.refused.lock();
    refused.retain(|_, (at, _)| at.elapsed() < REFUSED_FOR);
    if let Some((_, reason)) = refused.get(root) {
        return Err(reason.clone());
    }
    drop(refused);
    take(profile, Area::Files, root, None).inspect_err(|reason| {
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
) -> Result<Snapshot, Sentence> {
    let objects = profile.objects();
    let index = objects.indexes_folder();
    let index = index.join(digest(&[&root.to_string_lossy()]));
    let mut scan = Scan {
        area,
        root,
        private: &workspace::private_paths(profile.engine.settings()),
        objects: &objects,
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

fn entries(first: &Snapshot, second: &Snapshot) -> Vec<Entry> {
    let entry = |(path, before, after)| Entry {
        area: first.area,
        path: match first.area {
            Area::Files => first.root.join(path).display().to_string(),
            Area::Memory | Area::Skills => path,
        },
        before,
        after,
        added: 0,
        removed: 0,
    };
    first.differences(second).into_iter().map(entry).collect()
}

fn covers(snapshot: &Snapshot, path: &Path) -> bool {
    let relative = path.strip_prefix(&snapshot.root).ok();
    let relative = relative.and_then(Path::to_str);
    relative.is_some_and(|relative| snapshot.files.contains_key(relative))
}

/// Where the files are that the agent named from a directory, each once.
fn real_paths(directory: &str, named: &[String]) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for name in named {
        let path = Path::new(directory).join(stoa_hermes::expand_home(Path::new(name)));
        paths.push(fs::canonicalize(&path).unwrap_or(path));
    }
    paths.sort();
    paths.dedup();
    paths
}
