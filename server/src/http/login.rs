//! Signing in and out, and joining by an invitation.

use axum::{
    Extension, Form,
    extract::{Query, State},
    http::HeaderMap,
    response::{IntoResponse, Redirect, Response},
};
use serde::Deserialize;
use stoa_engine::{Caller, SIGN_IN_SECONDS, Visitor};
use stoa_markdown::escape;
use stoa_model::{Error, Result};

use super::{Reply, Site, access, visitor::Addressed};

const NAME: &str = r#"<label>Name<input name="name" value="{name}" autocomplete="username" autocapitalize="none" autofocus>
    <span class="muted small">The owner leaves this empty.</span></label>"#;
const PASSWORD: &str = r#"<label>Password<input name="password" type="password" autocomplete="current-password" required autofocus></label>"#;
const LINK: &str = r#"<p>Open the one-time link that Stoa has printed where it was started, or paste it here.</p>
    <label>Sign-in link<input name="token" autocomplete="off" required autofocus></label>"#;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Attempt {
    token: Option<String>,
    name: String,
    password: String,
    next: String,
}

impl Attempt {
    /// Only a path of this site. A browser reads `//` and `/\` as the start of another host, and `%2e` as a dot.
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

pub async fn arrive(
    State(site): State<Site>,
    Extension(visitor): Extension<Visitor>,
    Extension(addressed): Extension<Addressed>,
    Query(attempt): Query<Attempt>,
) -> Reply {
    match &attempt.token {
        Some(token) => {
            conclude(
                &site,
                &addressed,
                &attempt,
                site.engine.sign_in_with_token(token, &visitor).await,
            )
            .await
        }
        None => page(&site, &attempt, None).await,
    }
}

pub async fn submit(
    State(site): State<Site>,
    Extension(visitor): Extension<Visitor>,
    Extension(addressed): Extension<Addressed>,
    headers: HeaderMap,
    Form(attempt): Form<Attempt>,
) -> Reply {
    access::check_origin(&headers, &addressed)?;
    let secret = match attempt
        .token
        .as_ref()
        .and_then(|pasted| pasted.rsplit("token=").next())
    {
        Some(token) => site.engine.sign_in_with_token(token.trim(), &visitor).await,
        None => {
            site.engine
                .sign_in_with_password(&attempt.name, &attempt.password, &visitor)
                .await
        }
    };
    conclude(&site, &addressed, &attempt, secret).await
}

pub async fn sign_out(
    State(site): State<Site>,
    Extension(caller): Extension<Caller>,
    Extension(addressed): Extension<Addressed>,
) -> Reply {
    caller.sign_out().await?;
    Ok((
        site.set_cookie("", 0, &addressed),
        Redirect::to(&format!("{}/login", site.base)),
    )
        .into_response())
}

pub async fn invitation(State(site): State<Site>, Query(attempt): Query<Attempt>) -> Response {
    join_page(&site, &attempt.token.unwrap_or_default(), None).await
}

pub async fn join(
    State(site): State<Site>,
    Extension(visitor): Extension<Visitor>,
    Extension(addressed): Extension<Addressed>,
    headers: HeaderMap,
    Form(attempt): Form<Attempt>,
) -> Reply {
    access::check_origin(&headers, &addressed)?;
    let token = attempt.token.unwrap_or_default();
    Ok(
        match site
            .engine
            .accept_invitation(&token, &attempt.password, &visitor)
            .await
        {
            Ok(secret) => signed_in(&site, &addressed, &secret, "/"),
            Err(error) => join_page(&site, &token, Some(error)).await,
        },
    )
}

fn signed_in(site: &Site, addressed: &Addressed, secret: &str, next: &str) -> Response {
    (
        site.set_cookie(secret, SIGN_IN_SECONDS, addressed),
        Redirect::to(&format!("{}{next}", site.base)),
    )
        .into_response()
}

async fn conclude(
    site: &Site,
    addressed: &Addressed,
    attempt: &Attempt,
    secret: Result<String>,
) -> Reply {
    match secret {
        Ok(secret) => Ok(signed_in(site, addressed, &secret, attempt.next())),
        Err(error) => page(site, attempt, Some(error)).await,
    }
}

async fn page(site: &Site, attempt: &Attempt, error: Option<Error>) -> Reply {
    site.print_link_if_needed().await?;
    let form = |fields: &str, verb: &str| {
        let (base, next) = (&site.base, escape(attempt.next()));
        format!(
            r#"<form class="form" method="post" action="{base}/login">{fields}
               <input type="hidden" name="next" value="{next}"><button class="button primary">{verb}</button></form>"#
        )
    };
    let by_name = form(
        &(NAME.replace("{name}", &escape(&attempt.name)) + PASSWORD),
        "Sign in",
    );
    let content = match (
        site.engine.has_members().await?,
        site.engine.owner_has_password().await?,
    ) {
        (false, false) => form(LINK, "Sign in"),
        (false, true) => form(PASSWORD, "Sign in"),
        (true, true) => by_name,
        (true, false) => {
            format!(
                r#"{by_name}<details><summary class="muted">I have the owner's link</summary>{}</details>"#,
                form(LINK, "Use the link")
            )
        }
    };
    Ok(site.plain_page("Sign in to Stoa", error, &content))
}

async fn join_page(site: &Site, token: &str, error: Option<Error>) -> Response {
    let (base, invited) = (&site.base, site.engine.invited(token).await);
    let Ok(name) = invited.as_deref().map(escape) else {
        return site.plain_page(
            "Join Stoa",
            invited.err(),
            &format!(r#"<a href="{base}/login">Sign in</a>"#),
        );
    };
    let content = format!(
        r#"<form class="form" method="post" action="{base}/join">
           <label>Name<input name="name" value="{name}" autocomplete="username" readonly></label>
           <label>Choose a password<input name="password" type="password" autocomplete="new-password" minlength="8" required autofocus></label>
           <input type="hidden" name="token" value="{}"><button class="button primary">Join</button></form>"#,
        escape(token)
    );
    site.plain_page("Join Stoa", error, &content)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn a_sign_in_never_leads_off_the_site(next in r"/?(/|\\|\.|%2e|%2E|\t|@|:|\?|#|a){0,8}") {
            let (site, attempt) = (reqwest::Url::parse("https://stoa.example").unwrap(), Attempt { next, ..Attempt::default() });
            for base in ["", "/hermes"] {
                let reached = site.join(&format!("{base}{}", attempt.next())).unwrap();
                prop_assert!(reached.as_str().starts_with(&format!("https://stoa.example{base}/")), "{}", reached);
            }
        }
    }
}
