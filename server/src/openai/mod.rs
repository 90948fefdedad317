//! The OpenAI-compatible API, at `/p/<profile>/v1`. Plain `/v1` is the profile `default`, always.

mod reply;
mod request;

use axum::{
    Json, RequestPartsExt,
    body::Body,
    extract::{FromRequestParts, Path},
    http::{HeaderMap, StatusCode, request::Parts},
    response::{IntoResponse, Response},
    routing::{any, get, post},
};
use serde_json::{Value, json};
use stoa_engine::Scope;
use stoa_model::{Error, ErrorCode};

use self::{reply::Reply, request::Request};
use crate::http::{Routes, Site, bearer, read_body, status_of, to_the_end};

const MAX_BODY_BYTES: usize = 10 << 20;

pub fn routes() -> Routes {
    let unknown = any(async || {
        Fault::from(Error::not_found(
            "Stoa serves /v1/chat/completions and /v1/models.",
        ))
    });
    vec![
        ("/v1/models", get(models)),
        ("/v1/chat/completions", post(complete)),
        ("/v1/{*rest}", unknown.clone()),
        ("/p/{profile}/v1/models", get(models)),
        ("/p/{profile}/v1/chat/completions", post(complete)),
        ("/p/{profile}/v1/{*rest}", unknown),
    ]
}

/// An error as OpenAI's clients expect it.
struct Fault {
    status: StatusCode,
    code: &'static str,
    message: String,
}

impl Fault {
    fn bad_request(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            status: StatusCode::BAD_REQUEST,
            code,
            message: message.into(),
        }
    }

    fn body(&self) -> Value {
        let kind = if self.status.is_server_error() {
            "server_error"
        } else {
            "invalid_request_error"
        };
        json!({"error": {"message": self.message, "type": kind, "param": null, "code": self.code}})
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let code = match error.code {
            ErrorCode::Unauthorized => "invalid_api_key",
            ErrorCode::NotFound => "not_found",
            ErrorCode::TooLarge => "body_too_large",
            ErrorCode::RateLimited => "rate_limit_exceeded",
            ErrorCode::Unavailable => "unavailable",
            _ => "invalid_request",
        };
        Self {
            status: status_of(&error),
            code,
            message: error.message,
        }
    }
}

impl IntoResponse for Fault {
    /// The official clients repeat a failed request by themselves, which would run the turn's tools again.
    fn into_response(self) -> Response {
        let nothing_ran = self.status == StatusCode::TOO_MANY_REQUESTS;
        let wait = nothing_ran.then_some([("retry-after", "5")]);
        (
            self.status,
            [("x-should-retry", nothing_ran.to_string())],
            wait,
            Json(self.body()),
        )
            .into_response()
    }
}

/// The profile that a request names, once its key has opened it.
struct Opened(Scope);

impl FromRequestParts<Site> for Opened {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Fault> {
        let profile = parts
            .extract::<Option<Path<String>>>()
            .await
            .map_err(|error| Error::not_found(error.body_text()))?;
        let profile = profile.as_ref().map_or("default", |Path(name)| name);
        let visitor = parts.extensions.get().ok_or_else(Error::signed_out)?;
        Ok(Self(
            site.engine
                .api_scope(profile, bearer(&parts.headers).unwrap_or_default(), visitor)
                .await?,
        ))
    }
}

fn model_of(scope: &Scope) -> &str {
    if scope.name().is_root() {
        "hermes-agent"
    } else {
        scope.name().as_str()
    }
}

async fn models(Opened(scope): Opened) -> Json<Value> {
    let model = json!({"id": model_of(&scope), "object": "model", "created": stoa_hermes::now() as u64, "owned_by": "hermes"});
    Json(json!({"object": "list", "data": [model]}))
}

async fn complete(
    Opened(scope): Opened,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Fault> {
    let request = Request::read(&headers, &read_body(body, MAX_BODY_BYTES).await?)?;
    to_the_end(async move {
        let following = scope.follow(&request.key);
        let submitted = request.submit(&scope).await?;
        Reply::new(scope, request, submitted, following)
            .send()
            .await
    })
    .await?
}
