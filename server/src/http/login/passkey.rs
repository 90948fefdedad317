//! Signing in with a passkey. `passkey.js` is the browser's side.

use axum::{
    Form, Json,
    http::{HeaderMap, header},
    response::IntoResponse,
};

use super::{Attempt, Guest};
use crate::http::{HttpResult, access};

pub async fn script() -> impl IntoResponse {
    let media_type = [(header::CONTENT_TYPE, "text/javascript; charset=utf-8")];
    (media_type, include_str!("passkey.js"))
}

pub async fn challenge(guest: Guest, headers: HeaderMap) -> HttpResult {
    access::check_origin(&headers, &guest.origin)?;
    let challenge = guest.site.engine.passkey_challenge(&guest.origin.host)?;
    Ok(Json(challenge).into_response())
}

pub async fn submit(guest: Guest, headers: HeaderMap, Form(attempt): Form<Attempt>) -> HttpResult {
    access::check_origin(&headers, &guest.origin)?;
    let engine = &guest.site.engine;
    let secret = engine.sign_in_with_passkey(attempt.token(), &attempt.answer, &guest.visitor);
    guest.finish(&attempt, secret.await).await
}
