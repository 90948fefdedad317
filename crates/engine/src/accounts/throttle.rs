//! Slows guessing down, without letting one guesser lock everybody out.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use stoa_model::Result;

use super::errors;
use crate::digest;

const WINDOW: Duration = Duration::from_secs(60);

/// What guesses are counted by.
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
    /// How many wrong guesses it may have in one window.
    fn limit(&self) -> usize {
        match self {
            Self::Ip(_) => 10,
            Self::Account(_) | Self::Bearer(_) => 30,
        }
    }
}

/// The network that an address counts as. One IPv6 host commonly has a whole /64.
pub fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

struct Guess {
    at: Instant,
    digest: String,
}

/// The recent guesses that are wrong, or not yet known to be right.
#[derive(Default)]
pub struct Throttle(Mutex<HashMap<ThrottleKey, Vec<Guess>>>);

impl Throttle {
    /// Counts a guess under each key, or refuses it. The same guess counts once.
    ///
    /// Call it before the guess is checked, so that guesses made all at once are counted too.
    pub fn count(&self, keys: &[ThrottleKey], guess: &str) -> Result<()> {
        let digest = digest(&[guess]);
        let mut recent = self.0.lock();
        recent.retain(|_, guesses| {
            guesses.retain(|guess| guess.at.elapsed() < WINDOW);
            !guesses.is_empty()
        });
        for key in keys {
            if recent.get(key).map_or(0, Vec::len) >= key.limit() {
                return Err(errors::too_many_guesses());
            }
        }
        for key in keys {
            let guesses = recent.entry(key.clone()).or_default();
            if guesses.iter().all(|guess| guess.digest != digest) {
                guesses.push(Guess {
                    at: Instant::now(),
                    digest: digest.clone(),
                });
            }
        }
        Ok(())
    }

    /// Takes back a guess that was right.
    pub fn clear(&self, keys: &[ThrottleKey], guess: &str) {
        let digest = digest(&[guess]);
        let mut recent = self.0.lock();
        for key in keys {
            if let Some(guesses) = recent.get_mut(key) {
                guesses.retain(|guess| guess.digest != digest);
            }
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
            let keys = [
                ThrottleKey::Ip(network(address.parse().unwrap())),
                ThrottleKey::Account("sam".into()),
            ];
            throttle.count(&keys, &format!("{address} {n}")).is_ok()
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
