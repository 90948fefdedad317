//! A commit message, written by the profile's model outside any conversation.

use serde::{Deserialize, Serialize};
use stoa_model::Result;

use super::Worker;
use crate::protocol::Method;

/// One request to the model, from a template of Hermes' own.
#[derive(Serialize)]
struct OneShot {
    template: &'static str,
    variables: Variables,
}

#[derive(Serialize)]
struct Variables {
    diff: String,
    recent_commits: String,
}

#[derive(Deserialize)]
struct Written {
    text: String,
}

impl Method for OneShot {
    const NAME: &'static str = "llm.oneshot";
    type Reply = Written;
}

impl Worker {
    /// A message for a diff, in the style of the recent commits' subjects.
    pub async fn commit_message(&self, diff: String, recent: &[String]) -> Result<String> {
        let request = OneShot {
            template: "commit_message",
            variables: Variables {
                diff,
                recent_commits: recent.join("\n"),
            },
        };
        Ok(self.call(request).await?.text)
    }
}
