//! Signing in and out, and joining by an invitation.

use axum::{
    Extension, Form,
    extract::{Query, State},
    http::HeaderMap,
    response::{IntoResponse, Redirect, Response},
};
use serde::Deserialize;
use stoa_engine::{
    Caller,
    accounts::{SIGN_IN_SECONDS, Visitor},
};
use stoa_markdown::escape;
use stoa_model::{Error, Result};

use super::{HttpResult, Site, access, visitor::Origin};

const NAME_FIELD: &str = concat!(
    r#"<label>Name<input name="name" value="{name}" autocomplete="username" "#,
    r#"autocapitalize="none" autofocus> "#,
    r#"<span class="muted small">The owner leaves this empty.</span></label>"#
);
const PASSWORD_FIELD: &str = concat!(
    r#"<label>Password<input name="password" type="password" "#,
    r#"autocomplete="current-password" required autofocus></label>"#
);
const LINK_FIELD: &str = concat!(
    "<p>Open the one-time link that Stoa has printed where it was started, or paste it here.</p> ",
    r#"<label>Sign-in link<input name="token" autocomplete="off" required autofocus></label>"#
);
const NEW_PASSWORD_FIELD: &str = concat!(
    r#"<label>Choose a password<input name="password" type="password" "#,
    r#"autocomplete="new-password" minlength="8" required autofocus></label>"#
);

/// The fields of a form, or of a link's query, with which someone tries to sign in or join.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Attempt {
    token: Option<String>,
    name: String,
    password: String,
    next: String,
}

impl Attempt {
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
pub async fn show(
    State(site): State<Site>,
    Extension(visitor): Extension<Visitor>,
    Extension(origin): Extension<Origin>,
    Query(attempt): Query<Attempt>,
) -> HttpResult {
    let Some(token) = &attempt.token else {
        return sign_in_page(&site, &attempt, None).await;
    };
    let secret = site.engine.sign_in_with_token(token, &visitor).await;
    finish_sign_in(&site, &origin, &attempt, secret).await
}

/// Signs in with a pasted link or token, or else with a password.
pub async fn submit(
    State(site): State<Site>,
    Extension(visitor): Extension<Visitor>,
    Extension(origin): Extension<Origin>,
    headers: HeaderMap,
    Form(attempt): Form<Attempt>,
) -> HttpResult {
    access::check_origin(&headers, &origin)?;
    let engine = &site.engine;
    let secret = match &attempt.token {
        Some(pasted) => {
            let token = pasted.rsplit("token=").next().unwrap_or(pasted);
            engine.sign_in_with_token(token.trim(), &visitor).await
        }
        None => {
            engine
                .sign_in_with_password(&attempt.name, &attempt.password, &visitor)
                .await
        }
    };
    finish_sign_in(&site, &origin, &attempt, secret).await
}

pub async fn sign_out(
    State(site): State<Site>,
    Extension(caller): Extension<Caller>,
    Extension(origin): Extension<Origin>,
) -> HttpResult {
    caller.sign_out().await?;
    let expired = site.set_cookie("", 0, &origin);
    let redirect = Redirect::to(&format!("{}/login", site.base));
    Ok((expired, redirect).into_response())
}

pub async fn invitation(State(site): State<Site>, Query(attempt): Query<Attempt>) -> Response {
    join_page(&site, &attempt.token.unwrap_or_default(), None).await
}

pub async fn join(
    State(site): State<Site>,
    Extension(visitor): Extension<Visitor>,
    Extension(origin): Extension<Origin>,
    headers: HeaderMap,
    Form(attempt): Form<Attempt>,
) -> HttpResult {
    access::check_origin(&headers, &origin)?;
    let token = attempt.token.unwrap_or_default();
    let secret = site
        .engine
        .accept_invitation(&token, &attempt.password, &visitor)
        .await;
    match secret {
        Ok(secret) => Ok(signed_in(&site, &origin, &secret, "/")),
        Err(error) => Ok(join_page(&site, &token, Some(error)).await),
    }
}

fn signed_in(site: &Site, origin: &Origin, secret: &str, next: &str) -> Response {
    let cookie = site.set_cookie(secret, SIGN_IN_SECONDS, origin);
    let redirect = Redirect::to(&format!("{}{next}", site.base));
    (cookie, redirect).into_response()
}

async fn finish_sign_in(
    site: &Site,
    origin: &Origin,
    attempt: &Attempt,
    secret: Result<String>,
) -> HttpResult {
    match secret {
        Ok(secret) => Ok(signed_in(site, origin, &secret, attempt.next())),
        Err(error) => sign_in_page(site, attempt, Some(error)).await,
    }
}

/// The sign-in page, with a form for each way of signing in that this Stoa has.
async fn sign_in_page(site: &Site, attempt: &Attempt, error: Option<Error>) -> HttpResult {
    site.print_link_if_needed().await?;
    let base = &site.base;
    let next = escape(attempt.next());
    let form = |fields: &str, verb: &str| {
        format!(
            r#"<form class="form" method="post" action="{base}/login">{fields}
               <input type="hidden" name="next" value="{next}">
               <button class="button primary">{verb}</button></form>"#
        )
    };
    let name_field = NAME_FIELD.replace("{name}", &escape(&attempt.name));
    let by_name = form(&(name_field + PASSWORD_FIELD), "Sign in");
    let has_members = site.engine.has_members().await?;
    let owner_has_password = site.engine.owner_has_password().await?;
    let content = match (has_members, owner_has_password) {
        (false, false) => form(LINK_FIELD, "Sign in"),
        (false, true) => form(PASSWORD_FIELD, "Sign in"),
        (true, true) => by_name,
        (true, false) => {
            let summary = r#"<summary class="muted">I have the owner's link</summary>"#;
            let by_link = form(LINK_FIELD, "Use the link");
            format!("{by_name}<details>{summary}{by_link}</details>")
        }
    };
    Ok(site.plain_page("Sign in to Stoa", error, &content))
}

async fn join_page(site: &Site, token: &str, error: Option<Error>) -> Response {
    let base = &site.base;
    let name = match site.engine.invited(token).await {
        Ok(name) => escape(&name),
        Err(error) => {
            let link = format!(r#"<a href="{base}/login">Sign in</a>"#);
            return site.plain_page("Join Stoa", Some(error), &link);
        }
    };
    let token = escape(token);
    let content = format!(
        r#"<form class="form" method="post" action="{base}/join">
           <label>Name<input name="name" value="{name}" autocomplete="username" readonly></label>
           {NEW_PASSWORD_FIELD}
           <input type="hidden" name="token" value="{token}">
           <button class="button primary">Join</button></form>"#
    );
    site.plain_page("Join Stoa", error, &content)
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
