//! Joins the records of several turns, and shows them. Every function blocks.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use stoa_model::{Changes, Part, Patch, Result, Sentence};

use super::{
    errors,
    objects::Objects,
    record::{Area, Content, Entry, Record, as_file},
};
use crate::{diff, scope::Grant, workspace::Visibility};

/// What several records come to, as far as one person is shown it.
pub struct Net {
    /// The folder that holds all their directories.
    pub directory: String,
    pub changes: Vec<NetChange>,
    pub gaps: Vec<Sentence>,
}

/// One path, from before the first record that has it until after the last.
pub struct NetChange {
    pub entry: Entry,
    /// Why it may hold somebody else's change too.
    pub doubt: Option<Sentence>,
}

impl Net {
    /// `records` are oldest first.
    pub fn of(grant: &Grant, records: &[Record]) -> Self {
        let mut changes = joined(&grant.objects(), records);
        let mut gaps = gaps(records);
        let visibility = Visibility::of(grant).ok();
        let is_hidden = |change: &mut NetChange| {
            let path = Path::new(&change.entry.path);
            let is_shown = |shown: &Visibility| shown.require(path).is_ok();
            change.entry.area == Area::Files && !visibility.as_ref().is_some_and(is_shown)
        };
        let hidden = changes.extract_if(.., is_hidden);
        let hidden = hidden.filter(|change| change.entry.is_listed()).count();
        if hidden > 0 {
            gaps.push(errors::files_hidden(hidden));
        }
        Self {
            directory: common_directory(records),
            changes,
            gaps,
        }
    }
}

/// The lists of what some records changed.
pub(crate) fn changes(grant: &Grant, records: &[Record]) -> Changes {
    let net = Net::of(grant, records);
    let listed = |area| {
        let entries = net.changes.iter().map(|change| &change.entry);
        let own = entries.filter(|entry| entry.area == area && entry.is_listed());
        own.map(|entry| entry.shown_from(&net.directory)).collect()
    };
    Changes {
        files: listed(Area::Files),
        memory: listed(Area::Memory),
        skills: listed(Area::Skills),
        directory: net.directory,
        gaps: net.gaps,
    }
}

/// How one of the files in [`changes`] differs.
pub(crate) fn patch_of(grant: &Grant, records: &[Record], part: Part, path: &str) -> Result<Patch> {
    let net = Net::of(grant, records);
    let mut entries = net.changes.iter().map(|change| &change.entry);
    let entry = entries
        .find(|entry| entry.area.part() == part && entry.path_from(&net.directory) == path)
        .ok_or_else(|| errors::not_among_changes(path))?;
    Ok(patch(&grant.objects(), entry))
}

pub fn patch(objects: &Objects, entry: &Entry) -> Patch {
    match sides(objects, entry) {
        Some([before, after]) => diff::patch(&entry.path, before.as_deref(), after.as_deref()),
        None => Patch {
            lines: Vec::new(),
            notes: vec![errors::content_not_kept()],
        },
    }
}

/// The entry with its lines counted.
pub fn counted(objects: &Objects, entry: Entry) -> Entry {
    let [before, after] = sides(objects, &entry).unwrap_or_default();
    let file = diff::changed_file(String::new(), before.as_deref(), after.as_deref());
    Entry {
        added: file.added,
        removed: file.removed,
        ..entry
    }
}

/// The bytes before and after, each `None` where there is no file. `None` if either is not kept.
pub fn sides(objects: &Objects, entry: &Entry) -> Option<[Option<Vec<u8>>; 2]> {
    let read = |content: &Option<Content>| match as_file(content) {
        Some(file) => objects.read(file).map(Some),
        None => Some(None),
    };
    Some([read(&entry.before)?, read(&entry.after)?])
}

fn joined(objects: &Objects, records: &[Record]) -> Vec<NetChange> {
    // Beside each change stands whether it has more than one record, and so needs counting anew.
    let mut by_path = BTreeMap::<(Area, &str), (NetChange, bool)>::new();
    for record in records {
        let late = record.ended_late.then(errors::changed_while_stopped);
        for entry in &record.entries {
            let key = (entry.area, entry.path.as_str());
            let Some((mut change, _)) = by_path.remove(&key) else {
                let change = NetChange {
                    entry: entry.clone(),
                    doubt: late.clone(),
                };
                by_path.insert(key, (change, false));
                continue;
            };
            if change.entry.after != entry.before {
                change.doubt = Some(errors::changed_between_turns());
            }
            change.doubt = change.doubt.or(late.clone());
            change.entry.after = entry.after.clone();
            if change.entry.before != change.entry.after {
                by_path.insert(key, (change, true));
            }
        }
    }
    let finished = |(mut change, is_joined): (NetChange, bool)| {
        if is_joined {
            change.entry = counted(objects, change.entry);
        }
        change
    };
    by_path.into_values().map(finished).collect()
}

fn gaps(records: &[Record]) -> Vec<Sentence> {
    let mut gaps = Vec::new();
    let mut not_covered = Vec::new();
    for record in records {
        if let Some(reason) = &record.off
            && !gaps.contains(reason)
        {
            gaps.push(reason.clone());
        }
        for path in record.not_covered.iter().map(Path::new) {
            let shown = path.strip_prefix(&record.directory).unwrap_or(path);
            not_covered.push(shown.display().to_string());
        }
    }
    not_covered.sort();
    not_covered.dedup();
    if !not_covered.is_empty() {
        gaps.push(errors::files_not_covered(errors::listed(&not_covered)));
    }
    gaps
}

/// The deepest folder that holds each directory in which a file changed, or else the last one.
fn common_directory(records: &[Record]) -> String {
    let has_files = |record: &&Record| record.entries.iter().any(|entry| entry.area == Area::Files);
    let mut directories = records.iter().filter(has_files);
    let Some(first) = directories.next().or(records.last()) else {
        return String::new();
    };
    let mut common = PathBuf::from(&first.directory);
    for record in directories {
        while !Path::new(&record.directory).starts_with(&common) && common.pop() {}
    }
    common.display().to_string()
}
