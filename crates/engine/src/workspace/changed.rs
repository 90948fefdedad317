//! Finds the files that changed during a turn.

use std::{
    collections::{BTreeSet, VecDeque},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use stoa_model::{Message, ToolState};

use super::{Workspace, here};
use crate::Scope;

const LISTED_FILES: usize = 30;
/// A workspace may be a whole home directory, so only those nearest to where the turn worked are looked at.
const LOOKED_AT: usize = 5000;
const GENERATED_FOLDERS: [&str; 4] = ["node_modules", "target", "__pycache__", "venv"];

/// What a turn's tools did that could change a file.
pub struct Work {
    written: Vec<String>,
    /// When the turn began, if it ran a command, which does not say what it writes.
    commands_since: Option<f64>,
}

impl Work {
    pub fn of(messages: &[Message]) -> Option<Self> {
        let calls = messages.iter().filter_map(|message| message.tool.as_ref());
        let wrote = calls.clone().filter(|call| {
            matches!(call.name.as_str(), "write_file" | "patch") && call.state == ToolState::Done
        });
        let written: Vec<_> = wrote.map(|call| call.target.clone()).collect();
        let ran = calls
            .clone()
            .any(|call| matches!(call.name.as_str(), "terminal" | "execute_code" | "patch"));
        (ran || !written.is_empty()).then(|| Self {
            written,
            commands_since: ran.then_some(messages[0].at),
        })
    }
}

impl Scope {
    pub(crate) async fn changed_by(
        &self,
        Work {
            written,
            commands_since,
        }: Work,
        cwd: String,
    ) -> Vec<String> {
        let changed = self.in_workspace(move |workspace| {
            let written = written
                .iter()
                .filter_map(|path| workspace.target(Path::new(&cwd).join(path).to_str()?).ok());
            let mut changed: BTreeSet<_> = written
                .filter(|path| workspace.handle.is_file(path))
                .collect();
            if let Some((since, folder)) = commands_since.zip(workspace.target(&cwd).ok()) {
                changed.extend(workspace.modified_under(
                    folder,
                    SystemTime::UNIX_EPOCH + Duration::from_secs_f64(since),
                ));
            }
            Ok(changed
                .iter()
                .take(LISTED_FILES)
                .map(|path| path.display().to_string())
                .collect())
        });
        changed.await.unwrap_or_default()
    }
}

impl Workspace {
    fn modified_under(&self, folder: PathBuf, since: SystemTime) -> Vec<PathBuf> {
        let (mut folders, mut modified, mut room) =
            (VecDeque::from([folder]), Vec::new(), LOOKED_AT);
        while let Some(folder) = folders.pop_front().filter(|_| room > 0) {
            for entry in self
                .handle
                .read_dir(here(&folder))
                .into_iter()
                .flatten()
                .flatten()
                .take(room)
            {
                room -= 1;
                let (name, path) = (
                    entry.file_name().to_string_lossy().into_owned(),
                    folder.join(entry.file_name()),
                );
                match entry.metadata() {
                    _ if name.starts_with('.') || self.is_private(&path) => {}
                    Ok(found) if found.is_dir() && !GENERATED_FOLDERS.contains(&name.as_str()) => {
                        folders.push_back(path)
                    }
                    Ok(found)
                        if found.is_file()
                            && found.modified().is_ok_and(|at| at.into_std() > since) =>
                    {
                        modified.push(path)
                    }
                    _ => {}
                }
            }
        }
        modified
    }
}
