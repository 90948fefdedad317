//! Keeps each path meaning the same file, although a conversation's directory can move.

use leptos::prelude::*;

use super::Files;
use crate::editor::Thing;

/// What follows `start` in a path, if the path is `start` or lies under it.
pub fn within<'a>(path: &'a str, start: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(start.trim_end_matches('/'))?;
    (rest.is_empty() || rest.starts_with('/')).then_some(rest)
}

/// A path from `directory` if it lies in that, and otherwise as it is.
fn relative_to<'a>(directory: &str, path: &'a str) -> &'a str {
    match within(path, directory) {
        Some(rest) if !rest.contains("/../") => rest.trim_start_matches('/'),
        _ => path,
    }
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.starts_with("~/")
}

fn absolute(directory: &str, path: &str) -> String {
    if is_absolute(path) {
        return path.to_owned();
    }
    format!("{}/{path}", directory.trim_end_matches('/'))
}

impl Files {
    /// The profile's own directory.
    pub(super) fn workspace(self) -> String {
        let card = self.frame.card(&self.profile.get_value());
        card.and_then(|card| card.cwd).unwrap_or_default()
    }

    /// The same files, with paths that start from `directory`. A conversation remembers its open
    /// file by its absolute path.
    pub(super) fn at(self, directory: String) -> Self {
        let directory = StoredValue::new(directory);
        if self.conversation().is_none() {
            return Self { directory, ..self };
        }
        let open = Memo::new(move |_| {
            let path = self.open.get()?;
            Some(relative_to(&directory.get_value(), &path).to_owned())
        });
        let choose = Callback::new(move |path: Option<String>| {
            let path = path.map(|path| absolute(&directory.get_value(), &path));
            self.choose.run(path);
        });
        Self {
            directory,
            open: open.into(),
            choose,
            ..self
        }
    }

    /// The profile's workspace, for a file that a conversation names outside its own directory.
    pub(super) fn in_workspace(self) -> Self {
        Self {
            conversation: StoredValue::new(None),
            ..self.at(self.workspace())
        }
    }

    /// Whether a path that is not plainly in the conversation's directory may be in the workspace.
    pub(super) fn is_only_in_workspace(self, path: &str) -> bool {
        let workspace = self.workspace();
        let holds = |path: &str| within(path, &workspace).is_some();
        self.conversation().is_some()
            && is_absolute(path)
            && (holds(path) || holds(&self.directory.get_value()))
    }

    /// The path by which to destroy or move something. If the conversation has moved meanwhile, it
    /// still does not name another file.
    pub(super) fn pinned(self, path: &str) -> String {
        match self.conversation() {
            Some(_) => absolute(&self.directory.get_value(), path),
            None => path.to_owned(),
        }
    }

    /// What a file's draft is kept under, which is the same from whatever directory it is opened.
    pub(super) fn thing(self, path: &str) -> Thing {
        let path = absolute(&self.directory.get_value(), path);
        let workspace = untrack(|| self.workspace());
        Thing::File(relative_to(&workspace, &path).to_owned())
    }

    /// The paths of this directory's files that have a draft.
    pub(super) fn drafted(self) -> Vec<String> {
        let workspace = untrack(|| self.workspace());
        let directory = self.directory.get_value();
        let path = |thing| {
            let Thing::File(path) = thing else {
                return None;
            };
            let path = absolute(&workspace, &path);
            Some(
                within(&path, &directory)?
                    .trim_start_matches('/')
                    .to_owned(),
            )
        };
        self.drafts.get().into_iter().filter_map(path).collect()
    }
}
