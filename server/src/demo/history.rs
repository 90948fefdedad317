//! The demo's conversations from earlier days, which Hermes imports.

use futures::{future, stream};
use serde::Deserialize;
use serde_json::{Value, json};
use stoa_engine::{Caller, Manage};
use stoa_model::{ProfileName, Result};

/// An entry of `history.json`.
#[derive(Deserialize)]
struct PastConversation {
    profile: ProfileName,
    source: String,
    title: String,
    hours_ago: f64,
    /// The messages: the user's and the agent's in turn.
    said: Vec<String>,
}

impl PastConversation {
    /// The conversation as a session that Hermes has exported.
    fn to_session(&self, id: &str) -> Value {
        let started_at = stoa_hermes::now() - self.hours_ago * 3600.0;
        let mut messages = Vec::new();
        for (index, text) in self.said.iter().enumerate() {
            let role = if index % 2 == 0 { "user" } else { "assistant" };
            let timestamp = started_at + index as f64 * 20.0;
            messages.push(json!({"role": role, "content": text, "timestamp": timestamp}));
        }
        json!({
            "id": id,
            "source": self.source,
            "title": self.title,
            "started_at": started_at,
            "messages": messages,
        })
    }
}

/// Imports them all at once, so that the profiles' workers start side by side.
pub async fn import(caller: &Caller) -> Result<()> {
    let history: Vec<PastConversation> =
        serde_json::from_str(include_str!("history.json")).expect("history.json is valid");
    let imports = history.iter().enumerate().map(async |(index, past)| {
        let session = past.to_session(&format!("demo_{index}"));
        let scope = caller.scope::<Manage>(&past.profile).await?;
        let content = stream::iter([Ok(session.to_string().into())]);
        stoa_engine::transfer::import(&scope, content).await
    });
    future::try_join_all(imports).await?;
    Ok(())
}
