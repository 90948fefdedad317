//! Exports and imports conversations. Neither holds more than a few messages at a time.

mod export;
mod import;
mod own_data;
mod webui;

pub use export::{export, export_all};
pub use import::import;
pub use webui::{Run, WebuiOutcome, WebuiProgress, import_webui};
