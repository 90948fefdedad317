//! Joins the records of several turns, and shows them. Every function blocks.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use stoa_model::{Changes, Part, Patch, Result, Sentence};

use super::{
    errors,
    objects::Objects,
    record::{Area, Content, Entry, Record, as_file},
};
use crate::{diff, scope::Grant, workspace::Visibility};

const COUNTING_TIME: Duration = Duration::from_secs(3);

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
    /// Whether the entry's counts of lines hold.
    is_counted: bool,
}

impl Net {
    /// `records` are oldest first.
    pub fn of(grant: &Grant, records: &[Record]) -> Self {
        let visibility = Visibility::of(grant).ok();
        let is_shown = |path: &str| {
            let shows = |visibility: &Visibility| visibility.require(Path::new(path)).is_ok();
            visibility.as_ref().is_some_and(shows)
        };
        let mut changes = joined(records);
        let mut gaps = gaps(records, &is_shown);
        let is_hidden = |change: &mut NetChange| {
            change.entry.area == Area::Files && !is_shown(&change.entry.path)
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

    /// The change at a path as it is shown.
    pub fn take(self, part: Part, path: &str) -> Result<NetChange> {
        let is_it = |change: &NetChange| {
            change.entry.area.part() == part && change.entry.path_from(&self.directory) == path
        };
        let found = self.changes.into_iter().find(is_it);
        found.ok_or_else(|| errors::not_among_changes(path))
    }
}

/// The lists of what some records changed.
pub(crate) fn changes(grant: &Grant, records: &[Record]) -> Changes {
    let net = Net::of(grant, records);
    let objects = grant.objects();
    let counter = Counter::new(&objects);
    let mut changes = Changes::default();
    for change in net
        .changes
        .into_iter()
        .filter(|change| change.entry.is_listed())
    {
        let mut entry = change.entry;
        if !change.is_counted {
            entry = counter.counted(entry);
        }
        let list = match entry.area {
            Area::Files => &mut changes.files,
            Area::Memory => &mut changes.memory,
            Area::Skills => &mut changes.skills,
        };
        list.push(entry.shown_from(&net.directory));
    }
    Changes {
        directory: net.directory,
        gaps: net.gaps,
        ..changes
    }
}

/// How one of the files in [`changes`] differs.
pub(crate) fn patch_of(grant: &Grant, records: &[Record], part: Part, path: &str) -> Result<Patch> {
    let change = Net::of(grant, records).take(part, path)?;
    Ok(patch(&grant.objects(), &change.entry))
}

pub fn patch(objects: &Objects, entry: &Entry) -> Patch {
    let mut patch = Patch::default();
    let Some([before, after]) = sides(objects, entry) else {
        patch.notes.push(errors::content_not_kept());
        return patch;
    };
    if before != after {
        patch = diff::patch(&entry.path, before.as_deref(), after.as_deref());
    }
    if let Some(Content::File { mode: before, .. }) = entry.before
        && let Some(Content::File { mode: after, .. }) = entry.after
        && before != after
    {
        patch.notes.push(errors::permissions_changed(
            format!("{before:o}"),
            format!("{after:o}"),
        ));
    }
    patch
}

/// Counts the lines of any number of entries, within one time limit.
pub struct Counter<'a> {
    objects: &'a Objects,
    deadline: Instant,
}

impl<'a> Counter<'a> {
    pub fn new(objects: &'a Objects) -> Self {
        let deadline = Instant::now() + COUNTING_TIME;
        Self { objects, deadline }
    }

    pub fn counted(&self, entry: Entry) -> Entry {
        let [before, after] = sides(self.objects, &entry).unwrap_or_default();
        let lines = diff::line_counts(before.as_deref(), after.as_deref(), self.deadline);
        Entry {
            added: lines.added,
            removed: lines.removed,
            ..entry
        }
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

fn joined(records: &[Record]) -> Vec<NetChange> {
    let mut by_path = BTreeMap::<(Area, &str), Vec<(&Record, &Entry)>>::new();
    for record in records {
        let undoes = record.rewind.as_ref().and_then(|rewind| rewind.undoes);
        for entry in &record.entries {
            let history = by_path.entry((entry.area, &entry.path)).or_default();
            // A rewind that was undone is as if it had never been.
            let is_undone = |(earlier, made): &mut (&Record, &Entry)| {
                Some(earlier.id) == undoes
                    && made.before == entry.after
                    && made.after == entry.before
            };
            if history.pop_if(is_undone).is_none() {
                history.push((record, entry));
            }
        }
    }
    by_path
        .values()
        .filter_map(|history| net_change(history))
        .collect()
}

/// What the entries of one path come to. `None` if it ends as it began.
fn net_change(history: &[(&Record, &Entry)]) -> Option<NetChange> {
    let mut net: Option<NetChange> = None;
    for (record, entry) in history {
        let late = record.ended_late.then(errors::changed_while_stopped);
        let Some(mut change) = net.take() else {
            net = Some(NetChange {
                entry: (*entry).clone(),
                doubt: entry.moved_in.then(errors::moved_in).or(late),
                is_counted: record.rewind.is_none(),
            });
            continue;
        };
        if change.entry.after != entry.before {
            change.doubt = Some(errors::changed_between_turns());
        }
        change.doubt = change.doubt.or(late);
        change.entry.after = entry.after.clone();
        change.is_counted = false;
        if change.entry.before != change.entry.after {
            net = Some(change);
        }
    }
    net
}

fn gaps(records: &[Record], is_shown: &dyn Fn(&str) -> bool) -> Vec<Sentence> {
    let mut gaps = Vec::new();
    let mut not_covered = Vec::new();
    for record in records {
        if let Some(reason) = &record.off
            && !gaps.contains(reason)
        {
            gaps.push(reason.clone());
        }
        for path in record.not_covered.iter().filter(|path| is_shown(path)) {
            let path = Path::new(path);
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
