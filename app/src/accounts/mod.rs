//! `/settings/account`, which is everyone's own, and `/settings/people`, which is the owner's.

mod audit;
mod own;
mod people;
mod shown_once;

pub use own::AccountPage;
pub use people::PeoplePage;
pub use shown_once::{Secret, Subject};
