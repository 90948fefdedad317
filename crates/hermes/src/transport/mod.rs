//! How frames reach a worker and come back.
//!
//! Nothing above this module knows that the worker is a child process.

mod error_stream;
mod lines;
pub mod orphans;
pub mod process;

use tokio::sync::mpsc;

use crate::protocol::Frame;

/// Stoa's end of a connection to Hermes.
pub trait Transport: Send + Sync {
    /// Sends a frame, in order. One that can no longer be sent is dropped, and [`Received::Closed`]
    /// follows.
    fn send(&self, frame: &Frame);
    /// Asks the other end to finish its work and go.
    fn close(&self);
    /// Ends the other end at once.
    fn abort(&self, reason: &str);
    /// Ends the commands that its agents have left running. It blocks the thread.
    fn end_commands(&self);
    /// The process at the other end, if it belongs to this connection alone.
    fn process_id(&self) -> Option<u32>;
}

pub enum Received {
    Frame(Box<Frame>),
    /// How the connection ended. Nothing comes after it.
    Closed(String),
}

pub type Connection = (Box<dyn Transport>, mpsc::UnboundedReceiver<Received>);
