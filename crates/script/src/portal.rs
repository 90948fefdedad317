//! A stand-in for the Nous portal's sign-in by device code.
//!
//! Opening the address that it gives approves the code, and adding `&deny` refuses it.

use std::{collections::HashMap, sync::Arc, time::SystemTime};

use axum::{
    Form, Json, Router,
    extract::{Query, State},
    http::{HeaderMap, StatusCode, header},
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use parking_lot::Mutex;
use serde_json::{Value, json};

const TOKEN_SECONDS: u64 = 24 * 3600;

/// Each code that was given out, with the person's answer once there is one.
type Codes = Arc<Mutex<HashMap<String, Option<bool>>>>;
type Fields = HashMap<String, String>;

pub fn routes() -> Router {
    Router::new()
        .route("/api/oauth/device/code", post(give_code))
        .route("/device", get(answer))
        .route("/api/oauth/token", post(give_token))
        .with_state(Codes::default())
}

async fn give_code(State(codes): State<Codes>, headers: HeaderMap) -> Json<Value> {
    let mut codes = codes.lock();
    let code = format!("CODE-{}", codes.len() + 1);
    codes.insert(code.clone(), None);
    let page = format!(
        "http://{}/device",
        headers[header::HOST].to_str().unwrap_or_default()
    );
    Json(json!({
        "device_code": code,
        "user_code": code,
        "verification_uri": page,
        "verification_uri_complete": format!("{page}?code={code}"),
        "expires_in": 600,
        "interval": 1,
    }))
}

async fn answer(State(codes): State<Codes>, Query(query): Query<Fields>) -> &'static str {
    let mut codes = codes.lock();
    let Some(answer) = query.get("code").and_then(|code| codes.get_mut(code)) else {
        return "There is no such code.";
    };
    *answer = Some(!query.contains_key("deny"));
    "You can close this page."
}

async fn give_token(
    State(codes): State<Codes>,
    Form(form): Form<Fields>,
) -> (StatusCode, Json<Value>) {
    let answer = form
        .get("device_code")
        .and_then(|code| codes.lock().get(code).copied());
    let error = match answer {
        Some(Some(true)) => return (StatusCode::OK, Json(tokens())),
        Some(Some(false)) => "access_denied",
        Some(None) => "authorization_pending",
        None => "invalid_grant",
    };
    (
        StatusCode::BAD_REQUEST,
        Json(json!({"error": error, "error_description": error})),
    )
}

/// Hermes reads the claims of the access token, and does not check its signature.
fn tokens() -> Value {
    let now = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs();
    let claims = json!({"scope": "inference:invoke", "exp": now + TOKEN_SECONDS});
    let claims = BASE64_URL_SAFE_NO_PAD.encode(claims.to_string());
    json!({
        "access_token": format!("e30.{claims}.portal-access-token"),
        "refresh_token": "portal-refresh-token",
        "token_type": "Bearer",
        "expires_in": TOKEN_SECONDS,
    })
}
