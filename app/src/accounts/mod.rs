//! `/settings/account`, which is everyone's own, and `/settings/people`, which is the owner's.

mod audit;
mod errors;
mod groups;
mod language;
mod own;
mod passkeys;
mod people;
mod phone;
mod shown_once;
mod ways;

pub use own::AccountPage;
pub use people::PeoplePage;
pub use shown_once::{Secret, Subject};
