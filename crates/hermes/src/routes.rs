//! Reads the routes of Hermes' own gateway, `gateway.profile_routes`.

use serde_json::Value;
use stoa_i18n::phrase;
use stoa_model::Place;

use crate::text_of;

/// One route of `config.yaml`.
pub struct ConfiguredRoute {
    pub name: String,
    /// The place and the profile, or why it is of no use to Stoa.
    pub route: Result<(Place, String), String>,
    /// Whether YAML reads one of its ids as a number. Hermes compares ids as text, so it never
    /// matches such a route.
    pub unquoted: bool,
}

pub(crate) fn read(config: &Value) -> Vec<ConfiguredRoute> {
    let routes = config["gateway"]["profile_routes"]
        .as_array()
        .or(config["profile_routes"].as_array());
    let routes = routes.into_iter().flatten().enumerate();
    routes
        .map(|(index, route)| read_route(index, route))
        .collect()
}

fn read_route(index: usize, route: &Value) -> ConfiguredRoute {
    let name = match route["name"].as_str() {
        Some(name) => name.to_owned(),
        None => format!("Route {}", index + 1),
    };
    ConfiguredRoute {
        name,
        route: place(route).map(|place| (place, text_of(&route["profile"]))),
        unquoted: route["chat_id"].is_number() || route["thread_id"].is_number(),
    }
}

/// Reads an id, quoted or not.
fn number(value: &Value) -> Option<i64> {
    match value.as_str() {
        Some(text) => text.trim().parse().ok(),
        None => value.as_i64(),
    }
}

fn place(route: &Value) -> Result<Place, String> {
    if route["platform"] != "telegram" {
        return Err(phrase!("It is not for Telegram."));
    }
    if route["enabled"] == false {
        return Err(phrase!("It is disabled."));
    }
    let thread_id = match &route["thread_id"] {
        Value::Null => None,
        thread => {
            let id = number(thread).and_then(|id| i32::try_from(id).ok());
            Some(id.ok_or_else(|| phrase!("Its thread_id is not a number."))?)
        }
    };
    Ok(Place {
        chat_id: number(&route["chat_id"]).ok_or_else(|| phrase!("It has no numeric chat_id."))?,
        thread_id,
    })
}
