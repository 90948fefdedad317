//! Completes the last word in the composer: a command, a subcommand or an `@` path.

use std::path::Path;

use stoa_hermes::worker::CommandInfo;
use stoa_model::{Access, Completion, ConversationId, Result};

use super::{TERMINAL_ONLY, own};
use crate::Scope;

const OFFERED: usize = 50;
/// Any other word after these commands is a search, whatever Hermes' terminal would make of it.
const WRITE_SUBCOMMANDS: [&str; 5] = ["pending", "diff", "approve", "reject", "approval"];

impl Scope {
    /// `text` is all that stands before the caret.
    pub async fn complete(
        &self,
        conversation: Option<&ConversationId>,
        text: &str,
    ) -> Result<Vec<Completion>> {
        let word = text.rsplit(char::is_whitespace).next().unwrap_or_default();
        if word.starts_with('@') {
            return self.complete_path(conversation, word).await;
        }
        let Some(line) = text.strip_prefix('/') else {
            return Ok(Vec::new());
        };
        let mut catalog = self.worker().await?.command_catalog().await?;
        let added = |(name, description): (&str, &str)| CommandInfo {
            name: name.into(),
            description: description.into(),
            subcommands: vec![],
            built_in: true,
        };
        catalog.commands.extend(own::ADDED.map(added));
        let typed = word.trim_start_matches('/').to_lowercase();
        let mut found: Vec<_> = match line[..line.len().saturating_sub(word.len())]
            .split_whitespace()
            .collect::<Vec<_>>()[..]
        {
            [] => (catalog.commands.iter())
                .filter(|command| {
                    command.name.to_lowercase().starts_with(&typed)
                        && !TERMINAL_ONLY.contains(&command.name.as_str())
                })
                .map(|command| Completion {
                    text: format!("/{}", command.name),
                    hint: command.description.clone(),
                })
                .collect(),
            [name] => {
                let subcommands = match catalog.find(name) {
                    Some(command) if ["skills", "memory"].contains(&command.name.as_str()) => {
                        WRITE_SUBCOMMANDS.map(String::from).to_vec()
                    }
                    command => command
                        .map(|command| command.subcommands.clone())
                        .unwrap_or_default(),
                };
                let fitting = subcommands
                    .into_iter()
                    .filter(|subcommand| subcommand.starts_with(&typed));
                fitting
                    .map(|text| Completion {
                        text,
                        hint: String::new(),
                    })
                    .collect()
            }
            _ => Vec::new(),
        };
        found.sort_by(|a, b| a.text.cmp(&b.text));
        found.dedup_by(|a, b| a.text == b.text);
        found.truncate(OFFERED);
        Ok(found)
    }

    async fn complete_path(
        &self,
        conversation: Option<&ConversationId>,
        word: &str,
    ) -> Result<Vec<Completion>> {
        let config = self.config().await?;
        let working_dir = match conversation {
            Some(id) => config.working_dir_at(&self.conversation(id).await?.status().await?.cwd)?,
            None => config.working_dir()?,
        };
        // Hermes would list any folder of this machine.
        let typed = word[1..]
            .split_once(':')
            .map_or(&word[1..], |(_, path)| path)
            .trim();
        let folder = Path::new(working_dir.path().unwrap_or_default())
            .join(&typed[..typed.rfind('/').map_or(0, |at| at + 1)]);
        let stays_inside = !typed.contains(['~', '\\'])
            && !typed.contains("..")
            && self
                .chosen_working_dir(&config, &folder.to_string_lossy())
                .is_ok();
        if !stays_inside && self.require(Access::Manage).is_err() {
            return Ok(Vec::new());
        }
        self.worker().await?.complete_path(word, &working_dir).await
    }
}
