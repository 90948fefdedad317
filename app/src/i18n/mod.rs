//! The page's language. The server has it in the context, and the browser fetches its texts.

#[cfg(not(feature = "ssr"))]
mod in_browser;
#[cfg(feature = "ssr")]
pub mod replies;

#[cfg(not(feature = "ssr"))]
pub use in_browser::{load_texts, locale};
use leptos::prelude::*;
#[cfg(feature = "ssr")]
use stoa_i18n::Locale;
use stoa_i18n::{Piece, pieces};
pub use stoa_i18n::{Text, msg};
use stoa_model::Error;

/// The header with which a page asks for errors and notices in its language. A script sends none,
/// and gets English.
pub const LOCALE_HEADER: &str = "stoa-locale";

/// [`stoa_i18n::t`] in the page's language.
macro_rules! t {
    ($($text:tt)*) => {
        stoa_i18n::t!($crate::i18n::locale(), $($text)*)
    };
}

/// Translates a sentence that has elements in it, and gives a view:
/// `rich!("Add a key in {settings}.", settings = link)`.
macro_rules! rich {
    ($text:literal $(, $name:ident $(= $view:expr)?)+ $(,)?) => {
        $crate::i18n::weave(
            $crate::i18n::t!($text),
            vec![$((
                stringify!($name),
                leptos::prelude::IntoAny::into_any(stoa_i18n::value!($name $($view)?)),
            )),+],
        )
    };
}

pub(crate) use {rich, t};

#[cfg(feature = "ssr")]
pub fn locale() -> Locale {
    use_context().unwrap_or_default()
}

/// The server has every text already.
#[cfg(feature = "ssr")]
pub async fn load_texts(_part: &str) -> Option<()> {
    Some(())
}

/// Translates a text that [`msg!`] has marked.
pub fn text(text: Text) -> &'static str {
    locale().text(text)
}

/// Translates English that comes from outside the page's code, if it is one of these texts.
pub fn if_known(known: &[Text], english: &str) -> String {
    let found = known.iter().find(|each| each.english() == english);
    found.map_or(english, |found| text(*found)).to_owned()
}

/// A string that is the same in every language, such as a command or a product's name.
pub const fn verbatim(text: &'static str) -> &'static str {
    text
}

/// An error's message in the page's language.
pub fn message(error: &Error) -> String {
    locale().sentence(&error.reason, &error.args, &error.message)
}

/// A whole number, with the locale's grouping.
pub fn number(number: impl TryInto<i64>) -> String {
    locale().number(number.try_into().unwrap_or(i64::MAX) as f64, 0)
}

/// The tag that a page sends with its requests, if it is not in English.
pub fn tag_for_server() -> Option<String> {
    let locale = locale();
    locale.translates().then(|| locale.tag())
}

/// The same as the end of a socket's address, since a socket cannot have a header. `mark` is `?` or `&`.
pub fn socket_query(mark: char) -> String {
    tag_for_server().map_or_else(String::new, |tag| format!("{mark}locale={tag}"))
}

/// Puts each view in the place of its placeholder.
pub fn weave(template: &'static str, mut views: Vec<(&str, AnyView)>) -> AnyView {
    let mut parts = Vec::new();
    for piece in pieces(template) {
        match piece {
            Piece::Words("") => {}
            Piece::Words(words) => parts.push(words.into_any()),
            Piece::Placeholder(name) => {
                let found = views.iter().position(|(each, _)| *each == name);
                parts.extend(found.map(|index| views.swap_remove(index).1));
            }
        }
    }
    parts.into_any()
}
