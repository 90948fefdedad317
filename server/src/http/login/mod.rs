//! Signing in and out, and joining by an invitation.

mod pages;
mod passkey;
mod phone;
mod provider;

use axum::{
    Extension, Form,
    extract::{DefaultBodyLimit, FromRequestParts, Query, rejection::ExtensionRejection},
    http::{HeaderMap, request::Parts},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
pub use provider::Trips;
use serde::Deserialize;
use stoa_engine::{
    Caller,
    accounts::{SIGN_IN_SECONDS, Visitor},
};
use stoa_i18n::Locale;
use stoa_model::Result;

use super::{HttpResult, Routes, Site, access, access::SIGN_IN_COOKIE, visitor::Origin};

const MAX_FORM_BYTES: usize = 16 << 10;

/// None of these needs a sign-in.
pub fn routes() -> Routes {
    let forms = DefaultBodyLimit::max(MAX_FORM_BYTES);
    vec![
        ("/login", get(show).post(submit).layer(forms)),
        ("/join", get(invitation).post(join).layer(forms)),
        ("/login/passkey", post(passkey::submit).layer(forms)),
        ("/login/passkey/challenge", post(passkey::challenge)),
        ("/login/passkey.js", get(passkey::script)),
        (
            "/login/phone",
            get(phone::ask).post(phone::submit).layer(forms),
        ),
        ("/login/oidc", get(provider::start)),
        ("/login/oidc/callback", get(provider::callback)),
    ]
}

/// Someone at the door, and the site as they see it.
pub struct Guest {
    site: Site,
    visitor: Visitor,
    origin: Origin,
    locale: Locale,
}

impl FromRequestParts<Site> for Guest {
    type Rejection = ExtensionRejection;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Self::Rejection> {
        Ok(Self {
            site: site.clone(),
            visitor: Extension::from_request_parts(parts, site).await?.0,
            origin: Extension::from_request_parts(parts, site).await?.0,
            locale: Extension::from_request_parts(parts, site).await?.0,
        })
    }
}

/// The fields of a form, or of a link's query, with which someone tries to sign in or join.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Attempt {
    token: Option<String>,
    name: String,
    password: String,
    next: String,
    /// An authenticator's answer to a challenge.
    answer: String,
}

impl Attempt {
    fn going_to(next: String) -> Self {
        Self {
            next,
            ..Self::default()
        }
    }

    fn token(&self) -> &str {
        self.token.as_deref().unwrap_or_default()
    }

    /// Where to go after signing in, which is only ever a path of this site. A browser reads `//`
    /// and `/\` as the start of another host, and `%2e` as a dot.
    fn next(&self) -> &str {
        let next = self.next.as_str();
        let plain = next
            .bytes()
            .all(|byte| byte.is_ascii_graphic() && byte != b'\\');
        let climbs = next.to_lowercase().replace("%2e", ".").contains("/.");
        if plain && next.starts_with('/') && !next.starts_with("//") && !climbs {
            next
        } else {
            "/"
        }
    }
}

/// Shows the sign-in page, or signs in with the token of a link.
async fn show(guest: Guest, Query(attempt): Query<Attempt>) -> HttpResult {
    let Some(token) = &attempt.token else {
        return guest.sign_in_page(&attempt, None).await;
    };
    let secret = guest.site.engine.sign_in_with_token(token, &guest.visitor);
    guest.finish(&attempt, secret.await).await
}

/// Signs in with a pasted link or token, or else with a password.
async fn submit(guest: Guest, headers: HeaderMap, Form(attempt): Form<Attempt>) -> HttpResult {
    access::check_origin(&headers, &guest.origin)?;
    let engine = &guest.site.engine;
    let secret = match &attempt.token {
        Some(pasted) => {
            let token = pasted.rsplit("token=").next().unwrap_or(pasted);
            engine
                .sign_in_with_token(token.trim(), &guest.visitor)
                .await
        }
        None => {
            engine
                .sign_in_with_password(&attempt.name, &attempt.password, &guest.visitor)
                .await
        }
    };
    guest.finish(&attempt, secret).await
}

pub async fn sign_out(guest: Guest, Extension(caller): Extension<Caller>) -> HttpResult {
    caller.sign_out().await?;
    Ok(guest.redirect_with_cookie("", 0, "/login"))
}

async fn invitation(guest: Guest, Query(attempt): Query<Attempt>) -> Response {
    guest.join_page(attempt.token(), None).await
}

async fn join(guest: Guest, headers: HeaderMap, Form(attempt): Form<Attempt>) -> HttpResult {
    access::check_origin(&headers, &guest.origin)?;
    let engine = &guest.site.engine;
    let secret = engine.accept_invitation(attempt.token(), &attempt.password, &guest.visitor);
    Ok(match secret.await {
        Ok(secret) => guest.redirect_with_cookie(&secret, SIGN_IN_SECONDS, "/"),
        Err(error) => guest.join_page(attempt.token(), Some(error)).await,
    })
}

impl Guest {
    fn redirect_with_cookie(&self, secret: &str, seconds: i64, next: &str) -> Response {
        let cookie = self
            .site
            .set_cookie(SIGN_IN_COOKIE, secret, seconds, &self.origin);
        let redirect = Redirect::to(&format!("{}{next}", self.site.base));
        (cookie, redirect).into_response()
    }

    /// Lets them in, or shows the sign-in page with the reason why not.
    async fn finish(&self, attempt: &Attempt, secret: Result<String>) -> HttpResult {
        match secret {
            Ok(secret) => Ok(self.redirect_with_cookie(&secret, SIGN_IN_SECONDS, attempt.next())),
            Err(error) => self.sign_in_page(attempt, Some(error)).await,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            cases: 2000,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_sign_in_never_leads_off_the_site(next in r"/?(/|\\|\.|%2e|%2E|\t|@|:|\?|#|a){0,8}") {
            let site = reqwest::Url::parse("https://stoa.example").unwrap();
            let attempt = Attempt { next, ..Attempt::default() };
            for base in ["", "/hermes"] {
                let reached = site.join(&format!("{base}{}", attempt.next())).unwrap();
                let home = format!("https://stoa.example{base}/");
                prop_assert!(reached.as_str().starts_with(&home), "{}", reached);
            }
        }
    }
}
