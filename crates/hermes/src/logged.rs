//! Logs a failure that no caller can be told of, so that it does not pass unseen.

use std::fmt::Display;

pub trait Logged<Value> {
    /// Logs an error with what it has cost, such as "a notice was not stored".
    fn or_log(self, loss: &str) -> Option<Value>;
}

impl<Value, Cause: Display> Logged<Value> for Result<Value, Cause> {
    fn or_log(self, loss: &str) -> Option<Value> {
        self.inspect_err(|error| tracing::warn!("{loss}: {error}"))
            .ok()
    }
}
