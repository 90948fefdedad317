//! One entry of a transcript.

use serde::{Deserialize, Serialize};

use crate::{Args, ChangeCard, ConversationId, MessageId, Sentence, Timestamp, WriteId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Role {
    User,
    Assistant,
    Tool,
    #[default]
    Notice,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
            Self::Notice => "notice",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Message {
    pub id: MessageId,
    pub role: Role,
    /// What was said. For a tool, its output.
    pub text: String,
    pub at: Timestamp,
    /// The text as safe HTML, one entry for each top-level block.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blocks: Vec<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// What Hermes had to say of the `@` references in a user's message.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<ToolCall>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<Notice>,
    /// For a notice in Stoa's own words, the name of its [`Sentence`].
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    #[serde(default, skip_serializing_if = "Args::is_empty")]
    pub args: Args,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub footer: Option<Footer>,
    /// On the last message of a turn that called a tool, what the turn changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Box<ChangeCard>>,
    /// Whether it is a user's message that is still in the agent's context, so that it can be
    /// undone or edited.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub editable: bool,
}

impl Message {
    pub fn new(id: MessageId, role: Role, text: impl Into<String>, at: Timestamp) -> Self {
        Self {
            id,
            role,
            text: text.into(),
            at,
            ..Self::default()
        }
    }

    pub fn notice(id: MessageId, notice: Notice, text: impl Into<String>, at: Timestamp) -> Self {
        let role = if notice == Notice::Steer {
            Role::User
        } else {
            Role::Notice
        };
        Self {
            notice: Some(notice),
            ..Self::new(id, role, text, at)
        }
    }

    /// A notice that says one of Stoa's own sentences.
    pub fn saying(id: MessageId, notice: Notice, sentence: Sentence, at: Timestamp) -> Self {
        Self {
            reason: sentence.reason,
            args: sentence.args,
            ..Self::notice(id, notice, sentence.text, at)
        }
    }

    /// Whether it stands beside the turns, so that the turn before it is still the last.
    pub fn is_aside(&self) -> bool {
        match self.notice {
            Some(Notice::Output { .. } | Notice::Info | Notice::Summary) => true,
            Some(Notice::Report { .. }) => self.id.note().is_some(),
            _ => false,
        }
    }

    /// The delta that turns this message into the one in which `blocks` follow the first `kept`.
    pub fn delta(&self, text: &str, kept: usize, mut blocks: Vec<String>) -> Delta {
        let mut reused = 0;
        if let Some(old) = self.blocks.get(kept)
            && let Some(new) = blocks.first_mut()
        {
            reused = common_prefix_len(old, new);
            *new = new.split_off(reused);
        }
        Delta::Text {
            text: text.to_owned(),
            kept,
            reused,
            blocks,
        }
    }

    /// Applies a delta. The server and the browser both build a streaming reply with this.
    pub fn grow(&mut self, delta: &Delta) {
        match delta {
            Delta::Reasoning { text } => self.reasoning.push_str(text),
            Delta::Text {
                text,
                kept,
                reused,
                blocks,
            } => {
                self.text.push_str(text);
                let kept = self.blocks.len().min(*kept);
                let mut prefix = self.blocks.drain(kept..).next().unwrap_or_default();
                prefix.truncate(prefix.floor_char_boundary(*reused));
                if let Some((first, rest)) = blocks.split_first() {
                    self.blocks.push(prefix + first);
                    self.blocks.extend_from_slice(rest);
                }
            }
        }
    }
}

/// The length in bytes of the whole characters that both texts start with.
fn common_prefix_len(old: &str, new: &str) -> usize {
    // Whole runs are compared first, which is many times faster than byte by byte.
    const RUN: usize = 256;
    let old_runs = old.as_bytes().chunks_exact(RUN);
    let runs = old_runs.zip(new.as_bytes().chunks_exact(RUN));
    let skipped = runs.take_while(|(a, b)| a == b).count() * RUN;
    let old_rest = &old.as_bytes()[skipped..];
    let pairs = old_rest.iter().zip(&new.as_bytes()[skipped..]);
    let equal_bytes = skipped + pairs.take_while(|(a, b)| a == b).count();
    new.floor_char_boundary(equal_bytes)
}

/// What a streaming reply has gained.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Delta {
    Reasoning {
        text: String,
    },
    /// More text. The first `kept` blocks stay as they are, and `blocks` replace the rest. The
    /// first of those goes on from `reused` bytes of the one that it replaces.
    Text {
        text: String,
        kept: usize,
        reused: usize,
        blocks: Vec<String>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ToolCall {
    pub name: String,
    /// The one argument that says what the call is about: a command, a path, a query.
    pub target: String,
    pub input: String,
    pub state: ToolState,
    /// It says more than `state`, which has no value for these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub halt: Option<Halt>,
    pub seconds: Option<f64>,
    /// The output's whole size in bytes, when the message holds only its start.
    pub cut_from: Option<usize>,
    /// The write that this call staged for approval.
    pub staged: Option<WriteId>,
    /// What an edit changed. All the lines of a file that was written whole count as added.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<LineCounts>,
    /// Output that is shown with colours. It stays on the server, until it has become the message's
    /// `blocks`.
    #[serde(skip)]
    pub styled: Option<StyledOutput>,
}

impl ToolCall {
    /// What the tool does, as told by Hermes' name for it.
    pub fn kind(&self) -> ToolKind {
        match self.name.as_str() {
            "write_file" => ToolKind::WriteFile,
            "patch" => ToolKind::Patch,
            "terminal" | "execute_code" => ToolKind::Command,
            _ => ToolKind::Other,
        }
    }

    /// Whether it asks for a command that goes on after the call has ended.
    pub fn starts_in_background(&self) -> bool {
        self.kind() == ToolKind::Command && self.input.contains("\"background\": true")
    }

    /// The file that it wrote or patched, as the agent named it.
    pub fn edited_path(&self) -> Option<&str> {
        let is_edit = matches!(self.kind(), ToolKind::WriteFile | ToolKind::Patch);
        let is_done = self.state == ToolState::Done && self.halt.is_none();
        (is_edit && is_done && !self.target.is_empty()).then_some(&self.target)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LineCounts {
    pub added: usize,
    pub removed: usize,
}

/// The tools that Stoa treats apart from the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    /// Writes a whole file.
    WriteFile,
    /// Changes part of a file.
    Patch,
    /// Runs a shell command or a script, which may change any file.
    Command,
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StyledOutput {
    /// A command's output, with its escape sequences.
    Terminal(String),
    Diff(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ToolState {
    #[default]
    Running,
    Done,
    Failed,
    /// The turn ended before a result was stored.
    Interrupted,
}

/// What kept a tool call from coming to an end of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Halt {
    /// It was not approved, and so did not run.
    Denied,
    /// A person stopped its turn.
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Notice {
    /// Compression replaced the earlier turns with this text.
    Summary,
    Info,
    /// Something that the user said in the middle of a turn.
    Steer,
    /// A turn failed. `unsent` is the user's message, if it never reached the agent.
    Failure {
        unsent: Option<String>,
    },
    Output {
        command: String,
    },
    /// The result of work that went on beside the conversation.
    Report {
        title: String,
    },
    /// This conversation was begun because `previous` no longer fitted the model.
    Reset {
        previous: ConversationId,
        unsent: String,
    },
    Closed {
        next: ConversationId,
    },
}

/// What a turn really used, as its worker reported it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Footer {
    pub model: String,
    pub usage: Usage,
    pub cwd: String,
    pub home: String,
    pub database: String,
    /// The workspace's files that changed during the turn.
    #[serde(default)]
    pub changed: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub context_used: u64,
    pub context_limit: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Attachment {
    pub id: String,
    pub name: String,
    pub image: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_delta_carries_only_what_is_new_in_its_block() {
        let mut reply = Message {
            blocks: vec!["<hr>".into(), "<p>café</p>".into()],
            ..Message::default()
        };
        let delta = reply.delta("", 1, vec!["<p>cafè noir</p>".into(), "<p>b</p>".into()]);
        assert!(matches!(&delta, Delta::Text { blocks, .. } if blocks[0] == "è noir</p>"));
        reply.grow(&delta);
        assert_eq!(reply.blocks, ["<hr>", "<p>cafè noir</p>", "<p>b</p>"]);
    }
}
