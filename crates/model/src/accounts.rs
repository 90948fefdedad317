//! The people who may sign in, and what each may do.

use serde::{Deserialize, Serialize};

use crate::{ProfileName, Timestamp};

/// The account that every Stoa has.
pub const OWNER: &str = "owner";

/// What a person may do in a profile. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Read,
    Chat,
    Manage,
    /// The owner's level. It cannot be granted.
    Own,
}

impl Access {
    pub const GRANTABLE: [Self; 3] = [Self::Read, Self::Chat, Self::Manage];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Chat => "chat",
            Self::Manage => "manage",
            Self::Own => "own",
        }
    }

    /// The level with this name, if it can be granted.
    pub fn grantable(name: &str) -> Option<Self> {
        Self::GRANTABLE
            .into_iter()
            .find(|access| access.as_str() == name)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Grant {
    pub profile: ProfileName,
    pub access: Access,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Member {
    pub name: String,
    pub grants: Vec<Grant>,
    /// What they have now through their groups at the OpenID provider.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub group_grants: Vec<Grant>,
    /// Whether they have chosen a password, or have signed in through the provider.
    pub joined: bool,
    /// When their unused link runs out.
    pub invited_until: Option<Timestamp>,
}

/// A browser that is signed in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Device {
    pub id: i64,
    pub person: String,
    pub browser: String,
    pub address: String,
    pub last_seen: Timestamp,
    /// Whether it is the device that asked.
    pub current: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Account {
    pub has_password: bool,
    /// Whether `STOA_PASSWORD` is set, which is then the owner's only password.
    pub password_is_fixed: bool,
    /// The account's devices. The owner is shown everyone's.
    pub devices: Vec<Device>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AuditEntry {
    pub id: i64,
    pub at: Timestamp,
    pub who: String,
    pub what: String,
    pub profile: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LanguageChoice {
    /// With none, the browser decides.
    pub chosen: Option<String>,
    /// The tag of each language that this Stoa has.
    pub languages: Vec<String>,
}
