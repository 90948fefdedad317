//! Speech to text and text to speech, by the profile's own providers.

use std::path::PathBuf;

use stoa_model::Result;

use super::Worker;
use crate::protocol::{
    PATIENT_LIMIT,
    extensions::{Speak, Transcribe},
};

impl Worker {
    /// Hermes knows a recording's format by its extension. A local model may be fetched first.
    pub async fn transcribe(&self, path: PathBuf) -> Result<String> {
        self.call_within(PATIENT_LIMIT, Transcribe { path }).await
    }

    /// Writes the sound into `folder`, and returns its files in order.
    pub async fn speak(&self, text: String, folder: PathBuf) -> Result<Vec<PathBuf>> {
        self.call_within(PATIENT_LIMIT, Speak { text, folder })
            .await
    }
}
