//! The directory that a conversation works in.

use stoa_hermes::WorkingDir;
use stoa_model::Result;

use super::client::Client;
use crate::workspace;

impl Client {
    /// The conversation's own directory, or the profile's if it has none or that is gone. Blocks.
    pub fn directory(&self) -> Result<WorkingDir> {
        workspace::directory_of(&self.profile, self.id())
    }
}
