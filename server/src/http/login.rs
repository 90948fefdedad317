//! Signing in and out. The page is plain HTML, so that nothing of the app is run for a stranger.

use axum::{
    Form,
    extract::{Query, State},
    http::{HeaderMap, StatusCode, header},
    response::{Html, IntoResponse, Redirect, Response},
};
use serde::Deserialize;
use stoa_engine::SIGN_IN_SECONDS;
use stoa_markdown::escape;
use stoa_model::{Error, Result};

use super::{Reply, Site, access, assets, status_of};

const POLICY: &str = "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'";

#[derive(Deserialize)]
pub struct Attempt {
    token: Option<String>,
    password: Option<String>,
    next: Option<String>,
}

impl Attempt {
    /// Only a path of this site. A browser reads `//` and `/\` as the start of another host.
    fn next(&self) -> &str {
        let local = |next: &&str| {
            let plain = next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
            plain && next.starts_with('/') && !next.starts_with("//") && !next.contains("/.")
        };
        self.next.as_deref().filter(local).unwrap_or("/")
    }
}

pub async fn arrive(State(site): State<Site>, headers: HeaderMap, Query(attempt): Query<Attempt>) -> Response {
    match &attempt.token {
        Some(token) => conclude(&site, &headers, &attempt, site.engine.sign_in_with_token(token).await),
        None => page(&site, &attempt, None),
    }
}

pub async fn submit(State(site): State<Site>, headers: HeaderMap, Form(attempt): Form<Attempt>) -> Reply {
    access::check_origin(&headers)?;
    let secret = match &attempt.token {
        Some(pasted) => site.engine.sign_in_with_token(pasted.rsplit("token=").next().unwrap_or_default().trim()).await,
        None => site.engine.sign_in_with_password(attempt.password.as_deref().unwrap_or_default()).await,
    };
    Ok(conclude(&site, &headers, &attempt, secret))
}

pub async fn sign_out(State(site): State<Site>, headers: HeaderMap) -> Reply {
    if let Some(secret) = site.secret(&headers) {
        site.engine.sign_out(&secret).await?;
    }
    Ok((site.set_cookie("", 0, &headers), Redirect::to(&format!("{}/login", site.base))).into_response())
}

fn conclude(site: &Site, headers: &HeaderMap, attempt: &Attempt, secret: Result<String>) -> Response {
    match secret {
        Ok(secret) => {
            let onward = Redirect::to(&format!("{}{}", site.base, attempt.next()));
            (site.set_cookie(&secret, SIGN_IN_SECONDS, headers), onward).into_response()
        }
        Err(error) => page(site, attempt, Some(error)),
    }
}

fn page(site: &Site, attempt: &Attempt, error: Option<Error>) -> Response {
    site.print_link_if_needed();
    let field = if site.engine.has_password() {
        r#"<label>Password<input name="password" type="password" autocomplete="current-password" required autofocus></label>"#
    } else {
        r#"<p>Open the one-time link that Stoa has printed where it was started, or paste it here.</p>
           <label>Sign-in link<input name="token" autocomplete="off" required autofocus></label>"#
    };
    let alert = error.iter().map(|error| format!(r#"<p class="problem" role="alert">{}</p>"#, escape(&error.message)));
    let html = format!(
        include_str!("login.html"),
        base = site.base,
        sheet = assets::STYLE.name,
        next = escape(attempt.next()),
        field = field,
        alert = alert.collect::<String>(),
    );
    (error.as_ref().map_or(StatusCode::OK, status_of), [(header::CONTENT_SECURITY_POLICY, POLICY)], Html(html))
        .into_response()
}
