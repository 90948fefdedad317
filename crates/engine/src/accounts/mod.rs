//! Who may come in, and as whom.

mod devices;
mod errors;
mod identities;
mod language;
mod members;
mod owner;
mod passkeys;
mod passwords;
mod phone;
mod sign_in;
mod throttle;
mod tickets;

pub use identities::{Claim, Identity, SINGLE_SIGN_ON_SECONDS};
pub use owner::Owner;
use parking_lot::Mutex;
pub use sign_in::{SIGN_IN_SECONDS, Visitor};
pub use tickets::Tickets;
use tokio::sync::watch;

use self::{passwords::Hasher, throttle::Throttle};
use crate::scope::Caller;

/// The owner's secrets that come from the environment.
#[derive(Default)]
pub struct Credentials {
    pub token: Option<String>,
    pub password: Option<String>,
    /// Stoa's secret at the OpenID provider.
    pub client_secret: Option<String>,
}

/// What signing in keeps in memory.
#[derive(Default)]
pub(crate) struct Accounts {
    /// The token of the owner's printed link.
    link: Mutex<Option<String>>,
    throttle: Throttle,
    hasher: Hasher,
    challenges: passkeys::Challenges,
    phone_codes: phone::PhoneCodes,
    linking: identities::Linking,
    /// Keeps two sign-ins of one new identity from making two accounts.
    admitting: tokio::sync::Mutex<()>,
    /// Fires when a grant, a device or a key may have gone.
    pub changed: watch::Sender<()>,
}

impl Caller {
    /// Records a change to who may do what, and has it take effect on open sockets at once.
    async fn audit_access(&self, what: String) {
        self.engine.announce_access();
        self.audit(what).await;
    }
}
