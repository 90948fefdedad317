//! The one error that reaches a caller.

use std::fmt;

use serde::{Deserialize, Serialize};
use stoa_i18n::phrase;

use crate::{Args, ProfileName, Sentence, errors};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    Invalid,
    Unauthorized,
    Forbidden,
    NotFound,
    Conflict,
    TooLarge,
    RateLimited,
    Unavailable,
    /// The browser got no answer, so the request may or may not have arrived.
    Offline,
}

impl ErrorCode {
    /// The HTTP status for this code.
    pub fn status(self) -> u16 {
        match self {
            Self::Invalid => 400,
            Self::Unauthorized => 401,
            Self::Forbidden => 403,
            Self::NotFound => 404,
            Self::Conflict => 409,
            Self::TooLarge => 413,
            Self::RateLimited => 429,
            Self::Unavailable | Self::Offline => 503,
        }
    }
}

/// Why a request failed. Its message names the thing, the cause and the way out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    /// A name for the cause that never changes, such as `no_profile`.
    #[serde(default)]
    pub reason: String,
    /// The values that the message names.
    #[serde(default, skip_serializing_if = "Args::is_empty")]
    pub args: Args,
}

impl Error {
    /// An error that says this sentence.
    pub fn saying(code: ErrorCode, sentence: Sentence) -> Self {
        Self {
            code,
            message: sentence.text,
            reason: sentence.reason,
            args: sentence.args,
        }
    }

    /// Names the profile that it happened in, before the message.
    pub fn in_profile(mut self, profile: &ProfileName) -> Self {
        self.message = phrase!(
            "Profile {profile}: {message}",
            profile,
            message = self.message
        );
        self.args.insert("profile".to_owned(), profile.to_string());
        self
    }

    /// The error for a profile that does not exist. It is also given for one that the person may
    /// not see, so that the two cannot be told apart.
    pub fn no_profile(name: &ProfileName) -> Self {
        errors::no_profile(name)
    }

    /// The error for a request that proves no identity.
    pub fn signed_out() -> Self {
        errors::signed_out()
    }
}

impl From<Error> for Sentence {
    fn from(error: Error) -> Self {
        Self {
            reason: error.reason,
            args: error.args,
            text: error.message,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
