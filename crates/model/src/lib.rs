//! The plain types that the server and the browser share. No I/O.

mod accounts;
mod activity;
mod artefacts;
mod channels;
mod conversation;
mod error;
mod errors;
mod files;
mod ids;
mod jobs;
mod knowledge;
mod listing;
mod message;
mod profile;
mod projects;
mod review;
mod search;
mod sentence;
mod settings;
mod socket;
mod terminal;
mod usage;
mod writes;

pub use accounts::*;
pub use activity::*;
pub use artefacts::*;
pub use channels::*;
pub use conversation::*;
pub use error::*;
pub use files::*;
pub use ids::*;
pub use jobs::*;
pub use knowledge::*;
pub use listing::*;
pub use message::*;
pub use profile::*;
pub use projects::*;
pub use review::*;
pub use search::*;
pub use sentence::*;
pub use settings::*;
pub use socket::*;
pub use terminal::*;
pub use usage::*;
pub use writes::*;

/// Seconds since the Unix epoch, as Hermes stores them.
pub type Timestamp = f64;
