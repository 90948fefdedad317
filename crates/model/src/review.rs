//! What turns have changed, and taking that back.

use serde::{Deserialize, Serialize};

use crate::{Attachment, LineChange, LineCounts, MessageId, Sentence, TakenBack};

/// One of the things that a turn changes, and that a rewind takes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Conversation,
    Files,
    Memory,
    Skills,
}

impl Part {
    pub const ALL: [Self; 4] = [Self::Conversation, Self::Files, Self::Memory, Self::Skills];
}

/// One file that differs. Its path is relative to the conversation's directory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ChangedFile {
    pub path: String,
    pub status: ChangeStatus,
    pub added: usize,
    pub removed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ChangeStatus {
    Added,
    Modified,
    Deleted,
}

/// All that one turn changed, or a whole conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Changes {
    /// What the paths of `files` are relative to.
    pub directory: String,
    pub files: Vec<ChangedFile>,
    /// MEMORY.md and USER.md.
    pub memory: Vec<ChangedFile>,
    /// These paths are relative to the profile's folder of skills.
    pub skills: Vec<ChangedFile>,
    /// What the lists do not cover, and why.
    pub gaps: Vec<Sentence>,
}

/// The short form of a turn's [`Changes`], on which the turn ends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ChangeCard {
    /// Names the turn, for `read_changes`.
    pub message: MessageId,
    /// Whether that is the user's message. It is not for a turn that Hermes began by itself.
    pub began_with_message: bool,
    /// The first few files.
    pub files: Vec<ChangedFile>,
    pub file_count: usize,
    /// The sum over all the files.
    pub lines: LineCounts,
    /// The names of the memory files and of the skills that it wrote.
    pub memory: Vec<String>,
    pub skills: Vec<String>,
    /// Why the directory has no snapshot, if it has none.
    pub off: Option<String>,
}

/// How one file differs, line by line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Patch {
    pub lines: Vec<PatchLine>,
    /// What the lines do not show, such as that the file is binary.
    pub notes: Vec<Sentence>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PatchLine {
    pub change: LineChange,
    /// Its number before the change and after it, counted from 1.
    pub old: Option<usize>,
    pub new: Option<usize>,
    pub text: String,
    /// The text as safe HTML, with colours and with the changed words marked.
    pub html: String,
}

/// What to go back to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum RewindPoint {
    /// The moment before one of the user's messages.
    Message(MessageId),
    /// The moment before an earlier rewind, which is so undone.
    Rewind(i64),
}

/// What a rewind would do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RewindPreview {
    /// How many of the user's messages would go or, for an undo, come back.
    pub turns: usize,
    /// Why the conversation itself cannot go back, if it cannot.
    pub conversation_blocked: Option<Sentence>,
    pub directory: String,
    pub files: Vec<RewindFile>,
    /// What it cannot take back.
    pub limits: Vec<Sentence>,
    /// The commands that the turns ran, whose effects elsewhere stay.
    pub commands: Vec<String>,
    /// Changes whenever the preview would. A rewind that names it does only what was shown.
    pub version: String,
}

/// What a rewind would do to one file. `status` is `deleted` for a file that it would remove.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RewindFile {
    pub part: Part,
    #[serde(flatten)]
    pub change: ChangedFile,
    /// Set if somebody else has changed it too. It then needs a [`RewindChoice`].
    pub conflict: Option<Sentence>,
    /// The counts for a merge, if the turns' lines can go while those of the other change stay.
    pub merged: Option<LineCounts>,
    /// Set if it cannot go back at all.
    pub blocked: Option<Sentence>,
}

/// Which of the things in a [`RewindPreview`] are to go back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RewindSelection {
    /// All of them by default.
    pub parts: Option<Vec<Part>>,
    pub choices: Vec<RewindChoice>,
    /// That of the preview. It is needed to overwrite or to merge.
    pub version: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RewindChoice {
    pub part: Part,
    pub path: String,
    pub action: RewindAction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum RewindAction {
    /// Leaves the file as it is.
    Skip,
    /// Takes back the turns' lines, and keeps the other change.
    Merge,
    /// Puts the file back whole, over the other change.
    Overwrite,
}

/// What a rewind has done.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rewound {
    /// Names it, for `undo_rewind`.
    pub rewind: i64,
    pub summary: String,
    /// The message that was taken back, for the composer.
    pub draft: String,
    pub attachments: Vec<Attachment>,
    /// After an undo, the message that is in the conversation again, and so can leave the composer.
    pub restored: Option<TakenBack>,
}
