//! Imports the sessions of a file, which the worker reads itself.

use stoa_model::Result;

use super::Worker;
use crate::{
    import::{Entry, Export},
    protocol::{PATIENT_LIMIT, extensions::ImportEntry},
};

impl Worker {
    /// Returns false when the profile has a session with that id already.
    pub async fn import_entry(&self, export: &Export, entry: &Entry) -> Result<bool> {
        let import = ImportEntry {
            path: export.file.clone(),
            start: entry.start,
            length: entry.length,
        };
        Ok(self.call_within(PATIENT_LIMIT, import).await?.imported)
    }
}
