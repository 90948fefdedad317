//! Creates, saves, renames and deletes. Nothing is ever written over unasked.

use std::{
    io::{self, Write},
    path::Path,
};

use cap_std::fs::OpenOptions;
use stoa_model::{Error, ErrorCode, FileAction, Result};

use super::{Workspace, explain, reading::MAX_TEXT_BYTES};
use crate::{Scope, digest, random_hex};

impl Scope {
    pub async fn change_file(&self, path: String, action: FileAction) -> Result<()> {
        let _one_at_a_time = self.exclusively("files".to_owned()).await;
        self.in_workspace(move |workspace| workspace.change(&path, action))
            .await
    }

    pub async fn add_file(
        &self,
        path: String,
        bytes: impl AsRef<[u8]> + Send + 'static,
    ) -> Result<()> {
        self.in_workspace(move |workspace| {
            workspace
                .create(&workspace.entry(&path)?, bytes.as_ref())
                .map_err(|error| explain(&path, &error))
        })
        .await
    }
}

impl Workspace {
    fn change(&self, path: &str, action: FileAction) -> Result<()> {
        let done = match action {
            FileAction::CreateFile => self.create(&self.entry(path)?, b""),
            FileAction::CreateFolder => self.handle.create_dir(self.entry(path)?),
            FileAction::Save { text, version } => return self.save(path, &text, &version),
            FileAction::Rename { to } => {
                let new = self.entry(&to)?;
                if self.handle.symlink_metadata(&new).is_ok() {
                    return Err(explain(&to, &io::ErrorKind::AlreadyExists.into()));
                }
                self.handle.rename(self.entry(path)?, &self.handle, new)
            }
            FileAction::Delete => {
                let entry = self.entry(path)?;
                let is_folder = self
                    .handle
                    .symlink_metadata(&entry)
                    .is_ok_and(|found| found.is_dir());
                if is_folder {
                    self.handle.remove_dir_all(entry)
                } else {
                    self.handle.remove_file(entry)
                }
            }
        };
        done.map_err(|error| explain(path, &error))
    }

    fn create(&self, entry: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut file = self
            .handle
            .open_with(entry, OpenOptions::new().write(true).create_new(true))?;
        file.write_all(bytes)
            .and_then(|()| file.sync_all())
            .inspect_err(|_| drop(self.handle.remove_file(entry)))
    }

    fn save(&self, path: &str, text: &str, version: &str) -> Result<()> {
        if text.len() as u64 > MAX_TEXT_BYTES {
            return Err(Error::new(
                ErrorCode::TooLarge,
                "The text is over 2 MB. Upload it as a file.",
            ));
        }
        let real = self.target(path)?;
        let old = String::from_utf8(self.start_of(&real, path)?)
            .ok()
            .filter(|old| digest(&[old]) == version);
        let old = old.ok_or_else(|| {
            Error::conflict(format!(
                "{path} has changed since you opened it. Nothing was saved."
            ))
        })?;
        // A browser's text area knows one line ending.
        let windows =
            old.contains("\r\n") && old.matches("\r\n").count() * 2 > old.matches('\n').count();
        let text = if windows {
            text.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            text.to_owned()
        };
        let temporary = real.with_file_name(format!(".stoa-{}", random_hex(8)));
        let replace = || {
            self.create(&temporary, text.as_bytes())?;
            self.handle
                .set_permissions(&temporary, self.handle.metadata(&real)?.permissions())?;
            self.handle.rename(&temporary, &self.handle, &real)
        };
        replace()
            .inspect_err(|_| drop(self.handle.remove_file(&temporary)))
            .map_err(|error| explain(path, &error))
    }
}
