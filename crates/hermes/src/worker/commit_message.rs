//! A commit message, written by the profile's model outside any conversation.

use stoa_model::Result;

use super::Worker;
use crate::protocol::methods::OneShot;

impl Worker {
    /// A message for a diff, in the style of the recent commits' subjects.
    pub async fn commit_message(&self, diff: String, recent: &[String]) -> Result<String> {
        let variables = [
            ("diff".to_owned(), diff),
            ("recent_commits".to_owned(), recent.join("\n")),
        ];
        let request = OneShot {
            template: "commit_message".to_owned(),
            variables: variables.into(),
        };
        Ok(self.call(request).await?.text)
    }
}
