//! Where a QR code leads. It asks first, so that a preview of the link cannot use the code up.

use axum::{Form, extract::Query, http::HeaderMap};

use super::{Attempt, Guest};
use crate::http::{HttpResult, access};

pub async fn ask(guest: Guest, Query(attempt): Query<Attempt>) -> HttpResult {
    match guest.site.engine.phone_code_account(attempt.token()) {
        Ok(account) => Ok(guest.phone_page(&account, attempt.token())),
        Err(error) => guest.sign_in_page(&attempt, Some(error)).await,
    }
}

pub async fn submit(guest: Guest, headers: HeaderMap, Form(attempt): Form<Attempt>) -> HttpResult {
    access::check_origin(&headers, &guest.origin)?;
    let engine = &guest.site.engine;
    let secret = engine.sign_in_with_phone_code(attempt.token(), &guest.visitor);
    guest.finish(&attempt, secret.await).await
}
