//! Lists folders, and reads files.

use std::{fs::File, io::Read as _, path::Path};

use cap_std::fs::{DirEntry, Metadata, MetadataExt};
use stoa_model::{FileContent, Folder, FolderEntry, Result, WorkspaceFile};

use super::{
    MAX_TEXT_BYTES, Workspace, dotted,
    errors::{self, explain},
    in_workspace,
};
use crate::{
    diff, digest,
    scope::{Read, Scope},
    uploads::image_type,
};

const MAX_LISTED_ENTRIES: usize = 2000;
/// How much of a file [`media_type`] needs.
const SIGNATURE_BYTES: u64 = 16;
const PDF: &str = "application/pdf";

pub struct Download {
    pub file: File,
    /// The media type, which is set only for what a browser may show in place.
    pub media_type: Option<&'static str>,
}

/// Lists a folder, with the folders in it first.
pub async fn folder(scope: &Scope<Read>, path: String) -> Result<Folder> {
    in_workspace(scope, move |workspace| workspace.list(&path)).await
}

/// Reads a file to show it, with its changes since the last commit.
pub async fn file(scope: &Scope<Read>, path: String) -> Result<WorkspaceFile> {
    in_workspace(scope, move |workspace| workspace.read(&path)).await
}

/// Opens a file to send it as it is.
pub async fn download(scope: &Scope<Read>, path: String) -> Result<Download> {
    in_workspace(scope, move |workspace| {
        let real = workspace.target(&path)?;
        let signature = workspace.read_up_to(SIGNATURE_BYTES, &real, &path)?;
        Ok(Download {
            file: workspace.open(&real, &path)?,
            media_type: media_type(&path, &signature),
        })
    })
    .await
}

/// The media type of a picture or a PDF.
fn media_type(path: &str, start: &[u8]) -> Option<&'static str> {
    if let Some(image) = image_type(start) {
        Some(image)
    } else if start.starts_with(b"%PDF-") {
        Some(PDF)
    } else if path.to_lowercase().ends_with(".svg") {
        Some("image/svg+xml")
    } else {
        None
    }
}

fn content_of(path: &str, bytes: Vec<u8>, size: u64) -> FileContent {
    match media_type(path, &bytes) {
        Some(PDF) => return FileContent::Pdf,
        Some(_) => return FileContent::Image,
        None => {}
    }
    match String::from_utf8(bytes) {
        Ok(text) if size <= MAX_TEXT_BYTES && !text.contains('\0') => {
            let is_markdown = path.to_lowercase().ends_with(".md");
            let html = is_markdown.then(|| stoa_markdown::document(&text));
            FileContent::Text {
                version: digest(&[&text]),
                text,
                html,
            }
        }
        _ => FileContent::Other,
    }
}

/// Tells one content of a file from the next. No program can set the time that this goes by.
fn stamp_of(metadata: &Metadata) -> String {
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

    fn read(&self, path: &str) -> Result<WorkspaceFile> {
        let relative = self.relative(path)?;
        let mut file = WorkspaceFile {
            path: relative.display().to_string(),
            bytes: 0,
            content: FileContent::Other,
            changes: Vec::new(),
            stamp: None,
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
        file.content = content_of(path, bytes, file.bytes);
        if matches!(file.content, FileContent::Image | FileContent::Pdf) {
            file.stamp = Some(stamp_of(&metadata));
        }
        if let FileContent::Text { text, .. } = &file.content
            && let Some(committed) = self.committed(&real)
        {
            file.changes = diff::lines(&committed, text);
        }
        Ok(file)
    }

    /// The committed text of a file that has been deleted since.
    fn text_before_deletion(&self, relative: &Path) -> Option<String> {
        if self.is_private(relative) || self.handle.symlink_metadata(relative).is_ok() {
            return None;
        }
        self.committed(relative).filter(|text| !text.is_empty())
    }

    /// Reads a file, up to one byte more than can be shown.
    pub(super) fn start_of(&self, real: &Path, path: &str) -> Result<Vec<u8>> {
        self.read_up_to(MAX_TEXT_BYTES + 1, real, path)
    }

    fn read_up_to(&self, limit: u64, real: &Path, path: &str) -> Result<Vec<u8>> {
        let mut start = self.open(real, path)?.take(limit);
        let mut bytes = Vec::new();
        start
            .read_to_end(&mut bytes)
            .map_err(|error| explain(path, &error))?;
        Ok(bytes)
    }

    /// Opens a plain file only, since opening a pipe or a device could wait for ever.
    fn open(&self, real: &Path, path: &str) -> Result<File> {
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
