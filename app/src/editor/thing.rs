//! What can be edited, and how the editor treats each kind.

use serde::{Deserialize, Serialize};
use stoa_model::{Access, MemoryFile};

/// Something of a profile's that is edited as text. Its JSON names its draft in the browser.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Thing {
    /// A file of the workspace, by its path.
    File(String),
    SkillFile {
        skill: String,
        path: String,
    },
    /// A field of the form for a new skill.
    NewSkill(String),
    Memory(MemoryFile),
    /// The whole of `config.yaml`.
    Config,
    /// One value of `config.yaml`, by its dotted path.
    Setting(String),
}

impl Thing {
    /// Whether keys are likely to be typed in it, as in the config or a hidden file like `.env`.
    pub(super) fn may_hold_secrets(&self) -> bool {
        match self {
            Self::Config => true,
            Self::File(path) => {
                path.ends_with(".env") || path.split('/').any(|part| part.starts_with('.'))
            }
            _ => false,
        }
    }

    /// Whether a text that began from `base` may be saved over `theirs` as it is.
    ///
    /// The config's secrets are numbered placeholders. Once those have moved, an older text would
    /// put one secret in the place of another.
    pub(super) fn may_overwrite(&self, base: &str, theirs: &str) -> bool {
        let has_secret = |line: &&str| line.contains("hidden-value");
        let before = base.lines().filter(has_secret);
        *self != Self::Config || before.eq(theirs.lines().filter(has_secret))
    }

    /// The level that saving it takes.
    pub(super) fn needs(&self) -> Access {
        match self {
            Self::File(_) => Access::Chat,
            _ => Access::Manage,
        }
    }

    /// Whether it is code, whose lines are numbered and not wrapped.
    pub(super) fn is_code(&self) -> bool {
        matches!(self, Self::File(_) | Self::Config)
    }

    /// Whether its page shows a preview, which the editor takes the place of while it is open.
    pub(super) fn has_preview(&self) -> bool {
        matches!(self, Self::File(_) | Self::SkillFile { .. })
    }

    pub(super) fn memory_file(&self) -> Option<MemoryFile> {
        match self {
            Self::Memory(file) => Some(*file),
            _ => None,
        }
    }
}
