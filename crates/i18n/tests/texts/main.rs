//! Every text that a person sees is in `locales/stoa.pot`, and in each language.
//!
//! `scripts/update-texts` rewrites the template, and adds its new texts to each language.

mod catalogues;
mod extraction;
mod literals;
mod source;
