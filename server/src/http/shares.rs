//! The page behind a share link. It needs no sign-in, and has nothing else of Stoa's in it.

use axum::{
    Extension,
    extract::{Path, State},
    response::{Html, IntoResponse, Response},
};
use stoa_engine::documents;
use stoa_i18n::{Locale, t};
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

/// A snapshot is in the language of the person who made it. A refusal is in its reader's.
pub async fn show(
    State(site): State<Site>,
    Extension(reader): Extension<Locale>,
    Path(token): Path<String>,
) -> Response {
    match stoa_engine::shares::open(&site.engine, token).await {
        Ok(snapshot) => {
            let maker = documents::locale_of(&snapshot.html);
            (HEADERS, page(maker, &snapshot.title, &snapshot.html)).into_response()
        }
        Err(error) => {
            let words = t!(
                reader,
                "This link has expired, has been revoked, or is wrong."
            );
            let body = format!("<p>{}</p>", escape(words));
            let page = page(reader, t!(reader, "Not available"), &body);
            (status_of(&error), HEADERS, page).into_response()
        }
    }
}

fn page(locale: Locale, title: &str, body: &str) -> Html<String> {
    let opening = html_opening(locale, &escape(title));
    Html(format!("{opening}{body}</html>\n"))
}
