//! Copies Stoa's own data while it may be in use.

use std::{fs, io, path::Path};

use stoa_hermes::private;
use stoa_model::{Error, Result};

use crate::{Owner, blocking};

impl Owner {
    /// Into a new or empty folder, which can then be used as a data directory.
    pub async fn back_up(&self, to: &Path) -> Result<()> {
        let (engine, to) = (self.engine.clone(), to.to_owned());
        blocking(move || {
            let failed = |error| {
                Error::unavailable(format!(
                    "Cannot write the backup to {}: {error}.",
                    to.display()
                ))
            };
            private::create_folder(&to).map_err(failed)?;
            if fs::read_dir(&to).map_err(failed)?.next().is_some() {
                return Err(Error::conflict(format!(
                    "{} is not empty. Name a new folder.",
                    to.display()
                )));
            }
            private::open(&to.join("stoa.db")).map_err(failed)?;
            engine.0.store.copy_into(&to.join("stoa.db"))?;
            copy_folder(
                &engine.0.settings.data_dir.join("uploads"),
                &to.join("uploads"),
            )
            .map_err(failed)
        })
        .await?;
        self.audit("Made a backup").await;
        Ok(())
    }
}

/// What is missing, or is deleted meanwhile, is left out.
fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    let copy = || {
        for entry in fs::read_dir(from)? {
            let (entry, ()) = (entry?, private::create_folder(to)?);
            match entry.file_type()?.is_dir() {
                true => copy_folder(&entry.path(), &to.join(entry.file_name()))?,
                false => drop(fs::copy(entry.path(), to.join(entry.file_name()))?),
            }
        }
        Ok(())
    };
    copy().or_else(|error: io::Error| {
        if error.kind() == io::ErrorKind::NotFound {
            Ok(())
        } else {
            Err(error)
        }
    })
}
