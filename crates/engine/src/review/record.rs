//! What is stored of a turn's or a rewind's changes. These types are stored as JSON, so a name in
//! them never changes.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use stoa_hermes::Home;
use stoa_model::{
    Attachment, ChangeCard, ChangeStatus, ChangedFile, LineCounts, MessageId, Part, Sentence,
    Timestamp,
};

use crate::store::stored;

const FILES_ON_CARD: usize = 6;

/// What is at a path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    File {
        hash: String,
        mode: u32,
    },
    Link {
        target: String,
    },
    Folder {
        mode: u32,
    },
    /// A file of which there is no copy. Its stamp tells when it changes.
    NotKept {
        stamp: String,
    },
}

impl Content {
    pub fn hash(&self) -> Option<&str> {
        match self {
            Self::File { hash, .. } => Some(hash),
            _ => None,
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }
}

/// The content, unless it is a folder. A list of changes has no line for a folder.
pub fn as_file(content: &Option<Content>) -> Option<&Content> {
    content.as_ref().filter(|content| !content.is_folder())
}

/// The places that a snapshot covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Area {
    Files,
    Memory,
    Skills,
}

impl Area {
    pub fn part(self) -> Part {
        match self {
            Self::Files => Part::Files,
            Self::Memory => Part::Memory,
            Self::Skills => Part::Skills,
        }
    }

    /// What its entries' paths are relative to, with links followed. Those of the memory and the
    /// skills are looked up each time, since a profile can be renamed.
    pub fn root(self, home: &Home) -> PathBuf {
        let folder = match self {
            Self::Files => return "/".into(),
            Self::Memory => home.memory_folder(),
            Self::Skills => home.skills_folder(),
        };
        fs::canonicalize(&folder).unwrap_or(folder)
    }
}

/// One path that changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub area: Area,
    /// It is absolute for [`Area::Files`], and has no link in it.
    pub path: String,
    pub before: Option<Content>,
    pub after: Option<Content>,
    pub added: usize,
    pub removed: usize,
    /// It is older than the turn, which moved it here from where no snapshot sees.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub moved_in: bool,
}

impl Entry {
    pub fn is_listed(&self) -> bool {
        as_file(&self.before).is_some() || as_file(&self.after).is_some()
    }

    pub fn hashes(&self) -> impl Iterator<Item = &str> {
        let both = self.before.iter().chain(&self.after);
        both.filter_map(Content::hash)
    }

    /// Its path as people are shown it.
    pub fn path_from(&self, directory: &str) -> String {
        let path = Path::new(&self.path);
        let relative = path.strip_prefix(directory).unwrap_or(path);
        relative.display().to_string()
    }

    pub fn shown_from(&self, directory: &str) -> ChangedFile {
        ChangedFile {
            path: self.path_from(directory),
            status: match (as_file(&self.before), as_file(&self.after)) {
                (None, _) => ChangeStatus::Added,
                (_, None) => ChangeStatus::Deleted,
                _ => ChangeStatus::Modified,
            },
            added: self.added,
            removed: self.removed,
        }
    }
}

/// What one turn or one rewind changed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    #[serde(skip)]
    pub id: i64,
    /// A turn's rows are those after `floor`, through `last_row`. A rewind has none.
    #[serde(skip)]
    pub floor: i64,
    #[serde(skip)]
    pub last_row: i64,
    #[serde(skip)]
    pub started_at: Timestamp,
    /// `None` while the turn or the rewind is under way.
    #[serde(skip)]
    pub ended_at: Option<Timestamp>,
    /// Whether it is of another profile, with which only a directory can be shared.
    #[serde(skip)]
    pub is_foreign: bool,
    /// The row of the user's message that began the turn, if one did.
    pub own_row: Option<i64>,
    pub directory: String,
    pub entries: Vec<Entry>,
    /// Why the directory has no snapshot.
    #[serde(with = "stored")]
    pub off: Option<Sentence>,
    /// The files that the turn's tools wrote, and that no snapshot covers.
    pub not_covered: Vec<String>,
    /// Its end was looked at only after a restart, so it may hold other people's changes.
    pub ended_late: bool,
    pub rewind: Option<Rewind>,
}

impl Record {
    pub fn touches(&self, part: Part) -> bool {
        self.entries.iter().any(|entry| entry.area.part() == part)
    }
}

/// What a rewind's record has beside its entries.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rewind {
    /// The digest of its request, whose key is stored beside the record.
    pub digest: String,
    /// The rows that it undoes or, if it has `undoes`, brings back.
    pub cut: Option<Cut>,
    /// The record of the rewind that this one undoes.
    pub undoes: Option<i64>,
    /// Whether it left something out. A rewind that was undone in part can be undone further.
    pub is_partial: bool,
    /// The notice that it leaves in the transcript.
    #[serde(with = "stored")]
    pub summary: Sentence,
    /// The first message that it takes back, or brings back.
    pub draft: String,
    #[serde(with = "stored")]
    pub attachments: Vec<Attachment>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cut {
    pub user_row: i64,
    /// The last row that the person had seen.
    pub last_row: i64,
    /// The rows of the agent's context that go, and the last one that stays.
    pub rows: Vec<i64>,
    pub after: i64,
    pub turns: usize,
}

/// The part of a record that a transcript shows. It is stored apart, and is small.
#[derive(Debug, Serialize, Deserialize)]
pub struct Card {
    own_row: Option<i64>,
    last_row: i64,
    directory: String,
    first_files: Vec<Entry>,
    file_count: usize,
    added: usize,
    removed: usize,
    memory: Vec<String>,
    skills: Vec<String>,
    #[serde(with = "stored")]
    off: Option<Sentence>,
}

impl Card {
    pub fn of(record: &Record) -> Self {
        let listed = |area| {
            let entries = record.entries.iter();
            entries.filter(move |entry| entry.area == area && entry.is_listed())
        };
        let skills = BTreeSet::from_iter(listed(Area::Skills).map(|entry| skill_of(&entry.path)));
        Self {
            own_row: record.own_row,
            last_row: record.last_row,
            directory: record.directory.clone(),
            first_files: listed(Area::Files).take(FILES_ON_CARD).cloned().collect(),
            file_count: listed(Area::Files).count(),
            added: listed(Area::Files).map(|entry| entry.added).sum(),
            removed: listed(Area::Files).map(|entry| entry.removed).sum(),
            memory: Vec::from_iter(listed(Area::Memory).map(|entry| entry.path.clone())),
            skills: Vec::from_iter(skills.into_iter().take(FILES_ON_CARD).map(str::to_owned)),
            off: record.off.clone(),
        }
    }

    /// Leaves out the files' names, unless `is_shown` holds for their directory.
    pub fn hide_names_unless(&mut self, is_shown: impl Fn(&Path) -> bool) {
        if !is_shown(Path::new(&self.directory)) {
            self.first_files.clear();
        }
    }

    pub fn shown(self) -> ChangeCard {
        let shown = |entry: &Entry| entry.shown_from(&self.directory);
        ChangeCard {
            message: MessageId(self.own_row.unwrap_or(self.last_row)),
            began_with_message: self.own_row.is_some(),
            files: self.first_files.iter().map(shown).collect(),
            file_count: self.file_count,
            lines: LineCounts {
                added: self.added,
                removed: self.removed,
            },
            memory: self.memory,
            skills: self.skills,
            off: self.off.map(|sentence| sentence.text),
        }
    }
}

/// The name of the skill that a file belongs to. A skill may lie in a category's folder.
fn skill_of(path: &str) -> &str {
    const SUPPORTING_FOLDERS: [&str; 4] = ["references", "templates", "scripts", "assets"];
    let folder = path.rsplit_once('/').map_or(path, |(folder, _)| folder);
    let names = folder.split('/');
    let own = names.take_while(|name| !SUPPORTING_FOLDERS.contains(name));
    own.last().unwrap_or(folder)
}
