//! A profile is two models: its agent, and a plain one for a client's side requests.

use axum::{Json, extract::Path};
use serde_json::{Value, json};
use stoa_engine::{Chat, Scope};

use super::{
    ApiError, ApiScope, Named,
    protocol::output::{ApiErrorCode, Model, ModelList, ObjectKind},
};
use crate::errors;

/// The name under which a profile's agent is listed.
pub fn id(scope: &Scope<Chat>) -> &str {
    if scope.name().is_root() {
        "hermes-agent"
    } else {
        scope.name().as_str()
    }
}

pub fn plain_id(scope: &Scope<Chat>) -> String {
    format!("{}-plain", id(scope))
}

fn both(scope: &Scope<Chat>) -> [Model; 2] {
    [id(scope).to_owned(), plain_id(scope)].map(|id| Model {
        created: stoa_hermes::now() as u64,
        id,
        object: ObjectKind::Model,
        owned_by: "hermes",
    })
}

pub async fn list(ApiScope(scope): ApiScope) -> Json<ModelList> {
    Json(ModelList {
        data: both(&scope).into(),
        object: ObjectKind::List,
    })
}

pub async fn read(
    ApiScope(scope): ApiScope,
    Path(Named { id }): Path<Named>,
) -> Result<Json<Model>, ApiError> {
    let found = both(&scope).into_iter().find(|model| model.id == id);
    let missing = || ApiError::new(ApiErrorCode::ModelNotFound, errors::openai_no_model(id));
    found.map(Json).ok_or_else(missing)
}

/// What the clients of Hermes' own server ask before they use runs.
pub async fn capabilities(ApiScope(scope): ApiScope) -> Json<Value> {
    Json(json!({
        "object": "hermes.api_server.capabilities",
        "platform": "hermes-agent",
        "model": id(&scope),
        "auth": {"type": "bearer", "required": true},
        "features": {
            "chat_completions": true,
            "chat_completions_streaming": true,
            "responses_api": true,
            "responses_streaming": true,
            "run_submission": true,
            "run_status": true,
            "run_events_sse": true,
            "run_stop": true,
            "run_steer": true,
            "run_approval_response": true,
            "tool_progress_events": true,
            "approval_events": true,
            "session_continuity_header": "X-Hermes-Session-Id",
        },
    }))
}
