//! How frames reach a worker and come back. Nothing above this module knows that it is a child process.

mod error_stream;
mod lines;
pub mod orphans;
pub mod process;

use tokio::sync::mpsc;

use crate::protocol::Frame;

/// Stoa's end of a connection to Hermes.
pub trait Transport: Send + Sync {
    /// Frames are sent in order. One that can no longer be sent is dropped, and [`Received::Closed`] follows.
    fn send(&self, frame: &Frame);
    /// Asks the other end to finish its work and go.
    fn close(&self);
    /// Ends it at once.
    fn abort(&self, reason: &str);
    /// Ends the commands that its agents have left running. Blocks.
    fn end_commands(&self);
    /// The process at the other end, if it belongs to this connection alone.
    fn process_id(&self) -> Option<u32>;
}

pub enum Received {
    Frame(Frame),
    /// It comes last, and says how the connection ended.
    Closed(String),
}

pub type Connection = (Box<dyn Transport>, mpsc::UnboundedReceiver<Received>);
