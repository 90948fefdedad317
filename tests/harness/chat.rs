//! One conversation, through the API.

use stoa_model::{Ask, Message, Notice, Role, Transcript};

use super::*;

pub struct Chat<'stoa> {
    pub profile: Profile<'stoa>,
    pub id: String,
}

impl Chat<'_> {
    pub async fn try_call(&self, name: &str, mut request: Value) -> Result<Value, Refusal> {
        let id_field = match name {
            "submit" => "conversation",
            _ => "id",
        };
        request[id_field] = json!(self.id);
        request
            .as_object_mut()
            .unwrap()
            .entry("key")
            .or_insert(new_key().into());
        self.profile.try_call(name, request).await
    }

    pub async fn call(&self, name: &str, request: Value) -> Value {
        self.try_call(name, request)
            .await
            .unwrap_or_else(|refusal| panic!("{name}: {refusal:?}"))
    }

    pub async fn read(&self) -> Transcript {
        serde_json::from_value(self.call("read_conversation", json!({})).await).unwrap()
    }

    pub async fn until(&self, found: impl Fn(&Transcript) -> bool) -> Transcript {
        until(async || self.read().await, found).await
    }

    pub async fn idle(&self) -> Transcript {
        self.until(|transcript| !transcript.running).await
    }

    /// Waits for something that the user did not say.
    pub async fn shows(&self, words: &str) -> Transcript {
        self.until(|transcript| {
            transcript
                .messages
                .iter()
                .any(|message| message.role != Role::User && message.text.contains(words))
        })
        .await
    }

    pub async fn in_tool(&self) {
        self.until(|transcript| {
            transcript.running
                && transcript
                    .messages
                    .last()
                    .is_some_and(|last| last.role == Role::Tool)
        })
        .await;
    }

    pub async fn send(&self, words: &str) -> Value {
        self.call("submit", json!({"text": words})).await
    }

    /// Sends a message, and returns the text of whatever ends its turn.
    pub async fn say(&self, words: &str) -> String {
        self.send(words).await;
        self.idle().await.messages.pop().unwrap().text
    }

    /// Has the model call a tool, and returns what the tool gave.
    pub async fn use_tool(&self, call: &str) -> String {
        self.send(call).await;
        self.idle()
            .await
            .messages
            .into_iter()
            .rfind(|message| message.role == Role::Tool)
            .unwrap()
            .text
            .trim()
            .to_owned()
    }

    pub async fn command(&self, line: &str) -> String {
        text(&self.send(line).await["output"])
    }

    pub async fn ask(&self) -> Ask {
        self.until(|transcript| !transcript.activity.asks.is_empty())
            .await
            .activity
            .asks
            .remove(0)
    }

    pub async fn answer(&self, ask: &Ask, answer: &str) -> Result<Value, Refusal> {
        self.try_call("answer", json!({"ask": ask.id, "answer": answer}))
            .await
    }

    /// The whole history once the turn is over, paged through as a browser would.
    pub async fn messages(&self) -> Vec<Message> {
        let mut page = self.idle().await;
        let mut messages = page.messages;
        while let Some(before) = page.earlier {
            page = serde_json::from_value(
                self.call("read_conversation", json!({"before": before}))
                    .await,
            )
            .unwrap();
            messages = [page.messages, messages].concat();
        }
        messages
    }

    /// One short line for each message, without the script's directives.
    pub async fn lines(&self) -> Vec<String> {
        self.messages().await.iter().map(line).collect()
    }

    pub async fn said(&self) -> Vec<String> {
        self.lines()
            .await
            .iter()
            .filter_map(|line| line.strip_prefix("> "))
            .map(str::to_owned)
            .collect()
    }

    pub async fn id_of(&self, words: &str) -> i64 {
        self.messages()
            .await
            .iter()
            .find(|message| message.text == words)
            .unwrap_or_else(|| panic!("nobody said {words:?}"))
            .id
            .0
    }
}

fn line(message: &Message) -> String {
    let words = message.text.split("[[").next().unwrap().trim();
    match (&message.tool, &message.notice, message.role) {
        (Some(call), ..) => format!("({} {:?})", call.name, call.state),
        (.., Role::User) => format!("> {words}"),
        (_, Some(Notice::Info), _) => format!("({words})"),
        (_, Some(notice), _) => format!("({})", text(&json!(notice)["kind"])),
        _ => words.to_owned(),
    }
}
