//! What a user does in one conversation, and sees of it. A message's key is its first line.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use rusqlite::{Connection, OpenFlags};
use stoa_engine::{
    conversation::{self, Answer, Conversation, Follower, Progress},
    submit,
};
use stoa_model::{
    Channel, ConversationId, Delivery, Message, Notice, Options, Result, Role, Submission,
    Submitted, Transcript, Window,
};

use super::Stoa;

pub struct Chat {
    pub stoa: Arc<Stoa>,
    pub id: ConversationId,
    pub folder: PathBuf,
}

/// The scene that a prompt names.
pub fn scene_of(prompt: &str) -> &str {
    prompt.split_whitespace().next().unwrap_or_default()
}

impl Chat {
    pub fn create(stoa: Arc<Stoa>, folder: &Path) -> Self {
        let options = Options::default();
        let create = conversation::create(&stoa.scope, None, None, &options, Channel::Web);
        let id = stoa.wait(create).unwrap().id().clone();
        Self {
            stoa,
            id,
            folder: folder.to_owned(),
        }
    }

    /// A new conversation in the same profile.
    pub fn another(&self) -> Self {
        Self::create(self.stoa.clone(), &self.folder)
    }

    /// The conversation that has taken this one's place.
    pub fn successor(&self) -> Self {
        Self {
            stoa: self.stoa.clone(),
            id: self.read().continued_as.expect("it has been closed"),
            folder: self.folder.clone(),
        }
    }

    pub fn open(&self) -> Conversation<stoa_engine::Chat> {
        let open = conversation::open(&self.stoa.scope, &self.id);
        self.stoa.wait(open).unwrap()
    }

    /// The request that sends a message.
    pub fn request(
        &self,
        text: &str,
        delivery: Delivery,
    ) -> impl Future<Output = Result<Submitted>> + use<> {
        let scope = self.stoa.scope.clone();
        let submission = Submission {
            conversation: Some(self.id.clone()),
            text: text.to_owned(),
            key: text.lines().next().unwrap().to_owned(),
            delivery,
            ..Submission::default()
        };
        async move { submit(&scope, submission).await }
    }

    #[track_caller]
    pub fn try_send(&self, text: &str, delivery: Delivery) -> Result<Submitted> {
        self.stoa.wait(self.request(text, delivery))
    }

    #[track_caller]
    pub fn send(&self, text: &str) {
        self.try_send(text, Delivery::Queue).unwrap();
    }

    /// Sends a message, and waits for its answer.
    #[track_caller]
    pub fn say(&self, text: &str) -> Answer {
        self.send(text);
        self.answer(text)
    }

    #[track_caller]
    pub fn stop(&self) {
        self.stoa.wait(self.open().stop()).unwrap();
    }

    #[track_caller]
    pub fn withdraw(&self, key: &str) -> Result<String> {
        Ok(self.stoa.wait(self.open().withdraw(key, false))?.text)
    }

    /// Waits for what a message comes to.
    #[track_caller]
    pub fn answer(&self, key: &str) -> Answer {
        let mut follower = conversation::follow(&self.stoa.scope, key);
        loop {
            if let Progress::Over(answer) = self.stoa.wait(follower.next()).unwrap() {
                return *answer;
            }
        }
    }

    /// Sends a prompt, and does the user's part of its scene. Returns all that a follower got.
    #[track_caller]
    pub fn play(&self, prompt: &str) -> Vec<Progress> {
        let mut follower = conversation::follow(&self.stoa.scope, prompt);
        self.send(prompt);
        match scene_of(prompt) {
            "stopped" => {
                self.until_it_speaks();
                self.stop();
            }
            "approval" => {
                let asking = self.until(|page| !page.activity.asks.is_empty());
                let ask = &asking.activity.asks[0].id;
                self.stoa.wait(self.open().answer(ask, "once")).unwrap();
            }
            "steer" => {
                self.until_in_tool();
                self.try_send("mind the gap", Delivery::Steer).unwrap();
                // A real Hermes' command ends when it finds this.
                fs::write(self.folder.join("workspace/go"), "").unwrap();
            }
            _ => {}
        }
        self.follow_to_end(&mut follower)
    }

    #[track_caller]
    pub fn follow_to_end(&self, follower: &mut Follower) -> Vec<Progress> {
        let mut progress = Vec::new();
        while !matches!(progress.last(), Some(Progress::Over(_))) {
            progress.push(self.stoa.wait(follower.next()).unwrap());
        }
        progress
    }

    pub fn read(&self) -> Transcript {
        self.stoa
            .wait(self.open().transcript(Window::Newest))
            .unwrap()
    }

    /// Waits until the page is as wanted, and looks again at each of its events.
    #[track_caller]
    pub fn until(&self, is_wanted: impl Fn(&Transcript) -> bool) -> Transcript {
        loop {
            let page = self.read();
            if is_wanted(&page) {
                return page;
            }
            let open = conversation::open::<stoa_engine::Read>(&self.stoa.scope, &self.id);
            let mut subscription = self.stoa.wait(open).unwrap().subscribe(page.seq);
            self.stoa.wait(subscription.next()).unwrap();
        }
    }

    #[track_caller]
    pub fn until_it_speaks(&self) {
        self.until_last(|last| last.role == Role::Assistant && !last.text.is_empty());
    }

    #[track_caller]
    pub fn until_in_tool(&self) {
        self.until_last(|last| last.tool.is_some());
    }

    #[track_caller]
    fn until_last(&self, is_wanted: impl Fn(&Message) -> bool) {
        self.until(|page| page.running && page.messages.last().is_some_and(&is_wanted));
    }

    /// The transcript once nothing is running or queued, with a line for each message.
    #[track_caller]
    pub fn lines(&self) -> Vec<String> {
        let page = self.until(|page| !page.running);
        page.messages.iter().map(line).collect()
    }

    /// The outcome that `stoa.db` has for a message.
    #[track_caller]
    pub fn outcome(&self, key: &str) -> String {
        self.answer(key);
        let path = self.folder.join("data/stoa.db");
        let sql = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap();
        let query = "SELECT outcome FROM outcomes WHERE key = ?";
        sql.query_row(query, [key], |row| row.get(0)).unwrap()
    }
}

/// A message in a few words. A notice of Stoa's own is its reason.
fn line(message: &Message) -> String {
    let text = message.text.trim();
    if let Some(call) = &message.tool {
        return format!("[{} {:?}]", call.name, call.state);
    }
    match &message.notice {
        Some(Notice::Steer) => format!(">> {text}"),
        Some(Notice::Report { .. }) => "(report)".to_owned(),
        Some(Notice::Failure { unsent: Some(text) }) => format!("({}: {text})", message.reason),
        Some(_) => format!("({})", message.reason),
        None if message.role == Role::User => format!("> {text}"),
        None => text.to_owned(),
    }
}
