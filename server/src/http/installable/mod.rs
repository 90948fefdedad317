//! What makes Stoa an app on a phone: a manifest, icons, and a page for when it cannot be reached.

use axum::{
    Extension, Json,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
    routing::get,
};
use serde_json::{Value, json};
use stoa_i18n::{Locale, t};
use stoa_markdown::escape;

use super::{Routes, Site, assets};

pub fn routes() -> Routes {
    let png = |bytes: &'static [u8]| {
        get((
            [
                (header::CONTENT_TYPE, "image/png"),
                (header::CACHE_CONTROL, "max-age=86400"),
            ],
            bytes,
        ))
    };
    let script = [
        (header::CONTENT_TYPE, "text/javascript"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'self'"),
    ];
    let service_worker = include_str!("service-worker.js").replace("{style}", assets::STYLE);
    vec![
        ("/manifest.webmanifest", get(manifest)),
        ("/icon-192.png", png(include_bytes!("icon-192.png"))),
        ("/icon-512.png", png(include_bytes!("icon-512.png"))),
        ("/service-worker.js", get((script, service_worker))),
        ("/offline", get(offline)),
    ]
}

/// The web app manifest. Its addresses are relative, so they hold under any base path.
async fn manifest(Extension(locale): Extension<Locale>) -> Response {
    let manifest = json!({
        "name": "Stoa",
        "short_name": "Stoa",
        "description": t!(locale, "The web interface for Hermes Agent"),
        "lang": locale.language(),
        "dir": locale.direction(),
        "start_url": "./",
        "scope": "./",
        "display": "standalone",
        "background_color": "#fcfbf8",
        "theme_color": "#fcfbf8",
        "icons": [icon(192, "any"), icon(512, "any"), icon(512, "maskable")],
    });
    let headers = [(header::CONTENT_TYPE, "application/manifest+json")];
    (headers, Json(manifest)).into_response()
}

fn icon(size: u32, purpose: &str) -> Value {
    json!({
        "src": format!("icon-{size}.png"),
        "sizes": format!("{size}x{size}"),
        "type": "image/png",
        "purpose": purpose,
    })
}

async fn offline(State(site): State<Site>, Extension(locale): Extension<Locale>) -> Response {
    let advice = escape(t!(
        locale,
        "Check the connection, and that it is running. Turns go on meanwhile, and your drafts are kept."
    ));
    let again = escape(t!(locale, "Try again"));
    let content = format!("<p>{advice}</p>\n<a class=\"button primary\" href=\"\">{again}</a>");
    site.plain_page(locale, t!(locale, "Stoa cannot be reached"), None, &content)
}
