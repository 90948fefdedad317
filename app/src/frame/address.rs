//! Writes and reads the addresses of pages, alike on the server and in the browser.

use leptos::prelude::*;
use leptos_router::{
    hooks::{use_params_map, use_url},
    location::Url,
};
use stoa_model::{ConversationId, Error, ErrorCode, ProfileName};

use crate::api::Answer;

/// What comes before a profile's name in a path.
const BEFORE_PROFILE: [&str; 2] = ["/p/", "/settings/profiles/"];

/// Escapes one part of an address. The router's own function escapes more on the server than in
/// the browser, which would give one page two addresses.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
            escaped.push(byte.into());
        } else {
            escaped += &format!("%{byte:02X}");
        }
    }
    escaped
}

/// A path as Stoa writes it, however it was escaped.
pub(super) fn canonical(path: &str) -> String {
    let parts = path.split('/').map(|part| escape(&Url::unescape(part)));
    parts.collect::<Vec<_>>().join("/")
}

pub fn chat_path(profile: &ProfileName, id: &ConversationId) -> String {
    format!("/p/{profile}/c/{}", escape(id.as_str()))
}

/// The profile that a path names, if it names one.
pub(super) fn profile_in(path: &str) -> Option<ProfileName> {
    let rest = BEFORE_PROFILE
        .iter()
        .find_map(|start| path.strip_prefix(start))?;
    rest.split('/').next()?.parse().ok()
}

/// The same path in another profile, if it names a profile.
pub fn with_profile(path: &str, profile: &ProfileName) -> Option<String> {
    let start = BEFORE_PROFILE
        .iter()
        .find(|start| path.starts_with(**start))?;
    let rest = path[start.len()..].trim_start_matches(|c| c != '/');
    Some(format!("{start}{profile}{rest}"))
}

/// The profile in this page's address.
pub fn use_profile() -> Memo<Answer<ProfileName>> {
    let params = use_params_map();
    Memo::new(move |_| {
        let name = params
            .with(|params| params.get("profile"))
            .unwrap_or_default();
        name.parse().map_err(|mut error: Error| {
            error.code = ErrorCode::NotFound;
            error.into()
        })
    })
}

/// The parameters of an address, as they stand after its `?`. The router's own map of them
/// unescapes each value twice.
#[derive(Clone, Default, PartialEq)]
pub struct Query(pub String);

impl Query {
    /// The value of a parameter, which is empty if it is absent.
    pub fn get(&self, name: &str) -> String {
        let value = self.0.split('&').find_map(|pair| value_of(pair, name));
        Url::unescape(&value.unwrap_or_default().replace('+', " "))
    }

    /// The same with this value for a parameter. An empty value takes the parameter out.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let own = format!("{name}={}", escape(value));
        let mut pairs: Vec<_> = self.0.split('&').collect();
        pairs.retain(|pair| !pair.is_empty() && value_of(pair, name).is_none());
        if !value.is_empty() {
            pairs.push(&own);
        }
        Self(pairs.join("&"))
    }

    /// The address that these parameters make with a path.
    pub fn after(&self, path: &str) -> String {
        if self.0.is_empty() {
            return path.to_owned();
        }
        format!("{path}?{}", self.0)
    }
}

fn value_of<'a>(pair: &'a str, name: &str) -> Option<&'a str> {
    pair.strip_prefix(name)?.strip_prefix('=')
}

/// The parameters of this page's address.
pub fn use_query() -> Memo<Query> {
    let url = use_url();
    Memo::new(move |_| url.with(|url| Query(url.search().to_owned())))
}

/// One parameter of this page's address, unless it is absent or empty.
pub fn use_query_value(name: &'static str) -> Memo<Option<String>> {
    let query = use_query();
    Memo::new(move |_| Some(query.get().get(name)).filter(|value| !value.is_empty()))
}

#[cfg(all(test, feature = "ssr"))]
mod tests {
    use super::*;

    #[test]
    fn a_path_has_one_spelling() {
        assert_eq!(canonical("/p/a%2Db/c/1%5F2%20x"), "/p/a-b/c/1_2%20x");
    }

    #[test]
    fn a_parameter_comes_back_as_it_was_given() {
        let query = Query("q=old&role=user".to_owned()).with("q", "50%25 & a+b");
        assert_eq!(query.get("q"), "50%25 & a+b");
        assert_eq!(query.with("q", "").after("/search"), "/search?role=user");
    }
}
