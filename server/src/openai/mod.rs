//! The OpenAI-compatible API, at `/p/<profile>/v1`. Plain `/v1` is the profile `default`, always.

mod reply;
mod request;

use axum::{
    Json, Router,
    body::Body,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{any, get, post},
};
use serde_json::{Value, json};
use stoa_engine::{Engine, Scope};
use stoa_model::{Error, ErrorCode};

use self::{reply::Reply, request::Request};
use crate::http::{read_body, status_of, to_the_end};

const MAX_BODY_BYTES: usize = 10 << 20;

pub fn routes(engine: Engine) -> Router {
    let unknown = async || Fault::from(Error::not_found("Stoa serves /v1/chat/completions and /v1/models."));
    let routes = Router::new()
        .route("/models", get(models))
        .route("/chat/completions", post(complete))
        .route("/{*rest}", any(unknown));
    Router::new().nest("/v1", routes.clone()).nest("/p/{profile}/v1", routes).with_state(engine)
}

/// An error as OpenAI's clients expect it.
struct Fault {
    status: StatusCode,
    code: &'static str,
    message: String,
}

impl Fault {
    fn bad_request(code: &'static str, message: impl Into<String>) -> Self {
        Self { status: StatusCode::BAD_REQUEST, code, message: message.into() }
    }

    fn body(&self) -> Value {
        let kind = if self.status.is_server_error() { "server_error" } else { "invalid_request_error" };
        json!({"error": {"message": self.message, "type": kind, "param": null, "code": self.code}})
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let code = match error.code {
            ErrorCode::Unauthorized => "invalid_api_key",
            ErrorCode::NotFound => "not_found",
            ErrorCode::TooLarge => "body_too_large",
            ErrorCode::Unavailable => "unavailable",
            _ => "invalid_request",
        };
        Self { status: status_of(&error), code, message: error.message }
    }
}

impl IntoResponse for Fault {
    /// The official clients repeat a failed request by themselves, which would run the turn's tools again.
    fn into_response(self) -> Response {
        (self.status, [("x-should-retry", "false")], Json(self.body())).into_response()
    }
}

async fn scope(engine: &Engine, profile: Option<Path<String>>, headers: &HeaderMap) -> Result<Scope, Fault> {
    let bearer = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let key = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, key)| key.trim());
    Ok(engine.api_scope(profile.as_ref().map_or("default", |Path(name)| name), key).await?)
}

fn model_of(scope: &Scope) -> &str {
    if scope.name().is_root() { "hermes-agent" } else { scope.name().as_str() }
}

async fn models(
    State(engine): State<Engine>,
    profile: Option<Path<String>>,
    headers: HeaderMap,
) -> Result<Json<Value>, Fault> {
    let scope = scope(&engine, profile, &headers).await?;
    let model =
        json!({"id": model_of(&scope), "object": "model", "created": stoa_hermes::now() as u64, "owned_by": "hermes"});
    Ok(Json(json!({"object": "list", "data": [model]})))
}

async fn complete(
    State(engine): State<Engine>,
    profile: Option<Path<String>>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Fault> {
    let scope = scope(&engine, profile, &headers).await?;
    let request = Request::read(&headers, &read_body(body, MAX_BODY_BYTES).await?)?;
    to_the_end(async move {
        let following = scope.follow(&request.key);
        let submitted = request.submit(&scope).await?;
        Reply::new(scope, request, submitted, following).send().await
    })
    .await?
}
