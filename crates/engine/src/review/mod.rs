//! What each turn changed: its files, and its profile's memory and skills.
//!
//! A snapshot is taken just before a turn's first tool, and compared with another at its end. Only
//! the difference is stored. The bytes go in a folder of Stoa's own, never in a repository.
//!
//! Hermes' own checkpoints are not used. They are off by default, are taken only before commands
//! that look destructive, and cover neither the end of a turn, nor the memory, nor the skills.

mod changes;
mod errors;
mod objects;
mod plan;
mod prune;
mod record;
mod restore;
mod scan;
mod snapshot;
mod tools;
mod turn;

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Instant};

pub(crate) use changes::{changes, patch_of};
pub(crate) use errors::turns_not_recorded;
use parking_lot::{Mutex, RwLock};
pub(crate) use plan::Plan;
pub(crate) use prune::{prune, prune_if_due};
pub(crate) use record::{Card, Cut, Entry, Record, Rewind};
pub(crate) use restore::{apply, revert};
use stoa_model::{ProfileName, Sentence};
pub(crate) use tools::{Calls, is_predictable, may_change_something};
pub(crate) use turn::{TurnEnd, begin_turn, end_turn};

use self::objects::Objects;
use crate::{Engine, profile::Profile};

/// What is known of each profile's snapshots while Stoa runs.
#[derive(Default)]
pub(crate) struct Snapshots(Mutex<HashMap<ProfileName, Arc<ProfileSnapshots>>>);

#[derive(Default)]
pub(crate) struct ProfileSnapshots {
    /// Held for reading from the time that an object is written until something stored names it.
    /// Pruning holds it for writing.
    pub in_use: RwLock<()>,
    pruning: Mutex<prune::Schedule>,
    /// The directories that were found too large, with when and why, so that each turn does not
    /// walk them again.
    refused: Mutex<HashMap<PathBuf, (Instant, Sentence)>>,
}

/// Where the snapshots are that are stored under a profile's name.
pub(crate) fn folder(engine: &Engine, name: &str) -> PathBuf {
    engine.settings().data_dir.join("snapshots").join(name)
}

impl Profile {
    pub(crate) fn snapshots(&self) -> Arc<ProfileSnapshots> {
        let mut all = self.engine.0.snapshots.0.lock();
        all.entry(self.name().clone()).or_default().clone()
    }

    fn objects(&self) -> Objects {
        Objects::at(folder(&self.engine, self.name().as_str()))
    }
}
