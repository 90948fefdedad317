//! Bounds the time that one reply or file spends on colours and formulas. The rest stays plain.
//!
//! Some grammars are slow on some text at any size, so no limit on size would do.

use std::time::{Duration, Instant};

const TIME_LIMIT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub struct Deadline(Instant);

impl Deadline {
    pub fn start() -> Self {
        Self(Instant::now() + TIME_LIMIT)
    }

    #[cfg(test)]
    pub fn passed() -> Self {
        Self(Instant::now())
    }

    pub fn has_passed(self) -> bool {
        Instant::now() >= self.0
    }
}
