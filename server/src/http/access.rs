//! Turns a request's cookie or bearer token into a `Caller`.

use axum::{
    Extension,
    extract::{Request, State},
    http::{HeaderMap, HeaderName, Method, header},
    middleware::Next,
    response::{IntoResponse, Redirect},
};
use cookie::{Cookie, SameSite, time::Duration};
use stoa_engine::accounts::Visitor;
use stoa_model::{Error, Result};

use super::{
    HttpResult, Site,
    visitor::{Origin, header_text},
};
use crate::errors;

/// The sign-in's cookie has no suffix to its name.
pub const SIGN_IN_COOKIE: &str = "";

/// Gives the request its `Caller`. Without one, a browser is sent to sign in and a program is
/// refused.
pub async fn require_sign_in(
    State(site): State<Site>,
    Extension(visitor): Extension<Visitor>,
    Extension(origin): Extension<Origin>,
    mut request: Request,
    next: Next,
) -> HttpResult {
    let headers = request.headers();
    let only_reads = matches!(*request.method(), Method::GET | Method::HEAD)
        && !headers.contains_key(header::UPGRADE);
    let token = bearer(headers);
    let mut caller = match token {
        Some(token) => site.engine.caller_with_token(token, &visitor)?,
        None => None,
    };
    if caller.is_none()
        && let Some(secret) = &visitor.cookie
    {
        if !only_reads {
            check_origin(headers, &origin)?;
        }
        caller = site.engine.caller_with_cookie(secret, &visitor).await?;
    }
    if let Some(caller) = caller {
        // A page or an export is in the language that the person has chosen.
        if only_reads {
            let locale = caller.locale(&visitor.accept_language).await?;
            request.extensions_mut().insert(locale);
        }
        request.extensions_mut().insert(caller);
        return Ok(next.run(request).await);
    }
    if !only_reads || token.is_some() || is_for_programs(request.uri().path()) {
        return Err(Error::signed_out().into());
    }
    let target = request.uri().to_string();
    let target: String = form_urlencoded::byte_serialize(target.as_bytes()).collect();
    Ok(Redirect::to(&format!("{}/login?next={target}", site.base)).into_response())
}

fn is_for_programs(path: &str) -> bool {
    path.starts_with("/api/") || ["/metrics", "/openapi.json"].contains(&path)
}

/// The request's bearer token.
pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = header_text(headers, "authorization")?.split_once(' ')?;
    if !scheme.eq_ignore_ascii_case("bearer") {
        return None;
    }
    Some(token.trim())
}

/// Refuses a request that another site has made. A browser sends the cookie with another site's
/// requests too, and with those from another port of this host.
pub fn check_origin(headers: &HeaderMap, origin: &Origin) -> Result<()> {
    // A page cannot set either of these headers.
    let fetch_site = header_text(headers, "sec-fetch-site");
    let sender = header_text(headers, "origin");
    let is_same_origin = match (fetch_site, sender) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, Some(sender)) => sender
            .split_once("://")
            .is_some_and(|(_, host)| host == origin.host),
        (None, None) => true,
    };
    if !is_same_origin {
        return Err(errors::cross_site_request());
    }
    Ok(())
}

impl Site {
    /// A cookie's name, which holds the port. Cookies ignore the port, so two Stoas on one host
    /// would otherwise sign each other out.
    fn cookie_name(&self, suffix: &str) -> String {
        format!("stoa_{}{suffix}", self.address.port())
    }

    pub(super) fn cookie(&self, suffix: &str, headers: &HeaderMap) -> Option<String> {
        let lines = headers
            .get_all(header::COOKIE)
            .iter()
            .map(|line| String::from_utf8_lossy(line.as_bytes()));
        let own = lines
            .flat_map(Cookie::split_parse)
            .flatten()
            .find(|cookie| cookie.name() == self.cookie_name(suffix));
        own.map(|cookie| cookie.value().to_owned())
    }

    pub(super) fn set_cookie(
        &self,
        suffix: &str,
        secret: &str,
        seconds: i64,
        origin: &Origin,
    ) -> [(HeaderName, String); 1] {
        let path = if self.base.is_empty() {
            "/"
        } else {
            &self.base
        };
        let cookie = Cookie::build((self.cookie_name(suffix), secret))
            .path(path)
            .max_age(Duration::seconds(seconds))
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(origin.secure);
        [(header::SET_COOKIE, cookie.to_string())]
    }
}
