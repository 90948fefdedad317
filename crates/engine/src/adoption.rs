//! Keeps Stoa's own data, its rows, uploads and snapshots, with the home that it belongs to.
//!
//! The data follows a home and not its name, whether the name was changed here or in a terminal.

use std::{fs, io, path::PathBuf};

use stoa_hermes::Logged;
use stoa_model::Result;

use crate::{Engine, profile::Profile, review};

/// Matches what is stored under the profile's name to the home that now has that name. Blocks.
pub(crate) fn adopt_stored_data(profile: &Profile) -> Result<()> {
    let store = profile.store();
    let name = profile.name().as_str();
    let identity = profile.home().identity();
    let stored_identity = store.identity()?;
    if stored_identity.as_deref() == Some(identity) {
        return Ok(());
    }
    let former_name = former_name(profile)?;
    if let Some(stored_identity) = stored_identity
        && (former_name.is_some() || is_unrelated_home(profile)?)
    {
        move_data(profile, name, &format!("{name}@{stored_identity}"))?;
    }
    if let Some(former_name) = former_name {
        move_data(profile, &former_name, name)?;
    }
    store.set_identity(identity)
}

/// Removes all that is stored for a profile that has been deleted. Blocks.
pub(crate) fn delete_stored_data(profile: &Profile) -> Result<()> {
    let uploads = uploads_folder(&profile.engine, profile.name().as_str());
    ignore_missing(fs::remove_dir_all(uploads)).or_log("a deleted profile's uploads were left");
    let snapshots = review::folder(&profile.engine, profile.name().as_str());
    ignore_missing(fs::remove_dir_all(snapshots)).or_log("a deleted profile's snapshots were left");
    profile.store().forget_profile()?;
    profile.engine.announce_access();
    Ok(())
}

/// Where the uploads are that are stored under a name. It is made at the first upload.
pub(crate) fn uploads_folder(engine: &Engine, name: &str) -> PathBuf {
    engine.settings().data_dir.join("uploads").join(name)
}

/// Takes it as success that a file or a folder was not there.
pub(crate) fn ignore_missing(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}

/// A name under which this home has been seen, and which no longer leads to it.
fn former_name(profile: &Profile) -> Result<Option<String>> {
    let root = &profile.engine.settings().root;
    let identity = profile.home().identity();
    let leads_here = |name: &str| {
        let home = name.parse().and_then(|name| root.resolve(&name));
        home.is_ok_and(|home| home.identity() == identity)
    };
    let names = profile.store().other_names(identity)?;
    Ok(names.into_iter().find(|name| !leads_here(name)))
}

/// Whether the home surely has none of the conversations that Stoa knows under its name.
///
/// A home that was restored from a backup is another folder with the same conversations.
fn is_unrelated_home(profile: &Profile) -> Result<bool> {
    let known = profile.store().known_conversations()?;
    let has_any = profile.state(|db| Ok(known.iter().any(|id| db.summary(id.as_str()).is_ok())));
    Ok(has_any == Ok(false))
}

fn move_data(profile: &Profile, from: &str, to: &str) -> Result<()> {
    let engine = &profile.engine;
    let moved = fs::rename(uploads_folder(engine, from), uploads_folder(engine, to));
    ignore_missing(moved).or_log("uploads did not follow their profile");
    let moved = fs::rename(review::folder(engine, from), review::folder(engine, to));
    ignore_missing(moved).or_log("snapshots did not follow their profile");
    profile.store().move_rows(from, to)?;
    engine.announce_access();
    Ok(())
}
