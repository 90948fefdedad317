//! Keeps a conversation's feed, and publishes each change to it.
//!
//! Everything is rendered before the feed is locked, and what is slow to render on another thread.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use stoa_hermes::{
    Logged, now,
    state::{as_typed, notice},
    without_escapes,
};
use stoa_markdown::Stream;
use stoa_model::{
    Delta, Error, ErrorCode, Event, Message, MessageId, Notice, Result, Role, StyledOutput,
    ToolCall, ToolKind, ToolState, Topic, Transcript, Window,
};

use super::Client;
use crate::{
    blocking,
    conversation::{
        render::present,
        transcript::{PAGE_ROWS, Stored},
    },
    events::{ConversationEvent, Published},
    live::Feed,
    machine::{OutboxEntry, Show, State},
};

/// A snapshot reaches back to the start of its turn, up to this many rows, so that a tab can join
/// it to what it has.
const SNAPSHOT_ROWS: usize = 400;

/// A piece of a reply that is longer may hold anything, and so be slow to render.
const LONG_CHUNK_BYTES: usize = 1000;

pub struct Page {
    client: Client,
    /// The key of the message whose turn is shown.
    key: Option<String>,
    /// What that message's followers are not told yet, because it may be from a turn of Hermes' own.
    withheld: Mutex<Option<Vec<ConversationEvent>>>,
    /// The reply that is being written.
    reply: Option<(MessageId, Stream)>,
    /// The message of each tool call, by the model's id for it.
    tools: HashMap<String, MessageId>,
    /// The steers that the agent will read only after a tool call which has not begun.
    unread_steers: Vec<MessageId>,
    /// The last thing that the agent said in the turn before.
    last_reply: Option<String>,
}

impl Page {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            key: None,
            withheld: Mutex::default(),
            reply: None,
            tools: HashMap::new(),
            unread_steers: Vec::new(),
            last_reply: None,
        }
    }

    /// Brings the feed to a new state, under one lock, so that no reader sees a message nowhere.
    pub async fn show(&mut self, shows: Vec<Show>, state: &State) {
        let mut stored = None;
        if shows.contains(&Show::Stored) {
            self.last_reply = Some(self.last_reply());
            let live = self.client.handle.feed().turn.as_ref().map_or(0, Vec::len);
            stored = Some(
                self.read(state.floor(), (PAGE_ROWS + live * 2).min(SNAPSHOT_ROWS))
                    .await,
            );
        }
        let activity = state.activity();
        let handle = self.client.handle.clone();
        let mut feed = handle.feed();
        let before = std::mem::replace(&mut feed.activity, activity);
        if feed.floor != state.floor() {
            feed.floor = state.floor();
            feed.epoch += 1;
        }
        let sends_snapshot = stored.is_some();
        for show in shows {
            match show {
                Show::Turn(entry) => self.begin_turn(&mut feed, entry.as_deref()),
                Show::Stored => {
                    feed.turn = None;
                    self.key = None;
                    self.withheld = Mutex::default();
                    if let Some(stored) = stored.take() {
                        self.publish_snapshot(&mut feed, stored);
                    }
                }
                Show::Compressed => self.push(&mut feed, Event::Compressed),
                Show::Reset { next, unsent } => {
                    let reset = Event::Reset {
                        next,
                        unsent: unsent.text,
                        attachments: unsent.attachments,
                    };
                    self.push(&mut feed, reset);
                }
            }
        }
        if feed.activity != before && !sends_snapshot {
            let activity = feed.activity.clone();
            self.push(&mut feed, Event::Activity(activity));
        }
        if feed.activity.running() != before.running() {
            self.client.profile.announce(Topic::Conversations);
        }
        if feed.activity.asks != before.asks {
            self.announce(None, ConversationEvent::AsksChanged);
            self.client.profile.announce(Topic::Profile);
            self.client.profile.announce(Topic::Conversations);
        }
    }

    /// Sends a snapshot. A new note goes after what the live turn has shown so far.
    pub async fn refresh(&mut self, note: Option<Message>) {
        if let Some(note) = note {
            self.put(note);
        }
        let floor = self.client.handle.feed().floor;
        let stored = self.read(floor, PAGE_ROWS).await;
        self.publish_snapshot(&mut self.client.handle.feed(), stored);
    }

    pub async fn refresh_if_changed(&mut self) {
        if self.client.handle.feed().turn.is_some() {
            return;
        }
        let has_changed = match self.client.stored_version().await {
            Ok(version) => self.client.handle.feed().shown != Some(version),
            Err(error) => error.code == ErrorCode::NotFound,
        };
        if has_changed {
            self.refresh(None).await;
        }
    }

    pub async fn add_text(&mut self, mut text: String) {
        let Some((id, mut stream)) = self.take_reply() else {
            return;
        };
        // Hermes puts a blank line between the texts around a tool call.
        if self.with_message(id, |reply| reply.text.is_empty()) == Some(true) {
            text = text.trim_start().to_owned();
        }
        let is_slow = stream.may_be_slow() || text.len() > LONG_CHUNK_BYTES || text.contains("```");
        let render = move || {
            let (kept, blocks) = stream.push(&text);
            Ok((stream, text, kept, blocks))
        };
        let rendered = if is_slow {
            blocking(render).await
        } else {
            render()
        };
        let Some((stream, text, kept, blocks)) =
            rendered.or_log("a part of a reply is not shown yet")
        else {
            return;
        };
        self.reply = Some((id, stream));
        self.grow(id, |reply| reply.delta(&text, kept, blocks));
    }

    pub fn add_reasoning(&mut self, text: String) {
        self.reply = self.take_reply();
        if let Some((id, _)) = self.reply {
            self.grow(id, |_| Delta::Reasoning { text });
        }
    }

    pub async fn show_tool(&mut self, call_id: String, call: ToolCall, output: String) {
        self.close_reply().await;
        let event = ConversationEvent::Tool {
            id: call_id.clone(),
            call: call.clone(),
        };
        self.tell_followers(event);
        let new_id = next_id(&self.client.handle.feed());
        let id = *self.tools.entry(call_id).or_insert(new_id);
        let mut message = Message::new(id, Role::Tool, output, now());
        message.tool = Some(call);
        if let Some(message) = render(message).await {
            self.put(message);
        }
        self.move_unread_steers_to_end().await;
    }

    /// Shows how far a command has come. Word that arrives after its end is dropped.
    pub async fn show_progress(&self, call_id: &str, output: String, seconds: f64) {
        let Some(id) = self.tools.get(call_id) else {
            return;
        };
        let Some(mut message) = self.with_message(*id, Message::clone) else {
            return;
        };
        let Some(call) = &mut message.tool else {
            return;
        };
        if call.state != ToolState::Running || call.kind() != ToolKind::Command {
            return;
        }
        message.text = without_escapes(&output);
        message.blocks.clear();
        call.seconds = Some(seconds);
        call.styled = (message.text != output).then_some(StyledOutput::Terminal(output));
        if let Some(message) = render(message).await {
            self.put(message);
        }
    }

    pub fn show_steer(&mut self, text: &str) {
        let feed = self.client.handle.feed();
        let id = next_id(&feed);
        let mut calls = feed.turn.iter().flatten().flat_map(|message| &message.tool);
        if !calls.any(|call| call.state == ToolState::Running) {
            self.unread_steers.push(id);
        }
        drop(feed);
        self.put(Message::notice(id, Notice::Steer, as_typed(text), now()));
    }

    /// Puts the waiting steers where Hermes will store them, so that the turn's end moves nothing.
    async fn move_unread_steers_to_end(&mut self) {
        let unread = std::mem::take(&mut self.unread_steers);
        if unread.is_empty() {
            return;
        }
        if let Some(live) = &mut self.client.handle.feed().turn {
            live.sort_by_key(|message| unread.contains(&message.id));
        }
        self.refresh(None).await;
    }

    /// Shows a failure in the live turn, without storing it.
    pub fn show_failure(&self, error: Error) {
        self.put(failure(error));
    }

    /// The last thing that the agent has said in the live turn.
    pub fn last_reply(&self) -> String {
        let feed = self.client.handle.feed();
        let mut live = feed.turn.iter().flatten();
        let reply = live.rfind(|message| message.role == Role::Assistant);
        reply.map(|reply| reply.text.clone()).unwrap_or_default()
    }

    /// The same of the turn that has just ended, if it said anything.
    pub fn take_last_reply(&mut self) -> Option<String> {
        self.last_reply
            .take()
            .filter(|reply| !reply.trim().is_empty())
    }

    pub fn publish(&self, event: Event) {
        if event == Event::Deleted {
            let terminals = &self.client.profile.memory.terminals;
            terminals.on_conversation_deleted(self.client.id());
        }
        self.push(&mut self.client.handle.feed(), event);
    }

    /// Puts an event on the engine's stream.
    pub fn announce(&self, key: Option<String>, event: ConversationEvent) {
        let profile = &self.client.profile;
        profile.engine.events().publish(Published {
            profile: profile.name().clone(),
            conversation: self.client.id().clone(),
            key,
            event,
        });
    }

    /// Tells the followers nothing until Hermes has confirmed the prompt.
    pub fn withhold(&self) {
        *self.withheld.lock() = Some(Vec::new());
    }

    /// A turn has begun, so whatever came before it was not the answer to the prompt.
    pub fn drop_withheld(&self) {
        if let Some(withheld) = &mut *self.withheld.lock() {
            withheld.clear();
        }
    }

    pub fn release_withheld(&self) {
        let withheld = self.withheld.lock().take();
        for event in withheld.unwrap_or_default() {
            self.tell_followers(event);
        }
    }

    fn tell_followers(&self, event: ConversationEvent) {
        match &mut *self.withheld.lock() {
            Some(withheld) => withheld.push(event),
            None => self.announce(self.key.clone(), event),
        }
    }

    fn push(&self, feed: &mut Feed, event: Event) {
        let event = Arc::new(event);
        feed.log.push(event.clone());
        self.tell_followers(ConversationEvent::Page(event));
    }

    fn begin_turn(&mut self, feed: &mut Feed, entry: Option<&OutboxEntry>) {
        if entry.is_some() {
            crate::marks::unarchive_soon(&self.client.profile, self.client.id());
        }
        self.key = entry.map(|entry| entry.key.clone());
        self.reply = None;
        self.tools.clear();
        self.unread_steers.clear();
        let live = Vec::from_iter(entry.map(|entry| opening_message(next_id(feed), entry)));
        for message in &live {
            self.push(feed, Event::Message(message.clone().into()));
        }
        feed.turn = Some(live);
    }

    async fn read(&self, floor: Option<i64>, rows: usize) -> Result<Stored> {
        self.client.stored(Window::Newest, floor, rows).await
    }

    fn publish_snapshot(&self, feed: &mut Feed, stored: Result<Stored>) {
        feed.epoch += 1;
        let event = match stored {
            Ok(stored) => {
                feed.shown = Some(stored.version);
                Event::Snapshot(Box::new(Transcript {
                    seq: feed.log.seq() + 1,
                    ..feed.join(stored.transcript, Window::Newest)
                }))
            }
            Err(error) if error.code == ErrorCode::NotFound => Event::Deleted,
            Err(error) => {
                feed.shown = None;
                self.push(feed, Event::Message(failure(error).into()));
                Event::Activity(feed.activity.clone())
            }
        };
        self.push(feed, event);
        self.client.profile.announce(Topic::Conversations);
    }

    /// Adds a message to the live turn, or replaces the one with its id.
    fn put(&self, message: Message) {
        let mut feed = self.client.handle.feed();
        let Some(live) = &mut feed.turn else {
            return;
        };
        match live.iter_mut().find(|known| known.id == message.id) {
            Some(known) => *known = message.clone(),
            None => live.push(message.clone()),
        }
        self.push(&mut feed, Event::Message(message.into()));
    }

    /// The reply that is being written, which is begun if there is none. `None` outside a turn.
    fn take_reply(&mut self) -> Option<(MessageId, Stream)> {
        let id = {
            let feed = self.client.handle.feed();
            feed.turn.as_ref()?;
            next_id(&feed)
        };
        if self.reply.is_some() {
            return self.reply.take();
        }
        self.put(Message::new(id, Role::Assistant, "", now()));
        Some((id, Stream::default()))
    }

    fn grow(&self, id: MessageId, delta: impl FnOnce(&Message) -> Delta) {
        let mut feed = self.client.handle.feed();
        let Some(reply) = find(&mut feed, id) else {
            return;
        };
        let delta = delta(reply);
        reply.grow(&delta);
        self.push(&mut feed, Event::Delta { id, delta });
    }

    /// Shows the end of a reply, which its stream may have held back.
    async fn close_reply(&mut self) {
        let Some((id, _)) = self.reply.take() else {
            return;
        };
        if let Some(reply) = self.with_message(id, Message::clone)
            && let Some(whole) = render(reply.clone()).await
            && whole != reply
        {
            self.put(whole);
        }
    }

    fn with_message<Found>(
        &self,
        id: MessageId,
        read: impl FnOnce(&Message) -> Found,
    ) -> Option<Found> {
        find(&mut self.client.handle.feed(), id).map(|message| read(message))
    }
}

/// A turn's own message, as its row will be shown. A goal's continuation is not the user's.
fn opening_message(id: MessageId, entry: &OutboxEntry) -> Message {
    match notice("", &entry.text) {
        Some((notice, words)) => present(Message::saying(id, notice, words, now())),
        None => Message {
            attachments: entry.attachments.clone(),
            ..Message::new(id, Role::User, as_typed(&entry.text), now())
        },
    }
}

fn find(feed: &mut Feed, id: MessageId) -> Option<&mut Message> {
    feed.turn
        .as_mut()?
        .iter_mut()
        .rfind(|message| message.id == id)
}

/// An id for a live message, which no other has since each is published.
fn next_id(feed: &Feed) -> MessageId {
    MessageId::live((feed.log.seq() % (1 << 40)) as i64)
}

fn failure(error: Error) -> Message {
    let notice = Notice::Failure { unsent: None };
    Message::saying(MessageId::live(0), notice, error.into(), now())
}

async fn render(message: Message) -> Option<Message> {
    let rendered = blocking(move || Ok(present(message))).await;
    rendered.or_log("a message is not shown yet")
}
