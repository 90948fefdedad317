//! Puts an imported profile in its place.

use std::{fs, io};

use stoa_model::Result;

use super::errors;
use crate::{Home, Root};

/// Moves a home from a staging folder on the same file system into the Hermes home, in one step.
/// It keeps its identity. Blocks.
pub fn publish_profile(root: &Root, staged: &Home) -> Result<()> {
    let profiles = root.path().join("profiles");
    let place = profiles.join(staged.name().as_str());
    let failed = |error: io::Error| errors::imported_profile_not_placed(place.display(), error);
    // Hermes marks the name of a deleted profile, and its own import leaves that mark, which would
    // hide the new one.
    let tombstone = profiles.join(".deleted").join(staged.name().as_str());
    if tombstone.exists() {
        fs::remove_file(tombstone).map_err(failed)?;
    }
    fs::rename(staged.path(), &place).map_err(failed)
}
