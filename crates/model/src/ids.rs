//! Names and ids, checked once when they are made.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, errors};

/// A name that Hermes accepts for a profile, and so a safe part of a path or a URL.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String")]
pub struct ProfileName(String);

impl ProfileName {
    /// The name of the profile that lives in the Hermes home itself.
    pub fn of_root() -> Self {
        Self("default".to_owned())
    }

    pub fn is_root(&self) -> bool {
        self.0 == "default"
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for ProfileName {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        if name.len() <= 64
            && name.starts_with(plain)
            && name.chars().all(|c| plain(c) || c == '-' || c == '_')
        {
            return Ok(Self(name));
        }
        Err(errors::invalid_profile_name(format!("{name:?}")))
    }
}

impl FromStr for ProfileName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        name.to_owned().try_into()
    }
}

impl fmt::Display for ProfileName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The id of a conversation's first Hermes session. It means something only beside a profile.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ConversationId(String);

impl ConversationId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<Text: Into<String>> From<Text> for ConversationId {
    fn from(id: Text) -> Self {
        Self(id.into())
    }
}

impl fmt::Display for ConversationId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The id of a message. It is positive for a row of `state.db`. What has no row there has a
/// negative id, which JavaScript can hold exactly.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct MessageId(pub i64);

/// The size of the range of negative ids for notes, and of the next one, for live messages. The
/// parts of rows come after both.
const RANGE: i64 = 1 << 44;

impl MessageId {
    /// The id of a note, which is a message that Stoa stores itself.
    pub fn of_note(note: i64) -> Self {
        Self(-note)
    }

    /// The id of a message of the turn that is going on.
    pub fn live(serial: i64) -> Self {
        Self(-RANGE - serial)
    }

    /// The id of something that a row holds beside its own text: a summary, or a tool call with no
    /// result.
    pub fn part_of(row: i64, part: usize) -> Self {
        Self(-2 * RANGE - row * 256 - part.min(255) as i64)
    }

    pub fn is_live(self) -> bool {
        -self.0 / RANGE == 1
    }

    /// The note that this is the id of.
    pub fn note(self) -> Option<i64> {
        if self.0 <= -RANGE || self.0 >= 0 {
            return None;
        }
        Some(-self.0)
    }

    /// The row of `state.db` that this comes from.
    pub fn row(self) -> Option<i64> {
        match self.0 {
            1.. => Some(self.0),
            id if id <= -2 * RANGE => Some(-(id + 2 * RANGE) / 256),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_name_cannot_be_a_path() {
        for name in ["", "..", "a/b", "Work", "-x", "a b", &"x".repeat(65)] {
            assert!(name.parse::<ProfileName>().is_err(), "{name:?}");
        }
        assert_eq!(
            "work_2-b".parse::<ProfileName>().unwrap().as_str(),
            "work_2-b"
        );
    }

    #[test]
    fn the_kinds_of_message_id_do_not_overlap() {
        let kinds = |id: MessageId| (id.row(), id.note(), id.is_live());
        assert_eq!(kinds(MessageId(7)), (Some(7), None, false));
        assert_eq!(kinds(MessageId::part_of(7, 3)), (Some(7), None, false));
        assert_eq!(kinds(MessageId::of_note(7)), (None, Some(7), false));
        assert_eq!(kinds(MessageId::live(7)), (None, None, true));
    }
}
