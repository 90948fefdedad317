//! Files in a message: those that are attached, and those that are named after an `@`.

use stoa_model::{Completion, Result};

use super::{Prompt, Session, Worker};
use crate::{
    WorkingDir,
    protocol::{extensions as own, methods},
    state::FILE_BY_PATH,
};

/// Hermes' code for a picture that it cannot take as one.
const NOT_AN_IMAGE: i64 = 4016;

impl Worker {
    /// Completes `@file:` and `@folder:` references under a directory. `word` has no quotes.
    pub async fn complete_path(&self, word: &str, at: &WorkingDir) -> Result<Vec<Completion>> {
        let complete = methods::CompletePath {
            word: word.to_owned(),
            cwd: at.path().map(Into::into),
        };
        let completion = |item: methods::CompletionItem| Completion {
            text: quoted(&item.text).unwrap_or(item.text),
            hint: item.meta.unwrap_or_default(),
        };
        let reply = self.call(complete).await?;
        Ok(reply.items.into_iter().map(completion).collect())
    }
}

/// The reference with its path in quotes, if Hermes would otherwise read only a part of that.
fn quoted(reference: &str) -> Option<String> {
    let (kind, path) = reference.split_once(':')?;
    let is_cut = path.contains(char::is_whitespace)
        || path.ends_with([',', '.', ';', '!', '?', ')', ']', '}']);
    if !is_cut || !matches!(kind, "@file" | "@folder") {
        return None;
    }
    let mut quotes = Completion::QUOTES.into_iter();
    let quote = quotes.find(|quote| !path.contains(*quote))?;
    Some(format!("{kind}:{quote}{path}{quote}"))
}

impl Session {
    /// Hands Hermes a prompt's attachments, and returns the line that stands for each file.
    pub(super) async fn attach(&self, prompt: &Prompt) -> Result<Vec<String>> {
        let mut paths = prompt.files.clone();
        for path in &prompt.images {
            let attach = methods::AttachImage {
                session_id: self.id(),
                path: path.clone(),
            };
            let attached = self.worker.call_unless(NOT_AN_IMAGE, attach).await?;
            if attached.is_none() {
                paths.push(path.clone());
            }
        }
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let attach = own::AttachFiles {
            session_id: self.id(),
            paths,
        };
        let line = |file: own::AttachedFile| match file.reference {
            Some(reference) => reference,
            None => format!("{FILE_BY_PATH}{}]", file.path),
        };
        let files = self.worker.call(attach).await?;
        Ok(files.into_iter().map(line).collect())
    }
}
