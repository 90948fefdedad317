//! Counts and times each request, and serves the figures to Prometheus.

use std::time::Instant;

use axum::{
    Extension,
    extract::{MatchedPath, Request, State},
    http::header,
    middleware::Next,
    response::{IntoResponse, Response},
};
use prometheus_client::{
    encoding::text::{encode_eof, encode_registry},
    metrics::{
        family::Family,
        gauge::{ConstGauge, Gauge},
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use stoa_engine::{Caller, ProfileVitals, Vitals};
use stoa_model::Error;

use super::{Reply, Site};

pub type RequestTimes = Family<[(&'static str, String); 2], Histogram>;
type Count = fn(&ProfileVitals) -> usize;

const OF_A_PROFILE: [(&str, &str, Count); 3] = [
    (
        "turns",
        "Turns and background tasks that are running",
        |profile| profile.turns,
    ),
    (
        "queued_messages",
        "Messages that wait for a turn to end",
        |profile| profile.queued,
    ),
    (
        "asks",
        "Approvals and questions that a turn is waiting on",
        |profile| profile.asks,
    ),
];

pub fn request_times() -> RequestTimes {
    Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 8)))
}

/// A route is named by its pattern, since an address may hold a token and a stranger may make up any number of them.
pub async fn observe(State(site): State<Site>, request: Request, next: Next) -> Response {
    let route = match (
        request.extensions().get::<MatchedPath>(),
        request.uri().path(),
    ) {
        (_, path) if super::api::is_function(path) => path,
        (matched, _) => matched.map_or("page", MatchedPath::as_str),
    };
    let (route, method, start) = (route.to_owned(), request.method().clone(), Instant::now());
    let response = next.run(request).await;
    let (status, seconds) = (response.status().as_u16(), start.elapsed().as_secs_f64());
    tracing::debug!(%method, route, status, seconds, "request");
    site.request_times
        .get_or_create(&[("route", route), ("status", status.to_string())])
        .observe(seconds);
    response
}

pub async fn serve(State(site): State<Site>, Extension(caller): Extension<Caller>) -> Reply {
    let Vitals {
        tabs,
        workers,
        profiles,
    } = caller.as_owner()?.vitals();
    let mut registry = Registry::with_prefix("stoa");
    registry.register(
        "request_seconds",
        "The time until a response begins",
        site.request_times.clone(),
    );
    registry.register(
        "tabs",
        "Tabs that are connected",
        ConstGauge::new(tabs as i64),
    );
    registry.register(
        "workers",
        "Hermes workers that hold a place under the limit",
        ConstGauge::new(workers as i64),
    );
    for (name, help, count) in OF_A_PROFILE {
        let family = Family::<_, Gauge>::default();
        for profile in &profiles {
            family
                .get_or_create(&[("profile", profile.name.to_string())])
                .set(count(profile) as i64);
        }
        registry.register(name, help, family);
    }
    let mut text = String::new();
    encode_registry(&mut text, &registry)
        .and_then(|()| encode_eof(&mut text))
        .map_err(|error| Error::unavailable(format!("The metrics cannot be written: {error}.")))?;
    Ok((
        [(
            header::CONTENT_TYPE,
            "application/openmetrics-text; version=1.0.0; charset=utf-8",
        )],
        text,
    )
        .into_response())
}
