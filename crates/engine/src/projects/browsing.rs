//! The folder browser, which also completes a path as it is typed.

use std::{
    fs,
    path::{Path, PathBuf},
};

use stoa_hermes::{Config, WorkingDir, expand_home};
use stoa_model::{Result, Subfolders};

use super::describe;
use crate::{
    blocking,
    scope::{Chat, Grant, Scope},
    workspace::{Visibility, explain, is_remote},
};

const MAX_LISTED_FOLDERS: usize = 500;

/// The folders in `path`, which is absolute or starts from the workspace. If `path` is no folder,
/// they are those beside it whose names begin as its name does.
pub async fn subfolders(scope: &Scope<Chat>, path: String) -> Result<Subfolders> {
    let grant = scope.grant().clone();
    blocking(move || list(&grant, path.trim())).await
}

fn list(grant: &Grant, typed: &str) -> Result<Subfolders> {
    let WorkingDir::Local(workspace) = Config::read(grant.home())?.working_dir()? else {
        return Err(is_remote(grant));
    };
    let visibility = Visibility::of(grant)?;
    let asked = Path::new(&workspace).join(expand_home(Path::new(typed)));
    let (folder, name_start) = nearest_folder(&asked);
    // The refusal is the same whether or not the path exists, so it tells a member nothing.
    let real = visibility
        .shown(folder)
        .ok_or_else(|| errors::folder_not_browsable(typed))?;
    let entries = fs::read_dir(&real).map_err(|error| explain(typed, &error))?;
    let mut folders: Vec<PathBuf> = entries
        .flatten()
        .filter(|entry| (entry.file_name().to_str()).is_some_and(|name| matches(name, &name_start)))
        .map(|entry| entry.path())
        .filter(|path| path.is_dir() && visibility.shown(path).is_some())
        .collect();
    folders.sort_by_cached_key(|path| path.to_string_lossy().to_lowercase());
    let left_out = folders.len().saturating_sub(MAX_LISTED_FOLDERS);
    folders.truncate(MAX_LISTED_FOLDERS);
    let parent = real.parent().and_then(|parent| visibility.shown(parent));
    Ok(Subfolders {
        path: real.display().to_string(),
        parent: parent.map(|parent| parent.display().to_string()),
        folders: folders.into_iter().map(describe).collect(),
        left_out,
    })
}

/// The last folder on a path that exists, and the rest of the path in small letters.
fn nearest_folder(path: &Path) -> (&Path, String) {
    let mut folders = path.ancestors();
    let folder = folders.find(|folder| folder.is_dir()).unwrap_or(path);
    let rest = path.strip_prefix(folder).unwrap_or(path);
    (folder, rest.to_string_lossy().to_lowercase())
}

/// Whether a name begins so. A hidden folder is listed only once the start of its name is typed.
fn matches(name: &str, start: &str) -> bool {
    if start.is_empty() {
        return !name.starts_with('.');
    }
    name.to_lowercase().starts_with(start)
}

mod errors {
    stoa_model::errors! {
        Forbidden folder_not_browsable(path) =
            "{path} is not shown here. Members see only the workspace, and nobody sees a Hermes home \
             or Stoa's own data.";
    }
}
