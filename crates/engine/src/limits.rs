//! How much may go on at once. Past a limit, the refusal is quick and names it.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use stoa_model::{Error, Result};
use tokio::sync::Semaphore;

use crate::{Conversation, Engine, accounts::Person, store::PersonId};

const MOST_QUEUED: usize = 100;
const SOCKETS_OF_A_MEMBER: usize = 100;
const DRAIN_LOOK: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub struct Limits {
    pub workers: usize,
    pub turns: usize,
    pub sockets: usize,
}

/// It is taken for as long as it lives.
pub(crate) type Seat = Arc<()>;

pub(crate) struct Load {
    pub workers: Arc<Semaphore>,
    /// Each holds one more reference than it has seats taken.
    sockets: Mutex<HashMap<PersonId, Seat>>,
    admitted: Mutex<Seat>,
    stopping: AtomicBool,
}

impl Load {
    pub fn new(limits: Limits) -> Self {
        let (sockets, admitted, stopping) = Default::default();
        Self {
            workers: Arc::new(Semaphore::new(limits.workers)),
            sockets,
            admitted,
            stopping,
        }
    }

    pub fn tabs(&self) -> usize {
        self.sockets.lock().values().map(taken).sum()
    }
}

fn taken(seats: &Seat) -> usize {
    Arc::strong_count(seats) - 1
}

impl Engine {
    pub(crate) fn seat_socket(&self, person: &Person) -> Result<Seat> {
        let (mut sockets, limit) = (self.0.load.sockets.lock(), self.0.settings.limits.sockets);
        if sockets.values().map(taken).sum::<usize>() >= limit {
            return Err(Error::rate_limited(format!(
                "{limit} tabs are connected, the most that --max-sockets allows."
            )));
        }
        let own = sockets.entry(person.id).or_default();
        if !person.is_owner() && taken(own) >= SOCKETS_OF_A_MEMBER {
            return Err(Error::rate_limited(format!(
                "You have {SOCKETS_OF_A_MEMBER} tabs connected. Close some."
            )));
        }
        Ok(own.clone())
    }

    /// The seat counts as a turn until the message is running, so that a burst cannot pass the limit.
    pub(crate) fn admit_turn(&self, conversation: Option<&Conversation>) -> Result<Seat> {
        if self.is_stopping() {
            return Err(Error::unavailable(
                "Stoa is stopping, and has not taken this. Send it again when it is back.",
            ));
        }
        let activity = conversation.map(Conversation::activity).unwrap_or_default();
        if activity.queue.len() >= MOST_QUEUED {
            return Err(Error::rate_limited(format!(
                "{MOST_QUEUED} messages are queued in this conversation already."
            )));
        }
        let (admitted, limit) = (self.0.load.admitted.lock(), self.0.settings.limits.turns);
        match activity.running() {
            true => Ok(Seat::default()),
            false if self.running_turns() + taken(&admitted) < limit => Ok(admitted.clone()),
            false => Err(Error::rate_limited(format!(
                "{limit} turns are running, the most that --max-turns allows."
            ))),
        }
    }

    pub(crate) fn running_turns(&self) -> usize {
        let activities = self
            .live_scopes()
            .into_iter()
            .flat_map(|scope| scope.chats())
            .map(|chat| chat.activity());
        activities.map(|now| now.turns()).sum()
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.0.load.stopping.load(Ordering::Relaxed)
    }

    /// Begins no more turns, and waits for those that can end by themselves. Queued messages stay in the outbox.
    pub async fn drain(&self) {
        self.stop_beginning_turns();
        while self
            .live_scopes()
            .iter()
            .flat_map(|scope| scope.chats())
            .any(|chat| chat.will_end_by_itself())
        {
            tokio::time::sleep(DRAIN_LOOK).await;
        }
    }

    pub(crate) fn stop_beginning_turns(&self) {
        self.0.load.stopping.store(true, Ordering::Relaxed);
    }
}
