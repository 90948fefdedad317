//! Turns a request's cookie or bearer token into a `Caller`.

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderName, Method, header},
    middleware::Next,
    response::{IntoResponse, Redirect},
};
use cookie::{Cookie, SameSite, time::Duration};
use stoa_model::{Error, ErrorCode, Result};

use super::{Reply, Site};

pub async fn require_sign_in(State(site): State<Site>, mut request: Request, next: Next) -> Reply {
    let headers = request.headers();
    let only_reads = matches!(*request.method(), Method::GET | Method::HEAD) && !headers.contains_key(header::UPGRADE);
    let bearer = text(headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let caller = match (bearer.and_then(|(_, token)| site.engine.caller_with_token(token.trim())), site.secret(headers))
    {
        (None, Some(secret)) => {
            if !only_reads {
                check_origin(headers)?;
            }
            site.engine.caller_with_cookie(&secret).await?
        }
        (caller, _) => caller,
    };
    match caller {
        Some(caller) => {
            request.extensions_mut().insert(caller);
            Ok(next.run(request).await)
        }
        None if only_reads && !request.uri().path().starts_with("/api/") && bearer.is_none() => {
            let next: String = form_urlencoded::byte_serialize(request.uri().to_string().as_bytes()).collect();
            Ok(Redirect::to(&format!("{}/login?next={next}", site.base)).into_response())
        }
        None => Err(Error::signed_out().into()),
    }
}

/// A browser sends the cookie with another site's requests too, and with those from another port of this host.
pub fn check_origin(headers: &HeaderMap) -> Result<()> {
    let same = match (text(headers, HeaderName::from_static("sec-fetch-site")), text(headers, header::ORIGIN)) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        // A page cannot set either of these headers on a request to another origin.
        (None, Some(origin)) => [header::HOST, HeaderName::from_static("x-forwarded-host")]
            .into_iter()
            .any(|name| origin.split_once("://").is_some_and(|(_, host)| Some(host) == text(headers, name))),
        (None, None) => true,
    };
    let message = "That request came from another site. Behind a proxy, have it pass the Host header on.";
    same.then_some(()).ok_or_else(|| Error::new(ErrorCode::Forbidden, message))
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

impl Site {
    /// Cookies ignore the port, so two Stoas on one host would sign each other out.
    fn cookie_name(&self) -> String {
        format!("stoa_{}", self.address.port())
    }

    pub(super) fn secret(&self, headers: &HeaderMap) -> Option<String> {
        let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        let own = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == self.cookie_name());
        own.map(|cookie| cookie.value().to_owned())
    }

    pub(super) fn set_cookie(&self, secret: &str, seconds: i64, request: &HeaderMap) -> [(HeaderName, String); 1] {
        let cookie = Cookie::build((self.cookie_name(), secret))
            .path(if self.base.is_empty() { "/" } else { &self.base })
            .max_age(Duration::seconds(seconds))
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(text(request, HeaderName::from_static("x-forwarded-proto")) == Some("https"));
        [(header::SET_COOKIE, cookie.to_string())]
    }
}
