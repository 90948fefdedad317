//! Lists folders, and reads files.

use std::{fs::File, io::Read as _, path::Path};

use cap_std::fs::{DirEntry, Metadata, MetadataExt};
use stoa_model::{
    ConversationId, ErrorCode, FileContent, Folder, FolderEntry, Result, Table, TableSort,
    WorkspaceFile,
};

use super::{
    MAX_TEXT_BYTES, Workspace, dotted,
    errors::{self, explain},
    formats::{self, SIGNATURE_BYTES, media_type},
    in_workspace,
};
use crate::{
    diff,
    scope::{Grant, Read, Scope},
    table,
};

const MAX_LISTED_ENTRIES: usize = 2000;

pub struct Download {
    pub file: File,
    /// The media type, which is set only for what a browser may show in place.
    pub media_type: Option<&'static str>,
}

/// Lists a folder, with the folders in it first.
pub async fn folder(
    scope: &Scope<Read>,
    conversation: Option<ConversationId>,
    path: String,
) -> Result<Folder> {
    in_workspace(scope, conversation, move |workspace| workspace.list(&path)).await
}

/// Reads a file to show it, with its changes since the last commit. A picture in Markdown is
/// fetched from `raw_url` followed by its path.
pub async fn file(
    scope: &Scope<Read>,
    conversation: Option<ConversationId>,
    path: String,
    raw_url: String,
) -> Result<WorkspaceFile> {
    in_workspace(scope, conversation, move |workspace| {
        workspace.read(&path, &raw_url)
    })
    .await
}

/// Opens a file to send it as it is.
pub async fn download(
    scope: &Scope<Read>,
    conversation: Option<ConversationId>,
    path: String,
) -> Result<Download> {
    Ok(download_with_path(scope, conversation, path).await?.0)
}

/// The same, with the file's path inside the workspace once every link is followed.
pub(crate) async fn download_with_path(
    scope: &Scope<Read>,
    conversation: Option<ConversationId>,
    path: String,
) -> Result<(Download, std::path::PathBuf)> {
    in_workspace(scope, conversation, move |workspace| {
        let real = workspace.target(&path)?;
        let signature = workspace.read_up_to(SIGNATURE_BYTES, &real, &path)?;
        let download = Download {
            file: workspace.open_file(&real, &path)?,
            media_type: media_type(&path, &signature),
        };
        Ok((download, real))
    })
    .await
}

/// Reads one page of a CSV or TSV file, from the row at index `from` in the sorted order.
pub async fn table(
    scope: &Scope<Read>,
    conversation: Option<ConversationId>,
    path: String,
    sort: Option<TableSort>,
    from: usize,
) -> Result<Table> {
    in_workspace(scope, conversation, move |workspace| {
        let real = workspace.target(&path)?;
        let bytes = workspace.read_up_to(table::MAX_BYTES + 1, &real, &path)?;
        table::page(&bytes, sort, from)
    })
    .await
}

/// What a path that the agent named leads to.
pub(crate) enum Located {
    File { path: String, bytes: u64 },
    Outside,
    Missing,
}

impl Located {
    fn under(self, folder: &Path) -> Self {
        match self {
            Self::File { path, bytes } => Self::File {
                path: folder.join(path).display().to_string(),
                bytes,
            },
            other => other,
        }
    }
}

/// Looks up each of these paths in the workspace, and then in a conversation's own directory. One
/// that is found only there is given as an absolute path.
pub(crate) async fn locate(
    grant: &Grant,
    id: ConversationId,
    paths: Vec<String>,
) -> Result<Vec<Located>> {
    let viewer = grant.clone();
    in_workspace(grant, None, move |workspace| {
        let own = Workspace::open(&viewer, Some(&id)).ok();
        let locate = |path: &String| match (workspace.locate(path), &own) {
            (Located::Outside, Some(own)) => own.locate(path).under(&own.named),
            (found, _) => found,
        };
        Ok(paths.iter().map(locate).collect())
    })
    .await
}

/// Tells one content of a file from the next. No program can set the time that this goes by.
pub(super) fn stamp_of(metadata: &Metadata) -> String {
    let changed = format!("{}.{}", metadata.ctime(), metadata.ctime_nsec());
    format!("{}-{}-{changed}", metadata.ino(), metadata.len())
}

impl Workspace {
    fn list(&self, path: &str) -> Result<Folder> {
        let shown = self.relative(path)?;
        let real = self.target(path)?;
        let found = self
            .handle
            .read_dir(dotted(&real))
            .map_err(|error| explain(path, &error))?;
        let describe = |entry: DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let kind = entry.file_type().ok()?;
            let real = real.join(&name);
            if name == ".git" || self.is_private(&real) {
                return None;
            }
            Some(FolderEntry {
                path: shown.join(name).display().to_string(),
                is_folder: kind.is_dir() || (kind.is_symlink() && self.handle.is_dir(real)),
            })
        };
        let mut entries: Vec<_> = found.flatten().filter_map(describe).collect();
        entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.path.to_lowercase()));
        let left_out = entries.len().saturating_sub(MAX_LISTED_ENTRIES);
        entries.truncate(MAX_LISTED_ENTRIES);
        Ok(Folder {
            root: self.named.display().to_string(),
            entries,
            left_out,
        })
    }

    fn locate(&self, path: &str) -> Located {
        let real = match self.target(path) {
            Ok(real) => real,
            Err(error) if error.code == ErrorCode::Forbidden => return Located::Outside,
            Err(_) => return Located::Missing,
        };
        match self.handle.metadata(&real) {
            Ok(metadata) if metadata.is_file() => Located::File {
                path: real.display().to_string(),
                bytes: metadata.len(),
            },
            _ => Located::Missing,
        }
    }

    fn read(&self, path: &str, raw_url: &str) -> Result<WorkspaceFile> {
        let relative = self.relative(path)?;
        let mut file = WorkspaceFile {
            path: relative.display().to_string(),
            bytes: 0,
            content: FileContent::Other,
            changes: Vec::new(),
            stamp: None,
            view: None,
            highlighted: None,
        };
        let real = match self.target(path) {
            Ok(real) => real,
            Err(error) => {
                let committed = self.text_before_deletion(&relative).ok_or(error)?;
                file.changes = diff::lines(&committed, "");
                return Ok(file);
            }
        };
        if self.handle.is_dir(dotted(&real)) {
            file.content = FileContent::Folder;
            return Ok(file);
        }
        let bytes = self.start_of(&real, path)?;
        let metadata = self
            .handle
            .metadata(&real)
            .map_err(|error| explain(path, &error))?;
        file.bytes = metadata.len();
        file.content = formats::content_of(&file.path, bytes, file.bytes, raw_url);
        file.view = formats::view_of(&file.path, &file.content, file.bytes);
        file.highlighted = formats::highlighted(&file.path, &file.content);
        if file.view.is_some() || matches!(file.content, FileContent::Image | FileContent::Pdf) {
            file.stamp = Some(stamp_of(&metadata));
        }
        if let FileContent::Text { text, .. } = &file.content
            && let Some(committed) = self.committed(&real)
        {
            file.changes = diff::lines(&committed, text);
        }
        Ok(file)
    }

    /// The stamp of a file or of a link itself, if it is there.
    pub fn stamp_at(&self, relative: &Path) -> Option<String> {
        Some(stamp_of(&self.handle.symlink_metadata(relative).ok()?))
    }

    /// The committed text of a file that has been deleted since.
    fn text_before_deletion(&self, relative: &Path) -> Option<String> {
        if self.is_private(relative) || self.handle.symlink_metadata(relative).is_ok() {
            return None;
        }
        self.committed(relative).filter(|text| !text.is_empty())
    }

    /// Reads a file, up to one byte more than can be shown.
    pub fn start_of(&self, real: &Path, path: &str) -> Result<Vec<u8>> {
        self.read_up_to(MAX_TEXT_BYTES + 1, real, path)
    }

    pub(super) fn read_up_to(&self, limit: u64, real: &Path, path: &str) -> Result<Vec<u8>> {
        let mut start = self.open_file(real, path)?.take(limit);
        let mut bytes = Vec::new();
        start
            .read_to_end(&mut bytes)
            .map_err(|error| explain(path, &error))?;
        Ok(bytes)
    }

    /// Opens a plain file only, since opening a pipe or a device could wait for ever.
    pub(super) fn open_file(&self, real: &Path, path: &str) -> Result<File> {
        if !self.handle.is_file(real) {
            return Err(errors::not_a_plain_file(path));
        }
        let file = self
            .handle
            .open(real)
            .map_err(|error| explain(path, &error))?;
        Ok(file.into_std())
    }
}
