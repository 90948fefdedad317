//! The directories that a conversation can work in, and what is uncommitted in one.

use serde::{Deserialize, Serialize};

use crate::ChangedFile;

/// The directories that are offered for a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Projects {
    /// Where the folder browser begins. Null if this person cannot browse the profile's folders.
    pub workspace: Option<String>,
    /// Where the latest conversations worked.
    pub recent: Vec<Project>,
    /// The git repositories that were found.
    pub repositories: Vec<Project>,
    /// The worktrees that Stoa has made of them.
    pub worktrees: Vec<Project>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Project {
    pub path: String,
    /// Its branch, if it is the top of a git repository.
    pub branch: Option<String>,
}

/// One step of the folder browser.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Subfolders {
    /// The folder that is listed.
    pub path: String,
    /// The folder above it, if this person may go there.
    pub parent: Option<String>,
    pub folders: Vec<Project>,
    /// How many more there are than are listed.
    pub left_out: usize,
}

/// All that differs from the last commit in a conversation's directory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Uncommitted {
    pub branch: String,
    /// What git is in the middle of, such as `merge` or `rebase`.
    pub operation: Option<String>,
    pub staged: Vec<UncommittedFile>,
    pub unstaged: Vec<UncommittedFile>,
    /// How many more files there are than are listed.
    pub left_out: usize,
    /// Why no commit can be made as things stand.
    pub obstacle: Option<String>,
    /// A commit message to begin from.
    pub suggestion: String,
    /// Names what a commit would hold now. It goes with the commit.
    pub version: String,
}

impl Uncommitted {
    /// How many files are listed as staged, and how many as unstaged.
    pub const MAX_LISTED: usize = 500;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct UncommittedFile {
    #[serde(flatten)]
    pub file: ChangedFile,
    /// Whether a merge has left a conflict in it.
    pub conflicted: bool,
    /// Changes whenever the file's diff may have. It goes with a discard.
    pub version: String,
}

/// A commit that has been made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Committed {
    pub commit: String,
    pub branch: String,
}
