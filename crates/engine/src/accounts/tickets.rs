//! Sign-ins that are under way. Each is found by a random token, once, and for a short time.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use crate::{digest, random_hex};

/// A stranger can begin a sign-in, so past this many the oldest is forgotten.
const MAX_TICKETS: usize = 5000;

struct Ticket<Value> {
    hash: String,
    issued: Instant,
    value: Value,
}

/// They are kept in memory alone, so a restart voids them.
pub struct Tickets<Value, const SECONDS: u64>(Mutex<VecDeque<Ticket<Value>>>);

impl<Value, const SECONDS: u64> Default for Tickets<Value, SECONDS> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Value, const SECONDS: u64> Tickets<Value, SECONDS> {
    /// Keeps a value, and returns its token.
    pub fn issue(&self, value: Value) -> String {
        let token = random_hex(24);
        let mut tickets = self.0.lock();
        tickets.retain(Self::is_valid);
        if tickets.len() >= MAX_TICKETS {
            tickets.pop_front();
        }
        tickets.push_back(Ticket {
            hash: digest(&[&token]),
            issued: Instant::now(),
            value,
        });
        token
    }

    /// Uses a token up.
    pub fn take(&self, token: &str) -> Option<Value> {
        let mut tickets = self.0.lock();
        let index = Self::find(&tickets, token)?;
        Some(tickets.remove(index)?.value)
    }

    /// Looks at a token's value, and leaves it unused.
    pub fn peek(&self, token: &str) -> Option<Value>
    where
        Value: Clone,
    {
        let tickets = self.0.lock();
        Some(tickets[Self::find(&tickets, token)?].value.clone())
    }

    pub fn void(&self, picks: impl Fn(&Value) -> bool) {
        self.0.lock().retain(|ticket| !picks(&ticket.value));
    }

    fn find(tickets: &VecDeque<Ticket<Value>>, token: &str) -> Option<usize> {
        let hash = digest(&[token]);
        let is_it = |ticket: &Ticket<Value>| ticket.hash == hash && Self::is_valid(ticket);
        tickets.iter().position(is_it)
    }

    fn is_valid(ticket: &Ticket<Value>) -> bool {
        ticket.issued.elapsed() < Duration::from_secs(SECONDS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_works_once_and_not_after_its_time() {
        let tickets = Tickets::<u8, 60>::default();
        let token = tickets.issue(7);
        assert_eq!(tickets.peek(&token), Some(7));
        assert_eq!([0, 1].map(|_| tickets.take(&token)), [Some(7), None]);

        let expired = Tickets::<u8, 0>::default();
        assert_eq!(expired.take(&expired.issue(7)), None);
    }
}
