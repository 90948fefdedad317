//! What the profile's model writes outside any conversation, with no tools.

use stoa_model::Result;

use super::Worker;
use crate::protocol::methods::{OneShot, PlainOneShot};

impl Worker {
    pub async fn plain_answer(
        &self,
        instructions: String,
        input: String,
        max_tokens: u32,
    ) -> Result<String> {
        let request = PlainOneShot {
            instructions,
            input,
            max_tokens,
        };
        Ok(self.call(request).await?.text)
    }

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
