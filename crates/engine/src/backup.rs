//! Copies Stoa's own data while it may be in use.

use std::{fs, io, path::Path};

use stoa_hermes::private;
use stoa_i18n::phrase;
use stoa_model::Result;

use crate::{Engine, accounts::Owner, adoption::ignore_missing, blocking};

/// Writes a backup into a new or empty folder, which can then be used as a data directory.
pub async fn create(owner: &Owner, to: &Path) -> Result<()> {
    let engine = owner.engine.clone();
    let to = to.to_owned();
    blocking(move || write(&engine, &to)).await?;
    let entry = phrase!("Made a backup");
    owner.audit(entry).await;
    Ok(())
}

fn write(engine: &Engine, to: &Path) -> Result<()> {
    let failed = |error: io::Error| errors::backup_not_written(to.display(), error);
    private::create_folder(to).map_err(failed)?;
    if fs::read_dir(to).map_err(failed)?.next().is_some() {
        return Err(errors::backup_folder_not_empty(to.display()));
    }
    let database = to.join("stoa.db");
    private::open(&database).map_err(failed)?;
    engine.0.store.copy_into(&database)?;
    let uploads = engine.settings().data_dir.join("uploads");
    ignore_missing(copy_folder(&uploads, &to.join("uploads"))).map_err(failed)
}

/// Copies all that is in a folder. What is deleted meanwhile is left out.
pub(crate) fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        private::create_folder(to)?;
        let copy = to.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            ignore_missing(copy_folder(&entry.path(), &copy))?;
        } else {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

mod errors {
    stoa_model::errors! {
        Unavailable backup_not_written(path, cause) = "Cannot write the backup to {path}: {cause}.";
        Conflict backup_folder_not_empty(path) = "{path} is not empty. Name a new folder.";
    }
}
