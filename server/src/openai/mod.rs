//! The OpenAI-compatible API, at `/p/<profile>/v1`. Plain `/v1` is the profile `default`, always.

mod completions;
mod error;
mod events;
mod models;
mod prompt;
mod protocol;
mod request;
mod responses;
mod runs;
mod turn;

use std::time::Duration;

use axum::{
    RequestPartsExt,
    extract::{FromRequestParts, Path},
    http::{HeaderName, HeaderValue, Method, request::Parts},
    routing::{any, get, post},
};
pub use runs::Runs;
use serde::Deserialize;
use stoa_engine::{Chat, Scope};
use stoa_model::Error;
use tower_http::cors::{AllowHeaders, CorsLayer};

use self::error::ApiError;
use crate::{
    errors,
    http::{Routes, Site, bearer},
};

const MAX_BODY_BYTES: usize = 10 << 20;
const READABLE_HEADERS: [&str; 4] = [
    "x-hermes-session-id",
    "x-hermes-session-key",
    "x-should-retry",
    "retry-after",
];

/// Each route, under both prefixes.
macro_rules! under_both {
    ($($path:literal => $methods:expr,)*) => {
        vec![$(
            (concat!("/v1", $path), $methods),
            (concat!("/p/{profile}/v1", $path), $methods),
        )*]
    };
}

/// `origins` are those whose pages may call them.
pub fn routes(origins: &[HeaderValue]) -> Routes {
    let routes: Routes = under_both! {
        "/models" => get(models::list),
        "/models/{id}" => get(models::read),
        "/capabilities" => get(models::capabilities),
        "/chat/completions" => post(completions::create),
        "/responses" => post(responses::create),
        "/responses/{id}" => get(responses::read),
        "/runs" => post(runs::create),
        "/runs/{id}" => get(runs::read),
        "/runs/{id}/events" => get(runs::events),
        "/runs/{id}/approval" => post(runs::approve),
        "/runs/{id}/steer" => post(runs::steer),
        "/runs/{id}/stop" => post(runs::stop),
        "/{*rest}" => any(async || ApiError::from(errors::openai_unknown_route())),
    };
    if origins.is_empty() {
        return routes;
    }
    // These routes take no cookie, so a page gets only what its own key opens.
    let cors = CorsLayer::new()
        .allow_origin(origins.to_vec())
        .allow_methods([Method::GET, Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .allow_private_network(true)
        .expose_headers(READABLE_HEADERS.map(HeaderName::from_static))
        .max_age(Duration::from_secs(600));
    let routes = routes.into_iter();
    routes
        .map(|(path, methods)| (path, methods.layer(cors.clone())))
        .collect()
}

/// The model, the response or the run that an address names.
#[derive(Deserialize)]
struct Named {
    id: String,
}

#[derive(Deserialize)]
struct InProfile {
    profile: Option<String>,
}

/// The profile that a request names, once its key has been checked.
struct ApiScope(Scope<Chat>);

impl FromRequestParts<Site> for ApiScope {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, ApiError> {
        let Path(InProfile { profile }) = parts
            .extract::<Path<_>>()
            .await
            .map_err(|error| errors::openai_unreadable_path(error.body_text()))?;
        let profile = profile.as_deref().unwrap_or("default");
        let visitor = parts.extensions.get().ok_or_else(Error::signed_out)?;
        let key = bearer(&parts.headers).unwrap_or_default();
        let scope =
            stoa_engine::channels::api::authorize(&site.engine, profile, key, visitor).await?;
        Ok(Self(scope))
    }
}
