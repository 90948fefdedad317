//! Stoa's texts in a person's language.
//!
//! A text is written in English where it is used, inside one of the macros below, as with gettext.
//! `tests/texts` gathers them into `locales/stoa.pot`, and each `locales/*.po` translates them.

#[cfg(feature = "server")]
mod server;
mod template;

#[cfg(feature = "server")]
pub use server::{Locale, Source, as_in_code, install, languages};
pub use template::{Argument, Piece, Text, fill, pieces};

/// The end of a locale's tag for formatting. Paths, ids and fields have these digits in any language,
/// so numbers keep to them too.
pub const LATIN_DIGITS: &str = "-u-nu-latn";

/// The parts of a date that are shown.
#[derive(Clone, Copy)]
pub enum DateStyle {
    DayMonth,
    WeekdayDayMonth,
    DayMonthYear,
    Time,
}

/// Marks a text that is translated later, as in a constant. `msg!("Run" as verb)` tells it from the
/// same words with another meaning.
#[macro_export]
macro_rules! msg {
    ($text:literal as $context:ident) => {
        $crate::Text(concat!(stringify!($context), "\u{4}", $text))
    };
    ($text:literal) => {
        $crate::Text($text)
    };
}

/// Translates a text for a locale. With no arguments it gives a `&'static str`, and else a `String`.
///
/// ```text
/// t!(locale, "Rename")
/// t!(locale, "Branch" as verb)
/// t!(locale, "Delete {name} from {profile}?", name, profile = card.name)
/// t!(locale, "{count} file" | "{count} files", count = files.len())
/// ```
#[macro_export]
macro_rules! t {
    ($locale:expr, $one:literal | $other:literal, $count:ident $(= $number:expr)?
        $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        $locale.plural(
            $one,
            $other,
            $crate::value!($count $($number)?) as u64,
            $crate::arguments!($($name $(= $value)?),*),
        )
    }};
    ($locale:expr, $text:literal $(as $context:ident)? $(,)?) => {
        $locale.text($crate::msg!($text $(as $context)?))
    };
    ($locale:expr, $text:literal $(as $context:ident)? $(, $name:ident $(= $value:expr)?)+ $(,)?) => {{
        $locale.format(
            $crate::msg!($text $(as $context)?),
            $crate::arguments!($($name $(= $value)?),+),
        )
    }};
}

/// Words a text in English, for code that does not know its reader, such as the audit log's.
/// `Locale::reword` translates the result when it is shown. It takes the arguments of [`t!`].
#[macro_export]
macro_rules! phrase {
    ($one:literal | $other:literal, $count:ident $(= $number:expr)?
        $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        let count = $crate::value!($count $($number)?) as u64;
        let template = if count == 1 { $one } else { $other };
        $crate::fill(template, $crate::arguments!(count = count $(, $name $(= $value)?)*), false)
    }};
    ($text:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        $crate::fill($text, $crate::arguments!($($name $(= $value)?),*), false)
    }};
}

/// The callers put this in a block, so that it does not live across an `await`.
#[doc(hidden)]
#[macro_export]
macro_rules! arguments {
    ($($name:ident $(= $value:expr)?),*) => {
        &[$((stringify!($name), &$crate::value!($name $($value)?) as &dyn ::std::fmt::Display)),*]
    };
}

/// An argument's value. `name` alone is short for `name = name`.
#[doc(hidden)]
#[macro_export]
macro_rules! value {
    ($name:ident) => {
        $name
    };
    ($name:ident $value:expr) => {
        $value
    };
}
