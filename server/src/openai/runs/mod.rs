//! The runs of Hermes' own API server: a turn that is begun by one request, and watched, approved,
//! steered and stopped by others. A run's id is the key of its submission.

mod log;

use std::sync::Arc;

use axum::{
    Json,
    body::Body,
    extract::{FromRequestParts, Path, Query, State},
    http::{HeaderMap, StatusCode, request::Parts},
    response::{AppendHeaders, IntoResponse, Response},
};
use futures::StreamExt;
pub use log::Runs;
use serde::Deserialize;
use serde_json::{Value, json};
use stoa_engine::{
    Chat, Scope,
    channels::{self, api},
    conversation,
};
use stoa_model::{Ask, Channel, Delivery, Question, Submission};

use self::log::Log;
use super::{
    ApiError, ApiScope, MAX_BODY_BYTES, Named, events, models,
    protocol::output::ApiErrorCode,
    request::{self, Request},
};
use crate::{
    errors,
    http::{Site, read_body, run_to_completion},
};

const PREFIX: &str = "run_";

type Reply = Result<Json<Value>, ApiError>;

/// The run that a request's address names.
pub struct Run {
    scope: Scope<Chat>,
    id: String,
    log: Arc<Log>,
}

impl FromRequestParts<Site> for Run {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, ApiError> {
        let ApiScope(scope) = ApiScope::from_request_parts(parts, site).await?;
        let Path(Named { id }) = Path::from_request_parts(parts, site)
            .await
            .map_err(|error| errors::openai_unreadable_path(error.body_text()))?;
        let first = channels::submitted(&scope, &id).await?;
        let Some(first) = first.filter(|_| id.starts_with(PREFIX)) else {
            let error = errors::openai_no_run(id);
            return Err(ApiError::new(ApiErrorCode::RunNotFound, error));
        };
        // After a restart, or long after its end, there is only what was stored.
        let about = json!({"session_id": first.conversation, "model": models::id(&scope)});
        let follower = conversation::follow(&scope, &id);
        let log = site.runs.log_of(&scope, &id, about, follower);
        Ok(Self { scope, id, log })
    }
}

pub async fn create(
    ApiScope(scope): ApiScope,
    State(site): State<Site>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, ApiError> {
    let body = read_body(body, MAX_BODY_BYTES).await?;
    let request = Request::of_input(PREFIX, &headers, &body)?;
    run_to_completion(async move {
        let id = &request.key;
        let is_repeat = request::is_known(&scope, PREFIX, id).await?;
        let follower = conversation::follow(&scope, id);
        let session = request.session_after(&request.submit(&scope).await?);
        let model = request.model.as_deref().unwrap_or(models::id(&scope));
        let about = json!({"session_id": session, "model": model});
        site.runs.log_of(&scope, id, about, follower);
        let headers = AppendHeaders(request.headers(Some(session)));
        let reply = json!({"run_id": id, "status": "started", "replayed": is_repeat});
        Ok((StatusCode::ACCEPTED, headers, Json(reply)).into_response())
    })
    .await?
}

pub async fn read(run: Run) -> Reply {
    let mut status = run.log.status();
    let Some(turn) = api::open_turn(&run.scope, &run.id).await? else {
        let answer = conversation::follow(&run.scope, &run.id).answer().await?;
        let (name, fields) = log::ending(&answer);
        log::add_fields(&mut status, fields);
        status["status"] = name.into();
        status["last_event"] = format!("run.{name}").into();
        return Ok(Json(status));
    };
    let approval = turn.asks.iter().find_map(log::approval_request);
    status["status"] = json!(match approval {
        _ if turn.is_queued => "queued",
        _ if turn.is_stopping => "stopping",
        Some(_) => "waiting_for_approval",
        None => "running",
    });
    if let Some(fields) = approval {
        status["approval"] = run.log.event("approval.request", fields);
    }
    Ok(Json(status))
}

#[derive(Deserialize)]
pub struct Resume {
    last_seq: Option<String>,
}

/// Every event from the first, or from after the one that the client names.
pub async fn events(run: Run, headers: HeaderMap, Query(query): Query<Resume>) -> Response {
    let header = headers.get("last-event-id").and_then(|id| id.to_str().ok());
    let last = header.or(query.last_seq.as_deref());
    let last = last.and_then(|number| number.trim().parse::<usize>().ok());
    let first = last.map_or(0, |last| last.saturating_add(1));
    let events = run.log.events_from(first);
    events::response(events.take_until(api::until_revoked(run.scope))).into_response()
}

async fn fields_of(body: Body) -> Result<Value, ApiError> {
    let body = read_body(body, MAX_BODY_BYTES).await?;
    Ok(request::parse::<Value>(&body)?.1)
}

pub async fn approve(run: Run, body: Body) -> Reply {
    let fields = fields_of(body).await?;
    let choice = fields["choice"].as_str().unwrap_or_default();
    let choice = match choice.trim().to_lowercase().as_str() {
        "approve" | "approved" | "allow" => "once".to_owned(),
        known @ ("once" | "session" | "always" | "deny") => known.to_owned(),
        _ => {
            let error = errors::openai_bad_approval_choice();
            return Err(ApiError::new(ApiErrorCode::InvalidApprovalChoice, error));
        }
    };
    let named = fields["request_id"].as_str();
    let takes_all = fields["all"] == true || fields["resolve_all"] == true;
    let is_meant = |ask: &&Ask| {
        matches!(ask.question, Question::Approval { .. }) && named.is_none_or(|id| id == ask.id)
    };
    let mut resolved = 0;
    if let Some(turn) = api::open_turn(&run.scope, &run.id).await? {
        let most = if takes_all { usize::MAX } else { 1 };
        let meant: Vec<_> = turn.asks.iter().filter(is_meant).take(most).collect();
        for ask in meant {
            turn.conversation.answer(&ask.id, &choice).await?;
            resolved += 1;
        }
    }
    if resolved == 0 {
        let error = errors::openai_no_pending_approval();
        return Err(ApiError::new(ApiErrorCode::ApprovalNotPending, error));
    }
    let mut reply = json!({"choice": choice, "request_id": named, "resolved": resolved});
    run.log.add("approval.responded", reply.clone());
    reply["object"] = "hermes.run.approval_response".into();
    reply["run_id"] = run.id.into();
    Ok(Json(reply))
}

pub async fn steer(run: Run, body: Body) -> Reply {
    let fields = fields_of(body).await?;
    let text = ["input", "message", "text"]
        .iter()
        .find_map(|name| fields[name].as_str().filter(|text| !text.trim().is_empty()));
    let Some(text) = text else {
        let error = errors::openai_no_steer_text();
        return Err(ApiError::new(ApiErrorCode::InvalidSteerInput, error));
    };
    let turn = api::open_turn(&run.scope, &run.id).await?;
    let Some(turn) = turn.filter(|turn| !turn.is_queued && !turn.is_stopping) else {
        let error = errors::openai_run_not_running();
        return Err(ApiError::new(ApiErrorCode::RunNotAcceptingSteer, error));
    };
    let submission = Submission {
        conversation: Some(turn.conversation.id().clone()),
        text: text.to_owned(),
        key: format!("steer_{:x}", fastrand::u128(..)),
        delivery: Delivery::Steer,
        channel: Channel::Api,
        ..Submission::default()
    };
    let scope = run.scope;
    run_to_completion(async move { stoa_engine::submit(&scope, submission).await }).await??;
    run.log.add("run.steered", json!({"accepted": true}));
    let reply = json!({"object": "hermes.run.steer", "run_id": run.id, "accepted": true});
    Ok(Json(reply))
}

/// A run that still waits is taken back, and the turn before it goes on.
pub async fn stop(run: Run) -> Reply {
    let Some(turn) = api::open_turn(&run.scope, &run.id).await? else {
        return read(run).await;
    };
    if turn.is_queued {
        turn.conversation.withdraw(&run.id, true).await?;
    } else {
        turn.conversation.stop().await?;
    }
    Ok(Json(json!({"run_id": run.id, "status": "stopping"})))
}
