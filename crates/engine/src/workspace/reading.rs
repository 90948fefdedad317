//! Lists folders, and reads files.

use std::{io::Read, path::Path};

use stoa_model::{Error, FileContent, Folder, FolderEntry, Result, WorkspaceFile};

use super::{Workspace, explain, here};
use crate::{Scope, diff, digest, uploads::image_type};

const LISTED_ENTRIES: usize = 2000;
pub(super) const MAX_TEXT_BYTES: u64 = 2 << 20;

pub struct Download {
    pub file: std::fs::File,
    /// Set only for a picture or a PDF.
    pub media_type: Option<&'static str>,
}

impl Scope {
    pub async fn folder(&self, path: String) -> Result<Folder> {
        self.in_workspace(move |workspace| workspace.list(&path))
            .await
    }

    pub async fn file(&self, path: String) -> Result<WorkspaceFile> {
        self.in_workspace(move |workspace| workspace.read(&path))
            .await
    }

    pub async fn download(&self, path: String) -> Result<Download> {
        self.in_workspace(move |workspace| {
            let (real, mut start) = (workspace.target(&path)?, Vec::new());
            workspace
                .open(&real, &path)?
                .take(16)
                .read_to_end(&mut start)
                .map_err(|error| explain(&path, &error))?;
            Ok(Download {
                file: workspace.open(&real, &path)?,
                media_type: media_type(&path, &start),
            })
        })
        .await
    }
}

fn media_type(path: &str, start: &[u8]) -> Option<&'static str> {
    let svg = path
        .to_lowercase()
        .ends_with(".svg")
        .then_some("image/svg+xml");
    image_type(start)
        .or(start.starts_with(b"%PDF-").then_some("application/pdf"))
        .or(svg)
}

impl Workspace {
    fn list(&self, path: &str) -> Result<Folder> {
        let (shown, real) = (self.relative(path)?, self.target(path)?);
        let entries = self
            .handle
            .read_dir(here(&real))
            .map_err(|error| explain(path, &error))?
            .flatten();
        let entry = |entry: cap_std::fs::DirEntry| {
            let (name, kind) = (
                entry.file_name().into_string().ok()?,
                entry.file_type().ok()?,
            );
            let is_folder =
                kind.is_dir() || kind.is_symlink() && self.handle.is_dir(real.join(&name));
            let listed = name != ".git" && !self.is_private(&real.join(&name));
            listed.then(|| FolderEntry {
                path: shown.join(name).display().to_string(),
                is_folder,
            })
        };
        let mut entries: Vec<_> = entries.filter_map(entry).collect();
        entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.path.to_lowercase()));
        let left_out = entries.len().saturating_sub(LISTED_ENTRIES);
        entries.truncate(LISTED_ENTRIES);
        Ok(Folder {
            root: self.named.display().to_string(),
            entries,
            left_out,
        })
    }

    /// Opening a pipe or a device could wait for ever.
    fn open(&self, real: &Path, path: &str) -> Result<std::fs::File> {
        if !self.handle.is_file(real) {
            return Err(Error::invalid(format!("{path} is not a plain file.")));
        }
        Ok(self
            .handle
            .open(real)
            .map_err(|error| explain(path, &error))?
            .into_std())
    }

    /// At most one byte more than can be shown.
    pub(super) fn start_of(&self, real: &Path, path: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(real, path)?
            .take(MAX_TEXT_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| explain(path, &error))?;
        Ok(bytes)
    }

    fn read(&self, path: &str) -> Result<WorkspaceFile> {
        let shown = self.relative(path)?.display().to_string();
        let file = |bytes, content, changes| {
            Ok(WorkspaceFile {
                path: shown.clone(),
                bytes,
                content,
                changes,
            })
        };
        let real = match self.target(path) {
            Ok(real) if self.handle.is_dir(here(&real)) => {
                return file(0, FileContent::Folder, Vec::new());
            }
            Ok(real) => real,
            Err(missing) => {
                let deleted = Some(self.relative(path)?).filter(|path| {
                    !self.is_private(path) && self.handle.symlink_metadata(path).is_err()
                });
                let committed = deleted
                    .and_then(|path| self.committed(&path))
                    .filter(|text| !text.is_empty())
                    .ok_or(missing)?;
                return file(0, FileContent::Other, diff::lines(&committed, ""));
            }
        };
        let (bytes, size) = (
            self.start_of(&real, path)?,
            self.handle.metadata(&real).map_or(0, |file| file.len()),
        );
        match (media_type(path, &bytes), String::from_utf8(bytes)) {
            (Some("application/pdf"), _) => file(size, FileContent::Pdf, Vec::new()),
            (Some(_), _) => file(size, FileContent::Image, Vec::new()),
            (None, Ok(text)) if size <= MAX_TEXT_BYTES && !text.contains('\0') => {
                let changes = self
                    .committed(&real)
                    .map(|committed| diff::lines(&committed, &text))
                    .unwrap_or_default();
                let html = path
                    .to_lowercase()
                    .ends_with(".md")
                    .then(|| stoa_markdown::document(&text));
                file(
                    size,
                    FileContent::Text {
                        version: digest(&[&text]),
                        text,
                        html,
                    },
                    changes,
                )
            }
            _ => file(size, FileContent::Other, Vec::new()),
        }
    }
}
