//! The worker's protocol as serde types: JSON-RPC 2.0, with events and with requests in both
//! directions.
//!
//! It is the protocol that Hermes declares from 0.21 on. `python/stoa_compat/v0_19.py` makes 0.19
//! speak it too, and `python/stoa_bridge` adds the `stoa.*` methods, for what Hermes has no method
//! of its own.

pub mod contract;
pub mod events;
pub mod extensions;
mod frame;
pub mod methods;
pub mod requests;

use std::time::Duration;

pub use frame::{Frame, Incoming, RpcError};
use serde::{Serialize, de::DeserializeOwned};

/// The timeout of most calls.
pub const USUAL_LIMIT: Duration = Duration::from_secs(180);
/// The timeout of a call that waits on a model or on a turn.
pub const PATIENT_LIMIT: Duration = Duration::from_secs(3600);

/// A method, as the type of its parameters.
pub trait Method: Serialize {
    const NAME: &'static str;
    type Reply: DeserializeOwned;
}

/// The names of the fields that Stoa sends or reads, to be checked against Hermes' contract.
pub trait Fields {
    const FIELDS: &'static [&'static str];
}

/// A reply of which Stoa reads nothing.
pub type Ignored = serde::de::IgnoredAny;

impl Fields for Ignored {
    const FIELDS: &'static [&'static str] = &[];
}

/// Defines JSON objects that know their own field names. Unknown fields are ignored.
macro_rules! objects {
    ($(
        $(#[$meta:meta])*
        $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? }
    )*) => {$(
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        pub struct $name { $($(#[$field_meta])* pub $field: $type),* }

        impl $crate::protocol::Fields for $name {
            const FIELDS: &'static [&'static str] = &[$(stringify!($field)),*];
        }
    )*};
}

/// Binds each method's name to its parameters and its reply.
macro_rules! bind {
    ($($name:literal: $params:ty => $reply:ty;)*) => {$(
        impl $crate::protocol::Method for $params {
            const NAME: &'static str = $name;
            type Reply = $reply;
        }
    )*};
}

use {bind, objects};
