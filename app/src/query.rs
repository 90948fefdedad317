//! Reads a value from the address's query.

use leptos::prelude::*;
use leptos_router::{hooks::use_location, location::Url};

/// The value of this name, decoded once. The router's own map decodes twice, and so takes the file
/// `a%20b` for `a b`.
pub fn use_query_value(name: &'static str) -> Memo<Option<String>> {
    let query = use_location().search;
    Memo::new(move |_| {
        let query = query.get();
        let mut pairs = query.split('&').filter_map(|pair| pair.split_once('='));
        let (_, value) = pairs.rfind(|(own, _)| *own == name)?;
        Some(Url::unescape(&value.replace('+', " ")))
    })
}
