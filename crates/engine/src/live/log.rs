//! The last events of a conversation, numbered so that a tab can resume where it left off.

use std::{collections::VecDeque, sync::Arc};

use stoa_model::{Delta, Event, Message};
use tokio::sync::watch;

/// A tab that is further behind takes a snapshot, so one that stops reading costs no memory.
const MOST_EVENTS: usize = 256;
const MOST_BYTES: usize = 256 << 10;
/// The events around the end of a turn come together, and are kept whatever their size.
const ALWAYS_KEPT: usize = 8;

pub struct EventLog {
    /// Each with about its size.
    events: VecDeque<(Arc<Event>, usize)>,
    bytes: usize,
    /// The number of the newest event.
    seq: watch::Sender<u64>,
}

/// What follows a given number in the log.
pub enum Lookup {
    Next(Arc<Event>),
    UpToDate,
    /// The log does not reach back that far, or the number is not one of its own.
    Lost,
}

impl Default for EventLog {
    fn default() -> Self {
        // From the clock, so that a number from before a restart is never taken for a current one.
        let first = (stoa_hermes::now() * 1e6) as u64;
        Self {
            events: VecDeque::new(),
            bytes: 0,
            seq: watch::Sender::new(first),
        }
    }
}

impl EventLog {
    pub fn seq(&self) -> u64 {
        *self.seq.borrow()
    }

    /// Changes with each new event.
    pub fn watch(&self) -> watch::Receiver<u64> {
        self.seq.subscribe()
    }

    pub fn is_watched(&self) -> bool {
        self.seq.receiver_count() > 0
    }

    pub fn push(&mut self, event: Arc<Event>) {
        if matches!(*event, Event::Snapshot(_)) && !self.is_watched() {
            self.events.clear();
            self.bytes = 0;
        }
        let size = size_of_event(&event);
        self.events.push_back((event, size));
        self.bytes += size;
        while self.is_too_long()
            && let Some((_, size)) = self.events.pop_front()
        {
            self.bytes -= size;
        }
        self.seq.send_modify(|seq| *seq += 1);
    }

    pub fn after(&self, seq: u64) -> Lookup {
        match self.seq().checked_sub(seq) {
            Some(0) => Lookup::UpToDate,
            Some(behind) if behind <= self.events.len() as u64 => {
                let (event, _) = &self.events[self.events.len() - behind as usize];
                Lookup::Next(event.clone())
            }
            _ => Lookup::Lost,
        }
    }

    fn is_too_long(&self) -> bool {
        let count = self.events.len();
        count > MOST_EVENTS || (count > ALWAYS_KEPT && self.bytes > MOST_BYTES)
    }
}

fn size_of_event(event: &Event) -> usize {
    match event {
        Event::Snapshot(transcript) => transcript.messages.iter().map(size_of_message).sum(),
        Event::Message(message) => size_of_message(message),
        Event::Delta {
            delta: Delta::Text { text, blocks, .. },
            ..
        } => text.len() + size_of_blocks(blocks),
        Event::Activity(activity) => activity.queue.iter().map(|queued| queued.text.len()).sum(),
        _ => 0,
    }
}

fn size_of_message(message: &Message) -> usize {
    let texts = message.text.len() + message.reasoning.len();
    size_of::<Message>() + texts + size_of_blocks(&message.blocks)
}

fn size_of_blocks(blocks: &[String]) -> usize {
    blocks.iter().map(String::len).sum()
}
