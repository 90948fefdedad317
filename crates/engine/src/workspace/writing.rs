//! Creates, saves, renames and deletes. Nothing is ever written over unasked.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use cap_std::fs::OpenOptions;
use stoa_hermes::Logged;
use stoa_model::{ConversationId, FileAction, Result};

use super::{
    MAX_TEXT_BYTES, Workspace,
    errors::{self, explain},
    in_workspace,
};
use crate::{
    adoption::ignore_missing,
    digest,
    incoming::{self, Incoming},
    profile::LockKey,
    random_hex,
    scope::{Chat, Scope},
};

/// Creates, saves, renames or deletes a file or a folder.
pub async fn change(
    scope: &Scope<Chat>,
    conversation: Option<ConversationId>,
    path: String,
    action: FileAction,
) -> Result<()> {
    let _lock = scope.lock(LockKey::Files).await;
    in_workspace(scope, conversation, move |workspace| {
        workspace.change(&path, action)
    })
    .await
}

/// Adds a file under a name that is not taken.
pub async fn add(
    scope: &Scope<Chat>,
    conversation: Option<ConversationId>,
    path: String,
    content: impl Incoming,
) -> Result<()> {
    // Nothing is received for a place that is refused.
    let asked = path.clone();
    in_workspace(scope, conversation.clone(), move |workspace| {
        workspace.entry(&asked)
    })
    .await?;
    let received = incoming::receive(&scope.engine, content).await?;
    in_workspace(scope, conversation, move |workspace| {
        let entry = workspace.entry(&path)?;
        File::open(received.path())
            .and_then(|content| workspace.create(&entry, content))
            .map_err(|error| explain(&path, &error))
    })
    .await
}

impl Workspace {
    fn change(&self, path: &str, action: FileAction) -> Result<()> {
        let result = match action {
            FileAction::CreateFile => self.create(&self.entry(path)?, io::empty()),
            FileAction::CreateFolder => self.handle.create_dir(self.entry(path)?),
            FileAction::Save { text, version } => return self.save(path, &text, &version),
            FileAction::Rename { to } => {
                let new = self.entry(&to)?;
                if self.handle.symlink_metadata(&new).is_ok() {
                    return Err(errors::path_exists(to));
                }
                self.handle.rename(self.entry(path)?, &self.handle, new)
            }
            FileAction::Delete => self.delete(&self.entry(path)?),
        };
        result.map_err(|error| explain(path, &error))
    }

    fn create(&self, entry: &Path, mut content: impl Read) -> io::Result<()> {
        let mut file = self
            .handle
            .open_with(entry, OpenOptions::new().write(true).create_new(true))?;
        let written = io::copy(&mut content, &mut file).and_then(|_| file.sync_all());
        written.inspect_err(|_| self.discard(entry))
    }

    fn delete(&self, entry: &Path) -> io::Result<()> {
        let metadata = self.handle.symlink_metadata(entry);
        if metadata.is_ok_and(|metadata| metadata.is_dir()) {
            self.handle.remove_dir_all(entry)
        } else {
            self.handle.remove_file(entry)
        }
    }

    /// Replaces a file's text, unless the file has changed since it had this version.
    fn save(&self, path: &str, text: &str, version: &str) -> Result<()> {
        if text.len() as u64 > MAX_TEXT_BYTES {
            return Err(errors::file_text_too_large());
        }
        let real = self.target(path)?;
        let old = match String::from_utf8(self.start_of(&real, path)?) {
            Ok(old) if digest(&[&old]) == version => old,
            _ => return Err(errors::file_changed_since_opened(path)),
        };
        let text = with_line_endings_of(&old, text);
        let temporary = real.with_file_name(format!(".stoa-{}", random_hex(8)));
        if let Err(error) = self.replace(&real, &temporary, text.as_bytes()) {
            self.discard(&temporary);
            return Err(explain(path, &error));
        }
        Ok(())
    }

    /// Replaces a file atomically, and keeps its permissions.
    fn replace(&self, real: &Path, temporary: &Path, bytes: &[u8]) -> io::Result<()> {
        self.create(temporary, bytes)?;
        let permissions = self.handle.metadata(real)?.permissions();
        self.handle.set_permissions(temporary, permissions)?;
        self.handle.rename(temporary, &self.handle, real)
    }

    /// Removes what a failed write has left.
    fn discard(&self, entry: &Path) {
        let removed = ignore_missing(self.handle.remove_file(entry));
        removed.or_log("a partly written file was left in the workspace");
    }
}

/// Gives a text Windows line endings if the old one mostly had them. A browser's text area knows
/// only one line ending.
fn with_line_endings_of(old: &str, text: &str) -> String {
    let windows_endings = old.matches("\r\n").count();
    let all_endings = old.matches('\n').count();
    if windows_endings * 2 > all_endings {
        return text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    text.to_owned()
}
