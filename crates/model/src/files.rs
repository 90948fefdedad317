//! A profile's workspace. Paths are relative to it.

use serde::{Deserialize, Serialize};

use crate::DiffLine;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Folder {
    /// Where the workspace is.
    pub root: String,
    /// What the folder holds: folders first, and then by name.
    pub entries: Vec<FolderEntry>,
    /// How many more there are than are listed.
    pub left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FolderEntry {
    pub path: String,
    pub is_folder: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct WorkspaceFile {
    pub path: String,
    pub bytes: u64,
    pub content: FileContent,
    /// The diff against git's last commit. Empty when the file does not differ, or is not in a
    /// repository.
    pub changes: Vec<DiffLine>,
    /// For a picture, a PDF or a file with a `view`, a text that changes whenever the file does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stamp: Option<String>,
    /// How it is best shown, where `content` does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<FileView>,
    /// For source code, its text as safe HTML with colours.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub highlighted: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum FileView {
    /// HTML, for `open_preview`.
    Page,
    /// CSV or TSV, for `read_table`.
    Table,
    Audio,
    Video,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum FileContent {
    /// A text file. `version` goes with a save. `html` is set for Markdown.
    Text {
        text: String,
        version: String,
        html: Option<String>,
    },
    Image,
    Pdf,
    Folder,
    /// Binary, or too large to show.
    Other,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum FileAction {
    CreateFile,
    CreateFolder,
    /// Replaces the text. It is refused if the file is no longer at this version.
    Save {
        text: String,
        version: String,
    },
    Rename {
        to: String,
    },
    Delete,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GitStatus {
    pub branch: String,
    /// Each path, with `new`, `changed`, `deleted` or `conflicted`.
    pub changes: Vec<(String, String)>,
}

/// The line that begins each overlap in a merged text.
pub const OVERLAP_START: &str = "<<<<<<< yours";

/// Two edits of one text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Comparison {
    /// What the other edit changed.
    pub theirs: Vec<DiffLine>,
    /// The text with both edits.
    pub merged: String,
    /// Whether both changed the same lines. `merged` then has both versions there, between marks.
    pub overlaps: bool,
}
