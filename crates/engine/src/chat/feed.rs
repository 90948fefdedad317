//! A conversation's live state, and the numbered events that change it.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use stoa_hermes::{now, state::as_typed, worker::Session};
use stoa_markdown::Stream;
use stoa_model::{
    Activity, ConversationId, Delta, Event, Message, MessageId, Queued, Role, Step, Task, Todo,
    ToolCall,
};
use tokio::sync::watch;

use super::reading::{Version, present};
use crate::store::Send;

/// A tab that is further behind than this takes a snapshot, so one that stops reading costs no memory.
const LOGGED_EVENTS: usize = 256;
const LOGGED_BYTES: usize = 256 << 10;
/// The events around the end of a turn come together, and are kept whatever their size.
const ALWAYS_LOGGED: usize = 8;

pub struct Feed {
    pub activity: Activity,
    pub turn: Option<Turn>,
    pub queue: VecDeque<Send>,
    /// An operation has the conversation to itself, and no turn may begin.
    pub held: bool,
    pub closed_for: Option<ConversationId>,
    /// For what cannot wait for the session's lock: stopping, steering and answering.
    pub session: Option<Session>,
    /// What was stored when tabs were last told.
    pub shown: Option<Version>,
    /// The last row and the number of undos that the open session knows of.
    pub synced: (i64, u64),
    /// Grows whenever the line between stored and live messages moves, so that a reader can tell to start again.
    pub epoch: u64,
    /// Each with about its size.
    log: VecDeque<(Arc<Event>, usize)>,
    seq: watch::Sender<u64>,
}

#[derive(Default)]
pub struct Turn {
    /// None when Hermes began the turn itself, as for a subagent's result.
    pub send: Option<Send>,
    /// The last stored row before this turn. Later rows are shown from `messages` until it ends.
    pub floor: Option<i64>,
    pub stage: Stage,
    pub messages: Vec<Message>,
    pub steers: Vec<(Send, MessageId)>,
    /// It has called a tool.
    pub acted: bool,
    reply: Option<(usize, Stream)>,
    tools: HashMap<String, MessageId>,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Stage {
    #[default]
    Preparing,
    Accepted,
    Started,
    Ending,
}

impl Feed {
    pub fn new() -> Self {
        Self {
            activity: Activity::default(),
            turn: None,
            queue: VecDeque::new(),
            held: false,
            closed_for: None,
            session: None,
            shown: None,
            synced: (0, 0),
            epoch: 0,
            log: VecDeque::new(),
            // From the clock, so that a number from before a restart is never taken for a current one.
            seq: watch::Sender::new((now() * 1e6) as u64),
        }
    }

    pub fn seq(&self) -> u64 {
        *self.seq.borrow()
    }

    pub fn watch(&self) -> watch::Receiver<u64> {
        self.seq.subscribe()
    }

    pub fn is_watched(&self) -> bool {
        self.seq.receiver_count() > 0
    }

    /// Set from when the turn is handed to Hermes.
    pub fn floor(&self) -> Option<i64> {
        self.turn.as_ref()?.floor
    }

    pub fn has_running_tasks(&self) -> bool {
        self.activity.tasks.iter().any(|task| task.running)
    }

    pub fn publish(&mut self, event: Event) {
        if matches!(event, Event::Snapshot(_)) && !self.is_watched() {
            self.log.clear();
        }
        let size = size_of_text(&event);
        self.log.push_back((Arc::new(event), size));
        let mut bytes: usize = self.log.iter().map(|(_, size)| size).sum();
        while self.log.len()
            > if bytes > LOGGED_BYTES {
                ALWAYS_LOGGED
            } else {
                LOGGED_EVENTS
            }
        {
            bytes -= self.log.pop_front().map_or(0, |(_, size)| size);
        }
        self.seq.send_modify(|seq| *seq += 1);
    }

    /// The event after `seq`. An error when the log does not reach back to it.
    pub fn event_after(&self, seq: u64) -> Result<Option<Arc<Event>>, ()> {
        let behind = self.seq().checked_sub(seq).ok_or(())?;
        Ok(self
            .log
            .get(self.log.len().checked_sub(behind as usize).ok_or(())?)
            .map(|(event, _)| event.clone()))
    }

    pub fn step(&mut self, step: Step) {
        self.change_activity(|activity| activity.phase = activity.phase.after(step));
    }

    pub fn change_activity(&mut self, change: impl FnOnce(&mut Activity)) {
        let before = self.activity.clone();
        change(&mut self.activity);
        self.list_queue();
        if self.activity != before {
            self.publish(Event::Activity(self.activity.clone()));
        }
    }

    pub fn list_queue(&mut self) {
        self.activity.queue = self
            .queue
            .iter()
            .map(|send| Queued {
                key: send.key.clone(),
                text: as_typed(&send.text),
            })
            .collect();
    }

    /// Begins the turn of the first queued message, if nothing stands in its way.
    pub fn begin_next(&mut self) -> Option<Send> {
        let send = (self.turn.is_none() && !self.held && self.closed_for.is_none())
            .then(|| self.queue.pop_front())
            .flatten();
        if let Some(send) = &send {
            self.turn = Some(Turn {
                send: Some(send.clone()),
                ..Turn::default()
            });
            let message = Message::new(self.next_id(), Role::User, as_typed(&send.text), now());
            self.put(Message {
                attachments: send.attachments.clone(),
                ..message
            });
        }
        self.change_activity(|activity| {
            if send.is_some() {
                activity.phase = activity.phase.after(Step::Begin);
                activity.tasks.retain(|task| task.running);
                if activity.todos.iter().all(Todo::is_over) {
                    activity.todos.clear();
                }
            }
        });
        send
    }

    /// Makes sure that there is a turn for the agent's output to go into. Returns whether it had to begin one.
    pub fn ensure_turn(&mut self) -> bool {
        let missing = self.turn.is_none();
        if missing {
            self.turn = Some(Turn {
                floor: Some(self.synced.0),
                stage: Stage::Started,
                ..Turn::default()
            });
            self.epoch += 1;
            self.step(Step::Begin);
        }
        missing
    }

    /// Adds a message to the turn, or replaces the one with its id.
    pub fn put(&mut self, message: Message) {
        let Some(turn) = &mut self.turn else { return };
        match turn
            .messages
            .iter_mut()
            .find(|known| known.id == message.id)
        {
            Some(known) => *known = message.clone(),
            None => turn.messages.push(message.clone()),
        }
        self.publish(Event::Message(message.into()));
    }

    pub fn add_text(&mut self, text: &str) {
        self.grow_reply(|reply, stream| {
            // Hermes puts a blank line between the texts around a tool call.
            let text = if reply.text.is_empty() {
                text.trim_start()
            } else {
                text
            };
            let is_slow = stream.may_be_slow() || text.contains("```");
            let (kept, blocks) = if is_slow {
                tokio::task::block_in_place(|| stream.push(text))
            } else {
                stream.push(text)
            };
            reply.delta(text, kept, blocks)
        });
    }

    pub fn add_reasoning(&mut self, text: String) {
        self.grow_reply(|_, _| Delta::Reasoning { text });
    }

    fn grow_reply(&mut self, delta: impl FnOnce(&Message, &mut Stream) -> Delta) {
        if let Some(turn) = self.turn.as_mut().filter(|turn| turn.reply.is_none()) {
            turn.reply = Some((turn.messages.len(), Stream::default()));
            self.put(Message::new(self.next_id(), Role::Assistant, "", now()));
        }
        let Some(Turn {
            reply: Some((index, stream)),
            messages,
            ..
        }) = &mut self.turn
        else {
            return;
        };
        let reply = &mut messages[*index];
        let (id, delta) = (reply.id, delta(reply, stream));
        reply.grow(&delta);
        self.publish(Event::Delta { id, delta });
    }

    pub fn put_tool(&mut self, call_id: String, call: ToolCall, output: String) {
        self.close_reply();
        let new_id = self.next_id();
        let Some(turn) = &mut self.turn else { return };
        let id = *turn.tools.entry(call_id).or_insert(new_id);
        self.put(present(Message {
            tool: Some(call),
            ..Message::new(id, Role::Tool, output, now())
        }));
    }

    /// Shows the end that its stream had held back.
    fn close_reply(&mut self) {
        let Some(turn) = &mut self.turn else { return };
        let Some(reply) = turn.reply.take().map(|(index, _)| &turn.messages[index]) else {
            return;
        };
        if let Some(whole) = Some(present(reply.clone())).filter(|whole| whole != reply) {
            self.put(whole);
        }
    }

    pub fn put_task(&mut self, task: Task) {
        self.change_activity(|activity| {
            match activity.tasks.iter_mut().find(|known| known.id == task.id) {
                Some(known) => *known = task,
                None => activity.tasks.push(task),
            }
        });
    }

    fn next_id(&self) -> MessageId {
        MessageId::live((self.seq() % (1 << 40)) as i64)
    }
}

fn size_of_text(event: &Event) -> usize {
    let of_blocks = |blocks: &[String]| blocks.iter().map(String::len).sum::<usize>();
    let of_message = |message: &Message| {
        size_of::<Message>()
            + message.text.len()
            + message.reasoning.len()
            + of_blocks(&message.blocks)
    };
    match event {
        Event::Snapshot(transcript) => transcript.messages.iter().map(of_message).sum(),
        Event::Message(message) => of_message(message),
        Event::Delta {
            delta: Delta::Text { text, blocks, .. },
            ..
        } => text.len() + of_blocks(blocks),
        Event::Activity(activity) => activity.queue.iter().map(|queued| queued.text.len()).sum(),
        _ => 0,
    }
}
