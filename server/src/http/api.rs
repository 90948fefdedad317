//! Runs the app's server functions, at `POST /api/<name>`.

use axum::{
    Extension,
    extract::Request,
    http::{Method, header},
    response::IntoResponse,
};
use leptos::{prelude::provide_context, server_fn::axum::get_server_fn_service};
use stoa_engine::Caller;
use stoa_model::Error;

use super::{Reply, read_body, to_the_end};

const MAX_BODY_BYTES: usize = 32 << 20;

pub fn is_function(path: &str) -> bool {
    get_server_fn_service(path, Method::POST).is_some()
}

pub async fn call(Extension(caller): Extension<Caller>, request: Request) -> Reply {
    let (mut parts, body) = request.into_parts();
    if !is_function(parts.uri.path()) {
        return Err(Error::not_found(format!(
            "There is no function at {}. Check its name.",
            parts.uri.path()
        ))
        .into());
    }
    if parts.method != Method::POST {
        return Err(Error::invalid("Call this with POST and a JSON object.").into());
    }
    // Leptos takes a request that accepts HTML for a form's, and redirects it.
    parts.headers.remove(header::ACCEPT);
    let body = read_body(body, MAX_BODY_BYTES).await?;
    let request = Request::from_parts(
        parts,
        if body.is_empty() {
            "{}".into()
        } else {
            body.into()
        },
    );
    let context = move || provide_context(caller.clone());
    let response = to_the_end(async {
        leptos_axum::handle_server_fns_with_context(context, request)
            .await
            .into_response()
    })
    .await?;
    if response.status().is_success() {
        return Ok(response);
    }
    // Leptos answers every error with 500.
    let body = read_body(response.into_body(), MAX_BODY_BYTES).await?;
    Err(serde_json::from_slice(&body)
        .unwrap_or_else(|_| Error::unavailable(String::from_utf8_lossy(&body)))
        .into())
}
