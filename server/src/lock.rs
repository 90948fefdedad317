//! Keeps a second server off a data directory, where it would take up the same outbox.

use std::{
    fs::{File, TryLockError},
    io::{self, Write},
    path::Path,
};

use stoa_hermes::{orphans, private};
use stoa_model::{Error, Result};

/// The file names the run that holds it, and is emptied at a clean end.
pub struct Lock(File);

impl Lock {
    /// Also ends whatever a run that crashed has left running, before its messages are taken up.
    pub fn take(data_dir: &Path) -> Result<Self> {
        let failed = |error| {
            Error::unavailable(format!(
                "Cannot use {}: {error}. Choose a --data-dir that you own.",
                data_dir.display()
            ))
        };
        let mut file = private::create_folder(data_dir)
            .and_then(|()| private::open(&data_dir.join("lock")))
            .map_err(failed)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::Error(error) => failed(error),
            TryLockError::WouldBlock => Error::conflict(format!(
                "Another Stoa is using {}. Stop it, or give this one its own --data-dir.",
                data_dir.display()
            )),
        })?;
        if let Some(crashed) = io::read_to_string(&file).ok().filter(|run| !run.is_empty()) {
            orphans::kill(&crashed);
        }
        file.set_len(0)
            .and_then(|()| file.write_all(orphans::this_run().as_bytes()))
            .map_err(failed)?;
        Ok(Self(file))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        drop(self.0.set_len(0));
    }
}
