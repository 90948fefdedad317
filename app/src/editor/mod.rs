//! The one editor, for files, skills, memory and settings.
//!
//! An [`Edit`] holds what is typed, keeps it as a draft in the browser, and notices when the stored
//! text changes under it. [`Editor`] is the form around one. The page says only how to save.

mod conflict;
mod drafts;
mod edit;
pub mod errors;
mod form;
mod thing;

pub use drafts::{Draft, Slot, drafts, forget_drafts};
pub use edit::Edit;
pub use form::{Editor, draft_notice, notices};
pub use thing::Thing;
