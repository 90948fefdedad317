//! The pieces that pages are made of.

mod clicks;
mod controls;
mod dialog;
pub mod diff;
mod flow;
mod kept;
mod keyed;
mod loading;
mod page;
mod prose;
mod prose_labels;
mod sheet;
mod text;
mod time;
mod toast;
mod variables;

pub use clicks::*;
pub use controls::*;
pub use dialog::*;
pub use flow::{For, Show};
pub use icondata_lu as icons;
pub use kept::KeptField;
pub use keyed::*;
pub use loading::*;
pub use page::*;
pub use prose::*;
pub use prose_labels::translate_labels;
pub use sheet::close_on_back;
pub use stoa_model::Access;
pub use text::*;
pub use time::*;
pub use toast::*;
pub use variables::variable_field;

pub use crate::frame::{Clock, Dialog, Toast};
