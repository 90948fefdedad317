//! Stoa's pages, components and server functions: a folder or a file for each feature.
//!
//! A server function resolves a scope and calls the engine. Nothing here opens a file or talks to
//! Hermes, though pages do name Hermes' settings and tools.
//!
//! The top-level modules have no import cycle. Each layer imports only from those above it in this
//! list, and from itself in the order given:
//!
//! 1. The base: `errors`, `json`, `api`, `browser`, `i18n`, `preferences`.
//! 2. The state that every page shares: `frame`, `socket`.
//! 3. What pages are made of: `ui`, `shortcuts`.
//! 4. The features, which are all the modules not named here. One may use another, as `chat` uses
//!    `composer`, but never both ways.
//! 5. What puts them together: `palette`, `lazy`, `routes`, `document`.

#![recursion_limit = "256"]

mod accounts;
mod api;
mod approvals;
mod asks;
mod browser;
mod caps;
mod channels;
mod chat;
mod composer;
#[cfg(feature = "ssr")]
mod document;
mod editor;
mod errors;
mod files;
mod frame;
mod i18n;
mod inbox;
mod jobs;
mod json;
mod lazy;
mod lightbox;
mod memory;
mod palette;
mod preferences;
mod projects;
mod review;
mod routes;
mod search;
mod settings;
mod setup;
mod shares;
mod shortcuts;
mod sidebar;
mod sign_in;
mod skills;
mod socket;
mod terminal;
mod ui;
mod usage;
mod voice;

#[cfg(feature = "ssr")]
pub use api::Endpoint;
pub use chat::{TOUR, TourStop};
#[cfg(feature = "ssr")]
pub use document::document;
pub use frame::Boot;
#[cfg(feature = "ssr")]
pub use i18n::{LOCALE_HEADER, replies::translate};
pub use lazy::load_what_is_shown;
pub use routes::App;
#[cfg(feature = "ssr")]
pub use shares::RequestHost;
#[cfg(feature = "ssr")]
pub use ui::DiagramRenderer;
