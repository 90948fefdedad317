//! The files that a conversation has produced.

use std::{collections::HashSet, path::Path};

use stoa_hermes::state::Detail;
use stoa_model::{Artefact, Message, Result, Role};

use super::Conversation;
use crate::{
    blocking,
    scope::Level,
    workspace::{self, Located},
};

const MAX_FILES: usize = 500;

impl<L: Level> Conversation<L> {
    /// What it wrote or handed over, the newest first, less what is gone.
    pub async fn artefacts(&self) -> Result<Vec<Artefact>> {
        let messages = self.all_in(Detail::Abridged).await?.messages;
        let cwd = self.status().await?.cwd;
        let mentions = blocking(move || Ok(mentions(&messages, cwd))).await?;
        let paths = mentions.iter().map(|named| named.path.clone()).collect();
        let places = workspace::locate(self.scope.grant(), self.id().clone(), paths).await?;
        let mut seen = HashSet::new();
        let mut artefacts = Vec::new();
        for (named, place) in mentions.into_iter().zip(places) {
            let artefact = match place {
                Located::File { path, bytes } => Artefact {
                    path,
                    bytes: Some(bytes),
                    ..named
                },
                Located::Outside => named,
                Located::Missing => continue,
            };
            if seen.insert(artefact.path.clone()) {
                artefacts.push(artefact);
            }
        }
        Ok(artefacts)
    }
}

/// Each path that the messages name, with the last that does so. The newest comes first.
fn mentions(messages: &[Message], mut cwd: String) -> Vec<Artefact> {
    let mut seen = HashSet::new();
    let mut mentions = Vec::new();
    for message in messages.iter().rev() {
        let mut paths = Vec::new();
        if message.role == Role::Assistant {
            paths.extend(stoa_markdown::media_paths(&message.text));
        }
        // A footer ends its turn, so it says where the calls before it worked.
        if let Some(footer) = &message.footer {
            cwd.clone_from(&footer.cwd);
            paths.extend(footer.changed.iter().cloned());
        }
        if let Some(path) = message.tool.as_ref().and_then(|call| call.edited_path()) {
            let path = stoa_hermes::expand_home(Path::new(path));
            paths.push(Path::new(&cwd).join(path).display().to_string());
        }
        paths.retain(|path| seen.insert(path.clone()));
        mentions.extend(paths.into_iter().map(|path| Artefact {
            path,
            bytes: None,
            message: message.id,
        }));
    }
    mentions.truncate(MAX_FILES);
    mentions
}
