//! A profile's skills and memory files.

use serde::{Deserialize, Serialize};

use crate::{DiffLine, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Skill {
    /// The name of its folder. Where several skills share that, it is the path, as in `web/ship`.
    pub id: String,
    pub name: String,
    pub description: String,
    pub category: String,
    pub enabled: bool,
}

impl Skill {
    /// Its category and its folder, which name it whatever other skills there are.
    pub fn path(&self) -> String {
        if self.category.is_empty() || self.id.contains('/') {
            return self.id.clone();
        }
        format!("{}/{}", self.category, self.id)
    }

    /// Whether that is its id or its path.
    pub fn is_named(&self, name: &str) -> bool {
        self.id == name || self.path() == name
    }

    /// Whether each word of the query is in the skill's id, name, category or description.
    pub fn matches(&self, query: &str) -> bool {
        let about = format!(
            "{} {} {} {}",
            self.id, self.name, self.category, self.description
        )
        .to_lowercase();
        query
            .to_lowercase()
            .split_whitespace()
            .all(|word| about.contains(word))
    }
}

/// A skill that can still be brought back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DeletedSkill {
    /// Names this one deletion.
    pub id: String,
    pub name: String,
    pub description: String,
    /// Its category and its folder.
    pub path: String,
    pub deleted_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SkillFile {
    pub path: String,
    /// The file's text. Null for a file that is binary or very large.
    pub text: Option<String>,
    pub html: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum SkillChange {
    Create {
        category: Option<String>,
        text: String,
    },
    /// Writes one file. `base` is the text that the editor started from, and null for a new file.
    Write {
        path: String,
        base: Option<String>,
        text: String,
    },
    RemoveFile {
        path: String,
    },
    Enable(bool),
    Delete,
    /// Brings a deleted skill back. Its own id stands for its newest deletion.
    Restore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum MemoryFile {
    Memory,
    User,
    Soul,
}

impl MemoryFile {
    pub const ALL: [Self; 3] = [Self::Memory, Self::User, Self::Soul];

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Memory => "MEMORY.md",
            Self::User => "USER.md",
            Self::Soul => "SOUL.md",
        }
    }

    /// The text that stands between two entries of the file.
    pub fn separator(self) -> &'static str {
        match self {
            Self::Memory | Self::User => "\n§\n",
            Self::Soul => "\n\n",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct MemoryText {
    pub file: MemoryFile,
    pub text: String,
    /// The most that the file may hold, in characters.
    pub limit: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct MemorySaved {
    /// Whether the edit was written. It is not when the file has changed meanwhile.
    pub saved: bool,
    pub current: MemoryText,
    /// What changed in the file while it was being edited.
    #[serde(default)]
    pub theirs: Vec<DiffLine>,
    /// The edit with their change applied to it, to review and save.
    pub merged: Option<String>,
}
