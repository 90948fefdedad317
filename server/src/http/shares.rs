//! The page behind a share link. It needs no sign-in, and has nothing else of Stoa's in it.

use axum::{
    extract::{Path, State},
    response::{Html, IntoResponse, Response},
};
use stoa_markdown::escape;

use super::{Site, status_of};
use crate::export::html_opening;

const HEADERS: [(&str, &str); 3] = [
    (
        "content-security-policy",
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; \
         frame-ancestors 'none'; sandbox allow-popups allow-popups-to-escape-sandbox",
    ),
    ("x-robots-tag", "noindex, nofollow, noarchive"),
    ("referrer-policy", "no-referrer"),
];

pub async fn show(State(site): State<Site>, Path(token): Path<String>) -> Response {
    let page = |title: &str, body: &str| Html(format!("{}{body}</html>\n", html_opening(&escape(title))));
    match stoa_engine::shares::open(&site.engine, token).await {
        Ok(snapshot) => (HEADERS, page(&snapshot.title, &snapshot.html)).into_response(),
        Err(error) => {
            let words = "<p>This link has expired, has been revoked, or is wrong.</p>";
            (status_of(&error), HEADERS, page("Not available", words)).into_response()
        }
    }
}
