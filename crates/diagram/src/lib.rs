//! Draws Mermaid source as SVG, in a child process with limits on time and memory.
//!
//! A layout cannot be stopped, and a short source can make it run for minutes or ask for
//! terabytes. So the server holds a [`Renderer`], which starts a process for each diagram, and
//! that process calls [`run_child`].

mod cache;
mod child;
mod draw;
mod error;
mod explain;
mod font;
mod palette;
mod process;
mod renderer;
mod svg;

use serde::{Deserialize, Serialize};

pub use crate::{
    child::run_child,
    error::{DrawError, Feature},
    renderer::Renderer,
};

/// The longest source that is drawn. Mermaid has the same limit.
pub const MAX_SOURCE_BYTES: usize = 50_000;

/// The theme of the page that a diagram is shown on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Theme {
    Light,
    Dark,
}

/// A well-formed SVG for an `img`, with its intrinsic size in CSS pixels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drawing {
    pub svg: String,
    pub width: u32,
    pub height: u32,
}

/// What the child reads from its standard input, as JSON.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Request {
    source: String,
    theme: Theme,
}

/// What the child writes to its standard output, as JSON.
type Reply = Result<Drawing, DrawError>;
