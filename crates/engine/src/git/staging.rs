//! Stages, unstages and discards changes.
//!
//! Git gets the exact paths of changes that were found a moment before, and never a pattern.

use std::{collections::HashMap, os::unix::ffi::OsStrExt};

use git2::Oid;
use stoa_i18n::phrase;
use stoa_model::{ConversationId, Result};

use super::{
    changes::{Change, Checkout, Side},
    errors,
    program::{Git, change},
};
use crate::{
    scope::{Chat, Scope},
    workspace::explain,
};

/// Stages these files as they are now, or with no `paths` every change in the directory.
pub async fn stage(
    scope: &Scope<Chat>,
    id: ConversationId,
    paths: Option<Vec<String>>,
) -> Result<()> {
    change(scope, id, |changing| async move {
        let find = move |checkout: &Checkout| {
            let chosen = checkout.chosen(Side::Unstaged, paths)?;
            for change in chosen.iter().filter(|change| change.conflicted) {
                checkout.require_resolved(change)?;
            }
            Ok(chosen)
        };
        let chosen = changing.look(find).await?;
        changing.git.stage(&chosen).await
    })
    .await
}

/// Takes these files out of the next commit, or with no `paths` all in the directory. The files
/// themselves stay as they are.
pub async fn unstage(
    scope: &Scope<Chat>,
    id: ConversationId,
    paths: Option<Vec<String>>,
) -> Result<()> {
    change(scope, id, |changing| async move {
        let find = move |checkout: &Checkout| checkout.chosen(Side::Staged, paths);
        let chosen = changing.look(find).await?;
        let entries: Vec<u8> = chosen.iter().flat_map(entry_before).collect();
        let arguments = ["update-index", "--replace", "-z", "--index-info"];
        changing.git.run(&arguments, &entries).await
    })
    .await
}

/// Takes back a file's unstaged change, unless it is no longer at this version. A file that git
/// does not know is deleted.
pub async fn discard(
    scope: &Scope<Chat>,
    id: ConversationId,
    path: String,
    version: String,
) -> Result<()> {
    change(scope, id, |changing| async move {
        let find = move |checkout: &Checkout| checkout.discardable(&path, &version);
        let found = changing.look(find).await?;
        let name = found.name();
        if found.before.is_some() {
            let arguments = ["checkout-index", "--force", "--index", "-z", "--stdin"];
            changing.git.run(&arguments, &listed(&found)).await?;
        } else {
            let delete = move |checkout: &Checkout| {
                let deleted = checkout.workspace.handle.remove_file(&found.path);
                deleted.map_err(|error| explain(&found.name(), &error))
            };
            changing.look(delete).await?;
        }
        let what = phrase!(
            "Discarded the changes to {name} in {directory}",
            name,
            directory = changing.directory()
        );
        changing.audit(what).await;
        Ok(())
    })
    .await
}

impl Git {
    pub async fn stage(&self, changes: &[Change]) -> Result<()> {
        let (deleted, present): (Vec<_>, Vec<_>) =
            changes.iter().partition(|change| change.after.is_none());
        // Deletions go first, since a file may have taken the place of a folder.
        for (group, flag) in [(deleted, "--force-remove"), (present, "--add")] {
            if group.is_empty() {
                continue;
            }
            let paths: Vec<u8> = group.into_iter().flat_map(listed).collect();
            let arguments = ["update-index", flag, "--replace", "-z", "--stdin"];
            self.run(&arguments, &paths).await?;
        }
        Ok(())
    }
}

impl Checkout<'_> {
    /// The changes with these names, or all of them.
    fn chosen(&self, side: Side, names: Option<Vec<String>>) -> Result<Vec<Change>> {
        let all = self.side(side)?;
        let Some(names) = names else {
            return Ok(all);
        };
        let by_name: HashMap<_, _> = all.iter().map(|change| (change.name(), change)).collect();
        let find = |name: &String| match by_name.get(name) {
            Some(&change) => Ok(change.clone()),
            None => Err(errors::no_such_change(name)),
        };
        names.iter().map(find).collect()
    }

    /// Refuses a file that still has both sides of a conflict, since staging declares it resolved.
    fn require_resolved(&self, change: &Change) -> Result<()> {
        // One that is too large to read is taken at the person's word.
        let bytes = self.on_disk(change).ok().flatten().unwrap_or_default();
        let mut lines = bytes.split(|byte| *byte == b'\n');
        if lines.any(|line| line.starts_with(b"<<<<<<< ") || line.starts_with(b">>>>>>> ")) {
            return Err(errors::conflict_marks_left(change.name()));
        }
        Ok(())
    }

    fn discardable(&self, name: &str, version: &str) -> Result<Change> {
        let change = self.change(Side::Unstaged, name)?;
        if change.conflicted {
            return Err(errors::discard_conflicted(name));
        }
        if self.version_of(&change) != version {
            return Err(errors::changed_since_shown(name));
        }
        if self.is_obstructed(&change) {
            return Err(errors::discard_obstructed(name));
        }
        Ok(change)
    }

    /// Whether git would destroy something else to put a file back: a folder in its place, or a
    /// file in the place of one of its folders.
    fn is_obstructed(&self, change: &Change) -> bool {
        change.path.ancestors().any(|path| {
            let Ok(found) = self.workspace.handle.symlink_metadata(path) else {
                return false;
            };
            if path == change.path {
                found.is_dir()
            } else {
                !found.is_dir()
            }
        })
    }
}

/// A change's path, as an item of a list that git reads with `-z`.
fn listed(change: &Change) -> Vec<u8> {
    [change.full_path.as_os_str().as_bytes(), b"\0"].concat()
}

/// The line of `--index-info` that puts back what the last commit has. Mode 0 removes the entry.
fn entry_before(change: &Change) -> Vec<u8> {
    let start = match change.before {
        Some(entry) => format!("{:o} {}\t", i32::from(entry.mode), entry.id),
        None => format!("0 {}\t", Oid::ZERO_SHA1),
    };
    [start.into_bytes(), listed(change)].concat()
}
