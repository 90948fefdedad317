//! Reads the routes of Hermes' own gateway, `gateway.profile_routes`.

use serde_json::Value;
use stoa_model::Place;

use crate::text_of;

pub struct ConfiguredRoute {
    pub name: String,
    /// The place and the profile, or why it is of no use to Stoa.
    pub route: Result<(Place, String), &'static str>,
    /// Hermes compares ids as text, so it never matches one that YAML reads as a number.
    pub unquoted: bool,
}

pub(crate) fn read(config: &Value) -> Vec<ConfiguredRoute> {
    let routes = config["gateway"]["profile_routes"]
        .as_array()
        .or(config["profile_routes"].as_array());
    let route = |(index, route): (usize, &Value)| ConfiguredRoute {
        name: route["name"]
            .as_str()
            .map_or_else(|| format!("Route {}", index + 1), str::to_owned),
        route: place(route).map(|place| (place, text_of(&route["profile"]))),
        unquoted: route["chat_id"].is_number() || route["thread_id"].is_number(),
    };
    routes
        .into_iter()
        .flatten()
        .enumerate()
        .map(route)
        .collect()
}

fn place(route: &Value) -> Result<Place, &'static str> {
    let number = |value: &Value| {
        value
            .as_i64()
            .or_else(|| value.as_str()?.trim().parse().ok())
    };
    if route["platform"] != "telegram" {
        return Err("It is not for Telegram.");
    }
    if route["enabled"] == false {
        return Err("It is disabled.");
    }
    let thread_id = match &route["thread_id"] {
        Value::Null => None,
        thread => Some(
            number(thread)
                .and_then(|thread| thread.try_into().ok())
                .ok_or("Its thread_id is not a number.")?,
        ),
    };
    Ok(Place {
        chat_id: number(&route["chat_id"]).ok_or("It has no numeric chat_id.")?,
        thread_id,
    })
}
