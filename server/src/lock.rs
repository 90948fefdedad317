//! Keeps a second server off a data directory, where it would send the same outbox again.

use std::{
    fs::{File, TryLockError},
    io::{self, Write},
    path::Path,
};

use stoa_hermes::{Logged, orphans, private};
use stoa_model::Result;

use crate::errors;

/// The lock on a data directory. Its file names the run that holds it, and is emptied at a clean
/// end.
pub struct Lock(File);

impl Lock {
    /// Takes the lock, and kills whatever a run that crashed has left running, before its messages
    /// are recovered.
    pub fn take(data_dir: &Path) -> Result<Self> {
        let failed = |error| errors::data_dir_not_lockable(data_dir.display(), error);
        private::create_folder(data_dir).map_err(failed)?;
        let mut file = private::open(&data_dir.join("lock")).map_err(failed)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::Error(error) => failed(error),
            TryLockError::WouldBlock => errors::data_dir_in_use(data_dir.display()),
        })?;
        let last_run = io::read_to_string(&file).or_log("the last run's processes were not found");
        if let Some(crashed) = last_run
            && !crashed.is_empty()
        {
            orphans::kill(&crashed);
        }
        file.set_len(0).map_err(failed)?;
        file.write_all(orphans::this_run().as_bytes())
            .map_err(failed)?;
        Ok(Self(file))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        self.0.set_len(0).or_log("the lock file was not emptied");
    }
}
