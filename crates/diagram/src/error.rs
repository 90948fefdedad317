//! Why a diagram was not drawn.

use std::{error::Error, fmt};

use serde::{Deserialize, Serialize};

use crate::MAX_SOURCE_BYTES;

/// Its text ends the sentence "This diagram could not be drawn: …". It may quote the source, so
/// it must be escaped for HTML.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DrawError {
    /// The source is over [`MAX_SOURCE_BYTES`].
    TooLong,
    /// The source has a mistake, which the parser's message names.
    Invalid(String),
    /// The source names no kind of diagram that is drawn.
    UnsupportedKind,
    /// The source uses something that would be drawn wrong.
    Unsupported(Feature),
    /// The child used up its processor time.
    TooSlow,
    /// The child used up its memory, or the diagram is over a limit on size.
    TooLarge,
    /// The child did not end in time, perhaps only because the machine is busy.
    TimedOut,
    /// The child ended without a reply.
    Crashed,
    /// The wait for other diagrams was too long.
    Busy,
    /// The child could not be started, for the reason that the system gave.
    CouldNotStart(String),
}

/// A part of Mermaid that is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Feature {
    Math,
    /// An SVG in an `img` can fetch nothing.
    LinkedImage,
    NumberFormat,
    NumberedComment,
}

impl DrawError {
    /// Whether the source is the cause, so that another try would fail in the same way.
    pub fn is_lasting(&self) -> bool {
        match self {
            Self::TooLong
            | Self::Invalid(_)
            | Self::UnsupportedKind
            | Self::Unsupported(_)
            | Self::TooSlow
            | Self::TooLarge => true,
            Self::TimedOut | Self::Crashed | Self::Busy | Self::CouldNotStart(_) => false,
        }
    }
}

impl fmt::Display for DrawError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => write!(formatter, "its source is over {MAX_SOURCE_BYTES} bytes"),
            Self::Invalid(message) => formatter.write_str(message),
            Self::UnsupportedKind => formatter.write_str("this kind of diagram is not supported"),
            Self::Unsupported(feature) => write!(formatter, "{feature} is not supported"),
            Self::TooSlow => formatter.write_str("it is too tangled to lay out"),
            Self::TooLarge => formatter.write_str("it is too large"),
            Self::TimedOut => formatter.write_str("it took too long"),
            Self::Crashed => formatter.write_str("the renderer crashed"),
            Self::Busy => formatter.write_str("too many others were being drawn"),
            Self::CouldNotStart(cause) => {
                write!(formatter, "the renderer could not be started: {cause}")
            }
        }
    }
}

impl Error for DrawError {}

impl fmt::Display for Feature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Math => "a formula in a label",
            Self::LinkedImage => "a picture from another file",
            Self::NumberFormat => "this number format",
            Self::NumberedComment => "a numbered comment",
        })
    }
}
