//! Installing a skill, and going back to an earlier version of one.

use serde::{Deserialize, Serialize};

use crate::{FileDiff, ProfileName, Timestamp};

/// A skill that a search of the hub found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HubSkill {
    pub id: String,
    pub name: String,
    pub description: String,
    /// The registry that lists it.
    pub source: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum SkillSource {
    /// An id from a search of the hub.
    Hub(String),
    /// A repository's URL, or the path of a folder or an archive on the server. `#folder` narrows it.
    Location(String),
    /// The newest version of this installed skill, from where it came.
    Update(String),
    Version {
        id: String,
        version: String,
    },
    /// A skill of another profile.
    Profile {
        profile: ProfileName,
        id: String,
    },
}

/// A skill that has been fetched and scanned, and is not installed yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SkillOffer {
    /// Names exactly these files, for an hour.
    pub id: String,
    pub name: String,
    pub origin: String,
    /// The path of the skill whose place it takes.
    pub replaces: Option<String>,
    /// Empty if the profile has it already, just as it is.
    pub files: Vec<FileDiff>,
    pub scan: SkillScan,
}

/// What Hermes' scanner makes of a skill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SkillScan {
    pub verdict: String,
    pub ruling: ScanRuling,
    pub findings: Vec<ScanFinding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ScanRuling {
    Allowed,
    /// It is installed only if the person accepts the risk.
    Risky,
    Blocked,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ScanFinding {
    pub severity: String,
    pub file: String,
    pub line: u32,
    pub about: String,
    /// What stands there.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SkillHistory {
    /// Where it was installed from, if it can be updated from there.
    pub origin: Option<String>,
    /// The newest comes first.
    pub versions: Vec<SkillVersion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SkillVersion {
    pub id: String,
    pub replaced_at: Timestamp,
    /// The files in which it differs from the skill as it is now.
    pub files: Vec<String>,
}
