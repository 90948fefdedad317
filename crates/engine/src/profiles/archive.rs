//! A whole profile as a `.tar.gz`: Hermes' own archive, with Stoa's rows and uploads in it.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, BufReader, BufWriter},
    path::Path,
};

use stoa_hermes::{Home, Logged, Root, import::publish_profile, private};
use stoa_i18n::phrase;
use stoa_model::{ProfileName, Result, Topic};
use tempfile::TempDir;

use super::moves;
use crate::{
    Engine,
    accounts::Owner,
    adoption::{ignore_missing, uploads_folder},
    backup::copy_folder,
    blocking,
    incoming::{self, Incoming},
    installation::{errors::archive_not_stored, scratch_folder},
    scope::{Manage, Own, Scope},
};

/// Begins the name of the folder, among the profiles, in which an archive is unpacked.
pub(crate) const STAGING_PREFIX: &str = ".stoa-import-";
/// The folder of an archive that holds what Stoa adds.
const OWN_FOLDER: &str = ".stoa-export";
const ROWS: &str = "rows.jsonl";
const UPLOADS: &str = "uploads";

/// The profile's archive. The file is unlinked already, and goes when it is closed.
pub async fn export(scope: &Scope<Manage>) -> Result<File> {
    let engine = &scope.engine;
    let scratch = scratch_folder(engine)?;
    let rows = scratch.path().join(ROWS);
    let output = BufWriter::new(File::create(&rows).map_err(archive_not_stored)?);
    let name = scope.name().clone();
    engine
        .stored(move |store| store.export_rows(name.as_str(), output))
        .await?;
    let uploads = uploads_folder(engine, scope.name().as_str());
    let own = BTreeMap::from([(ROWS, rows), (UPLOADS, uploads)]);
    let path = scratch.path().join("profile.tar.gz");
    engine
        .admin()
        .await?
        .export(scope.home(), &own, &path)
        .await?;
    let entry = phrase!("Exported the whole profile");
    scope.audit(entry).await;
    File::open(path).map_err(archive_not_stored)
}

/// Creates a profile from Stoa's archive or from Hermes'. It appears whole, or not at all.
pub async fn import(owner: &Owner, name: &str, archive: impl Incoming) -> Result<ProfileName> {
    let admin = owner.engine.admin().await?;
    let received = incoming::receive(&owner.engine, archive).await?;
    let name = admin.check_new_name(name).await?;
    let staging = staging_folder(&owner.engine).map_err(errors::archive_not_unpacked)?;
    let unpacked = admin
        .unpack(&name, &received.path(), staging.path())
        .await?;
    let engine = owner.engine.clone();
    let new_name = name.clone();
    blocking(move || {
        let staged = Root::new(staging.path().to_owned()).resolve(&new_name)?;
        publish(&engine, &staged)
    })
    .await?;
    // Resolving the name moves Stoa's own data to it.
    let scope = owner.without_cache().scope::<Own>(&name).await?;
    moves::follow_import(&scope, &unpacked.former_home).await;
    let what = if unpacked.left_out.is_empty() {
        phrase!("Imported the profile {name}", name)
    } else {
        let links = unpacked.left_out.join(", ");
        phrase!(
            "Imported the profile {name}, without these links, which lead nowhere here: {links}",
            name,
            links
        )
    };
    owner.audit(what).await;
    scope.announce(Topic::Profile);
    Ok(name)
}

/// A folder from which a profile can be moved into place in one step.
fn staging_folder(engine: &Engine) -> io::Result<TempDir> {
    let profiles = engine.settings().root.path().join("profiles");
    private::create_folder(&profiles)?;
    tempfile::Builder::new()
        .prefix(STAGING_PREFIX)
        .tempdir_in(profiles)
}

/// Takes in Stoa's own data, and then moves the home into place. Blocks.
fn publish(engine: &Engine, staged: &Home) -> Result<()> {
    // The data waits under a name that no profile can have, as that of a home that has gone does.
    let waiting_name = format!("{}@{}", staged.name(), staged.identity());
    let published = take_own_data(engine, staged, &waiting_name)
        .and_then(|()| publish_profile(&engine.settings().root, staged));
    if published.is_err() {
        let rows = engine.0.store.discard_rows(&waiting_name);
        rows.or_log("the rows of a failed import were left");
        let uploads = fs::remove_dir_all(uploads_folder(engine, &waiting_name));
        ignore_missing(uploads).or_log("the uploads of a failed import were left");
    }
    published
}

fn take_own_data(engine: &Engine, staged: &Home, name: &str) -> Result<()> {
    let own = staged.path().join(OWN_FOLDER);
    if !own.exists() {
        return Ok(());
    }
    let rows = File::open(own.join(ROWS)).map_err(errors::archive_lacks_rows)?;
    let store = &engine.0.store;
    store.import_rows(name, staged.identity(), BufReader::new(rows))?;
    take_uploads(&own, &uploads_folder(engine, name)).map_err(archive_not_stored)
}

/// Copies the uploads out of Stoa's folder of an archive, and removes that folder.
fn take_uploads(own: &Path, to: &Path) -> io::Result<()> {
    ignore_missing(copy_folder(&own.join(UPLOADS), to))?;
    fs::remove_dir_all(own)
}

mod errors {
    stoa_model::errors! {
        Unavailable archive_not_unpacked(cause) =
            "Cannot unpack the archive in the Hermes home: {cause}. Nothing was imported.";
        Invalid archive_lacks_rows(cause) =
            "The archive lacks its pins, tags and notes: {cause}. Nothing was imported.";
    }
}
