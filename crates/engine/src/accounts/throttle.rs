//! Slows guessing down, without letting one guesser lock everybody out.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use stoa_model::{Error, Result};

use crate::digest;

const WINDOW: Duration = Duration::from_secs(60);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ThrottleKey {
    /// At the sign-in page, from one network.
    Ip(IpAddr),
    /// At one account's password, from anywhere.
    Account(String),
    /// At the bearer token, from one network.
    Bearer(IpAddr),
}

impl ThrottleKey {
    fn allowance(&self) -> usize {
        match self {
            Self::Ip(_) => 10,
            Self::Account(_) | Self::Bearer(_) => 30,
        }
    }
}

/// One IPv6 host commonly has a whole /64.
pub fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

/// The recent guesses that are wrong, or not yet known to be right.
#[derive(Default)]
pub struct Throttle(Mutex<HashMap<ThrottleKey, Vec<(Instant, String)>>>);

impl Throttle {
    /// Counts it before it is checked, so that guesses made all at once are counted too. The same guess counts once.
    pub fn count(&self, guessers: &[ThrottleKey], guess: &str) -> Result<()> {
        let (mut all, guess) = (self.0.lock(), digest(&[guess]));
        all.retain(|_, guesses| {
            guesses.retain(|(at, _)| at.elapsed() < WINDOW);
            !guesses.is_empty()
        });
        if guessers.iter().any(|guesser| {
            all.get(guesser)
                .is_some_and(|made| made.len() >= guesser.allowance())
        }) {
            return Err(Error::rate_limited("Too many wrong tries. Wait a minute."));
        }
        for guesser in guessers {
            let guesses = all.entry(guesser.clone()).or_default();
            if guesses.iter().all(|(_, made)| *made != guess) {
                guesses.push((Instant::now(), guess.clone()));
            }
        }
        Ok(())
    }

    pub fn clear(&self, guessers: &[ThrottleKey], guess: &str) {
        let (mut all, guess) = (self.0.lock(), digest(&[guess]));
        for guesser in guessers {
            all.get_mut(guesser)
                .into_iter()
                .for_each(|guesses| guesses.retain(|(_, made)| *made != guess));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_network_is_stopped_alone_and_an_account_when_many_join_in() {
        let throttle = Throttle::default();
        let guess = |address: String, n: usize| {
            let guessers = [
                ThrottleKey::Ip(network(address.parse().unwrap())),
                ThrottleKey::Account("sam".into()),
            ];
            throttle.count(&guessers, &format!("{address} {n}")).is_ok()
        };
        assert_eq!(
            (0..20)
                .filter(|n| guess(format!("2001:db8::{n}"), *n))
                .count(),
            10
        );
        assert_eq!(
            (0..40)
                .filter(|n| guess(format!("192.0.2.{n}"), *n))
                .count(),
            20
        );
    }
}
