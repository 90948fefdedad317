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
use stoa_engine::{
    Caller,
    vitals::{ProfileVitals, Vitals},
};

use super::{HttpResult, Site};
use crate::errors;

pub type RequestTimes = Family<[(&'static str, String); 2], Histogram>;

/// A gauge that has a value for each profile.
struct ProfileGauge {
    name: &'static str,
    help: &'static str,
    count: fn(&ProfileVitals) -> usize,
}

const PROFILE_GAUGES: [ProfileGauge; 3] = [
    ProfileGauge {
        name: "turns",
        help: "Turns and background tasks that are running",
        count: |profile| profile.turns,
    },
    ProfileGauge {
        name: "queued_messages",
        help: "Messages that wait for a turn to end",
        count: |profile| profile.queued,
    },
    ProfileGauge {
        name: "asks",
        help: "Approvals and questions that a turn is waiting on",
        count: |profile| profile.asks,
    },
];

pub fn request_times() -> RequestTimes {
    Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 8)))
}

/// Logs and times a request.
pub async fn observe(State(site): State<Site>, request: Request, next: Next) -> Response {
    let route = route_label(&request).to_owned();
    let method = request.method().clone();
    let start = Instant::now();
    let response = next.run(request).await;
    let status = response.status().as_u16();
    let seconds = start.elapsed().as_secs_f64();
    tracing::debug!(%method, route, status, seconds, "request");
    site.request_times
        .get_or_create(&[("route", route), ("status", status.to_string())])
        .observe(seconds);
    response
}

/// Names a route by its pattern, since an address may hold a token and a stranger may make up any
/// number of them.
fn route_label(request: &Request) -> &str {
    let path = request.uri().path();
    if super::api::is_function(path) {
        return path;
    }
    let matched = request.extensions().get::<MatchedPath>();
    matched.map_or("page", MatchedPath::as_str)
}

pub async fn serve(State(site): State<Site>, Extension(caller): Extension<Caller>) -> HttpResult {
    let owner = caller.as_owner()?;
    let Vitals {
        tabs,
        workers,
        profiles,
    } = stoa_engine::vitals::get(&owner);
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
    for ProfileGauge { name, help, count } in PROFILE_GAUGES {
        let family = Family::<_, Gauge>::default();
        for profile in &profiles {
            family
                .get_or_create(&[("profile", profile.name.to_string())])
                .set(count(profile) as i64);
        }
        registry.register(name, help, family);
    }
    let mut text = String::new();
    encode_registry(&mut text, &registry).map_err(errors::metrics_not_encoded)?;
    encode_eof(&mut text).map_err(errors::metrics_not_encoded)?;
    let media_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    Ok(([(header::CONTENT_TYPE, media_type)], text).into_response())
}
