//! The OpenAI-compatible API, at `/p/<profile>/v1`. Plain `/v1` is the profile `default`, always.

mod error;
mod protocol;
mod reply;
mod request;

use axum::{
    Json, RequestPartsExt,
    body::Body,
    extract::{FromRequestParts, Path},
    http::{HeaderMap, request::Parts},
    response::Response,
    routing::{any, get, post},
};
use stoa_engine::{Chat, Scope};
use stoa_model::Error;

use self::{
    error::ApiError,
    protocol::output::{Model, ModelList, ObjectKind},
    reply::Responder,
    request::Request,
};
use crate::{
    errors,
    http::{Routes, Site, bearer, read_body, run_to_completion},
};

const MAX_BODY_BYTES: usize = 10 << 20;

pub fn routes() -> Routes {
    let unknown = any(async || ApiError::from(errors::openai_unknown_route()));
    vec![
        ("/v1/models", get(models)),
        ("/v1/chat/completions", post(complete)),
        ("/v1/{*rest}", unknown.clone()),
        ("/p/{profile}/v1/models", get(models)),
        ("/p/{profile}/v1/chat/completions", post(complete)),
        ("/p/{profile}/v1/{*rest}", unknown),
    ]
}

/// The profile that a request names, once its key has been checked.
struct ApiScope(Scope<Chat>);

impl FromRequestParts<Site> for ApiScope {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, ApiError> {
        let profile = parts
            .extract::<Option<Path<String>>>()
            .await
            .map_err(|error| errors::openai_unreadable_path(error.body_text()))?;
        let profile = profile.as_ref().map_or("default", |Path(name)| name);
        let visitor = parts.extensions.get().ok_or_else(Error::signed_out)?;
        let key = bearer(&parts.headers).unwrap_or_default();
        let scope =
            stoa_engine::channels::api::authorize(&site.engine, profile, key, visitor).await?;
        Ok(Self(scope))
    }
}

/// The model name under which a profile is listed.
fn model_of(scope: &Scope<Chat>) -> &str {
    if scope.name().is_root() {
        "hermes-agent"
    } else {
        scope.name().as_str()
    }
}

async fn models(ApiScope(scope): ApiScope) -> Json<ModelList> {
    let model = Model {
        created: stoa_hermes::now() as u64,
        id: model_of(&scope).to_owned(),
        object: ObjectKind::Model,
        owned_by: "hermes",
    };
    Json(ModelList {
        data: vec![model],
        object: ObjectKind::List,
    })
}

async fn complete(
    ApiScope(scope): ApiScope,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, ApiError> {
    let body = read_body(body, MAX_BODY_BYTES).await?;
    let request = Request::read(&headers, &body)?;
    run_to_completion(async move {
        let follower = stoa_engine::conversation::follow(&scope, &request.key);
        let submitted = request.submit(&scope).await?;
        let responder = Responder::new(scope, request, submitted, follower);
        responder.send().await
    })
    .await?
}
