//! OpenAI's wire format, as far as Stoa speaks it.

pub mod input;
pub mod output;
