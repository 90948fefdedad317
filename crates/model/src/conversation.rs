//! A conversation as it is read, and what its operations take and give.

use serde::{Deserialize, Serialize};

use crate::{Activity, Attachment, Channel, ConversationId, Message, MessageId, Timestamp};

/// One page of a conversation, with its current state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Transcript {
    pub id: ConversationId,
    pub title: String,
    pub source: String,
    pub running: bool,
    /// The page's messages, oldest first.
    pub messages: Vec<Message>,
    /// The `before` of the page that comes before this one.
    pub earlier: Option<MessageId>,
    /// The `from` of the page that comes after this one.
    pub later: Option<MessageId>,
    pub activity: Activity,
    pub options: Options,
    pub origin: Option<Origin>,
    /// The conversation that took over when this one was closed for overflowing. A message sent to
    /// this one goes there.
    pub continued_as: Option<ConversationId>,
    /// Whether it has a goal that is active or paused.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_goal: bool,
    /// The number of the last event that this already shows.
    pub seq: u64,
}

/// Which page of a conversation to read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Window {
    Newest,
    Before(MessageId),
    From(MessageId),
}

/// The conversation that a branch or a subagent came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Origin {
    pub id: ConversationId,
    pub title: String,
    pub subagent: bool,
}

/// A model and its provider. Two providers may offer the same model id, so neither half means
/// anything alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ModelChoice {
    pub provider: String,
    pub model: String,
}

/// What one conversation uses in place of its profile's settings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Options {
    pub model: Option<ModelChoice>,
    pub effort: Option<String>,
}

/// The levels of reasoning effort, lowest first.
pub const EFFORTS: [&str; 8] = [
    "none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Provider {
    pub id: String,
    pub name: String,
    pub models: Vec<String>,
    /// What Hermes knows of each model, where it knows anything.
    #[serde(default, skip_serializing_if = "std::collections::BTreeMap::is_empty")]
    pub facts: std::collections::BTreeMap<String, crate::ModelFacts>,
}

/// What becomes of a message that is sent during a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    #[default]
    Queue,
    Steer,
    Interrupt,
}

/// A message or a slash command, as it is sent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Submission {
    pub conversation: Option<ConversationId>,
    pub text: String,
    /// An idempotency key, made by the client. A repeat with the same key gets the first answer,
    /// and does nothing.
    pub key: String,
    pub delivery: Delivery,
    /// The ids of uploads.
    pub attachments: Vec<String>,
    /// Text that is added to the agent's own prompt, for this turn.
    pub instructions: String,
    pub channel: Channel,
    /// The title of a new conversation. Like `cwd` and `options`, it applies only when the
    /// submission starts one.
    pub title: Option<String>,
    pub cwd: Option<String>,
    /// Whether a new conversation gets a git worktree of the repository that `cwd` is in.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub worktree: bool,
    pub options: Options,
}

/// The answer to a [`Submission`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Submitted {
    /// Where the user is now. Null after a command that needed no conversation, or that left it.
    pub conversation: Option<ConversationId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// Text to put back in the composer, as after `/undo`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft: Option<String>,
    /// Attachments to put back in the composer: an undone message's, or those that came with a
    /// command which has no use for them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// The address of the page that does what a command asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<String>,
}

/// A message that goes back to the person who wrote it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TakenBack {
    pub text: String,
    pub attachments: Vec<Attachment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Status {
    pub id: ConversationId,
    pub title: String,
    pub source: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// The Hermes sessions that make it up, oldest first.
    pub sessions: Vec<String>,
    pub model: String,
    pub cwd: String,
    pub home: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub running: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ContextBreakdown {
    pub used: u64,
    pub limit: u64,
    pub parts: Vec<ContextPart>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ContextPart {
    pub label: String,
    pub tokens: u64,
}

/// Something that the composer can put in place of the word being typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Completion {
    pub text: String,
    pub hint: String,
}

impl Completion {
    /// The quotes in which Hermes reads a path that has spaces.
    pub const QUOTES: [char; 3] = ['`', '"', '\''];

    /// The word at the end of `text`, which a completion replaces. The spaces in a quoted path, as
    /// in ``@file:`my notes``, do not end it.
    pub fn last_word(text: &str) -> &str {
        let word = text.rsplit(char::is_whitespace).next().unwrap_or_default();
        let starts = text.rmatch_indices('@').map(|(at, _)| &text[at..]);
        let mut references = starts.take_while(|rest| !rest.contains('\n'));
        references.find(|rest| is_quoted_path(rest)).unwrap_or(word)
    }
}

/// Whether the text is one reference to a quoted path, whose closing quote may be missing.
fn is_quoted_path(text: &str) -> bool {
    let path = text
        .strip_prefix("@file:")
        .or(text.strip_prefix("@folder:"));
    let mut chars = path.unwrap_or_default().chars();
    let Some(quote) = chars.next().filter(|c| Completion::QUOTES.contains(c)) else {
        return false;
    };
    let mut after_path = chars.skip_while(|c| *c != quote);
    !after_path.any(char::is_whitespace)
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ImportReport {
    pub imported: usize,
    /// How many sessions the profile had already.
    pub present: usize,
    /// What was left out, and why.
    pub skipped: Vec<String>,
}

/// A message, and a few of its words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OutlineEntry {
    pub message: MessageId,
    pub words: String,
}

/// Where a conversation's tools work, and on what terms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Environment {
    pub cwd: String,
    /// The git branch of `cwd`, if it is in a repository.
    pub branch: Option<String>,
    pub approvals: ApprovalMode,
    /// For a new chat, the directories that the latest conversations worked in.
    pub recent: Vec<String>,
}

/// What becomes of a dangerous command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ApprovalMode {
    /// A person is asked.
    Manual,
    /// A model passes what looks harmless, and a person is asked about the rest.
    Smart,
    /// It runs, because of the profile's settings or of `/yolo`.
    Off,
}
