//! Hermes' slash commands.

use std::collections::HashMap;

use stoa_model::{Result, Subsystem};

use super::{Session, Worker};
use crate::{
    protocol::{
        extensions::WritesCommand,
        methods::{CommandOutput, Commands, Dispatch, Execute, ListCommands, OutputKind},
    },
    without_escapes,
};

/// A profile's commands: Hermes' own, its skills' and the user's quick commands. Names have no slash.
#[derive(Clone, Debug, Default)]
pub struct CommandCatalog {
    pub commands: Vec<CommandInfo>,
    aliases: HashMap<String, String>,
}

#[derive(Clone, Debug)]
pub struct CommandInfo {
    pub name: String,
    pub description: String,
    pub subcommands: Vec<String>,
    /// It is Hermes' own, and not a skill's or a quick command.
    pub built_in: bool,
}

impl CommandCatalog {
    /// By its name or an alias, in any letter case.
    pub fn find(&self, name: &str) -> Option<&CommandInfo> {
        let name = self
            .aliases
            .get(&name.to_lowercase())
            .map_or(name, String::as_str);
        self.commands
            .iter()
            .find(|command| command.name.eq_ignore_ascii_case(name))
    }
}

#[derive(Debug)]
pub enum Dispatched {
    Output(String),
    /// The command stands for this message to the model.
    Prompt {
        text: String,
        notice: String,
    },
    /// The command stands for another, which its arguments follow.
    Alias(String),
}

impl Worker {
    pub async fn command_catalog(&self) -> Result<CommandCatalog> {
        let Commands {
            pairs,
            mut sub,
            canon,
            categories,
        } = self.call(ListCommands {}).await?;
        let own = categories
            .into_iter()
            .filter(|category| category.name != "User commands");
        let built_in: Vec<_> = own
            .flat_map(|category| category.pairs)
            .map(|(name, _)| name)
            .collect();
        let bare = |name: &str| name.trim_start_matches('/').to_owned();
        let describe = |(name, description): (String, String)| CommandInfo {
            subcommands: sub.remove(&name).unwrap_or_default(),
            built_in: built_in.contains(&name),
            name: bare(&name),
            description,
        };
        let commands = pairs.into_iter().map(describe).collect();
        Ok(CommandCatalog {
            commands,
            aliases: canon
                .iter()
                .map(|(alias, name)| (bare(alias), bare(name)))
                .collect(),
        })
    }

    /// `/skills` or `/memory` with a subcommand about staged writes. `None` when Hermes knows no such subcommand.
    pub async fn writes_command(
        &self,
        subsystem: Subsystem,
        words: &[&str],
    ) -> Result<Option<String>> {
        let words = words.iter().map(|word| word.to_string()).collect();
        Ok(self
            .call(WritesCommand { subsystem, words })
            .await?
            .output
            .as_deref()
            .map(without_escapes))
    }
}

impl Session {
    /// Runs a skill's, a plugin's or a quick command. `None` when the name is none of those.
    pub async fn dispatch(&self, name: &str, arguments: &str) -> Result<Option<Dispatched>> {
        let dispatch = Dispatch {
            session_id: self.id(),
            name: name.to_owned(),
            arg: arguments.to_owned(),
        };
        match self.worker.call(dispatch).await {
            // Its code is also that of a quick command that has failed.
            Err(error) if error.message.contains("not a quick/plugin") => Ok(None),
            reply => Ok(Some(dispatched(reply?))),
        }
    }

    /// Runs one of Hermes' own commands.
    pub async fn execute(&self, name: &str, arguments: &str) -> Result<Dispatched> {
        let execute = Execute {
            session_id: self.id(),
            command: format!("/{name} {arguments}"),
        };
        let reply = self.worker.call(execute).await?;
        let output = [reply.command.output.clone(), reply.warning]
            .map(Option::unwrap_or_default)
            .join("\n");
        let lines = Vec::from_iter(without_escapes(&output).lines().filter_map(without_box));
        Ok(dispatched(CommandOutput {
            output: Some(lines.join("\n")),
            ..reply.command
        }))
    }
}

fn dispatched(reply: CommandOutput) -> Dispatched {
    match reply.r#type {
        Some(OutputKind::Send | OutputKind::Skill) => Dispatched::Prompt {
            text: reply.message.unwrap_or_default(),
            notice: reply.notice.unwrap_or_default(),
        },
        Some(OutputKind::Alias) => Dispatched::Alias(reply.target.unwrap_or_default()),
        Some(OutputKind::Text) | None => {
            let whole = without_escapes(&reply.output.unwrap_or_default());
            let lines: Vec<_> = whole
                .lines()
                .filter(|line| !line.trim_start().starts_with('⏳'))
                .collect();
            Dispatched::Output(lines.join("\n").trim_matches('\n').trim_end().to_owned())
        }
    }
}

/// A line without the rules and frames that a terminal draws. `None` if it is nothing else.
fn without_box(line: &str) -> Option<String> {
    let is_drawing = |letter: char| ('\u{2500}'..='\u{257f}').contains(&letter);
    if !line.contains(is_drawing) {
        return Some(line.to_owned());
    }
    let plain = line.replace(is_drawing, " ");
    let plain = plain.trim_end();
    (!plain.is_empty()).then(|| plain.to_owned())
}
