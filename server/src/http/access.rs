//! Turns a request's cookie or bearer token into a `Caller`.

use axum::{
    Extension,
    extract::{Request, State},
    http::{HeaderMap, HeaderName, Method, header},
    middleware::Next,
    response::{IntoResponse, Redirect},
};
use cookie::{Cookie, SameSite, time::Duration};
use stoa_engine::Visitor;
use stoa_model::{Error, Result};

use super::{
    Reply, Site,
    visitor::{Addressed, text},
};

pub async fn require_sign_in(
    State(site): State<Site>,
    Extension(visitor): Extension<Visitor>,
    Extension(addressed): Extension<Addressed>,
    mut request: Request,
    next: Next,
) -> Reply {
    let headers = request.headers();
    let only_reads = matches!(*request.method(), Method::GET | Method::HEAD)
        && !headers.contains_key(header::UPGRADE);
    let by_token = bearer(headers)
        .map(|token| site.engine.caller_with_token(token, &visitor))
        .transpose()?;
    let had_token = by_token.is_some();
    let caller = match (by_token.flatten(), site.secret(headers)) {
        (None, Some(secret)) => {
            if !only_reads {
                check_origin(headers, &addressed)?;
            }
            site.engine.caller_with_cookie(&secret, &visitor).await?
        }
        (caller, _) => caller,
    };
    match caller {
        Some(caller) => {
            request.extensions_mut().insert(caller);
            Ok(next.run(request).await)
        }
        None if only_reads && !is_for_programs(request.uri().path()) && !had_token => {
            let next: String =
                form_urlencoded::byte_serialize(request.uri().to_string().as_bytes()).collect();
            Ok(Redirect::to(&format!("{}/login?next={next}", site.base)).into_response())
        }
        None => Err(Error::signed_out().into()),
    }
}

fn is_for_programs(path: &str) -> bool {
    path.starts_with("/api/") || path == "/metrics"
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, "authorization")?.split_once(' ')?;
    scheme
        .eq_ignore_ascii_case("bearer")
        .then_some(token.trim())
}

/// A browser sends the cookie with another site's requests too, and with those from another port of this host.
pub fn check_origin(headers: &HeaderMap, addressed: &Addressed) -> Result<()> {
    // A page cannot set either of these headers.
    let same = match (text(headers, "sec-fetch-site"), text(headers, "origin")) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => origin
            .split_once("://")
            .is_some_and(|(_, host)| host == addressed.host),
        (None, None) => true,
    };
    let message = "That request came from another site. Behind a proxy, have it pass the Host header on, with its port.";
    same.then_some(()).ok_or_else(|| Error::forbidden(message))
}

impl Site {
    /// Cookies ignore the port, so two Stoas on one host would sign each other out.
    fn cookie_name(&self) -> String {
        format!("stoa_{}", self.address.port())
    }

    fn secret(&self, headers: &HeaderMap) -> Option<String> {
        let lines = headers
            .get_all(header::COOKIE)
            .iter()
            .map(|line| String::from_utf8_lossy(line.as_bytes()));
        let own = lines
            .flat_map(Cookie::split_parse)
            .flatten()
            .find(|cookie| cookie.name() == self.cookie_name());
        own.map(|cookie| cookie.value().to_owned())
    }

    pub(super) fn set_cookie(
        &self,
        secret: &str,
        seconds: i64,
        addressed: &Addressed,
    ) -> [(HeaderName, String); 1] {
        let cookie = Cookie::build((self.cookie_name(), secret))
            .path(if self.base.is_empty() {
                "/"
            } else {
                &self.base
            })
            .max_age(Duration::seconds(seconds))
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(addressed.secure);
        [(header::SET_COOKIE, cookie.to_string())]
    }
}
