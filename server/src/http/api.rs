//! Runs the app's server functions, at `POST /api/<name>`.

use axum::{
    Extension,
    body::Body,
    extract::Request,
    http::{Method, header},
    response::{IntoResponse, Response},
};
use leptos::{prelude::provide_context, server_fn::axum::get_server_fn_service};
use stoa_engine::Caller;
use stoa_i18n::Locale;
use stoa_model::Error;

use super::{HttpResult, read_body, run_to_completion, texts, visitor::Origin};
use crate::errors;

const MAX_BODY_BYTES: usize = 32 << 20;

pub fn is_function(path: &str) -> bool {
    get_server_fn_service(path, Method::POST).is_some()
}

pub async fn call(
    Extension(caller): Extension<Caller>,
    Extension(origin): Extension<Origin>,
    request: Request,
) -> Response {
    let locale = texts::locale_of_page(request.headers());
    let response = run(caller, origin, locale, request).await.into_response();
    texts::translated(locale, response).await
}

async fn run(caller: Caller, origin: Origin, locale: Locale, request: Request) -> HttpResult {
    let (mut parts, body) = request.into_parts();
    if !is_function(parts.uri.path()) {
        return Err(errors::no_server_function(parts.uri.path()).into());
    }
    if parts.method != Method::POST {
        return Err(errors::server_function_needs_post().into());
    }
    // Leptos takes a request that accepts HTML for a form's, and redirects it.
    parts.headers.remove(header::ACCEPT);
    let body = read_body(body, MAX_BODY_BYTES).await?;
    let body = if body.is_empty() {
        Body::from("{}")
    } else {
        Body::from(body)
    };
    let request = Request::from_parts(parts, body);
    let context = move || {
        provide_context(caller.clone());
        provide_context(locale);
        provide_context(stoa_app::RequestHost(origin.host.clone()));
        provide_context(stoa_app::DiagramRenderer(crate::diagrams::draw_boxed));
    };
    let response = run_to_completion(async {
        leptos_axum::handle_server_fns_with_context(context, request)
            .await
            .into_response()
    })
    .await?;
    if response.status().is_success() {
        return Ok(response);
    }
    // Leptos answers every error with 500, so the error is read back for its own status.
    let body = read_body(response.into_body(), MAX_BODY_BYTES).await?;
    let error: Error = serde_json::from_slice(&body)
        .unwrap_or_else(|_| errors::server_function_failed(String::from_utf8_lossy(&body)));
    Err(error.into())
}
