//! What Stoa says to a person, as data that can be translated.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The values that a sentence names, such as a path or a limit.
pub type Args = BTreeMap<String, String>;

/// A sentence of Stoa's own. Its reason and arguments say what it means, whatever its wording.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Sentence {
    /// A name that never changes, such as `turn_stopped`. It is empty for someone else's words.
    pub reason: String,
    pub args: Args,
    /// The English wording.
    pub text: String,
}

impl Sentence {
    pub fn new(reason: &str, args: &[(&str, &str)], text: String) -> Self {
        let mut sentence = Self {
            reason: reason.to_owned(),
            args: Args::new(),
            text,
        };
        for (name, value) in args {
            sentence
                .args
                .insert((*name).to_owned(), (*value).to_owned());
        }
        sentence
    }

    /// Text that is not Stoa's to translate, such as a command's output.
    pub fn verbatim(text: impl Into<String>) -> Self {
        Self::new("", &[], text.into())
    }
}

/// Defines a function for each [`Sentence`]. The function's name is the sentence's reason.
///
/// ```
/// stoa_model::sentences! {
///     moved(path) = "Working in {path}.";
/// }
/// assert_eq!(moved("/srv").reason, "moved");
/// assert_eq!(moved("/srv").text, "Working in /srv.");
/// ```
#[macro_export]
macro_rules! sentences {
    ($($(#[$doc:meta])* $reason:ident($($arg:ident),*) = $text:literal;)*) => {$(
        $(#[$doc])*
        pub fn $reason($($arg: impl std::fmt::Display),*) -> $crate::Sentence {
            $crate::sentence!($reason($($arg),*) = $text)
        }
    )*};
}

/// Defines a function for each [`Error`](crate::Error). The function's name is the error's reason.
///
/// ```
/// stoa_model::errors! {
///     NotFound no_file(path) = "There is no {path}.";
/// }
/// assert_eq!(no_file("a.txt").args["path"], "a.txt");
/// ```
#[macro_export]
macro_rules! errors {
    ($($(#[$doc:meta])* $code:ident $reason:ident($($arg:ident),*) = $text:literal;)*) => {$(
        $(#[$doc])*
        pub fn $reason($($arg: impl std::fmt::Display),*) -> $crate::Error {
            let sentence = $crate::sentence!($reason($($arg),*) = $text);
            $crate::Error::saying($crate::ErrorCode::$code, sentence)
        }
    )*};
}

/// The body that [`sentences!`] and [`errors!`] share.
#[doc(hidden)]
#[macro_export]
macro_rules! sentence {
    ($reason:ident($($arg:ident),*) = $text:literal) => {{
        $(let $arg = $arg.to_string();)*
        let args = [$((stringify!($arg), $arg.as_str())),*];
        $crate::Sentence::new(stringify!($reason), &args, format!($text $(, $arg = $arg)*))
    }};
}
