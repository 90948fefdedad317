//! The tests. Each runs once for each recorded version of Hermes.

mod failures;
mod queue;
mod restarts;
mod scenes;
