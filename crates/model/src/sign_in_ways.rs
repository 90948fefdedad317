//! The ways to sign in besides a password: passkeys, an OpenID provider and a QR code.

use serde::{Deserialize, Serialize};

use crate::{Grant, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SignInWays {
    pub passkeys: Vec<PasskeyInfo>,
    /// The name of the OpenID provider, if this Stoa has one.
    pub provider: Option<String>,
    pub identities: Vec<LinkedIdentity>,
    /// Whether the account comes from a mapped group, so that the provider is its only way in.
    pub by_group: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PasskeyInfo {
    pub id: i64,
    pub name: String,
    /// The address at which it was made, and at which alone it works.
    pub origin: String,
    pub created_at: Timestamp,
    pub used_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PasskeyChallenge {
    /// It goes back with the authenticator's answer.
    pub token: String,
    /// WebAuthn's options for the browser, as JSON.
    pub options: String,
}

/// An account at the OpenID provider that signs in as this person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LinkedIdentity {
    pub id: i64,
    pub name: String,
}

/// What everyone in one of the provider's groups may do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GroupGrant {
    pub group: String,
    pub grant: Grant,
}

/// A link that signs one more device in, once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PhoneCode {
    pub link: String,
    /// The link's QR code, as a `data:` address.
    pub picture: String,
    /// How long it works.
    pub seconds: u64,
}
