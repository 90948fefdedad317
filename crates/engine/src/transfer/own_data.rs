//! What Stoa keeps about a conversation, as the field `stoa` of its export.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use stoa_hermes::state::{Lineage, Summary};
use stoa_model::{Marks, Message, Result};

use crate::{marks::MAX_LABEL_CHARS, profile::Profile, store::Note};

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OwnData {
    pub pinned: bool,
    tags: Vec<String>,
    project: Option<String>,
    notes: Vec<PlacedNote>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct PlacedNote {
    /// How many of the conversation's rows come before it. Their ids change with an import.
    after: usize,
    message: Message,
}

impl OwnData {
    /// Blocks.
    pub fn of(profile: &Profile, summary: &Summary) -> Result<Self> {
        let id = summary.lineage.id();
        let marks = profile.store().meta(&id)?.marks;
        let stored = profile.store().notes(&id, &(0..=i64::MAX))?;
        let mut notes = Vec::new();
        if !stored.is_empty() {
            let rows = profile.state(|db| db.exported_rows(&summary.lineage))?;
            notes.extend(stored.into_iter().map(|note| PlacedNote {
                after: rows.partition_point(|row| *row <= note.row),
                message: note.message,
            }));
        }
        Ok(Self {
            pinned: marks.pinned || summary.marks.pinned,
            tags: marks.tags,
            project: marks.project,
            notes,
        })
    }

    /// `None` when there is nothing to say.
    pub fn into_json(self) -> Option<Value> {
        (self != Self::default()).then(|| serde_json::json!(self))
    }

    /// Stores it for a conversation that has just been imported. Blocks.
    pub fn store(self, profile: &Profile, lineage: &Lineage) -> Result<()> {
        let id = lineage.id();
        let mut tags: Vec<_> = self.tags.iter().filter_map(|tag| label(tag)).collect();
        tags.sort();
        tags.dedup();
        let marks = Marks {
            pinned: self.pinned,
            tags,
            project: self.project.as_deref().and_then(label),
        };
        if marks != Marks::default() {
            profile.store().set_marks(&[(id.clone(), marks)])?;
        }
        if self.notes.is_empty() {
            return Ok(());
        }
        let rows = profile.state(|db| db.exported_rows(lineage))?;
        for PlacedNote { after, mut message } in self.notes {
            // The files themselves travel only in a profile's archive.
            message.attachments.clear();
            let before = &rows[..after.min(rows.len())];
            let row = before.last().copied().unwrap_or_default();
            profile.store().add_note(&id, Note { row, message })?;
        }
        Ok(())
    }
}

/// A tag's or a project's name, cut to what may be typed.
fn label(name: &str) -> Option<String> {
    let name: String = name.trim().chars().take(MAX_LABEL_CHARS).collect();
    (!name.is_empty()).then_some(name)
}
