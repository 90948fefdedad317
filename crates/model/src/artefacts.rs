//! What the agent makes, in the forms in which a page shows it.

use serde::{Deserialize, Serialize};

use crate::{Error, MessageId};

/// A file that a conversation wrote, or handed over with `MEDIA:`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Artefact {
    /// Relative to the workspace. For a file outside it, an absolute path.
    pub path: String,
    /// Its size now. Null for a file outside both the workspace and the conversation's directory,
    /// which only its message shows.
    pub bytes: Option<u64>,
    /// The last message that wrote it or named it.
    pub message: MessageId,
}

/// What a preview shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum PreviewSource {
    /// The path of an HTML file or a PDF in the workspace.
    File(String),
    /// The HTML of a code block.
    Html(String),
}

/// A page that a frame can load without a sign-in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Preview {
    /// The secret in `path`.
    pub token: String,
    /// Its address, without Stoa's base path.
    pub path: String,
}

/// One page of a CSV or TSV file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Table {
    /// The lines above the header, such as a title.
    pub caption: Vec<String>,
    pub columns: Vec<TableColumn>,
    /// Each has a cell for every column.
    pub rows: Vec<Vec<String>>,
    /// How many rows the whole file has.
    pub total: usize,
    /// The encoding that the file was read in.
    pub encoding: String,
    /// How the cells of the sorted column were read, such as `dates, day first`.
    pub sorted_as: Option<String>,
}

/// How many rows one page of a [`Table`] has.
pub const TABLE_PAGE_ROWS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TableColumn {
    pub name: String,
    pub numeric: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TableSort {
    /// The column's index, from 0.
    pub column: usize,
    #[serde(default)]
    pub descending: bool,
}

/// A diagram, drawn for each theme.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Diagram {
    /// A `data:` address of an SVG.
    pub light: String,
    pub dark: String,
    pub width: u32,
    pub height: u32,
}

/// What became of a diagram's source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Drawn {
    Diagram(Diagram),
    /// The source itself cannot be drawn.
    Refused(Error),
}
