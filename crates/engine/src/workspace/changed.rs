//! Finds the files that changed during a turn.

use std::{
    collections::{BTreeSet, VecDeque},
    path::{Path, PathBuf},
};

use cap_std::fs::MetadataExt;
use stoa_model::{Message, ToolKind};

use super::{Workspace, dotted};
use crate::profile::Profile;

const MAX_LISTED_FILES: usize = 30;
/// How many entries are checked, those nearest to where the turn worked first. A workspace may be
/// a whole home directory.
const MAX_SCANNED_ENTRIES: usize = 5000;
const GENERATED_FOLDERS: [&str; 4] = ["node_modules", "target", "__pycache__", "venv"];

/// What a turn's tools did that could change a file.
pub(crate) struct Work {
    written: Vec<String>,
    /// When the turn began, if it ran a command, which does not say what it writes.
    commands_since: Option<f64>,
}

impl Work {
    /// The work in a turn's messages, if there was any.
    pub fn of(messages: &[Message]) -> Option<Self> {
        let mut written = Vec::new();
        let mut commands_since = None;
        for call in messages.iter().filter_map(|message| message.tool.as_ref()) {
            written.extend(call.edited_path().map(str::to_owned));
            // A patch may change more files than its target.
            if matches!(call.kind(), ToolKind::Command | ToolKind::Patch) {
                commands_since = Some(messages[0].at);
            }
        }
        if written.is_empty() && commands_since.is_none() {
            return None;
        }
        Some(Self {
            written,
            commands_since,
        })
    }
}

/// The files of the workspace that were changed by work done in `cwd`.
pub(crate) async fn changed_by(profile: &Profile, work: Work, cwd: String) -> Vec<String> {
    let changed =
        profile.blocking(move |profile| Ok(Workspace::of(profile)?.changed_by(&work, &cwd)));
    // A workspace that cannot be opened, such as a remote one, has no files to show.
    changed.await.unwrap_or_else(|error| {
        tracing::debug!("a turn's changed files are not listed: {error}");
        Vec::new()
    })
}

impl Workspace {
    fn changed_by(&self, work: &Work, cwd: &str) -> Vec<String> {
        let mut changed = BTreeSet::new();
        for path in &work.written {
            if let Some(path) = Path::new(cwd).join(path).to_str()
                && let Ok(real) = self.target(path)
                && self.handle.is_file(&real)
            {
                changed.insert(real);
            }
        }
        if let Some(since) = work.commands_since
            && let Ok(folder) = self.target(cwd)
        {
            changed.extend(self.modified_under(folder, since));
        }
        let listed = changed.iter().take(MAX_LISTED_FILES);
        listed.map(|path| path.display().to_string()).collect()
    }

    fn modified_under(&self, folder: PathBuf, since: f64) -> Vec<PathBuf> {
        let mut folders = VecDeque::from([folder]);
        let mut modified = Vec::new();
        let mut remaining = MAX_SCANNED_ENTRIES;
        while remaining > 0
            && let Some(folder) = folders.pop_front()
        {
            let Ok(entries) = self.handle.read_dir(dotted(&folder)) else {
                continue;
            };
            for entry in entries.flatten().take(remaining) {
                remaining -= 1;
                let name = entry.file_name().to_string_lossy().into_owned();
                let path = folder.join(entry.file_name());
                if name.starts_with('.') || self.is_private(&path) {
                    continue;
                }
                let Ok(metadata) = entry.metadata() else {
                    continue;
                };
                // Unlike the time of modification, this moves with a rename, and no copy keeps it.
                let changed_at = metadata.ctime() as f64 + metadata.ctime_nsec() as f64 / 1e9;
                if metadata.is_dir() && !GENERATED_FOLDERS.contains(&name.as_str()) {
                    folders.push_back(path);
                } else if metadata.is_file() && changed_at > since {
                    modified.push(path);
                }
            }
        }
        modified
    }
}
