//! Works out what taking some records back would do to each file. Every function blocks.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use stoa_model::{
    Access, LineCounts, Part, Patch, Result, RewindAction, RewindChoice, RewindFile,
    RewindSelection, Sentence,
};

use super::{
    changes::{self, Counter, Net, NetChange},
    errors,
    objects::Objects,
    record::{Area, Content, Entry, Record},
    restore::content_at,
};
use crate::{
    digest, merge,
    scope::{Grant, Manage},
};

pub(crate) struct Plan {
    pub directory: String,
    pub gaps: Vec<Sentence>,
    steps: Vec<Step>,
}

/// One path's way back. Its entry leads from what is there now to what was there then.
struct Step {
    entry: Entry,
    conflict: Option<Sentence>,
    /// The file with the records' lines taken back, and somebody else's kept.
    merged: Option<Content>,
    is_lost: bool,
}

/// What a selection comes to.
#[derive(Default)]
pub(crate) struct Selected {
    pub entries: Vec<Entry>,
    /// How many of the chosen files cannot go back, since no copy is kept.
    pub lost: usize,
    /// Whether a file that could go back was left out.
    pub is_partial: bool,
}

impl Plan {
    /// `others` are the records of other conversations that were working at the same time.
    pub fn of(grant: &Grant, records: &[Record], others: &[Record]) -> Result<Self> {
        let net = Net::of(grant, records);
        let shared = shared_paths(records, others);
        let mut steps = Vec::new();
        for mut change in net.changes {
            if shared.contains(&(change.entry.area.part(), change.entry.path.as_str())) {
                change.doubt = Some(errors::changed_alongside());
            }
            steps.extend(Step::back_from(grant, change)?);
        }
        guard_last_copies(&mut steps, &net.directory);
        Ok(Self {
            directory: net.directory,
            gaps: net.gaps,
            steps,
        })
    }

    pub fn files(&self, grant: &Grant) -> Vec<RewindFile> {
        let objects = grant.objects();
        let counter = Counter::new(&objects);
        let file = |step: &Step| RewindFile {
            part: step.entry.area.part(),
            change: counter
                .counted(step.entry.clone())
                .shown_from(&self.directory),
            conflict: step.conflict.clone(),
            merged: step.as_merged().map(|entry| {
                let Entry { added, removed, .. } = counter.counted(entry);
                LineCounts { added, removed }
            }),
            blocked: if step.is_lost {
                Some(errors::content_not_kept())
            } else if step.entry.area != Area::Files && grant.access() < Access::Manage {
                Some(errors::needs_manage_to_rewind())
            } else {
                None
            },
        };
        let listed = self.steps.iter().filter(|step| step.entry.is_listed());
        listed.map(file).collect()
    }

    /// What one file would lose and regain. It reads no other.
    pub fn patch(
        grant: &Grant,
        records: &[Record],
        part: Part,
        path: &str,
        action: Option<RewindAction>,
    ) -> Result<Patch> {
        let change = Net::of(grant, records).take(part, path)?;
        let step = Step::back_from(grant, change)?;
        let step = step.ok_or_else(|| errors::not_among_changes(path))?;
        Ok(changes::patch(
            &grant.objects(),
            &step.entry_for(action, path)?,
        ))
    }

    /// Changes whenever a step does, or the conversation's last row.
    pub fn version(&self, last_row: i64) -> String {
        let entries = Vec::from_iter(self.steps.iter().map(|step| &step.entry));
        digest(&[&format!("{last_row} {entries:?}")])
    }

    /// The steps that a person has chosen. It refuses a conflict for which they have not.
    pub fn select(
        &self,
        grant: &Grant,
        selection: &RewindSelection,
        last_row: i64,
    ) -> Result<Selected> {
        self.check(selection, last_row)?;
        let parts = selection.parts.as_deref().unwrap_or(&Part::ALL);
        let mut actions = HashMap::new();
        for choice in &selection.choices {
            actions.insert((choice.part, choice.path.as_str()), choice.action);
        }
        let mut selected = Selected::default();
        let mut conflicts = Vec::new();
        let mut first_cause = None;
        for step in &self.steps {
            let part = step.entry.area.part();
            let path = step.entry.path_from(&self.directory);
            let action = actions.get(&(part, path.as_str())).copied();
            if !parts.contains(&part) || action == Some(RewindAction::Skip) {
                selected.is_partial |= step.entry.is_listed() && !step.is_lost;
                continue;
            }
            if step.is_lost {
                selected.lost += 1;
                continue;
            }
            selected.entries.push(step.entry_for(action, &path)?);
            if let (None, Some(cause)) = (action, &step.conflict) {
                first_cause.get_or_insert(cause);
                conflicts.push(path);
            }
        }
        drop_idle_folders(&mut selected.entries, &self.steps);
        if selected
            .entries
            .iter()
            .any(|entry| entry.area != Area::Files)
        {
            grant.require::<Manage>()?;
        }
        if let Some(cause) = first_cause {
            return Err(errors::rewind_conflict(
                errors::listed(&conflicts),
                &cause.text,
            ));
        }
        Ok(selected)
    }

    fn check(&self, selection: &RewindSelection, last_row: i64) -> Result<()> {
        let is_skip = |choice: &RewindChoice| choice.action == RewindAction::Skip;
        match &selection.version {
            Some(version) if *version != self.version(last_row) => {
                return Err(errors::rewind_preview_outdated());
            }
            None if !selection.choices.iter().all(is_skip) => {
                return Err(errors::rewind_needs_version());
            }
            _ => {}
        }
        // A mistyped path would otherwise rewind the file that was to be left alone.
        let shown = |step: &Step| {
            (
                step.entry.area.part(),
                step.entry.path_from(&self.directory),
            )
        };
        let known = HashSet::<_>::from_iter(self.steps.iter().map(shown));
        for choice in &selection.choices {
            if !known.contains(&(choice.part, choice.path.clone())) {
                return Err(errors::not_among_changes(&choice.path));
            }
        }
        Ok(())
    }
}

impl Step {
    fn as_merged(&self) -> Option<Entry> {
        Some(Entry {
            after: Some(self.merged.clone()?),
            ..self.entry.clone()
        })
    }

    /// What is written for this action. An error names the file by `path`.
    fn entry_for(&self, action: Option<RewindAction>, path: &str) -> Result<Entry> {
        if action == Some(RewindAction::Merge) {
            return self
                .as_merged()
                .ok_or_else(|| errors::rewind_cannot_merge(path));
        }
        Ok(self.entry.clone())
    }

    /// `None` if the path is already as it was.
    fn back_from(grant: &Grant, change: NetChange) -> Result<Option<Self>> {
        let NetChange {
            entry: made, doubt, ..
        } = change;
        let objects = grant.objects();
        let path = made.area.root(grant.home()).join(&made.path);
        let now = content_at(&path, &objects)
            .map_err(|error| errors::rewind_failed(path.display(), error))?;
        // Where only a folder came or went, a file that somebody has put there since is theirs.
        let is_others_file = !made.is_listed() && now.as_ref().is_some_and(|now| !now.is_folder());
        if is_same(&now, &made.before) || is_others_file {
            return Ok(None);
        }
        let has_changed = !is_same(&now, &made.after);
        let merged = match doubt {
            None if has_changed => merged(&objects, &made, now.as_ref()),
            _ => None,
        };
        let entry = Entry {
            before: now,
            after: made.before.clone(),
            moved_in: false,
            ..made
        };
        let conflict = doubt.or(has_changed.then(errors::changed_since));
        Ok(Some(Self {
            conflict: conflict.filter(|_| entry.is_listed()),
            merged,
            is_lost: changes::sides(&objects, &entry).is_none(),
            entry,
        }))
    }
}

/// A deleted file that cannot come back may live on in a new one, as after `gzip`. So no new file
/// is then removed unasked.
fn guard_last_copies(steps: &mut [Step], directory: &str) {
    let lost = steps
        .iter()
        .find(|step| step.is_lost && step.entry.before.is_none());
    let Some(lost) = lost.map(|step| step.entry.path_from(directory)) else {
        return;
    };
    for step in steps {
        if step.entry.after.is_none() && step.entry.is_listed() && step.entry.area == Area::Files {
            step.conflict
                .get_or_insert_with(|| errors::may_be_last_copy(&lost));
        }
    }
}

/// Whether two contents are the same. A folder's permissions are not followed.
pub fn is_same(one: &Option<Content>, other: &Option<Content>) -> bool {
    let is_folder = |content: &Option<Content>| content.as_ref().is_some_and(Content::is_folder);
    one == other || is_folder(one) && is_folder(other)
}

/// The file as it is now, less what `made` did to it. `None` if the two changes overlap.
fn merged(objects: &Objects, made: &Entry, now: Option<&Content>) -> Option<Content> {
    let Content::File { mode, .. } = now? else {
        return None;
    };
    let text = |content: Option<&Content>| {
        let file = content.filter(|content| content.hash().is_some())?;
        let bytes = objects.read(file)?;
        crate::diff::text_of(&bytes)?;
        String::from_utf8(bytes).ok()
    };
    let base = text(made.after.as_ref())?;
    let merged = merge::exactly(&base, &text(now)?, &text(made.before.as_ref())?)?;
    let hash = objects.keep(merged.as_bytes()).ok()?;
    Some(Content::File { hash, mode: *mode })
}

/// The paths that another conversation changed while one of `records` was being made.
fn shared_paths<'a>(records: &'a [Record], others: &[Record]) -> HashSet<(Part, &'a str)> {
    let end = |record: &Record| record.ended_at.unwrap_or(f64::INFINITY);
    let key = |entry: &'a Entry| (entry.area.part(), entry.path.as_str());
    let mut shared = HashSet::new();
    for other in others {
        let theirs = other.entries.iter();
        let theirs = HashSet::<_>::from_iter(theirs.map(|entry| (entry.area.part(), &*entry.path)));
        // A turn that is still running may have changed anything within its reach.
        let may_be_theirs = |entry: &&Entry| match other.ended_at {
            _ if other.is_foreign && entry.area != Area::Files => false,
            Some(_) => theirs.contains(&(entry.area.part(), entry.path.as_str())),
            None => {
                entry.area != Area::Files || Path::new(&entry.path).starts_with(&other.directory)
            }
        };
        for record in records {
            if other.started_at < end(record) && record.started_at < end(other) {
                shared.extend(record.entries.iter().filter(may_be_theirs).map(key));
            }
        }
    }
    shared
}

/// Leaves a folder alone if all the files in it were left out.
fn drop_idle_folders(chosen: &mut Vec<Entry>, steps: &[Step]) {
    let folders_of = |entries: &mut dyn Iterator<Item = &Entry>| {
        let mut folders = HashSet::new();
        for entry in entries.filter(|entry| entry.is_listed()) {
            let above = Path::new(&entry.path).ancestors();
            folders.extend(above.map(|folder| (entry.area.part(), folder.to_owned())));
        }
        folders
    };
    let with_files = folders_of(&mut steps.iter().map(|step| &step.entry));
    let with_chosen_files = folders_of(&mut chosen.iter());
    chosen.retain(|entry| {
        let key = (entry.area.part(), entry.path.clone().into());
        with_chosen_files.contains(&key) || !with_files.contains(&key)
    });
}
